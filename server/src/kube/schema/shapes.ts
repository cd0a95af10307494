import type { ScalarValue } from '../data';
import type { ListKeys, Shape } from '../shape';
import type { Outline } from './outline';

export type RepeatPolicy = Pick<ListKeys, 'repeatRefusedBy' | 'toldApartBy' | 'knownBy'>;

/** What an outline leaves to its reader: built-in kinds and custom resources differ here. */
export interface Dialect {
  resolve(ref: string): Shape;
  repeatPolicy(field: string): RepeatPolicy;
}

/** The shape that an outline describes. `field` is the name under which it is held. */
export function shapeOf(outline: Outline, dialect: Dialect, field = ''): Shape {
  const { ref, fields, values, items, mapKeys, patchKey, patchMerges, ...traits } = outline;
  if (ref) return Object.keys(traits).length > 0 ? { ...dialect.resolve(ref), ...traits } : dialect.resolve(ref);
  const itemShape = items && shapeOf(items, dialect);
  return {
    ...traits,
    fields: fields && new Map(Object.entries(fields).map(([name, child]) => [name, shapeOf(child, dialect, name)])),
    values: values && shapeOf(values, dialect),
    items: itemShape,
    keys: mapKeys && {
      mapKeys,
      patchKey,
      patchMerges,
      keyDefaults: collectKeyDefaults(itemShape, mapKeys),
      ...dialect.repeatPolicy(field),
    },
  };
}

function collectKeyDefaults(
  entry: Shape | undefined,
  mapKeys: readonly string[],
): Record<string, ScalarValue> | undefined {
  const defaults = Object.entries(entry?.defaults ?? {}).flatMap(([name, value]) =>
    mapKeys.includes(name) && typeof value !== 'object' ? [[name, value] as const] : [],
  );
  return defaults.length > 0 ? Object.fromEntries(defaults) : undefined;
}
