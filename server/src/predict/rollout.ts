import type { ObjectChange } from './change';
import { compareWithManifest } from './comparison';
import { listResults } from './deploy';
import { Refused } from './refused';
import { knownTool, buildStartingState } from './start';

/**
 * - `server-side-forced`: `kubectl apply --server-side --force-conflicts`, or a one-off `argocd app sync --server-side`.
 * - `helm-server-side`: Helm 4's `upgrade --server-side=true`.
 * - `replace`: `kubectl replace --save-config`, or Helm 3's `upgrade --force`.
 * - `twice`: the change's own command, run twice.
 * - `old-file-first`: that command on the old manifest, then on the new one.
 */
export type Rollout = 'server-side-forced' | 'helm-server-side' | 'replace' | 'twice' | 'old-file-first';

/**
 * The ways to deploy a change that leave the right object. Where the tool is unknown, the first two are each predicted as
 * if their own tool had deployed the old manifest.
 */
export function workingRollouts(change: ObjectChange): Rollout[] {
  const { method, deployedWith } = change;
  const tool = knownTool(change);
  const works: Record<Rollout, boolean> = {
    'server-side-forced':
      tool !== 'helm' &&
      endsRight({ ...change, method: 'server-side', tool: 'kubectl', forceConflicts: true, needsArgoDiff: false }),
    'helm-server-side':
      tool !== 'kubectl' &&
      deployedWith !== 'create' &&
      endsRight({ ...change, method: 'server-side', tool: 'helm', forceConflicts: false }),
    replace: endsRight({ ...change, method: 'replace' }),
    twice: endsRight(change, 'after'),
    'old-file-first': deployedWith !== method && endsRight(change, 'before'),
  };
  return (Object.keys(works) as Rollout[]).filter((rollout) => works[rollout]);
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
