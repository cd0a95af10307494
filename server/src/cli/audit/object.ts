import type { RuleCode } from '../../base/codes';
import { quoted } from '../../base/quote';
import type { Finding } from '../../check/finding';
import type { RolloutStep } from '../../check/rollout-step';
import { ALL_RULES, findHazards } from '../../check/run-rules';
import { asResource } from '../../cluster/objects';
import type { SchemaFault } from '../../cluster/schemas';
import { dataAt, mapAt, textAt, type Data, type DataMap } from '../../kube/data';
import type { Deploy } from '../../kube/deploy';
import { keyedListsOf } from '../../kube/lists';
import type { Resource } from '../../kube/resource';
import type { KindSchema, SchemaTable } from '../../kube/shape';
import { findKeyedLists, firstRepeat, identityOf } from '../../predict/entries';
import { findHelmManager, readManagers } from '../../predict/live';
import { predict, type ObjectChange, type Prediction } from '../../predict/predict';
import { workingRollouts, type Rollout } from '../../predict/rollout';
import { overlay } from '../../predict/server-side/merge';
import { changeOf, dataOf } from '../../rules/common/change';
import type { Hazard, Layers } from '../../rules/rule';

export interface AuditedObject {
  /** What was deployed, from Helm's record or kubectl's annotation. Failing both, the live object itself. */
  readonly manifest: Resource;
  readonly live: DataMap | undefined;
  /** `stale` where the live object may come from a later manifest, or from none that succeeded. */
  readonly basis: 'deployed' | 'stale' | 'live';
  readonly deploy: Deploy;
  readonly table: SchemaTable;
  findFaults?(manifest: DataMap): SchemaFault[] | undefined;
}

export type ObjectFinding = Pick<Finding, 'code' | 'severity' | 'message' | 'list' | 'key'>;

export interface ObjectAudit {
  readonly findings: readonly ObjectFinding[];
  /** Whether an unforced server-side apply of the same manifest fails. */
  readonly isRefused: boolean;
  /** Whether the manifest must change, and not only be deployed again. */
  readonly needsEdit: boolean;
  /** What has to happen in the cluster before any deploy can work. */
  readonly preparation?: RolloutStep;
  /** The ways that deploy the corrected manifest rightly; undefined where any will do. */
  readonly rollouts?: readonly Rollout[];
}

/** The findings are graded for `deploy.method`. The rest is always about server-side apply. */
export function auditObject(object: AuditedObject): ObjectAudit {
  const { manifest, live, basis, table } = object;
  const data = dataOf(manifest);
  const stored = basis === 'live' ? manifest : live && asResource(live);
  const compared = basis === 'stale' ? undefined : stored;
  const serverSide: Deploy = { ...object.deploy, method: 'server-side' };
  const faults = basis === 'live' ? [] : object.findFaults?.(data);
  const check = (deploy: Deploy): ObjectFinding[] => checkManifest(object, deploy, compared, faults, data);
  const own = check(serverSide);

  const schema = table(manifest.apiVersion, manifest.kind);
  const isPlain = basis !== 'stale' && own.length === 0 && (!live || basis === 'live' || isSettled(live, data, schema));
  const change = stored && !isPlain ? correctedChange(schema, serverSide, stored, object) : undefined;
  const { refusal, error } = change ? predict(change) : { refusal: undefined, error: undefined };
  const isInvalid = own.some(({ severity }) => severity === 'error');
  const isNews = refusal && basis !== 'live' && !(isInvalid && followsFromFix(refusal, own));
  const findings = object.deploy.method === 'server-side' ? [...own] : check(object.deploy);
  if (isNews) {
    const start = refusal.isInManifest ? 'refuses this manifest' : 'is refused over the live object';
    findings.push(refused(object.deploy, `Server-side apply ${start}: ${error}`, refusal.path, refusal.key));
  }
  return {
    findings,
    isRefused: isInvalid || isNews === true,
    needsEdit:
      refusal?.isInManifest === true ||
      own.some(({ code, severity }) => code !== 'entry-missing' && severity !== 'info'),
    rollouts: change && !refusal?.isInManifest && (refusal || own.length > 0) ? workingRollouts(change) : undefined,
  };
}

/** Taking a repeat out is a change too, which a Job refuses and its old manager contests. The repair allows for that. */
function followsFromFix(refusal: NonNullable<Prediction['refusal']>, findings: readonly ObjectFinding[]): boolean {
  const isAtRepeat = findings.some(
    ({ severity, list, key }) => severity === 'error' && list === refusal.path && key === refusal.key,
  );
  return refusal.isInManifest || refusal.cause === 'immutable' || (refusal.cause === 'conflict' && isAtRepeat);
}

