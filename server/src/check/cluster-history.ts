import { LRUCache } from 'lru-cache';
import { firstFew, listed, quoted } from '../base/quote';
import { holdsUnknown } from '../base/unknown';
import type { Cluster, ServedKind } from '../cluster/cluster';
import { Unread } from '../cluster/kubectl';
import { asResource, findOwner, listReleased } from '../cluster/objects';
import type { ReleaseList, StoredRelease } from '../cluster/releases';
import type { Context } from '../deployment/context';
import type { Deployment } from '../deployment/deployment';
import type { DeploymentOutput } from '../deployment/render';
import { kindAndNameOf, type Rendering } from '../deployment/rendering';
import { textAt, type DataMap } from '../kube/data';
import type { Deploy } from '../kube/deploy';
import { hookHandling } from '../kube/hooks';
import { labelOf, type Resource } from '../kube/resource';
import { currentLastApplied, deployedWith, findDeployer, isHelmManaged } from '../predict/live';
import { dataOf } from '../rules/common/change';
import type { History, ObjectHistory } from './history';

/** What is known of a chart's deployment that does not name its release. */
export type ReleasePairing =
  | { readonly kind: 'paired'; readonly name: string; readonly namespace: string; readonly unseenCause?: string }
  /** The chart's releases all have other values. */
  | { readonly kind: 'other-values'; readonly releases: readonly StoredRelease[] };

/** A cluster as what is deployed. */
export interface ClusterBaseline {
  readonly cluster: Cluster;
  /** By the id of a deployment. */
  readonly pairings: ReadonlyMap<string, ReleasePairing>;
  /** The ids of the deployments that are compared with it, where not all are. */
  readonly only?: ReadonlySet<string>;
}

export function isComparedWith(baseline: ClusterBaseline | undefined, id: string): boolean {
  return baseline !== undefined && (baseline.only?.has(id) ?? true);
}

/** With the name and the namespace that its release has in the cluster, on which the names of its objects depend. */
export function asDeployed(baseline: ClusterBaseline | undefined, deployment: Deployment): Deployment {
  const [pairing, { source }] = [baseline?.pairings.get(deployment.id), deployment];
  if (pairing?.kind !== 'paired' || source.kind !== 'chart') return deployment;
  const release = { ...source.release, release: pairing.name, namespace: pairing.namespace };
  return { ...deployment, source: { ...source, release } };
}

/** The releases of all namespaces, or else of the one that a user with fewer rights may read. */
export async function findReleases(cluster: Cluster, namespace: string | undefined): Promise<ReleaseList> {
  const all = await cluster.listReleases(undefined);
  return all.unread.length === 0 ? all : cluster.listReleases(namespace ?? (await cluster.findNamespace()));
}

const UNNAMED_RELEASE = new Unread(
  'failed',
  'no release there could be paired with it. If it runs, name its release under `stacks` in .mergelint.yaml',
);

