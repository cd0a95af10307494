import type { Shape } from '../kube/shape';
import { fieldOf, itemsAt, pairOf, scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { addTo, groupBy } from '../base/group';
import type { Input } from './marks';

/** What one input says about a node of the output. */
export interface Layer {
  readonly input: Input;
  /** The place of `input` among those that made the object. */
  readonly order: number;
  /** Undefined for a JSON patch operation that brings no value. */
  readonly node: YamlNode | undefined;
  /** The mapping key in front of `node`. */
  readonly key?: YamlNode;
  readonly operation?: string;
  /** The steps from here to where a JSON patch operation acts. Empty once it has arrived. */
  readonly path: readonly string[];
}

export type WrittenLayer = Layer & { readonly node: YamlNode };

/** A node of the output, beside what the inputs say about it, the earliest first. */
export interface Layered {
  readonly node: YamlNode;
  readonly shape: Shape | undefined;
  readonly layers: readonly Layer[];
}

export interface LayeredList {
  readonly items: readonly Layered[];
  /** Every entry that the inputs give, whether or not it came out. */
  readonly written: readonly WrittenLayer[];
}

export function layeredRoot(root: YamlNode, shape: Shape, inputs: readonly Input[]): Layered {
  const layers = inputs.flatMap((input, order): Layer[] => {
    if (input.role !== 'json-patch') return [{ input, order, node: input.root, path: [] }];
    return itemsAt(input.root).flatMap((step) => {
      const operation = stringAt(step, 'op');
      const path = (stringAt(step, 'path') ?? '').split('/').slice(1);
      const unescaped = path.map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
      return operation === 'test' ? [] : { input, order, operation, node: fieldOf(step, 'value'), path: unescaped };
    });
  });
  return { node: root, shape, layers };
}

export function writtenLayers({ layers }: Pick<Layered, 'layers'>): WrittenLayer[] {
  return layers.filter((layer): layer is WrittenLayer => layer.path.length === 0 && layer.node !== undefined);
}

export function layeredField(parent: Layered, name: string): Layered | undefined {
  const node = fieldOf(parent.node, name);
  if (!node) return undefined;
  const shape = parent.shape?.fields?.get(name) ?? parent.shape?.values;
  let layers: Layer[] = [];
  for (const layer of parent.layers) {
    const pair = layer.path.length === 0 ? pairOf(layer.node, name) : undefined;
    if (pair) {
      if (replacesEarlier(pair.value, shape)) layers = [];
      layers.push({ ...layer, node: pair.value, key: pair.key });
    } else if (layer.path[0] === name) {
      if (layer.path.length === 1) layers = [];
      layers.push({ ...layer, path: layer.path.slice(1) });
    }
  }
  return { node, shape, layers };
}

export function directiveOf(node: YamlNode | undefined): string | undefined {
  return stringAt(node, '$patch');
}

function isListDirective(item: YamlNode): boolean {
  return item.kind === 'mapping' && item.pairs.length === 1 && directiveOf(item) !== undefined;
}

function replacesEarlier(node: YamlNode, shape: Shape | undefined): boolean {
  if (node.kind === 'scalar') return node.value === null;
  if (node.kind === 'mapping') return directiveOf(node) === 'replace' || directiveOf(node) === 'delete';
  const merges = shape?.keys?.patchMerges ?? shape?.keys?.patchKey !== undefined;
  return !merges || node.items.some((item) => isListDirective(item) && directiveOf(item) !== 'merge');
}

/** Pairs the entries of a list in the output with those of the inputs. */
export function layeredList(list: Layered): LayeredList {
  const outputs = itemsAt(list.node);
  const written = list.layers.flatMap((layer): WrittenLayer[] => {
    if (layer.path.length === 1 && layer.node) return [{ ...layer, node: layer.node, key: undefined, path: [] }];
    const items = layer.path.length === 0 ? itemsAt(layer.node).filter((item) => !isListDirective(item)) : [];
    return items.map((node) => ({ ...layer, node, key: undefined, operation: undefined }));
  });
  const places = matchEntriesToOutput(list, outputs, written);
  const layers = outputs.map((): Layer[] => []);
  for (const [entry, place] of places) layers[place]!.push(entry);
  const merges = list.layers.filter(({ input }) => input.role === 'merge-patch');
  for (const layer of list.layers.filter(({ path }) => path.length > 1)) {
    // An index counts the list as it was then, and a strategic merge patch may have reordered it since.
    const index = Number(layer.path[0]);
    const place = merges[0] && merges[0].order > layer.order ? places.get(written[index]!) : index;
    layers[place ?? -1]?.push({ ...layer, path: layer.path.slice(1) });
  }
  const items = outputs.map((node, place) => {
    const sorted = layers[place]!.sort((a, b) => a.order - b.order);
    const restart = sorted.findLastIndex(
      (layer, index) =>
        (layer.operation === 'replace' && layer.path.length === 0) || directiveOf(sorted[index - 1]?.node) === 'delete',
    );
    return { node, shape: list.shape?.items, layers: sorted.slice(Math.max(0, restart)) };
  });
  return { items, written };
}

/** Entries of one group stand side by side in the list. Entries of different groups may merge into one. */
export function groupOfEntry({ input, operation, node }: WrittenLayer): unknown {
  if (input.role === 'merge-patch') return input;
  return operation === 'replace' ? node : undefined;
}

/** Entries with one key keep about their order, so each is compared only with so many before and after its rank. */
const REACH = 8;

function matchEntriesToOutput(
  list: Layered,
  outputs: readonly YamlNode[],
  written: WrittenLayer[],
): Map<WrittenLayer, number> {
  const isUntouched = !list.shape?.keys?.patchKey && list.layers.filter(({ path }) => path.length < 2).length === 1;
  if (isUntouched && written.length === outputs.length) return new Map(written.map((entry, place) => [entry, place]));
  const keyField = list.shape?.keys?.patchKey ?? list.shape?.keys?.mapKeys[0] ?? 'name';
  const keyOf = (node: YamlNode): unknown => scalarAt(node) ?? scalarAt(node, keyField);
  const placesByKey = new Map<unknown, number[]>();
  for (const [place, node] of outputs.entries()) addTo(placesByKey, keyOf(node), place);
  const candidates = [...groupBy(written, ({ node }) => keyOf(node))].flatMap(([key, namesakes]) =>
    namesakes.flatMap((entry, rank) => {
      const all = placesByKey.get(key) ?? [];
      const middle = Math.min(rank, all.length);
      return all
        .slice(Math.max(0, middle - REACH), middle + REACH)
        .map((place) => ({ entry, place, score: likeness(entry.node, outputs[place]) }));
    }),
  );
  const places = new Map<WrittenLayer, number>();
  const groupsAt = outputs.map(() => new Set<unknown>());
  for (const { entry, place } of candidates.sort((a, b) => b.score - a.score)) {
    if (places.has(entry) || groupsAt[place]!.has(groupOfEntry(entry))) continue;
    places.set(entry, place);
    groupsAt[place]!.add(groupOfEntry(entry));
  }
  // A name prefix, a hash or a JSON patch can change the key itself.
  const renamed = written.filter((entry) => !places.has(entry) && !directiveOf(entry.node));
  const free = groupsAt.flatMap((groups, place) => (groups.size === 0 ? [place] : []));
  if (renamed.length === free.length) for (const [index, entry] of renamed.entries()) places.set(entry, free[index]!);
  return places;
}

/** The scalars of `written` that `output` has too, less those that it lacks. */
function likeness(written: YamlNode, output: YamlNode | undefined): number {
  if (written.kind === 'scalar') return scalarAt(written) === scalarAt(output) ? 1 : -1;
  if (written.kind === 'sequence')
    return written.items.reduce((sum, item, index) => sum + likeness(item, itemsAt(output)[index]), 0);
  return written.pairs.reduce((sum, { name, value }) => sum + likeness(value, fieldOf(output, name)), 0);
}
