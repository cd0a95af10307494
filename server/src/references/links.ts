import type { Resource } from '../kube/resource';
import { addTo } from '../base/group';
import { selects, type Labels, type Selector } from './selector';

/** A pod or a Service, as something that other objects pick. */
export interface LinkTarget {
  readonly resource: Resource;
  readonly labels: Labels;
}

export interface Query {
  readonly from: Resource;
  /** `own` is the namespace of `from`. */
  readonly namespaces: 'own' | 'any' | readonly string[];
  readonly wants: Selector | { readonly name: string };
}

interface Link<Picked extends LinkTarget> {
  readonly query: Query;
  readonly target: Picked;
}

/**
 * What each query picks, given all the queries of one sort.
 *
 * A workspace can hold an object several times, as for staging and production. Copies that are nearest to each other
 * pair off, and any other copy takes its nearest partner, so that none is cut off from the only object that names it.
 */
export function link<Picked extends LinkTarget>(
  queries: readonly Query[],
  targets: readonly Picked[],
): Map<Query, Picked[]> {
  const links = matchingLinks(queries, targets);
  const nearestTargets = keepNearest(links, ({ query, target }) => [query, target.resource]);
  const nearestQueries = keepNearest(links, ({ query, target }) => [target, query.from]);
  const isNearestTarget = new Set(nearestTargets.flat());
  const mutual = new Set(nearestQueries.flat().filter((one) => isNearestTarget.has(one)));
  const lopsided = [...nearestTargets, ...nearestQueries].filter((nearest) => !nearest.some((one) => mutual.has(one)));
  return byQuery(new Set([...mutual, ...lopsided.flat()]));
}

/** As `link`, where a copy needs no partner: each query picks only the nearest. */
export function linkNearest<Picked extends LinkTarget>(
  queries: readonly Query[],
  targets: readonly Picked[],
): Map<Query, Picked[]> {
  return byQuery(keepNearest(matchingLinks(queries, targets), ({ query, target }) => [query, target.resource]).flat());
}

function byQuery<Picked extends LinkTarget>(links: Iterable<Link<Picked>>): Map<Query, Picked[]> {
  const picked = new Map<Query, Picked[]>();
  for (const { query, target } of links) addTo(picked, query, target);
  return picked;
}

/**
 * An absent namespace is `default`. But kustomize, Helm or `kubectl -n` may fill in another, so it stands for any
 * namespace between two objects that would otherwise both have no partner.
 */
function matchingLinks<Picked extends LinkTarget>(
  queries: readonly Query[],
  targets: readonly Picked[],
): Link<Picked>[] {
  if (queries.length === 0) return [];
  const find = createFinder(targets);
  const strict = queries.flatMap((query) => {
    const namespaces = query.namespaces === 'own' ? [namespaceOf(query.from)] : query.namespaces;
    return (namespaces === 'any' ? [ANY] : [...new Set(namespaces)]).flatMap((namespace) => find(query, namespace));
  });
  const partnered = new Set(strict.flatMap(({ query, target }) => [query, target]));
  const assumed = queries.flatMap((query) => {
    if (partnered.has(query)) return [];
    return find(query, query.namespaces === 'own' && !query.from.namespace ? ANY : ABSENT);
  });
  return strict.concat(assumed.filter(({ target }) => !partnered.has(target)));
}

export function namespaceOf(resource: Resource): string {
  return resource.namespace || 'default';
}

// No namespace can have these names.
const ANY = '*';
const ABSENT = '?';

/** Indexes targets by namespace and by each label, and searches the fewest. */
function createFinder<Picked extends LinkTarget>(
  targets: readonly Picked[],
): (query: Query, namespace: string) => Link<Picked>[] {
  const index = new Map<string, Picked[]>();
  const termsOf = (labels: Labels): string[] => ['', ...[...labels].map(([key, value]) => `${key}=${value}`)];
  for (const target of targets) {
    const { resource, labels } = target;
    for (const namespace of [ANY, namespaceOf(resource), ...(resource.namespace ? [] : [ABSENT])]) {
      for (const term of [`/${resource.name}`, ...termsOf(labels)]) addTo(index, `${namespace} ${term}`, target);
    }
  }
  return (query, namespace) => {
    const { wants } = query;
    const candidates = ('name' in wants ? [`/${wants.name}`] : termsOf(wants.equal))
      .map((term) => index.get(`${namespace} ${term}`) ?? [])
      .reduce((fewest, others) => (others.length < fewest.length ? others : fewest));
    return candidates
      .filter(({ labels }) => 'name' in wants || selects(wants, labels))
      .map((target) => ({ query, target }));
  };
}

/** For each end and each object that it is linked to, the links to the nearest copies of that object. */
function keepNearest<One extends Link<LinkTarget>>(
  links: readonly One[],
  endsOf: (link: One) => [object, Resource],
): One[][] {
  const byEnd = new Map<object, Map<string, One[]>>();
  for (const one of links) {
    const [end, copy] = endsOf(one);
    const byObject = byEnd.get(end) ?? new Map<string, One[]>();
    byEnd.set(end, byObject);
    // The kind does not count: one provider's copy of a Deployment may be a DaemonSet.
    addTo(byObject, `${namespaceOf(copy)} ${copy.name}`, one);
  }
  const nearest = (copies: One[]): One[] => {
    if (copies.length === 1) return copies;
    const scores = copies.map(({ query, target }) => nearness(query.from, target.resource));
    const best = scores.reduce((a, b) => Math.max(a, b));
    return copies.filter((_, index) => scores[index] === best);
  };
  return [...byEnd.values()].flatMap((byObject) => [...byObject.values()].map(nearest));
}

/** The length of the path that two files share; between equals, one folder beats its subfolders. */
function nearness(one: Resource, other: Resource): number {
  const [a, b] = [pathOf(one), pathOf(other)];
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const isOneFolder = a.length === b.length && shared >= a.length - 1;
  return shared + (isOneFolder ? 0.5 : 0);
}

function pathOf({ source, root }: Resource): string[] {
  return source.originOf(root).file.split('/');
}