export async function readClusterHistory(
  context: Context,
  { cluster, pairings }: ClusterBaseline,
  deployment: Deployment,
  { renderings }: DeploymentOutput,
): Promise<History> {
  const pairing = pairings.get(deployment.id);
  const common = { ref: `context ${cluster.context}`, remotes: [], isLive: true };
  if (pairing?.kind === 'other-values') {
    // It is not compared. But the pairing is a guess, so a fix to it must be safe for each of those releases.
    const find = (rendering: Rendering, resource: Resource): Promise<ObjectHistory> =>
      findInOtherReleases(pairing.releases, rendering, resource);
    return { ...common, unseenCause: undefined, isChanged: false, isNew: false, find };
  }
  const { tool } = deployment.deploy;
  const [request] = renderings.flatMap(({ from }) => (from.kind === 'chart' ? from.request : []));
  const isRelease = request !== undefined && (tool === 'helm' || tool === 'flux-helm');
  const { release, cause } = isRelease ? await findRelease(cluster, request) : NO_RELEASE;

  const lookUp = async (rendering: Rendering, resource: Resource): Promise<DataMap | Unread | undefined> => {
    const { from } = rendering;
    const isDeployedAsIs = from.kind !== 'values' && !(from.kind === 'file' && from.overlays);
    if (!isDeployedAsIs || resource.name === '' || hookHandling(resource, tool) !== 'updated') return undefined;
    if ([resource.name, resource.namespace].some(holdsUnknown))
      return new Unread('failed', 'its name is not known here');
    const kind = cluster.findKind(resource.apiVersion, resource.kind);
    const namespace = resource.namespace || (from.kind === 'chart' ? from.request.namespace : undefined);
    const found = kind instanceof Unread ? kind : await findLive(cluster, kind, resource, namespace, deployment.deploy);
    // A kind that the cluster lacks has no objects yet.
    const live = kind instanceof Unread && kind.cause === 'not-served' ? undefined : found;
    // The names of a chart's objects depend on that of the release.
    if (!live && request && request.release === undefined) return UNNAMED_RELEASE;
    if (!(live instanceof Unread)) cluster.sought.set([resource.kind, namespace, resource.name].join('/'), !!live);
    return live;
  };
  return {
    ...common,
    unseenCause: pairing?.unseenCause ?? cause,
    isChanged: true,
    isNew: isRelease && request.release !== undefined && !release && !cause,
    async find(rendering, resource) {
      const live = await lookUp(rendering, resource);
      if (live === UNNAMED_RELEASE) return { kind: 'unseen', cause: live.clause };
      if (live instanceof Unread)
        return { kind: 'unseen', cause: `the live ${quoted(resource.kind)} was not read, since ${live.clause}` };
      return live ? asKnown(rendering, live, release?.find(resource, live)) : { kind: 'new' };
    },
    async refineDeploy(rendering, resource, stated) {
      const found = await lookUp(rendering, resource);
      const live = found instanceof Unread ? undefined : found;
      const told = release?.method ?? (live && deployedWith(live));
      const namespace = textAt(live, 'metadata', 'namespace');
      const isElsewhere =
        !resource.namespace && !isRelease && namespace && namespace !== (await cluster.findNamespace());
      return {
        ...stated,
        ...(live && !release && findTool(live, stated)),
        // One `kubectl create` or `replace` does not tell what the next deploy is.
        method: stated.method ?? (told === 'client-side' || told === 'server-side' ? told : undefined),
        deployedWith: context.flags.deployedWith ?? told ?? stated.deployedWith,
        namespace: isElsewhere ? namespace : undefined,
        kubeContext: cluster.chosenContext,
      };
    },
  };
}

function asKnown(rendering: Rendering, live: DataMap, released: Resource | undefined): ObjectHistory {
  const resource = asResource(live, { released: released && dataOf(released) }) as Resource;
  const annotation = released ? undefined : currentLastApplied(live);
  const version = { rendering, resource, deploy: () => ({}) };
  return { kind: 'known', version, declared: released ?? (annotation && asResource(annotation)) };
}

/** A file may be synced by a tool that this repository does not declare, and a chart may be piped to kubectl. */
function findTool(live: DataMap, stated: Deploy): Pick<Deploy, 'tool' | 'application'> | undefined {
  if (stated.tool !== undefined && stated.tool !== 'helm') return undefined;
  const owner = findOwner(live, findDeployer(live)?.name);
  if (owner?.tool === 'argo-cd') return { tool: owner.tool, application: owner.name };
  if (owner?.tool === 'flux-kustomize') return { tool: owner.tool };
  return isHelmManaged(live) ? undefined : { tool: undefined };
}

