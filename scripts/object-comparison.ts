import { isDeepStrictEqual } from 'node:util';
import { isMap, type Data, type DataMap } from '../server/src/kube/data';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { toData } from '../server/src/syntax/yaml/tree';

export function parseObjects(text: string): DataMap[] {
  return new DocumentCache()
    .parseStream(text)
    .flatMap(({ document: { root } }) => (root ? [toData(root)].filter(isMap) : []));
}

/** Where two values first differ. */
export function findPath(expected: Data | undefined, actual: Data | undefined, path: string): string | undefined {
  if (isDeepStrictEqual(expected, actual)) return undefined;
  if (!expected || !actual || typeof expected !== 'object' || typeof actual !== 'object') return `differs at${path}`;
  const [theirs, ours] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const paths = [...theirs.keys(), ...ours.keys()].map((key) =>
    findPath(theirs.get(key), ours.get(key), `${path} ${key}`),
  );
  return paths.find(Boolean) ?? `differs at${path}`;
}
