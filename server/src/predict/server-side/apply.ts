import { mapAt, type DataMap } from '../../kube/data';
import type { Shape } from '../../kube/shape';
import { firstRepeat, identityOf, findKeyedLists, keyTextOf } from '../entries';
import { Refused } from '../refused';
import { collectFields, filterFields, type Field, type FieldId, type FieldSet } from './fields';
import { overlay } from './merge';

export interface Manager {
  readonly name: string;
  /** False for one that created, patched or replaced the object. One name can stand for one of each. */
  readonly isApply: boolean;
  readonly fields: FieldSet;
}

export interface Owned {
  readonly object: DataMap;
  readonly managers: readonly Manager[];
}

interface Applier {
  readonly name: string;
  /** Whether it may change a field that another manager owns. */
  mayTake(id: FieldId): boolean;
}

/** The object and its owners after a server-side apply, before the server defaults and validates it. */
export function applyServerSide(shape: Shape, live: Owned, manifest: DataMap, applier: Applier): Owned {
  refuseRepeats(manifest, shape);
  const isApplier = (manager: Manager): boolean => manager.isApply && manager.name === applier.name;
  const others = live.managers.filter((manager) => !isApplier(manager));
  const formerFields = live.managers.find(isApplier)?.fields;
  const fields = new Set(collectFields(manifest, shape).keys());
  const isAbandoned = (id: FieldId): boolean =>
    formerFields?.has(id) === true && !fields.has(id) && !others.some((other) => other.fields.has(id));
  const object = filterFields(mapAt(overlay(live.object, manifest, shape)), shape, (id) => !isAbandoned(id));
  const managers =
    others.length > 0
      ? yieldFields(others, collectFields(live.object, shape), collectFields(object, shape), applier)
      : [];
  return { object, managers: [...managers, { name: applier.name, isApply: true, fields }] };
}

/** Server-side apply refuses a manifest in which two entries share all their keys, whatever the list. */
export function refuseRepeats(manifest: DataMap, shape: Shape): void {
  for (const { entries, keys, path } of findKeyedLists(manifest, shape)) {
    const repeat = firstRepeat(entries, (entry) => identityOf(entry, keys));
    if (repeat === undefined) continue;
    const key = keyTextOf(repeat, keys);
    throw new Refused(
      { cause: 'repeat', path, key },
      `has ${key ?? 'an entry'} twice, which server-side apply refuses`,
    );
  }
}

/** The other managers, without what the applier changed or removed. */
function yieldFields(
  others: readonly Manager[],
  before: ReadonlyMap<FieldId, Field>,
  after: ReadonlyMap<FieldId, Field>,
  applier: Applier,
): Manager[] {
  return others.map((manager) => {
    const fields = new Set<FieldId>();
    for (const id of manager.fields) {
      const field = after.get(id);
      if (!field) continue;
      if (before.get(id)?.content === field.content) fields.add(id);
      else if (!applier.mayTake(id)) {
        const { path, key, name } = field;
        const what = key === undefined ? 'is' : `has ${name === undefined ? key : `${key}, whose ${name} is`}`;
        const message = `${what} owned by ${manager.name}, and server-side apply changes that only if it is forced`;
        throw new Refused({ cause: 'conflict', path, key }, message);
      }
    }
    return { ...manager, fields };
  });
}