/** A manifest with no namespace goes to that of the context, unless the deploy command names another. */
async function findLive(
  cluster: Cluster,
  kind: ServedKind,
  resource: Resource,
  stated: string | undefined,
  { tool, application }: Deploy,
): Promise<DataMap | Unread | undefined> {
  const findIn = async (namespace: string | undefined): Promise<DataMap | Unread | undefined> => {
    const listing = await cluster.list(kind, namespace);
    return listing instanceof Unread ? listing : listing.find(namespace, resource.name);
  };
  if (!kind.isNamespaced || stated) return findIn(kind.isNamespaced ? stated : undefined);
  const usual = tool === 'argo-cd' ? undefined : await findIn(await cluster.findNamespace());
  if (usual) return usual;
  const all = await cluster.list(kind);
  if (all instanceof Unread) return all;
  const namesakes = all.findAll(resource.name).filter((live) => {
    const owner = findOwner(live, findDeployer(live)?.name);
    return owner?.tool === 'argo-cd'
      ? !application || owner.name.split('/').at(-1) === application
      : !isHelmManaged(live);
  });
  if (namesakes.length < 2) return namesakes[0];
  const places = firstFew(
    namesakes.map((live) => quoted(textAt(live, 'metadata', 'namespace') ?? '')),
    3,
  );
  return new Unread('failed', `${quoted(labelOf(resource))} names no namespace, and there is one in ${listed(places)}`);
}

interface DeployedRelease {
  readonly method: 'client-side' | 'server-side';
  readonly namespace: string;
  readonly resources: readonly Resource[];
  /** The manifest of one of its objects. */
  find(resource: Resource, live: DataMap): Resource | undefined;
}

const NO_RELEASE = { release: undefined, cause: undefined };

async function findRelease(
  cluster: Cluster,
  request: { readonly release?: string; readonly namespace?: string },
): Promise<{ release?: DeployedRelease; cause?: string }> {
  const { releases, unread } = await findReleases(cluster, request.namespace);
  for (const stored of releases.filter(({ name }) => name === request.release)) {
    const release = await unpack(stored);
    if (!release) return { cause: `Helm's record of ${quoted(stored.name)} is damaged` };
    if (release.namespace === (request.namespace ?? (await cluster.findNamespace()))) return { release };
  }
  return { cause: unread[0] && `Helm's records were not read, since ${unread[0].why.clause}` };
}

/** Each trial of a fix asks for the same few again. */
const unpacked = new LRUCache<StoredRelease, Promise<DeployedRelease | undefined>>({ max: 8 });

function unpack(stored: StoredRelease): Promise<DeployedRelease | undefined> {
  const read = async (): Promise<DeployedRelease | undefined> => {
    const record = stored.read();
    const listed = record && (await listReleased({ ...record, hooks: [] }));
    if (!record || !listed || listed.faulty > 0) return undefined;
    const { method, namespace } = record;
    const resources = listed.objects.map(({ resource }) => resource);
    const find = (resource: Resource, live: DataMap): Resource | undefined => {
      const where = textAt(live, 'metadata', 'namespace');
      // Of two copies, Helm patches from the first.
      return resources.find(
        (each) =>
          kindAndNameOf(each) === kindAndNameOf(resource) && (!where || (each.namespace || namespace) === where),
      );
    };
    return { method, namespace, resources, find };
  };
  const release = unpacked.get(stored) ?? read();
  unpacked.set(stored, release);
  return release;
}

/** The objects of the same kind that the same template gave. Their names differ with the release. */
async function findInOtherReleases(
  releases: readonly StoredRelease[],
  rendering: Rendering,
  { kind, source, root }: Resource,
): Promise<ObjectHistory> {
  const { file } = source.originOf(root);
  const versions = [];
  for (const stored of releases) {
    const release = await unpack(stored);
    if (!release) return { kind: 'unseen', cause: `Helm's record of ${quoted(stored.name)} is damaged` };
    const alike = release.resources.filter((each) => each.kind === kind);
    const sameFile = alike.filter((each) => file.endsWith(each.source.template?.replace(/^[^/]*/, '') ?? ''));
    for (const resource of sameFile.length > 0 ? sameFile : alike)
      versions.push({ rendering, resource, deploy: () => ({ method: release.method }) });
  }
  return { kind: 'ambiguous', versions };
}
