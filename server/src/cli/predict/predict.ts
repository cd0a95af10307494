import type { Data } from '../../kube/data';
import type { Deploy } from '../../kube/deploy';
import { labelOf, originOfName, type TracedDocument } from '../../kube/resource';
import type { SchemaTable } from '../../kube/shape';
import { deployedWith, isHelmManaged, isLiveObject, lastApplied } from '../../predict/live';
import { predict, type ObjectChange, type Prediction } from '../../predict/predict';
import { workingRollouts } from '../../predict/rollout';
import { changeOf, dataOf } from '../../rules/common/change';
import { hasUnknownPort } from '../../rules/common/unknown-ports';
import { RULES } from '../../rules/registry';
import { printYaml } from '../../syntax/yaml/print';
import type { Host } from '../../base/host';
import { UsageError } from '../../base/problem';
import { placeOf, type Caches, type Place } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { resolveDeploy, statedDeploy } from '../../deployment/method';
import { mergeFindings } from '../../check/merge';
import { runRules } from '../../check/run-rules';
import { notChecked as notCheckedFinding } from '../../check/wording';
import { joinReleases, pairUp, requireReleaseName } from './pairs';
import { readSide, guessRelease, type SideObject, type SideOptions, type PredictInput } from './sides';
import type { Rendering } from '../../deployment/rendering';
import { rolloutStep, type RolloutContext, type RolloutStep } from '../../check/rollout-step';
import { tableFor } from '../../deployment/schema';

export interface PredictRequest extends SideOptions {
  readonly before: PredictInput;
  readonly after: PredictInput;
  readonly forceConflicts?: boolean;
}

export interface PredictedObject extends Prediction, Pick<ObjectChange, 'method' | 'deployedWith'> {
  /** `Deployment/api`. */
  readonly resource: string;
  readonly namespace: string | undefined;
  /** Its name, in the later version. */
  readonly at: Place;
  /** True where the earlier version lacks it. */
  readonly isNew: boolean;
  /** Set unless the verdict is `ok`. */
  readonly rollout?: RolloutStep;
}

export interface PredictReport {
  readonly objects: readonly PredictedObject[];
  /** What could not be read or rendered, on either side. If any of it is broken, nothing is predicted. */
  readonly notChecked: readonly Finding[];
  /** How many objects only the earlier version has. */
  readonly departed: number;
}

/** What deploying one version over another leaves in each object. Throws `UsageError` and `BadSettings`. */
export async function runPredict(machine: Host, caches: Caches, request: PredictRequest): Promise<PredictReport> {
  // Both versions are usually in one repository.
  const walks = new Map<string, Promise<string[]>>();
  const host: Host = {
    ...machine,
    walk: (folder) => walks.get(folder) ?? walks.set(folder, machine.walk(folder)).get(folder)!,
  };
  const before = await readSide(host, caches, request.before, request);
  const after = await readSide(host, caches, request.after, request, guessRelease(before));
  if ((request.valuesFiles ?? request.set) && !before.hasChart && !after.hasChart) {
    throw new UsageError('-f and --set give values to a chart, and neither side holds one.');
  }
  const notChecked = mergeFindings(host.workingFolder, [...before.problems, ...after.problems]);
  if (notChecked.some(({ problem }) => problem?.kind === 'broken')) return { objects: [], notChecked, departed: 0 };
  if (after.objects.length + notChecked.length === 0) throw new UsageError('AFTER holds no Kubernetes objects.');

  const tableOf = tablesAmong([...after.objects, ...before.objects]);
  const deployed = joinReleases(before.objects);
  const pairs = pairUp(deployed, after.objects);
  const kept = new Set(pairs.values());
  const departed = deployed.filter((object) => !kept.has(object));
  requireReleaseName(pairs, departed);
  const unknown = [...pairs].filter((pair) => pair.some(holdsUnknownPort)).map(([later]) => later);
  return {
    objects: [...pairs]
      .filter(([later]) => !unknown.includes(later))
      .map(([later, earlier]) => predictObject(tableOf(later), earlier, later, request)),
    notChecked: [...notChecked, ...unknown.map(notPredicted), ...unknownReleases([...kept])],
    departed: departed.length,
  };
}

/** The entries of a list as YAML, for showing a difference. */
export function entriesAsYaml(entries: readonly Data[]): string {
  return entries.length === 0 ? '' : printYaml([...entries]);
}

function holdsUnknownPort(object: SideObject | undefined): boolean {
  return object?.deployment.tool !== undefined && hasUnknownPort(dataOf(object.resource));
}

function notPredicted({ context, resource }: SideObject): Finding {
  const reason =
    'This object was not predicted, since one of its ports is not known here. Give `predict` its real manifest.';
  return notCheckedFinding(context, '', { at: originOfName(resource), kind: 'out-of-reach', need: 'values', reason });
}

