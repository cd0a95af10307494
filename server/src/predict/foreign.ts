import { dataAt, groupBy, isMap, listAt, mapAt, newMap, type Data, type DataMap } from '../kube/data';
import type { Shape } from '../kube/shape';
import { fieldShape, identityOf, isSame, keysOf } from './entries';

/**
 * A stored object without what the server, a webhook or a controller had put into the live one: the entries and fields
 * that no manifest speaks of, and that the deploy left alone.
 */
export function withoutForeign(stored: DataMap, live: DataMap, manifests: readonly DataMap[], shape: Shape): DataMap {
  return mapAt(strip(stored, live, manifests, shape));
}

function strip(stored: Data, live: Data | undefined, written: readonly Data[], shape: Shape | undefined): Data {
  const keys = keysOf(shape);
  if (keys && Array.isArray(stored)) {
    const index = (entries: Data[]): Map<string, Data[]> => groupBy(entries, (entry) => identityOf(entry, keys));
    const [liveEntries, writtenEntries] = [index(listAt(live)), index(written.flatMap((list) => listAt(list)))];
    return stored.flatMap((entry) => {
      const identity = identityOf(entry, keys);
      const [before, ours] = [liveEntries.get(identity), writtenEntries.get(identity)];
      if (!ours) return before ? [] : [entry];
      return [before?.length === 1 ? strip(entry, before[0], ours, shape?.items) : entry];
    });
  }
  if (!isMap(stored)) return stored;
  const kept = newMap();
  for (const [name, value] of Object.entries(stored)) {
    const ours = written.map((map) => dataAt(map, name)).filter((field) => field !== undefined);
    const before = dataAt(live, name);
    if (ours.length > 0 || !isSame(value, before)) kept[name] = strip(value, before, ours, fieldShape(shape, name));
  }
  return kept;
}
