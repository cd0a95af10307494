import * as yaml from 'yaml';
import { LIMITS } from '../../base/limits';
import type { Span } from '../../base/span';
import { LimitExceeded, TOO_DEEP, UNKNOWN_ESCAPE, type YamlFault } from './faults';
import { CORE_TAG, resolvePlain, resolveTagged } from './scalars';
import type { Mapping, Pair, Scalar, Sequence, YamlNode } from './tree';

/** A long string counts as several nodes, since whatever prints the data repeats it for each alias. */
const CHARACTERS_A_NODE = 64;

interface Conversion {
  readonly text: string;
  readonly faults: YamlFault[];
  readonly anchors: Map<string, { node: YamlNode; size: number; height: number }>;
  /** Counted as if aliases were expanded, as later walks of the tree will do. */
  nodes: number;
  aliasedNodes: number;
  deepest: number;
}

type SourceTokens = readonly yaml.CST.SourceToken[] | undefined;

/** Turns the library's tree into ours, adding to `faults`. Throws `LimitExceeded`. */
export function convertTree(text: string, root: yaml.ParsedNode, faults: YamlFault[]): YamlNode {
  return convert({ text, faults, anchors: new Map(), nodes: 0, aliasedNodes: 0, deepest: 0 }, root, 0, undefined);
}

function convert(state: Conversion, source: yaml.ParsedNode, depth: number, before: SourceTokens): YamlNode {
  if (yaml.isAlias(source)) return convertAlias(state, source, depth);
  const { nodes, deepest } = state;
  state.nodes += yaml.isScalar(source) ? 1 + Math.floor(source.source.length / CHARACTERS_A_NODE) : 1;
  state.deepest = depth;
  let node: YamlNode;
  if (yaml.isScalar(source)) node = convertScalar(state, source);
  else node = yaml.isMap(source) ? convertMapping(state, source, depth) : convertSequence(state, source, depth);
  if (source.anchor || source.tag) node = { ...node, properties: findProperties(before) };
  if (source.anchor)
    state.anchors.set(source.anchor, { node, size: state.nodes - nodes, height: state.deepest - depth });
  state.deepest = Math.max(deepest, state.deepest);
  return node;
}

function findProperties(tokens: SourceTokens): Span | undefined {
  const properties = tokens?.filter(({ type }) => type === 'anchor' || type === 'tag') ?? [];
  const [first, last] = [properties[0], properties.at(-1)];
  return first && last && { start: first.offset, end: last.offset + last.source.length };
}

function convertAlias(state: Conversion, alias: yaml.Alias.Parsed, depth: number): YamlNode {
  const [start, end] = alias.range;
  const anchored = state.anchors.get(alias.source);
  if (!anchored) {
    addFault(state, { start, end }, 'an alias names no finished anchor of this document');
    return { ...nullAt(start), end };
  }
  state.nodes += anchored.size;
  state.aliasedNodes += anchored.size;
  state.deepest = Math.max(state.deepest, depth + anchored.height);
  if (state.aliasedNodes > LIMITS.aliasNodes) {
    throw new LimitExceeded(
      `its aliases expand past the limit of ${LIMITS.aliasNodes.toLocaleString('en')} nodes`,
      start,
    );
  }
  if (state.deepest > LIMITS.nestingLevels) throw new LimitExceeded(TOO_DEEP, start);
  return { ...anchored.node, start, end, properties: undefined, aliasOf: anchored.node };
}

function nullAt(offset: number): Scalar {
  return { kind: 'scalar', start: offset, end: offset, value: null, style: 'plain' };
}

const STYLES = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'block',
  BLOCK_FOLDED: 'block',
} as const;

function convertScalar(state: Conversion, scalar: yaml.Scalar.Parsed): Scalar {
  const style = STYLES[scalar.type ?? 'PLAIN'];
  const start = scalar.range[0];
  let end = scalar.range[1];
  if (style === 'block') while (/[ \t\r\n]/.test(state.text.charAt(end - 1))) end--;
  const content = style === 'double' ? doubleQuotedContent(state, scalar) : scalar.source;
  const untagged = style === 'plain' ? resolvePlain(content) : content;
  const value = scalar.tag ? resolveTagged(content, scalar.tag) : untagged;
  if (value === undefined) addFault(state, { start, end }, 'a value does not fit its tag');
  return { kind: 'scalar', start, end, value: value === undefined ? content : value, style };
}

