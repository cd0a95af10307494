import { quoted } from '../../base/quote';
import type { FileEdit } from '../../base/span';
import { textOf, type Context } from '../../deployment/context';
import { suppressionEdit } from '../../edit/suppress';
import type { Inspection } from '../check';
import { findingKey, type Finding, type TracedFinding } from '../finding';
import type { RolloutStep } from '../rollout-step';
import { assessHarm } from './automatic';
import { independent, proposeFixes } from './edits';
import type { FixScope } from './effects';
import { proposeMoves } from './move-value';
import { findUnsafeChanges } from './safety';
import { describeSideEffects } from './side-effects';
import { tryFixes, type FixTrial } from './trial';

export interface OfferedFix {
  /** Plain text, with code between backticks. */
  readonly title: string;
  readonly edits: readonly FileEdit[];
  /** True where the usual deploy stores each fixed object rightly. */
  readonly isSafe: boolean;
  readonly isAutomatic: boolean;
  /** Set for an unsafe fix. */
  readonly rollout?: RolloutStep;
}

/** The fixes that a new check confirms, best first. `inspection` is of the job that made the finding. */
export async function offerFixes(
  scope: FixScope,
  inspection: Inspection,
  finding: Finding,
  most = Infinity,
): Promise<OfferedFix[]> {
  const traced = traceFinding(inspection, finding);
  const offered: OfferedFix[] = [];
  const { context } = scope;
  const forAll = traced && (await offerForAllCopies(scope, inspection, traced));
  if (forAll) offered.push(forAll);
  let hasMove = false;
  for (const proposal of traced ? [...proposeMoves(context, traced), ...proposeFixes(context, traced, 'all')] : []) {
    if (offered.length >= most) break;
    if (proposal.move && hasMove) continue;
    await context.pause();
    const trial = await tryFixes(scope, inspection, [proposal]);
    if (!trial) continue;
    const { fix } = proposal;
    const harm = fix.isAutomatic ? await assessHarm(trial) : 'unproven';
    // It was proposed only as something that changes nothing.
    if (harm === 'harmful') continue;
    const sideEffects = harm === 'harmless' ? '' : await describeSideEffects(trial, proposal);
    if (sideEffects === undefined) continue;
    hasMove ||= proposal.move !== undefined;
    const rollout = await findRollout(trial);
    // "Which has no effect" is said only where that was shown.
    const title = fix.isAutomatic && harm !== 'harmless' ? fix.title.replace(/, which .*/, '') : fix.title;
    offered.push({
      title: title + sideEffects,
      edits: trial.edits,
      isSafe: !rollout,
      isAutomatic: harm === 'harmless',
      rollout,
    });
  }
  return offered;
}

/** Where a key stands three times or more, each copy has a finding, and their automatic fixes can go together. */
async function offerForAllCopies(
  scope: FixScope,
  inspection: Inspection,
  own: TracedFinding,
): Promise<OfferedFix | undefined> {
  const copies = inspection.findings.filter(
    ({ code, list, key, at, evidence }) =>
      code === own.code &&
      list === own.list &&
      key === own.key &&
      at.file === own.at.file &&
      evidence?.resource === own.evidence?.resource,
  );
  if (copies.length < 2) return undefined;
  const proposals = independent(
    copies.flatMap((each) => [...proposeFixes(scope.context, each, 'automatic')].slice(0, 1)),
  );
  const trial = proposals.length === copies.length ? await tryFixes(scope, inspection, proposals) : undefined;
  if (!trial || (await assessHarm(trial)) !== 'harmless') return undefined;
  const rollout = await findRollout(trial);
  const title = `Remove the ${copies.length} copies of ${quoted(own.key ?? '')} that have no effect`;
  return { title, edits: trial.edits, isSafe: !rollout, isAutomatic: true, rollout };
}

/** The step of the first deployment that needs one. Rendering all the others would keep the user waiting. */
async function findRollout(trial: FixTrial): Promise<RolloutStep | undefined> {
  let first: RolloutStep | undefined;
  for await (const { rollout } of findUnsafeChanges(trial)) {
    if (first && rollout.text !== first.text) {
      return {
        ...first,
        caveat: `Other deployments read this file too, and each needs such a step. ${first.caveat ?? ''}`.trim(),
      };
    }
    first = rollout;
  }
  return first;
}

const findingsByKey = new WeakMap<Inspection, ReadonlyMap<string, TracedFinding>>();

/** A reported finding with what it was made from. */
export function traceFinding(inspection: Inspection, finding: Finding): TracedFinding | undefined {
  const byKey =
    findingsByKey.get(inspection) ?? new Map(inspection.findings.toReversed().map((each) => [findingKey(each), each]));
  findingsByKey.set(inspection, byKey);
  return byKey.get(findingKey(finding));
}

export function suppressionFor(context: Context, { at: { file, start }, code }: Finding): FileEdit | undefined {
  const edit = suppressionEdit(textOf(context, file), start, code);
  return edit && { ...edit, file };
}
