import { dataAt, groupBy, isMap, type Data, type DataMap } from '../../kube/data';
import type { ListKeys, Shape } from '../../kube/shape';
import { fieldShape, isSame, keyTextOf } from '../entries';
import { entryPath, fieldPath, type ObjectPath } from '../path';
import {
  mergeKeysOf,
  requireKey,
  toTree,
  type PatchList,
  type PatchEntry,
  type PatchFields,
  type PatchTree,
} from './tree';
import type { TwinOrder } from './twin-order';

/** A patch has two halves: what the manifest no longer says, and what it says that the live object does not. */
type Half = 'removals' | 'changes';

interface DiffPlace {
  readonly half: Half;
  readonly shape: Shape | undefined;
  readonly path: ObjectPath;
  readonly twinOrder: TwinOrder;
}

/** One half of the patch from `old` to `manifest`; undefined if it is empty. */
export function diff(
  half: Half,
  old: DataMap,
  manifest: DataMap,
  shape: Shape,
  twinOrder: TwinOrder,
): PatchTree | undefined {
  return diffFields(old, manifest, { half, shape, path: undefined, twinOrder });
}

function diffValues(old: Data | undefined, wanted: Data, place: DiffPlace): PatchTree | undefined {
  const { half, shape } = place;
  if (isMap(old) && isMap(wanted) && shape?.patchStrategy !== 'replace') return diffFields(old, wanted, place);
  const keys = mergeKeysOf(shape);
  if (keys && Array.isArray(old) && old.length > 0 && Array.isArray(wanted)) {
    return keys.patchKey === undefined ? diffSet(old, wanted, keys, place) : diffEntries(old, wanted, keys, place);
  }
  return half === 'changes' && !isSame(old, wanted) ? toTree(wanted, shape) : undefined;
}

function diffFields(
  old: DataMap,
  wanted: DataMap,
  { half, shape, path, twinOrder }: DiffPlace,
): PatchFields | undefined {
  const fields = new Map<string, PatchTree>();
  for (const [name, value] of Object.entries(wanted)) {
    const tree = diffValues(dataAt(old, name), value, {
      half,
      shape: fieldShape(shape, name),
      path: fieldPath(path, name),
      twinOrder,
    });
    if (tree) fields.set(name, tree);
  }
  const gone = Object.keys(old).filter((name) => !Object.hasOwn(wanted, name));
  if (half === 'removals') for (const name of gone) fields.set(name, { kind: 'value', value: null });

  const stated =
    shape?.patchStrategy === 'retainKeys' ? Object.keys(wanted).filter((name) => wanted[name] !== null) : [];
  if (stated.length > 0 && (fields.size > 0 || gone.some((name) => old[name] !== null))) {
    return { kind: 'fields', fields, retained: new Set(stated) };
  }
  return fields.size > 0 ? { kind: 'fields', fields } : undefined;
}

/** Entries that share a key are paired off one by one, but the patch can name them only by that key. */
function diffEntries(
  old: Data[],
  wanted: Data[],
  keys: ListKeys,
  { half, shape, path, twinOrder }: DiffPlace,
): PatchList | undefined {
  const keyOf = (entry: Data): string => requireKey(keyTextOf(entry, keys), keys, path);
  const entryShape = { ...shape?.items, patchStrategy: shape?.patchStrategy };
  const order = wanted.map(keyOf);
  const oldGroups = twinOrder.groupByKey(old, keyOf, path);
  const wantedGroups = twinOrder.groupByKey(wanted, keyOf, path);
  const entries: PatchEntry[] = [];
  for (const [key, group] of wantedGroups) {
    group.forEach((entry, rank) => {
      const place = { half, shape: entryShape, path: entryPath(path, 0, key), twinOrder };
      const tree = diffValues(oldGroups.get(key)?.[rank], entry, place);
      if (tree?.kind !== 'fields' || keys.patchKey === undefined) return;
      tree.fields.set(keys.patchKey, { kind: 'value', value: dataAt(entry, keys.patchKey) ?? null });
      entries.push({ key, tree });
    });
  }
  if (half === 'removals') {
    for (const key of [...oldGroups.keys()].sort()) {
      for (let surplus = oldGroups.get(key)!.length - (wantedGroups.get(key)?.length ?? 0); surplus > 0; surplus--) {
        entries.push({ key, tree: { kind: 'fields', fields: new Map() }, isDeletion: true });
      }
    }
  }
  const isReordered = half === 'changes' && !isSame(old.map(keyOf), order);
  if (entries.length === 0 && !(isReordered && order.length > 0)) return undefined;
  return { kind: 'entries', keys, entries, order: order.length > 0 ? order : undefined };
}

function diffSet(old: Data[], wanted: Data[], keys: ListKeys, { half, path }: DiffPlace): PatchList | undefined {
  const keyOf = (entry: Data): string => requireKey(keyTextOf(entry, keys), keys, path);
  const surplusOf = (one: Data[], other: Data[]): Data[] => {
    const matches = groupBy(other, keyOf);
    return [...groupBy(one, keyOf)].flatMap(([key, group]) => group.slice(matches.get(key)?.length ?? 0));
  };
  const order = wanted.length > 0 ? wanted.map(keyOf) : undefined;
  if (half === 'removals') {
    const dropped = new Set(surplusOf(old, wanted).map(keyOf));
    return dropped.size > 0 ? { kind: 'entries', keys, entries: [], order, dropped } : undefined;
  }
  // The live values are sorted before they are compared, so putting a set in sorted order goes unnoticed.
  if (!order || isSame(old.map(keyOf).sort(), order)) return undefined;
  const entries = surplusOf(wanted, old).map((value) => ({ key: keyOf(value), tree: toTree(value, undefined) }));
  return { kind: 'entries', keys, entries, order };
}
