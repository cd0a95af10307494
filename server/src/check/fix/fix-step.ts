import type { Inspection } from '../check';
import type { Finding } from '../finding';
import { hasBaseline } from '../histories';
import type { RolloutStep } from '../rollout-step';
import { assessHarm } from './automatic';
import { independent, proposeFixes, type ProposedFix } from './edits';
import type { FixScope } from './effects';
import { findUnsafeChanges, isPlainlyUnsafe, type UnsafeChange } from './safety';
import { tryFixes } from './trial';

export interface AppliedFix {
  readonly finding: Finding;
  readonly title: string;
  /** For an unsafe fix, a step for each deployment that needs one. */
  readonly rollouts: readonly RolloutStep[];
}

export interface FixPolicy {
  readonly allow: 'safe' | 'unsafe';
  mayFix(finding: Finding): boolean;
}

export interface FixStep {
  /** The new text of each file that changes. */
  readonly texts: ReadonlyMap<string, string>;
  readonly applied: readonly AppliedFix[];
}

/** As many automatic fixes of one job as can be made together, at most one for a finding. Undefined if there is none. */
export function findFixStep(scope: FixScope, inspection: Inspection, policy: FixPolicy): Promise<FixStep | undefined> {
  const proposals = inspection.findings
    .filter((finding) => !finding.isHidden && policy.mayFix(finding))
    .flatMap((finding) => {
      const [best] = proposeFixes(scope.context, finding, 'automatic');
      return best && !(policy.allow === 'safe' && isPlainlyUnsafe(hasBaseline(inspection.job), best)) ? best : [];
    });
  return largestStep(scope, inspection, proposals, policy);
}

/** Tries all proposals at once, as that nearly always works, and halves them where it does not. */
async function largestStep(
  scope: FixScope,
  inspection: Inspection,
  proposals: readonly ProposedFix[],
  policy: FixPolicy,
): Promise<FixStep | undefined> {
  if (proposals.length === 0) return undefined;
  const inHalves = async (): Promise<FixStep | undefined> => {
    if (proposals.length === 1) return undefined;
    const half = proposals.length >> 1;
    return (
      (await largestStep(scope, inspection, proposals.slice(0, half), policy)) ??
      largestStep(scope, inspection, proposals.slice(half), policy)
    );
  };
  const together = independent(proposals);
  const trial = await tryFixes(scope, inspection, together);
  if (!trial || (await assessHarm(trial)) !== 'harmless') return inHalves();

  const unsafe: UnsafeChange[] = [];
  for await (const change of findUnsafeChanges(trial)) unsafe.push(change);
  const own = unsafe.filter(({ deployment }) => deployment === inspection.job.deployment.id);
  const byRoot = new Map(own.map((change) => [change.resource?.root, change]));
  const changeOf = ({ evidence }: ProposedFix): UnsafeChange | undefined => byRoot.get(evidence.resource.root);
  if (unsafe.length > 0 && policy.allow === 'safe') {
    // The fixes of a repeated key change no entry, so they may be safe where others in their object are not.
    const rest = proposals.filter((each) => !changeOf(each) || each.finding.code === 'duplicate-mapping-key');
    return rest.length < proposals.length ? largestStep(scope, inspection, rest, policy) : inHalves();
  }
  // An edit can reach past its own object: into another deployment, or through a shared value.
  const elsewhere = unsafe.filter((change) => !change.resource || !own.includes(change) || together.length === 1);
  const rolloutsFor = (proposal: ProposedFix): RolloutStep[] => {
    const changes = [changeOf(proposal) ?? [], elsewhere].flat();
    const named = changes.filter(({ isOfBase }) => !isOfBase);
    return [...new Map((named.length > 0 ? named : changes).map(({ rollout }) => [rollout.text, rollout])).values()];
  };
  const applied = together.map((each) => ({
    finding: { ...each.finding, evidence: undefined },
    title: each.fix.title,
    rollouts: each.finding.code === 'duplicate-mapping-key' ? [] : rolloutsFor(each),
  }));
  return { texts: trial.texts, applied };
}
