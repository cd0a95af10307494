import { fieldOf, scalarAt, type Mapping, type Pair, type Sequence, type YamlNode } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import { encloses } from '../base/span';
import { holdsUnknown } from '../base/unknown';
import type { Resource } from './resource';
import { recognizeField } from './schema/recognize';
import type { KindSchema, ListKeys, SchemaTable, Shape } from './shape';

type KeyValue = string | number | boolean;

export interface Entry {
  readonly node: YamlNode;
  readonly index: number;
  /** The value of the patch merge key, or else of the first key field. */
  readonly key: string;
  /** Where to point at the key: its value, or the whole entry where an alias brings the key in. */
  readonly keyNode: YamlNode;
  /** The value of each of the list's `mapKeys`, with defaults. */
  readonly keyValues: readonly KeyValue[];
  /** Equal for two entries that server-side apply cannot tell apart. */
  readonly identity: string;
}

export interface KeyedList {
  /** `spec.template.spec.containers[0].env` */
  readonly path: string;
  readonly field: Pair;
  readonly sequence: Sequence;
  readonly keys: ListKeys;
  readonly entryType: string | undefined;
  /** The mapping that holds the list, and its built-in type. */
  readonly owner: Mapping;
  readonly ownerType: string | undefined;
  /** The pod spec that the list is in, at any depth. */
  readonly pod: Mapping | undefined;
  /** An entry whose key is missing or ill-typed is left out: that is a schema error, or it is still being typed. */
  readonly entries: readonly Entry[];
}

const listsByRoot = new WeakMap<Mapping, { shape: Shape; lists: KeyedList[] }>();

/** Every keyed list of a resource, outer lists first. */
export function keyedListsOf(table: SchemaTable, { apiVersion, kind, root }: Resource): readonly KeyedList[] {
  const schema = table(apiVersion, kind);
  const known = listsByRoot.get(root);
  if (known?.shape === schema.shape) return known.lists;
  const lists = collectLists(root, schema);
  listsByRoot.set(root, { shape: schema.shape, lists });
  return lists;
}

export function collectLists(root: Mapping, schema: KindSchema): KeyedList[] {
  const lists: KeyedList[] = [];
  const visit = (node: YamlNode, shape: Shape, path: string, outerPod?: Mapping): void => {
    if (node.kind === 'sequence' && shape.items) {
      for (const [index, item] of node.items.entries()) visit(item, shape.items, `${path}[${index}]`, outerPod);
    }
    if (node.kind !== 'mapping' || node.isDeferred) return;
    const pod = shape.type === 'PodSpec' ? node : outerPod;
    for (const field of node.pairs) {
      const declared = shape.fields?.get(field.name) ?? shape.values;
      const inner = schema.isCustom ? recognizeField(field, declared) : declared;
      if (!inner) continue;
      const fieldPath = path ? `${path}.${field.name}` : field.name;
      const list = keyedList({ path: fieldPath, field, owner: node, ownerType: shape.type, pod }, inner);
      if (list) lists.push(list);
      visit(field.value, inner, fieldPath, pod);
    }
  };
  visit(root, schema.shape, '');
  return lists;
}

/** The list in `place.field`, if `shape` says that it is keyed. */
export function keyedList(
  place: Pick<KeyedList, 'path' | 'field' | 'owner' | 'ownerType' | 'pod'>,
  { keys, items }: Shape,
): KeyedList | undefined {
  const sequence = place.field.value;
  if (!keys || sequence.kind !== 'sequence') return undefined;
  const entries = sequence.items.flatMap((node, index) => readEntry(keys, items?.type, node, index) ?? []);
  return { sequence, keys, entryType: items?.type, entries, ...place };
}

export const PROTOCOLS: readonly string[] = ['TCP', 'UDP', 'SCTP'];

const isPort = ([port, protocol]: readonly KeyValue[]): boolean =>
  (Number.isInteger(port) || holdsUnknown(port)) && PROTOCOLS.includes(String(protocol));

/** Where a list has two key fields, a misspelt second one must not make a repeat look like a valid pair. */
const VALID_KEYS: Readonly<Record<string, (values: readonly KeyValue[]) => boolean>> = {
  ContainerPort: isPort,
  ServicePort: isPort,
  EnvVar: ([name]) => typeof name === 'string' && name !== '',
  TopologySpreadConstraint: ([, action]) => action === 'DoNotSchedule' || action === 'ScheduleAnyway',
};

function readEntry(keys: ListKeys, type: string | undefined, node: YamlNode, index: number): Entry | undefined {
  const withDefault = (name: string): KeyValue | undefined => {
    const written = scalarAt(node, name);
    return written === undefined || written === '' ? (keys.keyDefaults?.[name] ?? written) : written;
  };
  const isSet = keys.mapKeys.length === 0;
  const keyValues = isSet ? [scalarAt(node)] : keys.mapKeys.map(withDefault);
  if (!keyValues.every((value) => value !== undefined) || VALID_KEYS[type ?? '']?.(keyValues) === false)
    return undefined;
  if (keys.patchKey && !fieldOf(node, keys.patchKey)) return undefined;
  const keyField = keys.patchKey ?? keys.mapKeys[0];
  const keyNode = keyField === undefined ? node : placeOfField(node, keyField);
  const key = String(keyValues[Math.max(0, keys.mapKeys.indexOf(keyField ?? ''))]);
  return { node, index, key, keyNode, keyValues, identity: JSON.stringify(keyValues) };
}

/** A field's value where the entry itself spells it out, else the entry. */
export function placeOfField(entry: YamlNode, name: string): YamlNode {
  const value = fieldOf(entry, name);
  return value && encloses(entry, value) ? value : entry;
}

/** Each group of two or more items that have the same key. Items with no key are in none. */
export function repeatsBy<Item>(items: readonly Item[], keyOf: (item: Item) => string | undefined): Item[][] {
  if (items.length < 2) return [];
  return [...groupBy(items, keyOf)].flatMap(([key, group]) => (key !== undefined && group.length > 1 ? [group] : []));
}

export interface Repeat<Item> {
  /** All items with this key. */
  readonly group: readonly Item[];
  /** The place of `later` in `group`. */
  readonly position: number;
  readonly earlier: Item;
  readonly later: Item;
}

/** Each item whose key was seen before, with the nearest item before it that has that key. */
export function* eachRepeat<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string | undefined,
): Generator<Repeat<Item>> {
  for (const group of repeatsBy(items, keyOf)) {
    for (const [position, later] of group.entries()) {
      const earlier = group[position - 1];
      if (earlier) yield { group, position, earlier, later };
    }
  }
}
