import { isMap, newMap, type Data } from '../../kube/data';
import type { ListKeys, Shape } from '../../kube/shape';
import { fieldShape, keysOf, keyTextOf } from '../entries';
import type { ObjectPath } from '../path';
import { Refused } from '../refused';

/** A patch, or an object seen as the patch that would create it. */
export type PatchTree = PatchValue | PatchFields | PatchList;

/** Overwrites whatever is there. Null removes it. */
interface PatchValue {
  readonly kind: 'value';
  readonly value: Data;
}

export interface PatchFields {
  readonly kind: 'fields';
  readonly fields: Map<string, PatchTree>;
  /** If present, every field that is not among these is cleared. */
  retained?: ReadonlySet<string>;
}

/** A list that is merged entry by entry. */
export interface PatchList {
  readonly kind: 'entries';
  readonly keys: ListKeys;
  entries: PatchEntry[];
  /** The keys of the manifest's entries, in its order. */
  order?: readonly string[];
  /** The values to take out of a set. */
  readonly dropped?: ReadonlySet<string>;
}

export interface PatchEntry {
  readonly key: string | undefined;
  tree: PatchTree;
  /** Deletes every entry with this key. */
  readonly isDeletion?: boolean;
}

/** The keys of a list that a client-side patch merges; undefined for one that it replaces. */
export function mergeKeysOf(shape: Shape | undefined): ListKeys | undefined {
  const keys = keysOf(shape);
  return keys?.patchMerges ? keys : undefined;
}

export function toTree(data: Data, shape: Shape | undefined): PatchTree {
  const keys = mergeKeysOf(shape);
  if (keys && Array.isArray(data)) {
    const entries = data.map((entry) => ({ key: keyTextOf(entry, keys), tree: toTree(entry, shape?.items) }));
    return { kind: 'entries', keys, entries };
  }
  if (!isMap(data) || shape?.patchStrategy === 'replace') return { kind: 'value', value: data };
  const fields = Object.entries(data).map(([name, value]) => [name, toTree(value, fieldShape(shape, name))] as const);
  return { kind: 'fields', fields: new Map(fields) };
}

export function fromTree(tree: PatchTree): Data {
  if (tree.kind === 'value') return tree.value;
  if (tree.kind === 'entries') return tree.entries.flatMap((entry) => (entry.isDeletion ? [] : [fromTree(entry.tree)]));
  const data = newMap();
  for (const [name, field] of tree.fields) data[name] = fromTree(field);
  return data;
}

export function requireKey(key: string | undefined, { patchKey }: ListKeys, path: ObjectPath): string {
  if (key !== undefined) return key;
  const message = `has an entry with no ${patchKey ?? 'value'}, which a patch cannot match`;
  throw new Refused({ cause: 'patch', path }, message);
}
