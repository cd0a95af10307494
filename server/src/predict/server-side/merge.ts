import { dataAt, groupBy, isMap, newMap, type Data } from '../../kube/data';
import type { ListKeys, Shape } from '../../kube/shape';
import { fieldShape, identityOf, keysOf } from '../entries';

/** Lays a manifest over the live object. Nothing is removed here. */
export function overlay(live: Data | undefined, wanted: Data, shape: Shape | undefined): Data {
  // A null gives way only to a list or mapping that holds something.
  if (wanted === null && Object.keys(live ?? {}).length === 0) return null;
  const keys = keysOf(shape);
  if (keys && Array.isArray(live) && (Array.isArray(wanted) || wanted === null)) {
    return overlayEntries(live, wanted ?? [], keys, shape?.items);
  }
  if (!isMap(live) || shape?.isAtomic || !(isMap(wanted) || wanted === null)) return wanted;
  const merged = newMap(live);
  for (const [name, value] of Object.entries(wanted ?? {})) {
    merged[name] = overlay(dataAt(live, name), value, fieldShape(shape, name));
  }
  return merged;
}

/**
 * The manifest's entries come in its order. One that only the live list has goes behind the nearest shared entry above
 * it, counting only those that the live list has in the manifest's order.
 */
function overlayEntries(live: Data[], wanted: Data[], keys: ListKeys, shape: Shape | undefined): Data[] {
  const identify = (entry: Data): string => identityOf(entry, keys);
  const liveGroups = groupBy(live, identify);
  const wantedIds = wanted.map(identify);
  const isWanted = new Set(wantedIds);
  const shared = [...wantedIds.keys()].filter((index) => liveGroups.has(wantedIds[index]!));
  // Each row is one entry of the manifest and the live entries behind it. The first holds those ahead of all.
  const rows: Data[][] = [[]];
  for (const [index, entry] of wanted.entries()) {
    // The one entry of the manifest replaces live twins, and inherits from neither.
    const twins = liveGroups.get(wantedIds[index]!);
    rows.push([overlay(twins?.length === 1 ? twins[0] : undefined, entry, shape)]);
  }
  let [row, matched] = [0, 0];
  for (const entry of live) {
    const id = identify(entry);
    if (!isWanted.has(id)) rows[row]!.push(entry);
    // A spare twin below the last shared entry gives its place to a new entry.
    else if (matched === shared.length) row = Math.min(row + 1, wanted.length);
    else if (id === wantedIds[shared[matched]!]) row = shared[matched++]! + 1;
  }
  return rows.flat();
}
