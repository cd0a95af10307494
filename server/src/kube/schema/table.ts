import type { Data } from '../data';
import { groupOf } from '../resource';
import type { KindSchema, SchemaTable } from '../shape';
import { builtInKind } from './built-in';
import { customKind } from './custom';

export { builtInShape } from './built-in';

/**
 * The keyed lists of every kind. `findCrd` is asked once for each version of a kind that is not built in, and its CRD
 * overrides the shipped one. The same kind always gives the identical object.
 */
export function createSchemaTable(findCrd?: (group: string, kind: string) => Data | undefined): SchemaTable {
  const known = new Map<string, KindSchema>();
  const lookUp = (apiVersion: string, kind: string): KindSchema => {
    const group = groupOf(apiVersion);
    const shape = builtInKind(group, apiVersion, kind);
    if (shape) return { shape, isCustom: false };
    return { shape: customKind(apiVersion, kind, findCrd?.(group, kind)), isCustom: true };
  };
  return (apiVersion, kind) => {
    const name = `${apiVersion} ${kind}`;
    let schema = known.get(name);
    if (!schema) known.set(name, (schema = lookUp(apiVersion, kind)));
    return schema;
  };
}
