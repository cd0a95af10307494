import * as yaml from 'yaml';
import { LIMITS } from '../../text/limits';
import type { Span } from '../../text/span';
import type { YamlFault } from './faults';
import { resolvePlain, resolveTagged } from './scalars';
import type { Mapping, Pair, Scalar, Sequence, YamlNode } from './tree';

export const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.nestingLevels} levels`;
const TOO_MANY_ALIASES = `its aliases expand past the limit of ${LIMITS.aliasNodes.toLocaleString('en')} nodes`;

export class LimitExceeded extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

interface Conversion {
  readonly text: string;
  readonly faults: YamlFault[];
  readonly anchors: Map<string, { node: YamlNode; size: number; height: number }>;
  /** Counted as if aliases were expanded, as later walks of the tree will do. */
  nodes: number;
  aliasedNodes: number;
  deepest: number;
}

type Tokens = readonly yaml.CST.SourceToken[] | undefined;

/** Turns the library's tree into ours, adding to `faults`. Throws `LimitExceeded`. */
export function convertTree(text: string, root: yaml.ParsedNode, faults: YamlFault[]): YamlNode {
  return convert({ text, faults, anchors: new Map(), nodes: 0, aliasedNodes: 0, deepest: 0 }, root, 0, undefined);
}

function convert(state: Conversion, source: yaml.ParsedNode, depth: number, before: Tokens): YamlNode {
  if (yaml.isAlias(source)) return convertAlias(state, source, depth);
  const { nodes, deepest } = state;
  state.nodes++;
  state.deepest = depth;
  let node: YamlNode;
  if (yaml.isScalar(source)) node = convertScalar(state.text, source);
  else node = yaml.isMap(source) ? convertMapping(state, source, depth) : convertSequence(state, source, depth);
  if (source.anchor || source.tag) node = { ...node, properties: propertiesIn(before) };
  if (source.anchor)
    state.anchors.set(source.anchor, { node, size: state.nodes - nodes, height: state.deepest - depth });
  state.deepest = Math.max(deepest, state.deepest);
  return node;
}

function propertiesIn(tokens: Tokens): Span | undefined {
  const properties = tokens?.filter(({ type }) => type === 'anchor' || type === 'tag') ?? [];
  const [first, last] = [properties[0], properties.at(-1)];
  return first && last && { start: first.offset, end: last.offset + last.source.length };
}

function convertAlias(state: Conversion, alias: yaml.Alias.Parsed, depth: number): YamlNode {
  const [start, end] = alias.range;
  const anchored = state.anchors.get(alias.source);
  if (!anchored) {
    state.faults.push({ start, end, message: 'an alias names no finished anchor of this document' });
    return { ...nullAt(start), end };
  }
  state.nodes += anchored.size;
  state.aliasedNodes += anchored.size;
  state.deepest = Math.max(state.deepest, depth + anchored.height);
  if (state.aliasedNodes > LIMITS.aliasNodes) throw new LimitExceeded(TOO_MANY_ALIASES, start);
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

function convertScalar(text: string, { source, type, tag, range }: yaml.Scalar.Parsed): Scalar {
  const style = STYLES[type ?? 'PLAIN'];
  const value = tag ? resolveTagged(source, tag) : style === 'plain' ? resolvePlain(source) : source;
  let end = range[1];
  if (style === 'block') while (/[ \t\r\n]/.test(text.charAt(end - 1))) end--;
  return { kind: 'scalar', start: range[0], end, value, style };
}

function convertSequence(state: Conversion, source: yaml.YAMLSeq.Parsed, depth: number): Sequence {
  const isFlow = source.flow === true;
  const token = source.srcToken;
  const starts = (token && 'items' in token ? token.items : []).map((item) => item.start);
  const dashOf = (tokens: Tokens): number | undefined => tokens?.find(({ type }) => type === 'seq-item-ind')?.offset;
  const leads = isFlow ? starts : starts.filter((tokens) => dashOf(tokens) !== undefined);
  const items = (source.items as yaml.ParsedNode[]).map((item, index) => convert(state, item, depth + 1, leads[index]));
  const dashes = isFlow ? [] : items.map((item, index) => dashOf(leads[index]) ?? item.start);
  const [start, end] = source.range;
  return { kind: 'sequence', start, end: isFlow ? end : (items.at(-1)?.end ?? end), isFlow, items, dashes };
}

function convertMapping(state: Conversion, source: yaml.YAMLMap.Parsed, depth: number): Mapping {
  const written = source.items.map((pair): Pair => {
    const key = convert(state, pair.key, depth + 1, pair.srcToken?.start);
    const value = pair.value ? convert(state, pair.value, depth + 1, pair.srcToken?.sep) : nullAt(key.end);
    if (key.kind !== 'scalar') {
      state.faults.push({ start: key.start, end: key.end, message: 'a list or a mapping is used as a key' });
      return { name: `?${key.start}`, key, value, isMerge: false };
    }
    return { name: String(key.value), key, value, isMerge: key.value === '<<' && key.style === 'plain' };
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
    for (const merged of pair.value.kind === 'sequence' ? pair.value.items.toReversed() : [pair.value]) {
      if (merged.kind === 'mapping') for (const inner of merged.pairs) byName.set(inner.name, inner);
      else state.faults.push({ start: merged.start, end: merged.end, message: '`<<` can merge only mappings' });
    }
  }
  return hasMerge || byName.size < written.length ? [...byName.values()] : written;
}
