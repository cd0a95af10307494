import type { TextEdit } from '../base/span';
import { SCHEMA_KEY } from '../kube/crd-schemas';
import type { YamlDocument } from '../syntax/yaml/parse';
import { fieldOf, itemsAt, stringAt } from '../syntax/yaml/tree';
import type { Gathering } from './gathering';
import type { BuildPlan, Exclusions } from './plan';

/** The schema of a CRD, which is kept out of the copy: kustomize would spend most of its time passing it on. */
export interface WithheldSchema {
  readonly crd: string;
  /** From its first key on. */
  readonly text: string;
  readonly column: number;
}

export const EVERY_CRD = '*';

const MARK = 'mergelint-schema-';
const MARKED_LINE = new RegExp(`^([ -]*)${SCHEMA_KEY}: ${MARK}(\\d+)$`, 'gm');

/** The edits that put a mark in the place of each schema of a document, which starts at `offset`. */
export function withholdSchemas(
  { plan, exclusions }: Gathering,
  { root, text }: YamlDocument,
  offset: number,
): TextEdit[] {
  const crd = stringAt(root, 'metadata', 'name') ?? '';
  if (exclusions.builtSchemas.has(EVERY_CRD) || exclusions.builtSchemas.has(crd)) return [];
  return itemsAt(root, 'spec', 'versions').flatMap((version) => {
    const schema = fieldOf(version, 'schema', SCHEMA_KEY);
    if (schema?.kind !== 'mapping' || !schema.isDeferred) return [];
    const { start, end } = schema;
    const column = start - text.lastIndexOf('\n', start) - 1;
    const index = plan.withheldSchemas.push({ crd, text: text.slice(start, end), column }) - 1;
    return { start: offset + start, end: offset + end, text: MARK + index };
  });
}

/** For the text of a patch, a replacement or a configuration. None can reach into a schema without naming its key. */
export function noteSchemaUse(plan: BuildPlan, text: string, target = ''): void {
  // A target's name is a regular expression.
  if (text.includes(SCHEMA_KEY)) plan.usedSchemas.add(/^[\w-]+(\.[\w-]+)+$/.test(target) ? target : EVERY_CRD);
}

/** Has the next gathering keep the schemas that the build works on, or all. False where it withheld none of those. */
export function keepSchemas(exclusions: Exclusions, plan: BuildPlan, crds: ReadonlySet<string>): boolean {
  for (const crd of crds) exclusions.builtSchemas.add(crd);
  return plan.withheldSchemas.some(({ crd }) => crds.has(crd) || crds.has(EVERY_CRD));
}

/** What kustomize printed, with the schemas as they are written. Undefined where a mark has ended up elsewhere. */
export function restoreSchemas({ withheldSchemas }: BuildPlan, output: string): string | undefined {
  if (withheldSchemas.length === 0) return output;
  if (output.replace(MARKED_LINE, '').includes(MARK)) return undefined;
  return output.replace(MARKED_LINE, (_, lead: string, index: string) => {
    const { text, column } = withheldSchemas[Number(index)]!;
    const indent = ' '.repeat(lead.length + 2);
    const moved =
      indent.length === column ? text : text.replace(new RegExp(`\\n {0,${column}}(?=.)`, 'g'), `\n${indent}`);
    return `${lead}${SCHEMA_KEY}:\n${indent}${moved}`;
  });
}
