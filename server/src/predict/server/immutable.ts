import { dataAt, isMap, textAt, type Data, type DataMap } from '../../kube/data';
import { VOLUME_STORAGE } from '../../kube/exclusive-groups';
import type { Shape } from '../../kube/shape';
import { fingerprint, isSame, findKeyedLists, keyTextOf, type KeyedDataList } from '../entries';
import { fieldPath, spell } from '../path';
import { Refused } from '../refused';

/** For each kind, the paths of the keyed lists that are fixed once the object exists. */
const FIXED_LISTS = new Map<string | undefined, RegExp>([
  ['CSIDriver', /^spec\./],
  ['CSINode', /^spec\./],
  ['Job', /^spec\.(template\.spec|podFailurePolicy)\./],
  ['Pod', /^spec\./],
  ['StatefulSet', /^spec\.volumeClaimTemplates\[/],
]);

export function refuseFixedListChange(former: DataMap, object: DataMap, shape: Shape): void {
  const pattern = FIXED_LISTS.get(shape.type);
  if (!pattern) return;
  const [before, after] = [former, object].map(
    (version) => new Map(findKeyedLists(version, shape).map((list) => [spell(list.path), list])),
  ) as [Map<string, KeyedDataList>, Map<string, KeyedDataList>];
  for (const [path, list] of new Map([...before, ...after])) {
    if (!pattern.test(path)) continue;
    const comparable = (entry: Data): Data => {
      if (list.shape.items?.type !== 'Container' || !isMap(entry)) return entry;
      return [entry.name ?? null, shape.type === 'Pod' ? null : (entry.image ?? null)];
    };
    const [old, current] = [before.get(path)?.entries ?? [], after.get(path)?.entries ?? []];
    if (isSame(old.map(comparable), current.map(comparable))) continue;
    const known = new Set(old.map((entry) => fingerprint(comparable(entry))));
    const changed = current.find((entry) => !known.has(fingerprint(comparable(entry))));
    // A Pod may lose its scheduling gates, and a suspended Job may have any.
    const gatesMayChange = shape.type === 'Pod' ? changed === undefined : dataAt(former, 'spec', 'suspend') === true;
    if (path.endsWith('.schedulingGates') && gatesMayChange) continue;
    // The drivers of a node may come and go, but not change.
    if (shape.type === 'CSINode' && !changesEntry(old, current)) continue;
    const message = `cannot change in a ${textAt(object, 'kind')} that exists: it has to be deleted and created again`;
    throw new Refused({ cause: 'immutable', path: list.path, key: keyTextOf(changed, list.keys) }, message);
  }
}

/** A PersistentVolume keeps its kind of storage. */
export function refuseOtherStorage(former: DataMap, object: DataMap): void {
  const added = VOLUME_STORAGE.find((name) => dataAt(object, 'spec', name) && !dataAt(former, 'spec', name));
  if (added === undefined) return;
  const path = fieldPath(undefined, 'spec', added);
  throw new Refused({ cause: 'immutable', path }, 'cannot be added to a PersistentVolume that exists');
}

function changesEntry(old: readonly Data[], current: readonly Data[]): boolean {
  const byName = new Map(old.map((entry) => [textAt(entry, 'name'), entry]));
  return current.some((entry) => !isSame(byName.get(textAt(entry, 'name')) ?? entry, entry));
}
