import { dataAt, isMap, textAt, type Data } from '../kube/data';
import type { ListKeys, Shape } from '../kube/shape';
import { entryPath, fieldPath, type ObjectPath } from './path';

export interface KeyedDataList {
  readonly entries: Data[];
  readonly keys: ListKeys;
  readonly shape: Shape;
  readonly path: ObjectPath;
}

/** The keys that the server knows of. To the server, a pod embedded in a custom resource has none. */
export function keysOf(shape: Shape | undefined): ListKeys | undefined {
  return shape?.keys?.isEmbedded ? undefined : shape?.keys;
}

export function fieldShape(shape: Shape | undefined, name: string): Shape | undefined {
  return shape?.fields?.get(name) ?? shape?.values;
}

/** Calls `enter` for each part of an object that the schema describes, outermost first, until it returns false. */
export function visit(
  data: Data,
  shape: Shape | undefined,
  enter: (data: Data, shape: Shape, path: ObjectPath) => boolean | void,
  path?: ObjectPath,
): void {
  if (!shape || enter(data, shape, path) === false) return;
  if (Array.isArray(data)) {
    data.forEach((entry, index) => visit(entry, shape.items, enter, entryPath(path, index, textAt(entry, 'name'))));
  } else if (isMap(data)) {
    for (const [name, value] of Object.entries(data))
      visit(value, fieldShape(shape, name), enter, fieldPath(path, name));
  }
}

export function findKeyedLists(object: Data, root: Shape): KeyedDataList[] {
  const lists: KeyedDataList[] = [];
  visit(object, root, (entries, shape, path) => {
    const keys = keysOf(shape);
    if (keys && Array.isArray(entries)) lists.push({ entries, keys, shape, path });
  });
  return lists;
}

/** What server-side apply knows an entry by, spelled as in `managedFields`. */
export function identityOf(entry: Data, { mapKeys, keyDefaults }: ListKeys): string {
  if (mapKeys.length === 0) return `v:${fingerprint(entry)}`;
  const key = mapKeys.map((name) => [name, dataAt(entry, name) ?? dataAt(keyDefaults, name) ?? ''] as const);
  return `k:${fingerprint(Object.fromEntries(key))}`;
}

/** What a client-side patch, and a message, knows an entry by. Undefined where the entry lacks it. */
export function keyTextOf(entry: Data | undefined, { patchKey, mapKeys }: ListKeys): string | undefined {
  const field = patchKey ?? mapKeys[0];
  const key = field === undefined ? entry : dataAt(entry, field);
  return key === undefined || typeof key === 'object' ? undefined : String(key);
}

/** Equal for equal data, whatever the order of its fields. */
export function fingerprint(data: Data | undefined): string {
  if (Array.isArray(data)) return `[${data.map(fingerprint).join()}]`;
  if (!isMap(data)) return JSON.stringify(data) ?? '';
  const fields = Object.keys(data).sort();
  return `{${fields.map((name) => `${JSON.stringify(name)}:${fingerprint(data[name])}`).join()}}`;
}

export function isSame(one: Data | undefined, other: Data | undefined): boolean {
  return one === other || (typeof one === 'object' && fingerprint(one) === fingerprint(other));
}

/** The first item whose key an earlier one has. Items with no key are passed over. */
export function firstRepeat<T>(items: readonly T[], keyOf: (item: T) => string | undefined): T | undefined {
  const seen = new Set<string>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    if (seen.has(key)) return item;
    seen.add(key);
  }
  return undefined;
}
