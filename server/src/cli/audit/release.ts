import { groupBy } from '../../base/group';
import { asCode, counted, listed, quoted, shellWord } from '../../base/quote';
import { Unread } from '../../cluster/kubectl';
import { findOwner, listReleased, type ReleasedObject } from '../../cluster/objects';
import type { StoredRelease } from '../../cluster/releases';
import type { DataMap } from '../../kube/data';
import type { Deploy } from '../../kube/deploy';
import { groupOf, labelOf, type Resource } from '../../kube/resource';
import { describeCopy } from '../../rules/duplicate-object';
import { stringAt } from '../../syntax/yaml/tree';
import { planRepairs, type AuditFinding, type AuditGroup, type FaultyObject, type Gap } from './group';
import { auditObject, describe, refused, type ObjectAudit } from './object';
import { objectKey, SHIPPED_TABLE, type AuditScope } from './scope';

export interface ReleaseAudit {
  readonly group: AuditGroup;
  /** The `objectKey` of each of its objects and hooks. */
  readonly keys: readonly string[];
  readonly hasSecret: boolean;
}

/** The server may have refused it for any reason, and only some are modelled. */
const NEVER_DEPLOYED: Gap = {
  kind: 'out-of-reach',
  reason: 'No revision of it has been deployed, so its manifest may have other faults.',
};

/** What a server-side upgrade to the manifest that a release already has would meet. */
export async function auditRelease(scope: AuditScope, stored: StoredRelease): Promise<ReleaseAudit> {
  const { name, revision, last } = stored;
  const record = stored.read();
  if (!record) {
    const gaps: Gap[] = [
      { kind: 'broken', reason: `Helm's record of revision ${revision.number} is damaged, or too large.` },
    ];
    const release = { verdict: 'unknown', revision: revision.number } as const;
    const group = { kind: 'release', name, namespace: stored.storedIn, release, findings: [], repairs: [], gaps };
    return { group, keys: [], hasSecret: false };
  }
  const { namespace, method } = record;
  const { objects, faulty } = await listReleased(record);
  const placed = await Promise.all(objects.map((object) => locate(scope, object, namespace)));
  const isFlux = placed.some(({ live }) => live && findOwner(live, undefined)?.tool === 'flux-helm');
  const deploy: Deploy = {
    tool: isFlux ? 'flux-helm' : 'helm',
    method: scope.method,
    deployedWith: method,
    release: name,
    namespace,
    kubeContext: scope.cluster.chosenContext,
  };
  const copies = groupBy(placed, (object) => (object.events || !object.resource.name ? object : object.key));
  const audited: FaultyObject[] = [];
  for (const own of copies.values()) {
    for (const object of own) {
      // An upgrade applies each copy in turn, so the last is what runs.
      const isCurrent = revision.status === 'deployed' && object === own.at(-1);
      const audit = await auditReleased(scope, object, deploy, isCurrent ? 'deployed' : 'stale');
      const copied = object === own[1] ? [describeCopies(own, deploy)] : [];
      const findings = [...audit.findings, ...copied];
      const needsEdit = audit.needsEdit || copied.length > 0;
      if (findings.length > 0) audited.push(asFaulty(object, deploy, { ...audit, findings, needsEdit }));
    }
  }
  const gaps = [
    ...(revision.status === 'deployed' ? [] : [NEVER_DEPLOYED]),
    ...(faulty > 0
      ? [{ kind: 'broken', reason: `${counted(faulty, 'document')} of its manifest could not be read.` } as const]
      : []),
    ...describeUnread(placed),
  ];
  const isPending = last.status.startsWith('pending');
  const isRefused = isPending || audited.some((object) => object.isRefused);
  const open = gaps.length > 0 ? 'unknown' : 'ready';
  return {
    group: {
      kind: 'release',
      name,
      namespace,
      release: {
        verdict: isRefused ? 'refused' : open,
        revision: revision.number,
        chart: `${record.chart}-${record.chartVersion}`,
        method,
      },
      findings: [
        ...(isPending ? [describePending(stored, deploy)] : []),
        ...audited.flatMap(({ findings }) => findings),
      ],
      repairs: planRepairs(audited),
      gaps,
    },
    keys: placed.map(({ key }) => key),
    hasSecret: placed.some(({ resource, events }) => !events && isSecret(resource)),
  };
}

interface PlacedObject extends ReleasedObject {
  readonly namespace: string | undefined;
  readonly key: string;
  readonly live?: DataMap;
  readonly unread?: Unread;
}