/** Helm patches from the manifest of its last release, of which a live object may show only a part. */
function unknownReleases(deployed: readonly (SideObject | undefined)[]): Finding[] {
  const object = deployed.find((placed) => {
    const data = placed && !placed.resource.source.released && dataOf(placed.resource);
    return data && isLiveObject(data) && isHelmManaged(data) && deployedWith(data) !== 'server-side';
  });
  if (!object) return [];
  const { context, resource } = object;
  const reason =
    'Helm deployed this object, and its release may hold a duplicate or a field that the object does not show. ' +
    'Add the output of `helm get all` to BEFORE.';
  const at = originOfName(resource);
  return [notCheckedFinding(context, '', { at, kind: 'out-of-reach', reason })];
}

/** A CRD on either side counts for both. */
function tablesAmong(objects: readonly SideObject[]): (object: SideObject) => SchemaTable {
  const resources = objects.map(({ resource }) => resource);
  const chartCrds = (group: string, kind: string): TracedDocument[] =>
    [...new Set(objects.map(({ rendering }) => rendering.from))].flatMap((from) =>
      from.kind === 'chart' ? from.render.crds(group, kind) : [],
    );
  const tables = new Map<Rendering, SchemaTable>();
  return ({ context, rendering }) => {
    const table = tables.get(rendering) ?? tableFor(context, rendering.file, resources, chartCrds);
    tables.set(rendering, table);
    return table;
  };
}

function predictObject(
  table: SchemaTable,
  earlier: SideObject | undefined,
  later: SideObject,
  { forceConflicts }: PredictRequest,
): PredictedObject {
  const { context, rendering } = later;
  const resource = (earlier && later.onUpgrade) ?? later.resource;
  const deploy = deployOf(earlier, later);
  const usual = changeOf(
    table(resource.apiVersion, resource.kind),
    deploy,
    earlier?.onUpgrade ?? earlier?.resource,
    resource,
  );
  const change = {
    ...usual,
    // Left open, it is decided by the field manager of a live object.
    forceConflicts: forceConflicts || usual.forceConflicts || undefined,
    unknownField: findRefusedField({ ...later, resource }, { ...deploy, method: usual.method }),
  };
  const prediction = predict(change);
  const namespace = resource.namespace ?? earlier?.resource.namespace;
  const rolloutContext = { workingFolder: context.workingFolder, from: rendering.from, resource, deploy, namespace };
  return {
    ...prediction,
    resource: labelOf(resource),
    namespace,
    at: placeOf(context, originOfName(resource)),
    isNew: earlier === undefined,
    method: change.method,
    deployedWith: change.deployedWith,
    rollout: prediction.verdict === 'ok' ? undefined : rolloutOf(rolloutContext, change, prediction),
  };
}

function findRefusedField(
  { context, deployment, rendering, resource }: SideObject,
  deploy: Deploy,
): string | undefined {
  const object = { deployment: { ...deployment, id: '' }, rendering, resource, deploy };
  const findings = runRules(context, object, [RULES['unknown-field']]);
  const refused = findings.find(({ severity }) => severity === 'error');
  return refused && [refused.list, refused.key].filter(Boolean).join('.');
}

function rolloutOf(rolloutContext: RolloutContext, change: ObjectChange, { refusal }: Prediction): RolloutStep {
  const rollouts = refusal?.isInManifest ? [] : workingRollouts(change);
  if (rollouts.length > 0 || refusal?.cause === 'immutable') return rolloutStep(rolloutContext, rollouts);
  const text = 'The new version itself must change first. `mergelint check` shows any fault in it.';
  return { text, brief: 'change the file first' };
}

/** A live object tells how it was deployed; that is also how it will be, where nothing else says. */
function deployOf(earlier: SideObject | undefined, { context, deployment, rendering, resource }: SideObject): Deploy {
  const stated = resolveDeploy(context, deployment, rendering)(resource, !earlier);
  const data = earlier && dataOf(earlier.resource);
  const earlierTool = earlier && statedDeploy(earlier.deployment, earlier.rendering, earlier.resource).tool;
  if (!data || !isLiveObject(data)) return { ...stated, tool: stated.tool ?? earlierTool };
  const told = deployedWith(data);
  const isPipedToKubectl = stated.tool === 'helm' && lastApplied(data) !== undefined && !isHelmManaged(data);
  return {
    ...stated,
    method: stated.method ?? (told === 'create' ? undefined : told),
    deployedWith: context.flags.deployedWith ?? told ?? stated.deployedWith,
    tool: isPipedToKubectl ? undefined : (stated.tool ?? (isHelmManaged(data) ? 'helm' : undefined)),
  };
}
