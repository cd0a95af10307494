import type { Data, DataMap, ScalarValue } from '../syntax/yaml/tree';

// The deploy models work on plain data, and import nothing but kube/.
export { groupBy } from '../base/group';
export type { Data, DataMap, ScalarValue };

export function isMap(data: Data | undefined): data is DataMap {
  return typeof data === 'object' && data !== null && !Array.isArray(data);
}

/** A mapping with no prototype, in which `__proto__` is a key like any other. */
export function newMap(...sources: readonly (Readonly<DataMap> | undefined)[]): DataMap {
  return Object.assign(Object.create(null), ...sources) as DataMap;
}

/** The data at a path of field names. */
export function dataAt(data: Data | undefined, ...path: readonly string[]): Data | undefined {
  for (const name of path) data = isMap(data) && Object.hasOwn(data, name) ? data[name] : undefined;
  return data;
}

/** Empty where there is no list. */
export function listAt(data: Data | undefined, ...path: readonly string[]): Data[] {
  const found = dataAt(data, ...path);
  return Array.isArray(found) ? found : [];
}

/** Empty where there is no mapping. */
export function mapAt(data: Data | undefined, ...path: readonly string[]): DataMap {
  const found = dataAt(data, ...path);
  return isMap(found) ? found : newMap();
}

export function textAt(data: Data | undefined, ...path: readonly string[]): string | undefined {
  const found = dataAt(data, ...path);
  return typeof found === 'string' ? found : undefined;
}
