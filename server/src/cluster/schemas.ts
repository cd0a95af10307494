import { dataAt, isMap, listAt, mapAt, textAt, type Data, type DataMap } from '../kube/data';
import { createSchemaTable } from '../kube/schema/table';
import type { SchemaTable } from '../kube/shape';

/** What a cluster publishes about one API version. Unlike its CRDs, every user may read that. */
export interface ApiSchemas {
  readonly table: SchemaTable;
  /** Whether the schema of a custom kind keys a list, or leaves room for a pod's. */
  mayHoldKeyedList(kind: string): boolean;
  /** Undefined where the kind has no schema. */
  findFaults(manifest: DataMap): SchemaFault[] | undefined;
}

/** A field that a client-side deploy lets pass, and server-side apply refuses. */
export interface SchemaFault {
  readonly cause: 'unknown' | 'null' | 'null-entry';
  /** The path of the mapping that holds it. */
  readonly holder: string;
  readonly name: string;
}

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const SIGN_OF_KEYED_LIST = new RegExp(
  `"x-kubernetes-list-type":"(map|set)"|"${KEEPS_UNKNOWN}"|(containers|env|volumes)"`,
  'i',
);

export function readApiSchemas(apiVersion: string, openApi: DataMap): ApiSchemas {
  const types = mapAt(openApi, 'components', 'schemas');
  dropDescriptions(types);
  const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
  const kinds = new Map(
    Object.values(types).flatMap((schema) =>
      listAt(schema, 'x-kubernetes-group-version-kind')
        .filter((name) => [textAt(name, 'group'), textAt(name, 'version')].filter(Boolean).join('/') === apiVersion)
        .map((name) => [textAt(name, 'kind'), mapAt(schema)] as const),
    ),
  );
  const table = createSchemaTable((_, kind) => {
    const openAPIV3Schema = kinds.get(kind);
    return openAPIV3Schema && { spec: { versions: [{ name: version, schema: { openAPIV3Schema } }] } };
  });
  return {
    table,
    mayHoldKeyedList(kind) {
      const schema = kinds.get(kind);
      const properties = { ...mapAt(schema, 'properties'), status: null };
      return !schema?.properties || SIGN_OF_KEYED_LIST.test(JSON.stringify({ ...schema, properties }));
    },
    findFaults(manifest) {
      const kind = textAt(manifest, 'kind') ?? '';
      const schema = kinds.get(kind);
      return schema && findFaults(types, schema, manifest, table(apiVersion, kind).isCustom);
    },
  };
}

function findFaults(types: DataMap, root: DataMap, manifest: DataMap, isCustom: boolean): SchemaFault[] {
  const faults: SchemaFault[] = [];
  const targetOf = (schema: DataMap): DataMap | undefined => {
    const reference = textAt(schema, '$ref') ?? textAt(listAt(schema, 'allOf')[0], '$ref');
    return reference === undefined ? undefined : mapAt(types, reference.slice(reference.lastIndexOf('/') + 1));
  };
  // A type that is referred to is written in Go, which reads a null as nothing. Only a CRD's own fields refuse one.
  const visit = (data: Data, written: DataMap, path: string, inherited: { isOpen: boolean; isCrd: boolean }): void => {
    if (typeof data !== 'object' || data === null) return;
    const target = targetOf(written);
    const schema = target ?? written;
    const state = { isOpen: inherited.isOpen || schema[KEEPS_UNKNOWN] === true, isCrd: inherited.isCrd && !target };
    if (Array.isArray(data)) {
      const { items } = schema;
      // The entries of a list do not inherit that.
      const own = { ...state, isOpen: schema[KEEPS_UNKNOWN] === true };
      if (isMap(items)) data.forEach((item, index) => visit(item, items, `${path}[${index}]`, own));
      return;
    }
    const isClosed = !state.isOpen && isMap(schema.properties) && !schema.additionalProperties;
    for (const [name, value] of Object.entries(data)) {
      const field = dataAt(schema.properties, name) ?? schema.additionalProperties;
      if (!isMap(field)) {
        if (isClosed) faults.push({ cause: 'unknown', holder: path, name });
      } else if (path === '' && name === 'status') {
        visit(value, field, name, { ...state, isCrd: false });
      } else if (field['x-kubernetes-list-type'] === 'map' && Array.isArray(value) && value.includes(null)) {
        faults.push({ cause: 'null-entry', holder: path, name });
      } else if (value !== null) {
        visit(value, field, path ? `${path}.${name}` : name, state);
      } else if (state.isCrd && field.type !== undefined && !field.nullable && field.default === undefined) {
        faults.push({ cause: 'null', holder: path, name });
      }
    }
  };
  visit(manifest, root, '', { isOpen: false, isCrd: isCustom });
  return faults;
}

/** They are nine tenths of a schema. */
function dropDescriptions(data: Data): void {
  if (typeof data !== 'object' || data === null) return;
  if (isMap(data) && typeof data.description === 'string') delete data.description;
  Object.values(data).forEach(dropDescriptions);
}
