import type { ScalarValue } from '../syntax/yaml/tree';

/** How the entries of a list are told apart. */
export interface ListKeys {
  /** The one field that a client-side patch matches by. Absent where a patch replaces the list, or merges scalars. */
  readonly patchKey?: string;
  /** The fields that server-side apply matches by. Empty for a set, whose entries are their own keys. */
  readonly mapKeys: readonly string[];
  /** The value of a key field that an entry omits. */
  readonly keyDefaults?: Readonly<Record<string, ScalarValue>>;
  /** True where a client-side patch merges entries one by one; otherwise it replaces the whole list. */
  readonly patchMerges?: boolean;
}

/** The part of a schema that matters to merging. Fields that lead to nothing of the kind are left out. */
export interface Shape {
  /** The short name of a built-in type, such as `Container`. */
  readonly type?: string;
  readonly fields?: ReadonlyMap<string, Shape>;
  /** The values of a map with free keys. */
  readonly values?: Shape;
  /** The entries of a list. */
  readonly items?: Shape;
  /** Present on a keyed list. */
  readonly keys?: ListKeys;
}

export interface KindSchema {
  readonly shape: Shape;
  /** A custom resource is changed by JSON merge patch, and the server refuses any repeat in its keyed lists. */
  readonly isCustom: boolean;
}

/** The table of keyed lists. For a kind that it does not know, it gives a custom resource with only `metadata`. */
export type SchemaTable = (apiVersion: string, kind: string) => KindSchema;