async function locate(scope: AuditScope, object: ReleasedObject, usual: string): Promise<PlacedObject> {
  const { resource, events } = object;
  const { apiVersion, name } = resource;
  const kind = scope.cluster.findKind(apiVersion, resource.kind);
  const namespace = kind instanceof Unread || kind.isNamespaced ? resource.namespace || usual : undefined;
  const placed = { ...object, namespace, key: objectKey(groupOf(apiVersion), resource.kind, namespace, name) };
  if (kind instanceof Unread) return { ...placed, unread: kind };
  const [listing, schemas] = await Promise.all([
    // A hook is made anew, so its live object plays no part.
    events || isSecret(resource) ? undefined : scope.list(kind, namespace),
    scope.cluster.findSchemas(apiVersion),
  ]);
  if (listing instanceof Unread) return { ...placed, unread: listing };
  const unread = schemas instanceof Unread ? new Unread('failed', 'the cluster gave no schema for it') : undefined;
  return { ...placed, live: listing?.find(namespace, name), unread };
}

async function auditReleased(
  { cluster }: AuditScope,
  { resource, live, unread, events }: PlacedObject,
  deploy: Deploy,
  basis: 'deployed' | 'stale',
): Promise<ObjectAudit> {
  if (unread?.cause === 'not-served') {
    const kind = quoted(`${resource.apiVersion} ${resource.kind}`);
    const message = `The cluster does not serve ${kind}, so Helm refuses the upgrade.`;
    const text = `Have the cluster serve ${kind} again, or take it out of Helm's record, as the plugin \`mapkubeapis\` does.`;
    const caveat = 'Until then Helm also refuses a chart that no longer has it.';
    const repair = events
      ? { needsEdit: true }
      : { needsEdit: false, preparation: { text, brief: 'restore the kind', caveat } };
    return { findings: [{ ...refused(deploy, message), severity: 'error' }], isRefused: true, ...repair };
  }
  const schemas = await cluster.findSchemas(resource.apiVersion);
  const known = schemas instanceof Unread ? { table: SHIPPED_TABLE } : schemas;
  return auditObject({ manifest: resource, live, basis, deploy, ...known });
}

function asFaulty({ resource, namespace, events }: PlacedObject, deploy: Deploy, audit: ObjectAudit): FaultyObject {
  const isInUpgrade = events?.some((event) => event.endsWith('-upgrade')) ?? true;
  const findings = audit.findings.map((finding): AuditFinding => {
    const where = {
      resource: labelOf(resource),
      namespace,
      template: resource.source.template || undefined,
      isHook: events && true,
    };
    if (isInUpgrade || finding.severity !== 'error') return { ...finding, ...where };
    const message = `${finding.message} This hook does not run in an upgrade, only at ${listed((events ?? []).map(quoted))}.`;
    return { ...finding, ...where, severity: 'warning', message };
  });
  return {
    ...audit,
    resource: { ...resource, namespace },
    deploy,
    findings,
    isRefused: audit.isRefused && isInUpgrade,
  };
}

/** An upgrade keeps the last copy. It is an install that fails, or picks one at random. */
function describeCopies(
  [{ resource }, ...others]: readonly [PlacedObject, ...PlacedObject[]],
  deploy: Deploy,
): AuditFinding {
  const copy = {
    resource,
    at: resource.root,
    others: others.map((other) => other.resource),
    notes: [],
    stopsKustomize: false,
  };
  return describe('duplicate-object', describeCopy(copy, { ...deploy, method: 'server-side' }));
}

function describePending({ name, storedIn, revision, last }: StoredRelease, deploy: Deploy): AuditFinding {
  const action =
    revision.status === 'deployed' ? `rollback ${shellWord(name)} ${revision.number}` : `uninstall ${shellWord(name)}`;
  const context = deploy.kubeContext ? ` --kube-context=${shellWord(deploy.kubeContext)}` : '';
  const message =
    `Revision ${last.number} is ${quoted(last.status)}, and Helm refuses every upgrade while it is. ` +
    `If no deploy is running, end it with ${asCode(`helm ${action} --namespace=${shellWord(storedIn)}${context}`)}.`;
  return { ...refused(deploy, message), severity: 'error' };
}

function describeUnread(objects: readonly PlacedObject[]): Gap[] {
  const unread = objects.filter((object) => object.unread && object.unread.cause !== 'not-served');
  return Array.from(
    groupBy(unread, (object) => object.unread?.clause),
    ([clause, own]) => {
      const kinds = listed([...new Set(own.map(({ resource }) => quoted(resource.kind)))]);
      return { kind: 'out-of-reach', reason: `Its ${kinds} could not be compared with the cluster: ${clause}.` };
    },
  );
}

function isSecret({ root }: Resource): boolean {
  return stringAt(root, 'apiVersion') === 'v1' && stringAt(root, 'kind') === 'Secret';
}
