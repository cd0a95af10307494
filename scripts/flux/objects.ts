import { isDeepStrictEqual } from 'node:util';
import { isMap, mapAt, textAt, type Data, type DataMap } from '../../server/src/kube/data';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { toData } from '../../server/src/syntax/yaml/tree';

const OWNER_LABELS = ['kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace'];

export function parseObjects(text: string): DataMap[] {
  return new DocumentCache()
    .parseStream(text)
    .flatMap(({ document: { root } }) => (root ? [toData(root)].filter(isMap) : []));
}

export function localIdOf(object: DataMap): string {
  const { name = '', namespace = [] } = mapAt(object, 'metadata');
  return [object.kind, namespace, name].flat().join('/');
}

export function findDifference(real: readonly DataMap[], rendered: readonly DataMap[]): string | undefined {
  const [theirs, ours] = [real.filter(isDeployed), rendered.filter(isDeployed)];
  const [expected, actual] = [theirs, ours].map((objects) =>
    Object.fromEntries(objects.map((object) => [`${object.apiVersion} ${localIdOf(object)}`, comparable(object)])),
  );
  return theirs.length === ours.length
    ? findPath(expected, actual, '')
    : `${theirs.length} objects, and we have ${ours.length}`;
}

/** A chart's tests are not deployed, and often have random names. */
function isDeployed(object: DataMap): boolean {
  return !textAt(object, 'metadata', 'annotations', 'helm.sh/hook')?.startsWith('test');
}

/** Flux labels what it owns, and hides what an encrypted Secret holds. */
function comparable(object: DataMap): Data {
  const metadata = mapAt(object, 'metadata');
  const labels = Object.entries(mapAt(metadata, 'labels')).filter(([name]) => !OWNER_LABELS.includes(name));
  const isHidden =
    object.kind === 'Secret' && /ENC\[|\*\*SOPS\*\*|KipTT1BTKio=|eyJtYXNrIjoi/.test(JSON.stringify(object));
  return structuredClone({
    ...(isHidden ? {} : object),
    metadata: { ...metadata, labels: Object.fromEntries(labels) },
  });
}

export function findPath(expected: Data | undefined, actual: Data | undefined, path: string): string | undefined {
  if (isDeepStrictEqual(expected, actual)) return undefined;
  if (!expected || !actual || typeof expected !== 'object' || typeof actual !== 'object') return `differs at${path}`;
  const [theirs, ours] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const paths = [...theirs.keys(), ...ours.keys()].map((key) =>
    findPath(theirs.get(key), ours.get(key), `${path} ${key}`),
  );
  return paths.find(Boolean) ?? `differs at${path}`;
}