/** kubectl's escapes are not quite the library's: it knows `\'`, but neither `\/` nor the halves of a surrogate pair. */
function doubleQuotedContent(state: Conversion, { source, srcToken: token }: yaml.Scalar.Parsed): string {
  if (token?.type !== 'double-quoted-scalar' || !/\\['/u]/.test(token.source)) return source;
  const known = token.source.replace(/\\(?:u[dD][89a-fA-F]|.)/g, (escape, index: number) => {
    const start = token.offset + index;
    if (escape === '\\/' || escape.length > 2) addFault(state, { start, end: start + 2 }, UNKNOWN_ESCAPE);
    return escape === "\\'" ? "'" : escape;
  });
  // Its errors have been heard already.
  return yaml.CST.resolveAsScalar({ ...token, source: known }, false, () => {}).value;
}

/** kubectl turns YAML into JSON, which has no such number. A key becomes a string first. */
function convertValue(state: Conversion, source: yaml.ParsedNode, depth: number, before: SourceTokens): YamlNode {
  const node = convert(state, source, depth, before);
  if (node.kind === 'scalar' && typeof node.value === 'number' && !Number.isFinite(node.value)) {
    addFault(state, node, '`.inf` and `.nan` need quotes');
  }
  return node;
}

function addFault(state: Conversion, { start, end }: Span, message: string): void {
  state.faults.push({ start, end, message });
}

function convertSequence(state: Conversion, source: yaml.YAMLSeq.Parsed, depth: number): Sequence {
  const isFlow = source.flow === true;
  const token = source.srcToken;
  const starts = (token && 'items' in token ? token.items : []).map((item) => item.start);
  const dashOf = (tokens: SourceTokens): number | undefined =>
    tokens?.find(({ type }) => type === 'seq-item-ind')?.offset;
  const leads = isFlow ? starts : starts.filter((tokens) => dashOf(tokens) !== undefined);
  const items = (source.items as yaml.ParsedNode[]).map((item, index) =>
    convertValue(state, item, depth + 1, leads[index]),
  );
  const dashes = isFlow ? [] : items.map((item, index) => dashOf(leads[index]) ?? item.start);
  const [start, end] = source.range;
  return { kind: 'sequence', start, end: isFlow ? end : (items.at(-1)?.end ?? end), isFlow, items, dashes };
}

function convertMapping(state: Conversion, source: yaml.YAMLMap.Parsed, depth: number): Mapping {
  const written = source.items.map((pair): Pair => {
    const key = convert(state, pair.key, depth + 1, pair.srcToken?.start);
    const value = pair.value ? convertValue(state, pair.value, depth + 1, pair.srcToken?.sep) : nullAt(key.end);
    if (key.kind !== 'scalar') {
      addFault(state, key, 'a list or a mapping is used as a key');
      return { name: `?${key.start}`, key, value, isMerge: false };
    }
    if (key.value === null) addFault(state, key, 'a key is empty or null');
    const { tag } = pair.key;
    const isMerge = key.value === '<<' && !key.aliasOf && (tag ? tag === `${CORE_TAG}merge` : key.style === 'plain');
    return { name: String(key.value), key, value, isMerge };
  });
  // `[a: 1]` holds a flow mapping with no braces and no range of its own.
  const [start, end] = source.range ?? [written[0]?.key.start ?? 0, written.at(-1)?.value.end ?? 0];
  const isFlow = source.flow === true;
  return {
    kind: 'mapping',
    start: isFlow ? start : (written[0]?.key.start ?? start),
    end: isFlow ? end : (written.at(-1)?.value.end ?? end),
    isFlow,
    written,
    pairs: pairsInEffect(state, written),
  };
}

/** Whatever comes later wins, so `<<` overrides the keys above it. Of several merged mappings, the first wins. */
function pairsInEffect(state: Conversion, written: readonly Pair[]): readonly Pair[] {
  if (written.length === 1 && !written[0]?.isMerge) return written;
  const byName = new Map<string, Pair>();
  let hasMerge = false;
  for (const pair of written) {
    if (!pair.isMerge) {
      byName.set(pair.name, pair);
      continue;
    }
    hasMerge = true;
    const { value } = pair;
    for (const merged of value.kind === 'sequence' && !value.aliasOf ? value.items.toReversed() : [value]) {
      if (merged.kind === 'mapping') for (const inner of merged.pairs) byName.set(inner.name, inner);
      else addFault(state, merged, '`<<` can merge only mappings');
    }
  }
  return hasMerge || byName.size < written.length ? [...byName.values()] : written;
}
