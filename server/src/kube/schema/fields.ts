import type { YamlNode } from '../../syntax/yaml/tree';

/** What scripts/generate-field-table.ts prints. */
export interface FieldTableData {
  readonly versions: readonly string[];
  readonly clusterScoped: readonly string[];
  readonly kinds: Readonly<Record<string, string>>;
  readonly types: Readonly<Record<string, string>>;
}

export interface Field {
  /** A `map` has free keys. */
  readonly form: 'scalar' | 'object' | 'list' | 'map' | 'any';
  /** The type of the object, or of the entries of the list or map, where they are objects. */
  readonly type: FieldSet | undefined;
  /** The first minor version of the table that has it; 0 for the oldest. */
  readonly since: number;
}

/** A built-in type, with every field that it has in any version of the table. */
export interface FieldSet {
  /** Such as `Container`. */
  readonly name: string;
  readonly fields: ReadonlyMap<string, Field>;
}

export interface FieldTable {
  /** The newest minor version of Kubernetes 1 that it knows. */
  readonly newestMinor: number;
  kind(apiVersion: string, kind: string): FieldSet | undefined;
  type(name: string): FieldSet | undefined;
  isClusterScoped(group: string, kind: string): boolean;
  /** How many types have a field of this name. */
  countTypesWith(field: string): number;
}

const FORMS: Readonly<Record<string, Field['form']>> = { '': 'scalar', '[': 'list', '{': 'map', '*': 'any' };

/** A type is a line of words such as `resourceClaims:[PodResourceClaim]@29`, which is read when it is first needed. */
export function readFieldTable({ versions, clusterScoped, kinds, types }: FieldTableData): FieldTable {
  const known = new Map<string, FieldSet>();
  const readField = (word: string): [string, Field] => {
    const [field = '', since = 0] = word.split('@');
    const [name = '', form = ''] = field.split(':');
    const inner = type(form.replace(/[^\w.]/g, ''));
    return [name, { form: FORMS[form.charAt(0)] ?? 'object', type: inner, since: Number(since) }];
  };
  const type = (name: string): FieldSet | undefined => {
    const line = types[name];
    if (line !== undefined && !known.has(name)) {
      let fields: Map<string, Field> | undefined;
      known.set(name, {
        name: name.replace(/\..*/, ''),
        get fields() {
          return (fields ??= new Map(line.split(' ').map(readField)));
        },
      });
    }
    return known.get(name);
  };
  return {
    newestMinor: Number(versions.at(-1)?.split('.')[1]),
    kind: (apiVersion, kind) => type(kinds[`${apiVersion} ${kind}`] ?? ''),
    type,
    isClusterScoped: (group, kind) => clusterScoped.includes(`${group}/${kind}`),
    countTypesWith(field) {
      const holders = Object.keys(types).flatMap((name) => (type(name)?.fields.has(field) ? type(name)?.name : []));
      return new Set(holders).size;
    },
  };
}

/** Whether a value is a scalar, a list or a mapping, as the field's is. */
export function hasFormOf({ form }: Pick<Field, 'form'>, value: YamlNode): boolean {
  if (value.kind === 'scalar') return value.value === null || form === 'scalar' || form === 'any';
  return form === 'any' || (value.kind === 'sequence' ? form === 'list' : form === 'object' || form === 'map');
}

/** The nodes in a field's value that have the field's type. */
export function objectsOfField({ form }: Field, value: YamlNode): readonly YamlNode[] {
  if (form === 'list') return value.kind === 'sequence' ? value.items : [];
  if (form === 'map') return value.kind === 'mapping' ? value.pairs.map((pair) => pair.value) : [];
  return [value];
}
