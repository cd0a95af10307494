import type { ObjectChange } from './change';
import { compareWithManifest } from './comparison';
import { listResults } from './deploy';
import { Refused } from './refused';
import { knownTool, buildStartingState } from './start';

/**
 * - `server-side-forced`: `kubectl apply --server-side --force-conflicts`, or a one-off `argocd app sync --server-side`.
 * - `helm-server-side`: Helm 4's `upgrade --server-side=true`.
 * - `helm-server-side-forced`: the same with `--force-conflicts`, where it takes that.
 * - `client-side`: one `kubectl apply`, or Helm 4's `upgrade --server-side=false`, between server-side deploys.
 * - `replace`: `kubectl replace --save-config`, Helm 3's `upgrade --force`, or Helm 4's `--force-replace`.
 * - `twice`: the change's own command, run twice.
 * - `old-file-first`: that command on the old manifest, then on the new one.
 * - `recreate`: delete the Service, and deploy as usual. Only where a replace does not do, as for its `clusterIP`.
 */
export type Rollout =
  | 'server-side-forced'
  | 'helm-server-side'
  | 'helm-server-side-forced'
  | 'client-side'
  | 'replace'
  | 'twice'
  | 'old-file-first'
  | 'recreate';

/**
 * The ways to deploy a change that leave the right object. Where the tool is unknown, the server-side ones are each
 * predicted as if their own tool had deployed the old manifest.
 */
export function workingRollouts(change: ObjectChange): Rollout[] {
  const tests = listTests(change);
  return (Object.keys(tests) as Rollout[]).filter((rollout) => tests[rollout]());
}

export interface Rollouts {
  includes(rollout: Rollout): boolean;
}

/** The same, each predicted only when it is asked about. The first that is tried mostly works. */
export function rolloutsOnDemand(change: ObjectChange): Rollouts {
  const tests = listTests(change);
  return { includes: (rollout) => tests[rollout]() };
}

function listTests(change: ObjectChange): Record<Rollout, () => boolean> {
  const { method, deployedWith } = change;
  const tool = knownTool(change);
  const worksInHelm4 = (forceConflicts: boolean): boolean =>
    tool !== 'kubectl' &&
    deployedWith !== 'create' &&
    endsRight({ ...change, method: 'server-side', tool: 'helm', forceConflicts });
  let [isUnforcedRight, isReplaceRight]: (boolean | undefined)[] = [];
  const unforced = (): boolean => (isUnforcedRight ??= worksInHelm4(false));
  const replace = (): boolean => (isReplaceRight ??= endsRight({ ...change, method: 'replace' }));
  return {
    'server-side-forced': () =>
      tool !== 'helm' &&
      endsRight({ ...change, method: 'server-side', tool: 'kubectl', forceConflicts: true, needsArgoDiff: false }),
    'helm-server-side': unforced,
    'helm-server-side-forced': () => !unforced() && worksInHelm4(true),
    'client-side': () =>
      method === 'server-side' && deployedWith === method && endsRight({ ...change, method: 'client-side' }),
    replace,
    twice: () => endsRight(change, 'after'),
    'old-file-first': () => deployedWith !== method && endsRight(change, 'before'),
    recreate: () => !replace() && change.schema.shape.type === 'Service' && endsRight({ ...change, isRecreated: true }),
  };
}

/** Whether a change is sure to leave the right object, if one of its manifests is first deployed with the same command. */
function endsRight(change: ObjectChange, first?: 'before' | 'after'): boolean {
  const { schema } = change;
  const start = buildStartingState(change);
  const { command, manifest, live, declared } = start;
  const firstFile = first && (first === 'after' ? manifest : declared);
  if (first && !firstFile) return false;
  const { isRight } = compareWithManifest(schema, start);
  return (firstFile ? listResults(schema, live, firstFile, command) : [live]).every(
    (prepared) => !(prepared instanceof Refused) && listResults(schema, prepared, manifest, command).every(isRight),
  );
}
