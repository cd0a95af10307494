import { availableParallelism } from 'node:os';
import { groupBy } from '../base/group';
import type { Problem } from '../base/problem';
import { applySettings, checkTarget, type Outcome } from '../check/check';
import type { Context, Place } from '../deployment/context';
import type { Finding } from '../check/finding';
import { fixesFor, type OfferedFix } from '../check/fix/fixes';
import { releaseFindings, releasePartsOf, type ReleasePart } from '../check/live';
import { mergeFindings } from '../check/merge';
import type { Job } from '../cli/selection';
import { standingFindings, verdictOf, type Verdict } from '../check/verdict';

export interface Report {
  /** Sorted by place. */
  readonly findings: readonly Finding[];
  /** What is broken or out of reach, also where its finding is silenced. */
  readonly skipped: readonly { readonly at: Place; readonly reason: string; readonly kind: Problem['kind'] }[];
  readonly counts: Counts;
  /** How many findings are left out because they are accepted. */
  readonly accepted: number;
  /** The findings of each target, with the file that stands for it. */
  readonly unmerged: readonly { readonly foundBy: string; readonly findings: readonly Finding[] }[];
  /** Confirming a fix takes a new check, so it is done only on request. */
  fixesFor(finding: Finding): Promise<OfferedFix[]>;
  /** The view that a finding was made in. */
  contextOf(finding: Finding): Context;
}

interface Counts {
  readonly objects: number;
  /** Plain files that hold Kubernetes objects. */
  readonly manifests: number;
  readonly charts: number;
  readonly renders: number;
  readonly overlays: number;
  /** Values with no chart that hold a list which could be checked. */
  readonly looseValues: number;
}

export type OnProgress = (done: number, total: number, file: string) => void;

/** Past this much text, `fixesFor` gives no more fixes for a target: each costs a new parse of its document. */
const FIX_BUDGET_CHARACTERS = 4_000_000;
/** Each such check also makes all of the target's findings again. */
const CHARACTERS_PER_FINDING = 1000;

export async function runCheck(jobs: readonly Job[], onProgress?: OnProgress): Promise<Report> {
  const verdicts: Verdict[] = [];
  const sources = new Map<Place, { context: Context; outcome: Outcome; budget: { left: number } }>();
  const releaseParts: ReleasePart[] = [];
  const counts = { objects: 0, manifests: 0, renders: 0, overlays: 0, looseValues: 0 };
  const charts = new Set<string>();
  const outcomeAt = lookingAhead(jobs);
  for (const [index, { context, target }] of jobs.entries()) {
    onProgress?.(index, jobs.length, target.file);
    const outcome = await outcomeAt(index);
    const source = { context, outcome, budget: { left: FIX_BUDGET_CHARACTERS } };
    for (const { at } of outcome.findings) sources.set(at, source);
    verdicts.push(verdictOf(outcome));
    for (const part of releasePartsOf(target, outcome.renderings)) releaseParts.push(part);
    for (const { subject, resources } of outcome.renderings) {
      if (resources.length === 0) continue;
      counts[COUNTED_AS[subject.kind]]++;
      if (subject.kind !== 'values') counts.objects += resources.length;
      if (subject.kind === 'chart') charts.add(subject.request.chart);
    }
  }
  const first = jobs[0]?.context;
  // Standard input is in the view of every job, so any context can place these.
  const ofReleases = first ? applySettings(first, releaseFindings(first, releaseParts)) : [];
  const all = mergeFindings(first?.workingFolder ?? '', [...standingFindings(verdicts), ...ofReleases]);
  return {
    findings: all.filter(({ isHidden }) => !isHidden),
    skipped: all.flatMap(({ at, message, problem }) =>
      problem && problem.kind !== 'assumed' ? [{ at, reason: message, kind: problem.kind }] : [],
    ),
    counts: { ...counts, charts: charts.size },
    accepted: all.filter(({ isAccepted }) => isAccepted).length,
    unmerged: [
      ...jobs.map(({ target }, index) => ({ foundBy: target.file, findings: verdicts[index]?.findings ?? [] })),
      ...[...groupBy(ofReleases, ({ at }) => at.file)].map(([foundBy, findings]) => ({ foundBy, findings })),
    ],
    async fixesFor(finding) {
      const source = sources.get(finding.at);
      if (!source || source.budget.left <= CHARACTERS_PER_FINDING * source.outcome.findings.length) return [];
      source.budget.left -= costOfFixes(finding);
      return fixesFor(source.context, source.outcome, finding);
    },
    contextOf(finding) {
      const context = sources.get(finding.at)?.context ?? first;
      if (!context) throw new Error('A report with no job has no finding.');
      return context;
    },
  };
}

/** In characters. A finding has about three fixes, and each is a new parse of its document. */
function costOfFixes({ evidence }: Finding): number {
  const LEAST_COST = 2000;
  return LEAST_COST + 3 * (evidence?.resource.source.document.text.length ?? 0);
}

/** An overlay waits for kustomize, so the next few are started early. Each index is asked for once, in order. */
function lookingAhead(jobs: readonly Job[]): (index: number) => Promise<Outcome> {
  const started = new Map<Job, Promise<Outcome>>();
  const start = (job: Job): Promise<Outcome> => started.get(job) ?? checkTarget(job.context, job.target);
  const width = Math.min(availableParallelism(), MOST_BUILDS_AT_ONCE);
  return (index) => {
    const [job, ...next] = jobs.slice(index, index + width) as [Job, ...Job[]];
    const outcome = start(job);
    started.delete(job);
    for (const overlay of next.filter(({ target }) => target.kind === 'overlay')) {
      const early = start(overlay);
      // Its failure is thrown when its turn comes.
      early.catch(() => undefined);
      started.set(overlay, early);
    }
    return outcome;
  };
}

const MOST_BUILDS_AT_ONCE = 8;

const COUNTED_AS = { file: 'manifests', chart: 'renders', overlay: 'overlays', values: 'looseValues' } as const;
