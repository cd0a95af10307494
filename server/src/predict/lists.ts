import { isMap, newMap, type Data, type DataMap } from '../kube/data';
import type { Shape } from '../kube/shape';
import type { Difference } from './change';
import { fingerprint, isSame, keysOf, visit } from './entries';
import { spell } from './path';

type Lists = Record<string, Data[]>;

/** The keyed lists of an object by their paths. Those in a container are listed apart from it; others stay inside their entry. */
export function collectLists(object: DataMap | undefined, root: Shape): Lists {
  const lists: [string, Data[]][] = [];
  visit(object ?? null, root, (data, shape, path) => {
    if (!keysOf(shape) || !Array.isArray(data)) return true;
    const holdsContainers = shape.items?.type === 'Container';
    lists.push([spell(path), holdsContainers ? data.map(nameAndImage) : data]);
    return holdsContainers;
  });
  return Object.fromEntries(lists);
}

export function differencesBetween(written: Lists, stored: Lists): Difference[] {
  const [wanted, held] = [new Map(Object.entries(written)), new Map(Object.entries(stored))];
  const inAnyOrder = (entries: Data[]): string[] => entries.map(fingerprint).sort();
  return [...new Set([...wanted.keys(), ...held.keys()])].sort().flatMap((path) => {
    const [expected, actual] = [wanted.get(path) ?? [], held.get(path) ?? []];
    if (isSame(expected, actual)) return [];
    return [{ path, orderOnly: isSame(inAnyOrder(expected), inAnyOrder(actual)), expected, actual }];
  });
}

function nameAndImage(container: Data): Data {
  return isMap(container) ? newMap({ name: container.name ?? null, image: container.image ?? null }) : container;
}
