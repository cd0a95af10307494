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

/** The manifest's entries come in its order. One that only the live list has stays ahead of the shared entry after it. */
function overlayEntries(live: Data[], wanted: Data[], keys: ListKeys, shape: Shape | undefined): Data[] {
  const identify = (entry: Data): string => identityOf(entry, keys);
  const liveIds = live.map(identify);
  const liveGroups = groupBy(live, identify);
  const wantedIds = new Set(wanted.map(identify));
  const awaited = [...wantedIds].filter((id) => liveGroups.has(id)).reverse();
  const merged: Data[] = [];
  let cursor = 0;
  for (const entry of wanted) {
    const id = identify(entry);
    const next = awaited.at(-1);
    for (; cursor < live.length; cursor++) {
      if (!wantedIds.has(liveIds[cursor]!)) merged.push(live[cursor]!);
      else if (next === undefined || liveIds[cursor] === next) break;
    }
    if (next === undefined || next === id) {
      awaited.pop();
      cursor++;
    }
    // The one entry of the manifest replaces live twins, and inherits from neither.
    const twins = liveGroups.get(id);
    merged.push(overlay(twins?.length === 1 ? twins[0] : undefined, entry, shape));
  }
  return merged.concat(live.filter((_entry, index) => index >= cursor && !wantedIds.has(liveIds[index]!)));
}
