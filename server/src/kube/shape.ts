import type { DataMap, ScalarValue } from '../syntax/yaml/tree';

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
  /** Who refuses a fresh object in which two entries have equal `mapKeys`. */
  readonly repeatRefusedBy: 'all' | 'server-side';
  /** If present, `repeatRefusedBy` holds only where each twin has its own value in this field. Otherwise all refuse. */
  readonly toldApartBy?: string;
  /**
   * True for a list of a pod that a custom resource embeds and its CRD leaves unkeyed. Every deploy method stores such
   * a list as it is written; the other fields here describe the pod that the controller makes from it.
   */
  readonly isEmbedded?: boolean;
  /** Set where the keys are those of a published CRD that the cluster's may differ from, or of a pod's list that looks the same. */
  readonly knownBy?: 'catalog' | 'shape';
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
  /** The values that the schema gives to omitted fields. */
  readonly defaults?: Readonly<DataMap>;
  /** A mapping that server-side apply owns and replaces as a whole. */
  readonly isAtomic?: boolean;
  /** A field of a custom resource that may hold `null`. */
  readonly isNullable?: boolean;
  /**
   * Where a client-side patch does not simply merge this mapping, or each entry of this list: `retainKeys` also clears
   * the fields that the manifest omits, and `replace` overwrites it.
   */
  readonly patchStrategy?: 'retainKeys' | 'replace';
}

export interface KindSchema {
  readonly shape: Shape;
  /** A custom resource is changed by JSON merge patch, which replaces its lists whole. */
  readonly isCustom: boolean;
}

/** The table of keyed lists. For a kind that it does not know, it gives a custom resource with only `metadata`. */
export type SchemaTable = (apiVersion: string, kind: string) => KindSchema;
