import { groupOf, labelOf } from '../../kube/resource';
import { groupBy } from '../../base/group';
import { UsageError } from '../../base/problem';
import { quoted } from '../../base/quote';
import { pathLikeness } from '../../check/baseline';
import { isHelmManaged, isLiveObject } from '../../predict/live';
import { dataOf } from '../../rules/common/change';
import type { SideObject } from './sides';

/** Finds the earlier version of each object. Throws `UsageError` where several could be it. */
export function pairUp(
  before: readonly SideObject[],
  after: readonly SideObject[],
): Map<SideObject, SideObject | undefined> {
  const [earlier, later] = [groupBy(before, nameOf), groupBy(after, nameOf)];
  return new Map(
    after.map((object) => {
      const name = nameOf(object);
      // The server makes up a new name for an object that has only a prefix.
      const namesakes = object.resource.name === '' ? [] : (earlier.get(name) ?? []);
      return [object, nearestCopy(object, inNamespaceOf(object, namesakes, later.get(name) ?? []), later.get(name))];
    }),
  );
}

/** Where a version holds both a live object and Helm's manifest of it, the two are one object. */
export function joinReleases(objects: readonly SideObject[]): SideObject[] {
  const joined = new Map<SideObject, SideObject | undefined>();
  const manifests = groupBy(
    objects.filter(
      ({ resource, rendering }) => rendering.from.kind === 'file' && resource.source.template !== undefined,
    ),
    nameOf,
  );
  for (const object of objects) {
    const { resource } = object;
    const manifest = manifests
      .get(nameOf(object))
      ?.findLast((each) => (each.resource.namespace ?? resource.namespace) === resource.namespace);
    if (!manifest || !isLiveObject(dataOf(resource)) || !isHelmManaged(dataOf(resource))) continue;
    const source = { ...resource.source, released: dataOf(manifest.resource) };
    joined.set(manifest, undefined).set(object, { ...object, resource: { ...resource, source } });
  }
  return objects.flatMap((object) => (joined.has(object) ? (joined.get(object) ?? []) : object));
}

function nameOf({ resource }: SideObject): string {
  return `${groupOf(resource.apiVersion)}/${labelOf(resource)}`;
}

/** An omitted namespace matches a stated one, unless that is matched by an object that states it too. */
function inNamespaceOf(
  object: SideObject,
  earlier: readonly SideObject[],
  later: readonly SideObject[],
): readonly SideObject[] {
  const namespaceOf = ({ resource }: SideObject): string | undefined => resource.namespace || undefined;
  const own = namespaceOf(object);
  const same = earlier.filter((each) => namespaceOf(each) === own);
  if (same.length > 0) return same;
  const taken = new Set(later.map(namespaceOf));
  const free = earlier.filter((each) => !taken.has(namespaceOf(each)));
  const candidates = own === undefined ? free : free.filter((each) => namespaceOf(each) === undefined);
  const known = new Set(earlier.map(namespaceOf));
  const rivals = [...taken].filter((namespace) => !known.has(namespace));
  const isAmbiguous = new Set(candidates.map(namespaceOf)).size > 1 || (own !== undefined && rivals.length > 1);
  if (candidates.length > 0 && isAmbiguous) {
    const label = quoted(labelOf(object.resource));
    throw new UsageError(
      `${label} has no namespace on one side, and several on the other. State it, or pass only one.`,
    );
  }
  return candidates;
}

/** Of several copies, the one in the same file or overlay; within one file, the one at the same position. */
function nearestCopy(
  object: SideObject,
  copies: readonly SideObject[],
  later: readonly SideObject[] = [],
): SideObject | undefined {
  const inPlace = (each: SideObject): boolean => each.place === object.place;
  const alike = copies.filter(inPlace);
  if (alike.length > 0) return alike[later.filter(inPlace).indexOf(object)] ?? alike.at(-1);
  const likeness = ({ place }: SideObject): number => pathLikeness(place, object.place);
  return copies.toSorted((a, b) => likeness(a) - likeness(b)).at(-1);
}

/** Under Helm's stand-in for a release name, a chart's objects would all look new, and so pass. Throws `UsageError`. */
export function requireReleaseName(
  pairs: ReadonlyMap<SideObject, SideObject | undefined>,
  departed: readonly SideObject[],
): void {
  const hasStandIn = ({ resource }: SideObject): boolean => resource.name.includes('release-name');
  const kindOf = ({ resource }: SideObject): string => resource.kind;
  const kinds = new Set(departed.filter((object) => !hasStandIn(object)).map(kindOf));
  const unnamed = [...pairs].find(([later, earlier]) => !earlier && hasStandIn(later) && kinds.has(kindOf(later)));
  if (!unnamed) return;
  const label = quoted(labelOf(unnamed[0].resource));
  throw new UsageError(`${label} is named after its release, and BEFORE does not say which that is. Add --release.`);
}
