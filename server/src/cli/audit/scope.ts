import { groupBy } from '../../base/group';
import { UsageError } from '../../base/problem';
import { firstFew, listed, quoted } from '../../base/quote';
import type { Cluster, Listing, ServedKind } from '../../cluster/cluster';
import { Unread } from '../../cluster/kubectl';
import type { StoredRelease } from '../../cluster/releases';
import type { DeployMethod } from '../../kube/deploy';
import { groupOf } from '../../kube/resource';
import { createSchemaTable } from '../../kube/schema/table';
import type { Shape } from '../../kube/shape';
import type { Gap } from './group';

export const SHIPPED_TABLE = createSchemaTable();

/** The part of a cluster that is audited. */
export interface AuditScope {
  readonly cluster: Cluster;
  readonly method: DeployMethod;
  /** Undefined for all of them, with what is in none. */
  readonly namespaces: readonly string[] | undefined;
  readonly gaps: readonly Gap[];
  /** A listing that holds the objects of a namespace. */
  list(kind: ServedKind, namespace: string | undefined): Promise<Listing | Unread>;
}

/** A user whose role is bound to one namespace gets that of the context. */
export async function findScope(
  cluster: Cluster,
  asked: readonly string[] | undefined,
  method: DeployMethod,
): Promise<AuditScope> {
  const isForbidden = async (apiVersion: string, kind: string): Promise<boolean> => {
    const served = cluster.findKind(apiVersion, kind);
    const listing = served instanceof Unread ? served : await cluster.list(served);
    return listing instanceof Unread && listing.cause === 'forbidden';
  };
  const isBound = !asked && (await isForbidden('v1', 'Service')) && (await isForbidden('apps/v1', 'Deployment'));
  const own = isBound ? await cluster.findNamespace() : undefined;
  const namespaces = own === undefined ? asked && [...new Set(asked)] : [own];
  const reasons = [
    ...(own === undefined
      ? []
      : [`Your role forbids reading all namespaces, so only ${quoted(own)} was read. Name others with --namespace.`]),
    ...cluster.unanswered.map(
      (apiVersion) => `The API ${quoted(apiVersion)} does not answer, so its kinds were not read.`,
    ),
  ];
  return {
    cluster,
    method,
    namespaces,
    gaps: reasons.map((reason) => ({ kind: 'out-of-reach', reason })),
    list: (kind, namespace) => cluster.list(kind, namespaces && namespace),
  };
}

export function objectKey(group: string, kind: string, namespace: string | undefined, name: string): string {
  return [group, kind, namespace ?? '', name].join('/');
}

export async function readReleases({
  cluster,
  namespaces,
}: AuditScope): Promise<{ releases: StoredRelease[]; gaps: Gap[] }> {
  const lists = await Promise.all(
    (namespaces ?? [undefined]).map(async (namespace) => ({ namespace, ...(await cluster.listReleases(namespace)) })),
  );
  const unread = lists.flatMap(({ namespace, unread }) => unread.map((each) => ({ ...each, namespace })));
  const gaps = Array.from(groupBy(unread, ({ storage, why }) => `${storage} ${why.clause}`).values(), (own): Gap => {
    const [{ storage, why }] = own;
    const reason =
      `Helm's records in ${storage}s${inNamespaces(own)} were not read: ${why.clause}. ` +
      'Only those show hooks, lost entries and whether a release is ready.';
    return { kind: 'out-of-reach', reason };
  });
  return { releases: lists.flatMap(({ releases }) => releases), gaps };
}

export interface KindListing {
  readonly kind: ServedKind;
  readonly listing: Listing;
}

const MOST_KINDS_NAMED = 40;

/** The objects of each kind that has a keyed list. Throws `UsageError` where the user may read none. */
export async function readKinds(scope: AuditScope): Promise<{ listings: KindListing[]; gaps: Gap[] }> {
  const { cluster, namespaces } = scope;
  const read = async (
    kind: ServedKind,
  ): Promise<{ kind: ServedKind; namespace?: string; listing: Listing | Unread }[]> =>
    (namespaces && !kind.isNamespaced) || !(await hasKeyedList(cluster, kind))
      ? []
      : Promise.all(
          (namespaces ?? [undefined]).map(async (namespace) => ({
            kind,
            namespace,
            listing: await scope.list(kind, namespace),
          })),
        );
  const all = (await Promise.all(cluster.kinds.map(read))).flat();
  const listings = all.flatMap(({ kind, listing }) => (listing instanceof Unread ? [] : { kind, listing }));
  const unread = all.flatMap(({ listing, ...rest }) =>
    listing instanceof Unread ? { ...rest, clause: listing.clause } : [],
  );
  if (listings.length === 0) {
    throw new UsageError(
      `Nothing could be read in context ${quoted(cluster.context)}${inNamespaces(unread)}: ` +
        `${unread[0]?.clause ?? 'it serves no kind with a keyed list'}. Ask for the \`view\` role, or pass --namespace.`,
    );
  }
  const gaps = Array.from(groupBy(unread, ({ namespace, clause }) => `${namespace} ${clause}`).values(), (own): Gap => {
    const names = own.map(({ kind }) => quoted([kind.plural, groupOf(kind.apiVersion)].filter(Boolean).join('.')));
    const isWhole = own.length === all.filter(({ namespace }) => namespace === own[0].namespace).length;
    const what = isWhole ? 'Everything' : listed(firstFew(names, MOST_KINDS_NAMED));
    return { kind: 'out-of-reach', reason: `${what}${inNamespaces(own)} could not be read: ${own[0].clause}.` };
  });
  return { listings, gaps: [...gaps, ...(await findEmptyNamespaces(scope, all))] };
}

/** A misspelt namespace lists as an empty one, and must not pass as clean. */
async function findEmptyNamespaces(
  { cluster, namespaces = [] }: AuditScope,
  read: readonly { namespace?: string; listing: Listing | Unread }[],
): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const name of namespaces) {
    const own = read.filter(({ namespace }) => namespace === name);
    const isEmpty = own.every(({ listing }) => listing instanceof Unread || listing.names.length === 0);
    if (isEmpty && (await cluster.lacksNamespace(name)))
      gaps.push({ kind: 'broken', reason: `There is no namespace ${quoted(name)}.` });
  }
  return gaps;
}

function inNamespaces(parts: readonly { namespace?: string }[]): string {
  const names = [...new Set(parts.flatMap(({ namespace }) => namespace ?? []))];
  return names.length === 0 ? '' : ` in namespace${names.length > 1 ? 's' : ''} ${listed(names.map(quoted))}`;
}

/** Beside the finalizers and owner references that every kind has. */
async function hasKeyedList(cluster: Cluster, { apiVersion, kind }: ServedKind): Promise<boolean> {
  const { shape, isCustom } = SHIPPED_TABLE(apiVersion, kind);
  // Nobody deploys a ComponentStatus, and listing them makes the server probe its neighbours.
  if (!isCustom) return kind !== 'ComponentStatus' && holdsKeys(shape, new Set());
  const schemas = await cluster.findSchemas(apiVersion);
  return (
    schemas instanceof Unread ||
    schemas.mayHoldKeyedList(kind) ||
    holdsKeys(schemas.table(apiVersion, kind).shape, new Set())
  );
}

function holdsKeys(shape: Shape | undefined, seen: Set<Shape>): boolean {
  if (!shape || shape.type === 'ObjectMeta' || seen.size === seen.add(shape).size) return false;
  const parts = [...(shape.fields?.values() ?? []), shape.values, shape.items];
  return shape.keys !== undefined || parts.some((part) => holdsKeys(part, seen));
}
