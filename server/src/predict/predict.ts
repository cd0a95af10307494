import type { DataMap } from '../kube/data';
import type { ObjectChange, Prediction } from './change';
import { compareWithManifest, type ManifestComparison } from './comparison';
import { install, listResults, type DeployResult } from './deploy';
import { collectLists } from './lists';
import { fieldPath, follow, spell, type ObjectPath } from './path';
import { Refused } from './refused';
import { buildStartingState } from './start';

export type { ObjectChange, Difference, Prediction } from './change';

/** What deploying a change leaves in the keyed lists and the exclusive fields of one object. docs/prediction-model.md has the scope. */
export function predict(change: ObjectChange): Prediction {
  const { schema, unknownField } = change;
  const start = buildStartingState(change);
  const { command, manifest, live } = start;
  const comparison = compareWithManifest(schema, start);
  const results = unknownField
    ? [new Refused({ cause: 'invalid', path: fieldPath(undefined, unknownField) }, 'is not a field at that place')]
    : listResults(schema, live, manifest, command);
  const outcome = pickWorst(comparison, results);
  const left = outcome instanceof Refused ? live : outcome;
  const stored = left && comparison.comparable(left.object);
  const objects = {
    lists: collectLists(left?.object, schema.shape),
    written: comparison.written,
    stored,
    ...(results.length > 1 && { isWorstCase: true }),
  };
  const isRefusedAfresh = (): boolean =>
    !live || unknownField !== undefined || install(schema, manifest, command) instanceof Refused;

  if (outcome instanceof Refused) {
    const { cause, key, fields = [] } = outcome.fault;
    const path = spell(outcome.fault.path, manifest);
    const isInManifest = isRefusedAfresh();
    const { steps } = follow(fields.find((field) => isWritten(manifest, field)) ?? outcome.fault.path, manifest);
    const leftover = isInManifest ? undefined : fields.find((field) => !isWritten(manifest, field));
    return {
      verdict: 'rejected',
      error: `${path} ${outcome.message}${leftover ? `, as the ${String(leftover.step)} of the deployed object stays` : ''}.`,
      refusal: { cause, key, path, steps, isInManifest },
      healsOnRepeat: live ? false : undefined,
      differences: [],
      ...objects,
    };
  }
  const differences = stored ? comparison.differences(stored) : [];
  if (differences.length === 0) return { verdict: 'ok', differences, ...objects };
  const healsOnRepeat = results.every(
    (result) =>
      !(result instanceof Refused) && listResults(schema, result, manifest, command).every(comparison.isRight),
  );
  // A manifest that passes only as an update has no stored form of its own, so it is quoted as it is written.
  const verbatim = isRefusedAfresh() ? collectLists(manifest, schema.shape) : {};
  const quoted = differences.map((each) => ({ ...each, expected: verbatim[each.path] ?? each.expected }));
  return { verdict: 'diverged', healsOnRepeat, differences: quoted, ...objects };
}

function isWritten(manifest: DataMap, field: ObjectPath): boolean {
  const { data = null } = follow(field, manifest);
  return data !== null && data !== '';
}

/** A refusal is worse than wrong entries, and those are worse than a wrong order. */
function pickWorst(comparison: ManifestComparison, results: readonly DeployResult[]): DeployResult {
  const harmOf = (result: DeployResult): number => {
    if (result instanceof Refused) return 3;
    const differences = comparison.differences(comparison.comparable(result.object));
    return Math.max(0, ...differences.map(({ orderOnly }) => (orderOnly ? 1 : 2)));
  };
  const harms = results.length > 1 ? results.map(harmOf) : [0];
  return results[harms.indexOf(Math.max(...harms))]!;
}
