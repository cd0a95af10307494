import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/group';
import { isMap, textAt, type Data } from './data';

/** The paths at which two versions of an object differ, such as `spec.containers[app].env[MODE].value`. */
export function listChangedFields(before: Data | undefined, after: Data | undefined, path = ''): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, now] = [partsOf(before), partsOf(after)];
  if (!old || !now) return [path.replace(/^\./, '')];
  const steps = new Set([...old.keys(), ...now.keys()]);
  return [...steps].flatMap((step) => listChangedFields(old.get(step), now.get(step), path + step));
}

/** Less the way down to a pod, which is the same in every workload. */
export function shortenFieldPath(path: string): string {
  return path.replace(/^spec\.(jobTemplate\.spec\.)?template\.spec\./, '');
}

/** A list has parts only where its entries have names. Of two with one name, the last counts. */
function partsOf(data: Data | undefined): Map<string, Data | undefined> | undefined {
  if (isMap(data)) return new Map(Object.entries(data).map(([name, value]) => [`.${name}`, value]));
  if (!Array.isArray(data) || !data.every((item) => textAt(item, 'name'))) return undefined;
  return new Map(
    [...groupBy(data, (item) => `[${textAt(item, 'name')}]`)].map(([step, items]) => [step, items.at(-1)]),
  );
}

/** Charts annotate a pod with a hash of its configuration, which follows nearly every value. */
export function isChecksum(path: string): boolean {
  return /annotations\..*checksum/i.test(path);
}
