import { dataAt, isMap, listAt, mapAt, textAt, type Data, type DataMap } from '../data';

/** A shape as the generated tables spell it: plain JSON, in which `ref` names a built-in type. */
export interface Outline {
  ref?: string;
  fields?: Record<string, Outline>;
  values?: Outline;
  items?: Outline;
  mapKeys?: string[];
  patchKey?: string;
  patchMerges?: boolean;
  patchStrategy?: 'retainKeys' | 'replace';
  isAtomic?: boolean;
  isNullable?: boolean;
  defaults?: DataMap;
}

export const OBJECT_META = 'meta.v1.ObjectMeta';

/**
 * What matters to merging in an OpenAPI schema, or undefined if nothing does. `typeOf` gives the name under which the
 * target of a `$ref` is kept, if it is.
 */
export function outlineOf(
  schema: Data | undefined,
  typeOf?: (reference: string) => string | undefined,
): Outline | undefined {
  if (!isMap(schema)) return undefined;
  const reference = textAt(schema, '$ref') ?? textAt(listAt(schema, 'allOf')[0], '$ref');
  const properties = Object.entries(mapAt(schema, 'properties'));
  const fields = properties.flatMap(([name, property]) => {
    const outline = outlineOf(property, typeOf);
    return outline ? [[name, outline] as const] : [];
  });
  if (schema['x-kubernetes-embedded-resource'] === true) fields.push(['metadata', { ref: OBJECT_META }]);
  const defaults = properties.flatMap(([name, property]) => {
    const value = dataAt(property, 'default');
    return value === undefined ? [] : [[name, value] as const];
  });
  const strategies = textAt(schema, 'x-kubernetes-patch-strategy')?.split(',') ?? [];
  const outline: Outline = {
    ref: reference && typeOf?.(reference),
    fields: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    values: outlineOf(schema.additionalProperties, typeOf),
    items: outlineOf(schema.items, typeOf),
    mapKeys: mapKeysOf(schema),
    patchKey: textAt(schema, 'x-kubernetes-patch-merge-key'),
    patchMerges: strategies.includes('merge') || undefined,
    patchStrategy: (['retainKeys', 'replace'] as const).find((strategy) => strategies.includes(strategy)),
    // A custom resource's plain lists are kept too, as server-side apply refuses a null for one.
    isAtomic: isAtomic(schema) ?? ((!typeOf && schema.type === 'array' && !mapKeysOf(schema)) || undefined),
    defaults: defaults.length > 0 ? Object.fromEntries(defaults) : undefined,
  };
  if (Object.values(outline).every((part) => part === undefined)) return undefined;
  return schema.nullable === true ? { ...outline, isNullable: true } : outline;
}

/** The outline of each version that a CRD of API version v1 or v1beta1 declares. */
export function outlinesOfCrd(crd: Data): Map<string, Outline> {
  const shared = dataAt(crd, 'spec', 'validation');
  const versions = listAt(crd, 'spec', 'versions');
  const declared = versions.length > 0 ? versions : [{ name: dataAt(crd, 'spec', 'version') ?? null }];
  return new Map(
    declared.map((version) => {
      const schema = dataAt(dataAt(version, 'schema') ?? shared, 'openAPIV3Schema');
      return [textAt(version, 'name') ?? '', outlineOf(withoutStatus(schema)) ?? {}];
    }),
  );
}

/** No deploy writes `status`. */
export function withoutStatus(schema: Data | undefined): DataMap {
  const properties = Object.entries(mapAt(schema, 'properties')).filter(([name]) => name !== 'status');
  return { ...mapAt(schema), properties: Object.fromEntries(properties) };
}

function mapKeysOf(schema: DataMap): string[] | undefined {
  if (schema['x-kubernetes-list-type'] === 'set') return [];
  const keys = listAt(schema, 'x-kubernetes-list-map-keys').filter((key) => typeof key === 'string');
  return schema['x-kubernetes-list-type'] === 'map' && keys.length > 0 ? keys : undefined;
}

function isAtomic(schema: DataMap): boolean | undefined {
  const mapType = schema['x-kubernetes-map-type'];
  return mapType === undefined ? undefined : mapType === 'atomic';
}
