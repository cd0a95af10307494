import { asCode, shellWord } from '../../base/quote';
import { rolloutStep, type RolloutStep } from '../../check/rollout-step';
import type { Deploy } from '../../kube/deploy';
import type { Resource } from '../../kube/resource';
import type { Rollout } from '../../predict/rollout';
import type { ObjectAudit, ObjectFinding } from './object';

/** A release, or whatever else deploys some objects. */
export interface AuditGroup {
  /** `release`, `Application`, `Kustomization`, or the kind of an object that stands for itself. */
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly release?: ReleaseVerdict;
  readonly findings: readonly AuditFinding[];
  /** What to run, in order. */
  readonly repairs: readonly RolloutStep[];
  readonly gaps: readonly Gap[];
}

export interface ReleaseVerdict {
  /** What `helm upgrade --server-side=true` does with the same manifest. */
  readonly verdict: 'ready' | 'refused' | 'unknown';
  readonly revision?: number;
  readonly chart?: string;
  readonly method?: Deploy['method'];
}

export interface AuditFinding extends ObjectFinding {
  /** `Deployment/api`. */
  readonly resource?: string;
  readonly namespace?: string;
  readonly template?: string;
  readonly isHook?: boolean;
}

/** Something that was not checked. */
export interface Gap {
  readonly kind: 'broken' | 'out-of-reach';
  readonly reason: string;
}

/** An object with findings, and what its repair needs. */
export interface FaultyObject extends Omit<ObjectAudit, 'findings'> {
  readonly resource: Resource;
  readonly deploy: Deploy;
  readonly findings: readonly AuditFinding[];
}

const ANY_ROLLOUT: readonly Rollout[] = [
  'server-side-forced',
  'helm-server-side',
  'helm-server-side-forced',
  'replace',
];

/** One command deploys a whole release or application, so it has to work for each of the objects. */
export function planRepairs(objects: readonly FaultyObject[]): RolloutStep[] {
  const due = objects.filter(({ findings }) => findings.some(({ severity }) => severity !== 'info'));
  const [first] = due;
  if (!first) return [];
  const stepFor = (resource: Resource, deploy: Deploy, rollouts: readonly Rollout[]): RolloutStep =>
    rolloutStep({ workingFolder: '/', from: { kind: 'file', file: '' }, resource, deploy }, rollouts);
  const mustGo = ({ resource: { kind }, rollouts }: FaultyObject): boolean =>
    rollouts !== undefined &&
    !ANY_ROLLOUT.some((rollout) => rollouts.includes(rollout)) &&
    (kind === 'Job' || kind === 'Pod' || rollouts.includes('recreate'));
  const staying = due.filter((object) => !mustGo(object));
  const worksFor = ({ rollouts }: FaultyObject, rollout: Rollout): boolean =>
    !rollouts ||
    rollouts.includes(rollout) ||
    (rollout === 'helm-server-side-forced' && rollouts.includes('helm-server-side'));
  const common = ANY_ROLLOUT.filter((rollout) => staying.every((object) => worksFor(object, rollout)));
  return [
    ...new Map(due.flatMap(({ preparation }) => (preparation ? [[preparation.text, preparation]] : []))).values(),
    ...(due.some(({ needsEdit }) => needsEdit) ? [editStep(first.deploy, due)] : []),
    ...due.filter(mustGo).map(({ resource, deploy, rollouts = [] }) => stepFor(resource, deploy, rollouts)),
    // This step is for the whole, whatever the kind of its first object.
    stepFor({ ...first.resource, kind: '' }, first.deploy, common),
  ];
}

function editStep({ tool, kubeContext }: Deploy, objects: readonly FaultyObject[]): RolloutStep {
  const source = tool === 'helm' || tool === 'flux-helm' ? 'the chart or its values' : 'the manifest';
  const step = { text: `Correct ${source}.`, brief: 'correct it' };
  // What only the cluster's schema shows is beyond a check of the repository.
  if (!objects.some(({ findings }) => findings.some(({ code }) => code.startsWith('duplicate-')))) return step;
  const command = `mergelint check --cluster${kubeContext ? ` --context=${shellWord(kubeContext)}` : ''}`;
  return { ...step, text: `${step.text} In that repository, ${asCode(command)} shows the lines.`, command };
}
