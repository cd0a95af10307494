import { holdsUnknown, portForUnknown } from '../../base/unknown';
import { isMap, type Data, type DataMap } from '../../kube/data';
import type { ObjectChange } from '../../predict/predict';

const NUMBERS = ['containerPort', 'port', 'hostPort', 'nodePort'];

/** The server would refuse a stand-in for a port or a protocol, and then nothing could be said of the other lists. */
export function assumeUnknownPorts(change: ObjectChange): ObjectChange {
  return { ...change, before: change.before && assumeIn(change.before), after: assumeIn(change.after) };
}

export function hasUnknownPort(data: Data | undefined): boolean {
  if (Array.isArray(data)) return data.some(hasUnknownPort);
  return (
    isMap(data) && Object.entries(data).some(([name, value]) => isUnknownPort(name, value) || hasUnknownPort(value))
  );
}

function isUnknownPort(name: string, value: Data): value is string {
  return holdsUnknown(value) && (name === 'protocol' || NUMBERS.includes(name));
}

function assumeIn(object: DataMap): DataMap {
  const assume = (name: string, value: Data): Data => {
    if (Array.isArray(value)) return value.map((item) => assume('', item));
    if (isMap(value)) return assumeIn(value);
    if (!isUnknownPort(name, value)) return value;
    return name === 'protocol' ? 'TCP' : portForUnknown(value);
  };
  if (!hasUnknownPort(object)) return object;
  const assumed = Object.create(null) as DataMap;
  for (const [name, value] of Object.entries(object)) assumed[name] = assume(name, value);
  return assumed;
}
