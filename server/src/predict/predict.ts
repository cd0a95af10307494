import type { Change, Prediction } from './change';
import { deploy } from './deploy';
import { createJudge } from './judge';
import { listsOf } from './lists';
import { spell } from './path';
import { Refused } from './refused';
import { startOf } from './start';

export type { Change, Difference, Prediction } from './change';

/** What deploying a change leaves in the keyed lists of one object. docs/prediction-model.md has the scope. */
export function predict(change: Change): Prediction {
  const { schema } = change;
  const start = startOf(change);
  const { command, manifest, live } = start;
  const judge = createJudge(schema, start);
  const outcome = deploy(schema, live, manifest, command);
  const left = outcome instanceof Refused ? live : outcome;
  const stored = left && judge.comparable(left.object);
  const objects = { lists: listsOf(left?.object, schema.shape), written: judge.written, stored };
  const isRefusedAfresh = (): boolean => !live || deploy(schema, undefined, manifest, command) instanceof Refused;

  if (outcome instanceof Refused) {
    const path = spell(outcome.fault.path, manifest);
    return {
      verdict: 'rejected',
      error: `${path} ${outcome.message}.`,
      refusal: { ...outcome.fault, path, isInManifest: isRefusedAfresh() },
      healsOnRepeat: live ? false : undefined,
      differences: [],
      ...objects,
    };
  }
  const differences = stored ? judge.differences(stored) : [];
  if (differences.length === 0) return { verdict: 'ok', differences, ...objects };
  const healsOnRepeat = judge.isRight(deploy(schema, outcome, manifest, command));
  // A manifest that passes only as an update has no stored form of its own, so it is quoted as it is written.
  const verbatim = isRefusedAfresh() ? listsOf(manifest, schema.shape) : {};
  const quoted = differences.map((each) => ({ ...each, expected: verbatim[each.path] ?? each.expected }));
  return { verdict: 'diverged', healsOnRepeat, differences: quoted, ...objects };
}
