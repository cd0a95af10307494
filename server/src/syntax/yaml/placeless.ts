import type { Schema } from 'js-yaml';
import { parseDocument, type YamlDocument } from './parse';
import { resolvePlain } from './scalars';
import type { Data, Pair, YamlNode } from './tree';

/** Plain data as a tree, in which every node stands at offset 0. */
export function treeOf(data: Data): YamlNode {
  if (typeof data !== 'object' || data === null)
    return { kind: 'scalar', value: data, style: 'plain', start: 0, end: 0 };
  if (Array.isArray(data))
    return { kind: 'sequence', isFlow: true, items: data.map(treeOf), dashes: [], start: 0, end: 0 };
  const pairs = Object.keys(data).map((name): Pair => ({
    name,
    key: treeOf(name),
    value: treeOf(data[name] ?? null),
    isMerge: false,
  }));
  return { kind: 'mapping', isFlow: true, written: pairs, pairs, start: 0, end: 0 };
}

/** An anchor, a tag or `<<`, which the two parsers do not read alike. */
const NEEDS_FULL_PARSER = /(?:^|[\s[{,])(?:&[\w-]|![\w!<]|<<\s*:)/;

let library: Promise<{ load: typeof import('js-yaml').load; schema: Schema }> | undefined;

/**
 * As `parseDocument`, for text that nobody can open, so that the nodes need no places. js-yaml reads that several times
 * faster. It stops at a repeated key, and whatever it does not take goes to the full parser.
 */
export async function parseWithoutPlaces(text: string): Promise<YamlDocument> {
  if (NEEDS_FULL_PARSER.test(text)) return parseDocument(text);
  library ??= import('js-yaml').then(({ load, Type, FAILSAFE_SCHEMA }) => {
    const construct = (source: string | null): Data => resolvePlain(source ?? '');
    return { load, schema: FAILSAFE_SCHEMA.extend({ implicit: [new Type('plain', { kind: 'scalar', construct })] }) };
  });
  const { load, schema } = await library;
  try {
    const data = load(text, { schema }) as Data | undefined;
    return { text, root: data === undefined || data === null ? undefined : treeOf(data), faults: [] };
  } catch {
    return parseDocument(text);
  }
}
