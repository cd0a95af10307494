import { countWhile } from '../../base/order';
import { touches, type Span } from '../../base/span';

/**
 * YAML as kubectl reads it. Offsets count from the start of the document, so that a parsed document can be reused
 * wherever its text appears. A node's span leaves out its anchor, its tag and any comment after it.
 */
export type YamlNode = Scalar | Mapping | Sequence;

export type ScalarValue = string | number | boolean | null;

/** Plain data. Mappings have no prototype, so `__proto__` is a key like any other. */
export type Data = ScalarValue | Data[] | DataMap;
export interface DataMap {
  [key: string]: Data;
}

interface NodeBase extends Span {
  /** Where the node is written `*name`, this is the anchored node. Only the span differs: the children are shared. */
  readonly aliasOf?: YamlNode;
  /** The span of `&name`, or of the tag, whichever comes first, up to the end of the other. */
  readonly properties?: Span;
}

export interface Scalar extends NodeBase {
  readonly kind: 'scalar';
  readonly value: ScalarValue;
  readonly style: 'plain' | 'single' | 'double' | 'block';
}

export interface Pair {
  /** The key as it reaches JSON. */
  readonly name: string;
  readonly key: YamlNode;
  readonly value: YamlNode;
  /** True for YAML's merge key, `<<`. */
  readonly isMerge: boolean;
}

export interface Mapping extends NodeBase {
  readonly kind: 'mapping';
  readonly isFlow: boolean;
  /** As written, with repeated keys and `<<`. */
  readonly written: readonly Pair[];
  /** In effect: one pair for each name, with `<<` resolved. The same array as `written` where they do not differ. */
  readonly pairs: readonly Pair[];
  /** Set where it is known to hold nothing that a rule reports. Its pairs are parsed only if they are asked for. */
  readonly isDeferred?: true;
}

export interface Sequence extends NodeBase {
  readonly kind: 'sequence';
  readonly isFlow: boolean;
  readonly items: readonly YamlNode[];
  /** The offset of each item's `-`; empty in flow style. */
  readonly dashes: readonly number[];
}

export function pairOf(node: YamlNode | undefined, name: string): Pair | undefined {
  return node?.kind === 'mapping' ? node.pairs.find((pair) => pair.name === name) : undefined;
}

/** The node at a path of field names. */
export function fieldOf(node: YamlNode | undefined, ...path: readonly string[]): YamlNode | undefined {
  for (const name of path) node = pairOf(node, name)?.value;
  return node;
}

/** The value of the scalar at a path; undefined where that is absent, null or not a scalar. */
export function scalarAt(
  node: YamlNode | undefined,
  ...path: readonly string[]
): string | number | boolean | undefined {
  const found = fieldOf(node, ...path);
  return found?.kind === 'scalar' ? (found.value ?? undefined) : undefined;
}

export function stringAt(node: YamlNode | undefined, ...path: readonly string[]): string | undefined {
  const value = scalarAt(node, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function itemsAt(node: YamlNode | undefined, ...path: readonly string[]): readonly YamlNode[] {
  const found = fieldOf(node, ...path);
  return found?.kind === 'sequence' ? found.items : [];
}

export function pairsAt(node: YamlNode | undefined, ...path: readonly string[]): readonly Pair[] {
  const found = fieldOf(node, ...path);
  return found?.kind === 'mapping' ? found.pairs : [];
}

export function toData(node: YamlNode): Data {
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'sequence') return node.items.map(toData);
  const data = Object.create(null) as DataMap;
  for (const { name, value } of node.pairs) data[name] = toData(value);
  return data;
}

/** The keys, values and items that are written inside a node. An alias has none. */
export function writtenChildren(node: YamlNode): readonly YamlNode[] {
  if (node.kind === 'scalar' || node.aliasOf) return [];
  return node.kind === 'sequence' ? node.items : node.written.flatMap((pair) => [pair.key, pair.value]);
}

/** The first key or item at the deepest level; a scalar, an alias or an empty collection is its own. */
export function firstLeaf(node: YamlNode): YamlNode {
  if (node.kind === 'scalar' || node.aliasOf) return node;
  const first = node.kind === 'mapping' ? node.written[0]?.key : node.items[0];
  return first ? firstLeaf(first) : node;
}

/** The nodes that are written around an offset, from `root` inwards. */
export function nodesAround(root: YamlNode, offset: number): YamlNode[] {
  const around: YamlNode[] = [];
  let node = touches(root, offset) ? root : undefined;
  while (node) {
    around.push(node);
    const children = writtenChildren(node);
    const child = children[countWhile(children, ({ start }) => start <= offset) - 1];
    node = child && touches(child, offset) ? child : undefined;
  }
  return around;
}
