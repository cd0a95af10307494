import { suppressionEdit } from '../../edit/suppress';
import { overlayFiles } from '../../base/files';
import type { FileEdit } from '../../base/span';
import type { Target } from '../../workspace/targets';
import { checkTarget, type Outcome } from '../check';
import { textOf, type Context } from '../../deployment/context';
import type { Finding } from '../finding';
import { independent, proposalsFor, type Proposal } from './edits';
import { isRisky, isSafeFromBaseline, rolloutFor } from './safety';
import { tryFixes, type Trial } from './trial';
import type { RolloutStep } from '../rollout-step';

export interface OfferedFix {
  /** Plain text, with code between backticks. */
  readonly title: string;
  readonly edits: readonly FileEdit[];
  /** True where the usual deploy stores the fixed object rightly. */
  readonly isSafe: boolean;
  readonly isAutomatic: boolean;
  /** Set for an unsafe fix. */
  readonly rollout?: RolloutStep;
}

/** The fixes that a new check confirms, best first. `outcome` is the one that holds the finding. */
export async function fixesFor(
  context: Context,
  outcome: Outcome,
  finding: Finding,
  most = Infinity,
): Promise<OfferedFix[]> {
  const offered: OfferedFix[] = [];
  for (const proposal of proposalsFor(context, finding, 'all')) {
    if (offered.length >= most) break;
    await context.pause();
    const trial = await tryFixes(context, outcome, [proposal]);
    if (!trial) continue;
    const { evidence, fix } = proposal;
    const fixed = trial.fixedResource(evidence);
    const isSafe = !isRisky(proposal) || isSafeFromBaseline(context, evidence, fixed);
    const rollout = isSafe ? undefined : rolloutFor(context, evidence, fixed);
    offered.push({ title: fix.title, edits: trial.edits, isSafe, isAutomatic: fix.isAutomatic === true, rollout });
  }
  return offered;
}

export function suppressionFor(context: Context, { at: { file, start }, code }: Finding): FileEdit | undefined {
  const edit = suppressionEdit(textOf(context, file), start, code);
  return edit && { ...edit, file };
}

export interface AppliedFix {
  readonly finding: Finding;
  readonly title: string;
  /** Set for an unsafe fix. */
  readonly rollout?: RolloutStep;
}

interface FixAllOptions {
  readonly allow: 'safe' | 'unsafe';
  mayFix(finding: Finding): boolean;
}

interface FixAllResult {
  /** The new text of each file that changed. */
  readonly texts: ReadonlyMap<string, string>;
  readonly applied: readonly AppliedFix[];
}

/** Applies at most one automatic fix to each finding of a target, and goes on until none is left. Writes nothing. */
export async function fixAll(start: Context, target: Target, options: FixAllOptions): Promise<FixAllResult> {
  const texts = new Map<string, string>();
  const applied: AppliedFix[] = [];
  for (;;) {
    const unsaved = [...(start.unsaved ?? []), ...texts.keys()];
    const context = { ...start, files: overlayFiles(start.files, new Map(texts)), unsaved };
    const outcome = await checkTarget(context, target);
    const proposals = causesFirst(outcome.findings.filter((each) => !each.isHidden && options.mayFix(each))).flatMap(
      (finding) => {
        const [best] = proposalsFor(context, finding, 'automatic');
        return best ?? [];
      },
    );
    const isHopeless = (proposal: Proposal): boolean =>
      options.allow === 'safe' && !context.baseline && isRisky(proposal);
    const step = await largestStep(
      context,
      outcome,
      proposals.filter((proposal) => !isHopeless(proposal)),
      options,
    );
    if (!step) return { texts, applied };
    for (const [file, text] of step.trial.texts) texts.set(file, text);
    for (const fix of step.applied) applied.push(fix);
  }
}

/** A key that `<<` overrides can make two entries look alike. Removing one would delete what the user meant to write. */
function causesFirst(findings: readonly Finding[]): Finding[] {
  const isCause = ({ code }: Finding): boolean => code === 'key-before-merge';
  const misread = new Set(findings.filter(isCause).map(({ evidence }) => evidence?.resource));
  return findings.filter((finding) => isCause(finding) || !misread.has(finding.evidence?.resource));
}

/** Tries all proposals at once, as that nearly always works, and halves them where it does not. */
async function largestStep(
  context: Context,
  outcome: Outcome,
  proposals: readonly Proposal[],
  options: FixAllOptions,
): Promise<{ trial: Trial; applied: AppliedFix[] } | undefined> {
  if (proposals.length === 0) return undefined;
  const together = independent(proposals);
  const trial = await tryFixes(context, outcome, together);
  if (!trial) {
    if (proposals.length === 1) return undefined;
    const half = proposals.length >> 1;
    return (
      (await largestStep(context, outcome, proposals.slice(0, half), options)) ??
      largestStep(context, outcome, proposals.slice(half), options)
    );
  }
  const rollouts = new Map<object, RolloutStep | undefined>();
  const rolloutOf = (proposal: Proposal): RolloutStep | undefined => {
    const { evidence } = proposal;
    if (!isRisky(proposal)) return undefined;
    if (!rollouts.has(evidence.resource)) {
      const fixed = trial.fixedResource(evidence);
      const isSafe = isSafeFromBaseline(context, evidence, fixed);
      rollouts.set(evidence.resource, isSafe ? undefined : rolloutFor(context, evidence, fixed));
    }
    return rollouts.get(evidence.resource);
  };
  const refused = new Set(options.allow === 'unsafe' ? [] : together.filter(rolloutOf));
  if (refused.size > 0) {
    const rest = proposals.filter((proposal) => !refused.has(proposal));
    return largestStep(context, outcome, rest, options);
  }
  return {
    trial,
    applied: together.map((each) => ({ finding: each.finding, title: each.fix.title, rollout: rolloutOf(each) })),
  };
}
