import type { Outline } from '../server/src/kube/schema/outline';

/** The paths that lead to keyed lists, their keys, and the defaults of those keys. */
export function onlyKeyedLists(
  outline: Outline | undefined,
  keysOfHolder: readonly string[] = [],
): Outline | undefined {
  if (!outline) return undefined;
  const fields = Object.entries(outline.fields ?? {})
    .map(([name, field]) => [name, onlyKeyedLists(field)] as const)
    .filter(([, field]) => field);
  const defaults = Object.entries(outline.defaults ?? {}).filter(([name]) => keysOfHolder.includes(name));
  const kept = {
    fields: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    values: onlyKeyedLists(outline.values),
    items: onlyKeyedLists(outline.items, outline.mapKeys),
    mapKeys: outline.mapKeys,
    defaults: defaults.length > 0 ? Object.fromEntries(defaults) : undefined,
  };
  return Object.values(kept).some(Boolean) ? (kept as Outline) : undefined;
}