function checkManifest(
  { manifest, table, basis, live }: AuditedObject,
  deploy: Deploy,
  compared: Resource | undefined,
  faults: readonly SchemaFault[] | undefined,
  data: DataMap,
): ObjectFinding[] {
  const { source, apiVersion, kind, root } = manifest;
  const layers: Layers = {
    layerOf: () => ({ kind: 'manifest', rank: 0, origin: source.originOf(root) }),
    renderAsHelm3: () => undefined,
  };
  const input = {
    resource: manifest,
    schema: table(apiVersion, kind),
    lists: keyedListsOf(table, manifest),
    deploy,
    layers,
  };
  const run = (isWanted: (code: RuleCode) => boolean, live?: Resource): ObjectFinding[] =>
    findHazards(
      ALL_RULES.filter(({ code }) => isWanted(code)),
      { ...input, live },
    ).map(({ code, hazard }) => describe(code, hazard));
  // The cluster's own schema says which fields exist. The rule adds where one belongs.
  const guessed = faults?.length === 0 ? [] : run((code) => code === 'unknown-field');
  const fromSchema = faults?.map(
    (fault) =>
      guessed.find(({ list, key }) => list === fault.holder && key === fault.name) ?? describeFault(deploy, fault),
  );
  return [
    ...run((code) => code !== 'unknown-field', compared),
    ...(fromSchema ?? guessed),
    ...(basis === 'live' ? [] : findBookkeeping(data, live)).map((name) =>
      refused(
        deploy,
        `The manifest sets ${quoted(`metadata.${name}`)}, and server-side apply refuses that. Remove it.`,
        'metadata',
        name,
      ),
    ),
  ];
}

export function describe(code: RuleCode, hazard: Hazard): ObjectFinding {
  const { severity, list, key, earlier } = hazard;
  const message = hazard.message({
    where: (node) => (node === earlier ? 'the earlier entry' : 'the last'),
    rolloutStep: () => '',
  });
  return { code, severity, list, key, message };
}

function describeFault(deploy: Deploy, { cause, holder, name }: SchemaFault): ObjectFinding {
  const field = quoted(holder ? `${holder}.${name}` : name);
  const effect = 'A client-side deploy drops it, and server-side apply refuses the object';
  if (cause === 'null-entry')
    return refused(
      deploy,
      `${field} has an entry that is null, which server-side apply refuses. Remove it.`,
      holder,
      name,
    );
  if (cause === 'null')
    return refused(deploy, `${field} is null, which its CRD does not allow. ${effect}; leave it out.`, holder, name);
  return {
    ...refused(deploy, `This cluster knows no field ${field}. ${effect}.`, holder, name),
    code: 'unknown-field',
  };
}

export function refused({ method }: Deploy, message: string, list?: string, key?: string): ObjectFinding {
  return { code: 'deploy-rejected', severity: method === 'server-side' ? 'error' : 'warning', message, list, key };
}

/** What a manifest that was exported from a cluster still holds. */
function findBookkeeping(manifest: DataMap, live: DataMap | undefined): string[] {
  const version = textAt(manifest, 'metadata', 'resourceVersion');
  return [
    ...(Array.isArray(dataAt(manifest, 'metadata', 'managedFields')) ? ['managedFields'] : []),
    ...(live && version && version !== textAt(live, 'metadata', 'resourceVersion') ? ['resourceVersion'] : []),
  ];
}

/** Whether a server-side apply of the last manifest is sure to pass. Most objects are so, and need no prediction. */
function isSettled(live: DataMap, manifest: DataMap, { shape }: KindSchema): boolean {
  const managers = readManagers(live);
  const helm = findHelmManager(live);
  // kubectl conflicts even with its own client-side manager, over any value that the server has respelled.
  const isUncontested = helm
    ? managers.every(({ name }) => name === helm)
    : managers.every(({ isApply }) => !isApply) && isSameData(overlay(live, manifest, shape), live);
  return (
    isUncontested &&
    findKeyedLists(live, shape).every(({ entries, keys }) => !firstRepeat(entries, (entry) => identityOf(entry, keys)))
  );
}

/** `overlay` shares most of its result with the live object, so little is compared. */
function isSameData(one: Data | undefined, other: Data | undefined): boolean {
  if (one === other) return true;
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return false;
  const names = Object.keys(one);
  return (
    names.length === Object.keys(other).length &&
    names.every((name) => isSameData(Reflect.get(one, name), Reflect.get(other, name)))
  );
}

/** The manifest with only the last of each repeat, so that what would stop the deploy after the fix shows now. */
function correctedChange(
  schema: KindSchema,
  deploy: Deploy,
  stored: Resource,
  { manifest, basis }: AuditedObject,
): ObjectChange {
  const change = changeOf(schema, deploy, stored, manifest);
  for (const { entries, keys } of findKeyedLists(change.after, schema.shape)) {
    const last = new Map(entries.map((entry, index) => [identityOf(entry, keys), index]));
    entries.splice(0, entries.length, ...entries.filter((entry, index) => last.get(identityOf(entry, keys)) === index));
  }
  for (const name of ['uid', 'managedFields']) delete mapAt(change.after, 'metadata')[name];
  return { ...change, released: change.tool === 'helm' && basis !== 'live' ? dataOf(manifest) : undefined };
}
