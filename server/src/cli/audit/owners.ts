import { groupBy } from '../../base/group';
import { quoted } from '../../base/quote';
import { controllerOf } from '../../cluster/cluster';
import { Unread } from '../../cluster/kubectl';
import { asResource, findOwner } from '../../cluster/objects';
import { textAt, type DataMap } from '../../kube/data';
import type { Deploy } from '../../kube/deploy';
import { groupOf, labelOf } from '../../kube/resource';
import { currentLastApplied, deployedWith, findDeployer } from '../../predict/live';
import { planRepairs, type AuditFinding, type AuditGroup, type FaultyObject } from './group';
import { auditObject } from './object';
import { objectKey, SHIPPED_TABLE, type AuditScope, type KindListing } from './scope';

type GroupName = Pick<AuditGroup, 'kind' | 'name' | 'namespace'>;

interface OwnedObject {
  readonly owner: GroupName;
  readonly faulty?: FaultyObject;
  readonly isMadeByController?: boolean;
}

export interface Released {
  readonly groups: readonly AuditGroup[];
  /** The `objectKey` of everything that they hold. */
  readonly keys: ReadonlySet<string>;
}

/** The objects that no record of Helm holds, by what deploys them. */
export async function auditOthers(
  scope: AuditScope,
  listings: readonly KindListing[],
  released: Released,
  onObject: (done: number, total: number) => void,
): Promise<{ groups: AuditGroup[]; count: number }> {
  const due = listings.flatMap(({ kind, listing }) =>
    listing.names
      .filter(
        ([namespace, name]) => !released.keys.has(objectKey(groupOf(kind.apiVersion), kind.kind, namespace, name)),
      )
      .map((names) => ({ listing, names })),
  );
  const recorded = new Set(released.groups.map(nameKey));
  const objects: OwnedObject[] = [];
  for (const [index, { listing, names }] of due.entries()) {
    onObject(index, due.length);
    const object = await auditLive(scope, listing.find(...names) as DataMap, recorded);
    if (object && (object.faulty || object.owner.kind === 'release')) objects.push(object);
  }
  const known = [
    ...released.groups.flatMap(({ findings }) => findings),
    ...objects.flatMap(({ faulty, isMadeByController }) => (isMadeByController ? [] : (faulty?.findings ?? []))),
  ];
  const ofOwners = new Set(known.map(({ resource, namespace, code, key }) => [resource, namespace, code, key].join()));
  const groups = Array.from(groupBy(objects, ({ owner }) => nameKey(owner)).values(), (own) => toGroup(own, ofOwners));
  return { groups: groups.filter(({ findings, release }) => release ?? findings.length > 0), count: due.length };
}

function nameKey({ kind, name, namespace }: GroupName): string {
  return [kind, namespace, name].join('/');
}

async function auditLive(
  { cluster, method }: AuditScope,
  live: DataMap,
  recorded: ReadonlySet<string>,
): Promise<OwnedObject | undefined> {
  const deployer = findDeployer(live);
  const annotation = currentLastApplied(live);
  const applied = annotation && asResource(annotation);
  const manifest = applied ?? asResource(live);
  if (!manifest) return undefined;
  const [namespace, controller] = [textAt(live, 'metadata', 'namespace'), applied ? undefined : controllerOf(live)];
  const self = { kind: textAt(live, 'kind') ?? '', name: textAt(live, 'metadata', 'name') ?? '', namespace };
  const stated = controller ? undefined : findOwner(live, deployer?.name);
  const kind = stated && OWNER_KINDS[stated.tool];
  const named = stated && kind && { kind, name: stated.name, namespace: stated.namespace };
  // A release leaves some objects behind, and those are no longer its own.
  const isLeftBehind = named && kind === 'release' && (applied !== undefined || recorded.has(nameKey(named)));
  const found = isLeftBehind ? undefined : stated;
  const deploy: Deploy = {
    tool: found?.tool,
    method,
    deployedWith: deployedWith(live),
    application: found?.tool === 'argo-cd' ? found.name : undefined,
    release: found?.name,
    namespace: kind === 'release' && found ? found.namespace : namespace,
    kubeContext: cluster.chosenContext,
  };
  const needsSchemas = applied !== undefined || SHIPPED_TABLE(manifest.apiVersion, manifest.kind).isCustom;
  const schemas = needsSchemas ? await cluster.findSchemas(manifest.apiVersion) : undefined;
  const known = !schemas || schemas instanceof Unread ? { table: SHIPPED_TABLE } : schemas;
  // Paths differ between two versions of an API.
  const basis = manifest.apiVersion === live.apiVersion ? 'deployed' : 'stale';
  const audit = auditObject({ manifest, live, basis: applied ? basis : 'live', deploy, ...known });
  const resource = { ...manifest, ...self };
  const findings = audit.findings.map((finding) => ({ ...finding, resource: labelOf(resource), namespace }));
  const maker = controller && {
    kind: textAt(controller, 'kind') ?? '',
    name: textAt(controller, 'name') ?? '',
    namespace,
  };
  return {
    owner: maker ?? ((found && named) || self),
    faulty: findings.length > 0 ? { ...audit, resource, deploy, findings } : undefined,
    isMadeByController: maker !== undefined,
  };
}

const OWNER_KINDS = {
  helm: 'release',
  'flux-helm': 'release',
  'argo-cd': 'Application',
  'flux-kustomize': 'Kustomization',
} as const;

function toGroup(objects: readonly [OwnedObject, ...OwnedObject[]], ofOwners: ReadonlySet<string>): AuditGroup {
  const [{ owner }] = objects;
  const label = `${owner.kind}/${owner.name}`;
  const deployed = objects.flatMap(({ faulty, isMadeByController }) => (isMadeByController ? [] : (faulty ?? [])));
  const made = objects
    .flatMap(({ faulty, isMadeByController }) => (isMadeByController ? (faulty?.findings ?? []) : []))
    .filter(({ code, key }) => !ofOwners.has([label, owner.namespace, code, key].join()))
    .map((finding): AuditFinding => ({
      ...finding,
      severity: 'info',
      message: `${finding.message} The controller of ${quoted(label)} writes this object, not a deploy.`,
    }));
  const group = {
    ...owner,
    findings: [...deployed.flatMap(({ findings }) => findings), ...made],
    repairs: planRepairs(deployed),
  };
  if (owner.kind !== 'release') return { ...group, gaps: [] };
  const reason = "Helm's record of it was not read, so only its live objects were checked.";
  return { ...group, release: { verdict: 'unknown' }, gaps: [{ kind: 'out-of-reach', reason }] };
}
