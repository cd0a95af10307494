import { isMap, listAt, type Data, type DataMap } from '../../kube/data';
import { PROTOCOLS } from '../../kube/lists';
import { firstRepeat } from '../entries';
import { fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';

/** An entry of a keyed list, with what a refusal needs to point at it. */
export interface Located {
  readonly entry: DataMap;
  readonly path: ObjectPath;
  readonly key: string;
}

/** The entries of the list `name` in `holder`, which is at `path`. */
export function locate(holder: Data | undefined, path: ObjectPath, name: string, keyField = 'name'): Located[] {
  const listPath = fieldPath(path, name);
  return listAt(holder, name)
    .filter(isMap)
    .map((entry) => ({ entry, path: listPath, key: String(entry[keyField]) }));
}

/** Refuses the first entry that `isInvalid` picks. `fault` reads on from "whose `field`". */
export function refuseIf(
  entries: readonly Located[],
  field: string,
  fault: string,
  isInvalid: (entry: DataMap) => boolean,
): void {
  const found = entries.find(({ entry }) => isInvalid(entry));
  if (!found) return;
  const { path, key } = found;
  throw new Refused({ cause: 'invalid', path, key }, `would have ${key}, whose ${field} ${fault}`);
}

/** Refuses two entries with one value of `field`, among those that agree in the fields of `scope`. */
export function refuseShared(entries: readonly Located[], field: string, ...scope: readonly string[]): void {
  const repeat = firstRepeat(entries, ({ entry }) =>
    entry[field] === undefined ? undefined : JSON.stringify([field, ...scope].map((name) => entry[name])),
  );
  if (!repeat) return;
  const value = JSON.stringify(repeat.entry[field]);
  const key = field === 'name' && typeof repeat.entry.name === 'string' ? repeat.entry.name : repeat.key;
  throw new Refused({ cause: 'repeat', path: repeat.path, key }, `would have the ${field} ${value} twice`);
}

export function refuseUnknownProtocol(ports: readonly Located[]): void {
  refuseIf(
    ports,
    'protocol',
    'is not TCP, UDP or SCTP',
    ({ protocol }) => !PROTOCOLS.some((known) => known === protocol),
  );
}
