import { join } from 'pathe';
import { UsageError, type Problem } from '../base/problem';
import { noReads, ReadKey, type Reads } from '../base/reads';
import { startOfFile } from '../base/span';
import { upgradeRendering } from '../deployment/chart';
import { declareChildren } from '../deployment/children';
import { recording, type Context } from '../deployment/context';
import { mainFileOf, type Deployment } from '../deployment/deployment';
import { moveOutOfDownloads } from '../deployment/home';
import { resolveDeploy } from '../deployment/method';
import { renderDeployment } from '../deployment/render';
import { identityOf, listRemotes, type Rendering } from '../deployment/rendering';
import { recordPath } from '../remote/cache';
import type { RemoteUse } from '../remote/source';
import { BadSettings } from '../settings/file';
import { settingsFor } from '../settings/settings-in-force';
import { applySettings } from './apply-settings';
import type { FormerDeployment } from './baseline';
import { checkChanges } from './changes';
import type { ClusterBaseline } from './cluster-history';
import type { FindingContext, TracedFinding } from './finding';
import { readHistories, refineDeploy } from './histories';
import { checkLastApplied, compareReleases } from './live';
import { checkObjectCopies, withRefusedCopies } from './object-copies';
import { leavesGap, summarise, type CheckResult } from './result';
import { ALL_RULES, runRules } from './run-rules';
import { searchChart } from './search/search';
import { dropFindingsOnGuesses, dropFindingsOnUnknowns } from './unknowns';
import { checkUnreadValues } from './unread-values';
import { notChecked } from './wording';

/** One thing to check. */
export interface Job {
  /**
   * - `check`: a deployment, or a plain file.
   * - `search`: the duplicates that the switches of the deployment's chart can produce.
   * - `releases`: the live objects among the deployment's files, against the Helm output among them.
   */
  readonly task: 'check' | 'search' | 'releases';
  readonly deployment: Deployment;
  /** The ids of the listed deployments that its findings show in. */
  readonly shownIn: readonly string[];
  readonly formers: readonly FormerDeployment[];
  readonly cluster?: ClusterBaseline;
}

/** A result together with what it was made from, which hovers and fixes need. */
export interface Inspection {
  readonly job: Job;
  readonly result: CheckResult;
  readonly renderings: readonly Rendering[];
  readonly findings: readonly TracedFinding[];
}

/** Thrown by `pause` where the files have changed under a check. */
export class Cancelled extends Error {}

export interface Checked {
  readonly findings: readonly TracedFinding[];
  readonly renderings?: readonly Rendering[];
  readonly problems?: readonly Problem[];
  readonly hasChildren?: boolean;
  readonly formerRemotes?: readonly RemoteUse[];
  readonly isIncomplete?: boolean;
  readonly isUnfinished?: boolean;
}

/** Does one job. It adds to `reads` all that the result depends on. Throws `BadSettings` and `UsageError`. */
export async function runJob(outer: Context, job: Job, reads: Reads = noReads()): Promise<Inspection> {
  const context = recording(outer, reads);
  const { deployment, formers } = job;
  try {
    // Bad settings must be met even where there is nothing else to check.
    settingsFor(context, mainFileOf(deployment));
    const checked = await TASKS[job.task](context, job, reads);
    const baselines = formers.map(({ baseline }) => baseline);
    const findings = applySettings(context, deployment, baselines, checked.findings);
    return inspectionOf(job, reads, { ...checked, findings });
  } catch (error) {
    if (error instanceof Cancelled || error instanceof BadSettings || error instanceof UsageError) throw error;
    if (process.env.MERGELINT_DEBUG) throw error;
    reads.contents.add(ReadKey.unrepeatable);
    // A fault of ours must neither end the run nor pass as clean. Its message could hold the user's values.
    const reason = `mergelint failed here with an internal ${(error as Error).name}. Please report this.`;
    return failedJob(context, job, reads, { at: startOfFile(mainFileOf(deployment)), kind: 'broken', reason });
  }
}

export function failedJob(context: Context, job: Job, reads: Reads, problem: Problem, severity?: 'error'): Inspection {
  const finding = notChecked(context, job.deployment.id, problem);
  const findings = [{ ...finding, severity: severity ?? finding.severity }];
  return inspectionOf(job, reads, { findings, problems: [problem] });
}

function inspectionOf(job: Job, reads: Reads, checked: Checked): Inspection {
  const { renderings = [], problems = [], hasChildren = false, formerRemotes = [], isIncomplete } = checked;
  const findings = checked.findings.map((finding) => ({ ...finding, deployments: isIncomplete ? [] : job.shownIn }));
  const { state, ...summary } = summarise(renderings, problems);
  const plain = findings.map((finding) => ({ ...finding, evidence: undefined }));
  const remotes = listRemotes(job.deployment, renderings);
  const result = {
    ...summary,
    state: isIncomplete ? undefined : state,
    findings: plain,
    isUnfinished: checked.isUnfinished,
    hasChildren,
    remotes,
    formerRemotes,
    reads,
  };
  return { job, result, renderings, findings };
}

const TASKS: Record<Job['task'], (context: Context, job: Job, reads: Reads) => Promise<Checked>> = {
  async check(context, job, reads) {
    const checked = await checkDeployment(context, job, reads, 'first');
    const hasUnread = checked.findings.some(({ code }) => code === 'unread-value');
    const again = (other: Job): Promise<Checked> =>
      checkDeployment(context, other, reads, hasUnread ? 'again' : 'again-with-no-proof');
    const findings = await dropFindingsOnUnknowns(job, checked, again);
    return { ...checked, findings: await dropFindingsOnGuesses(context, job, { ...checked, findings }, again) };
  },
  search: async (context, { deployment }) => ({ findings: await searchChart(context, deployment) }),
  async releases(context, { deployment }) {
    const { renderings } = await renderDeployment(context, deployment);
    return { findings: compareReleases(context, deployment, renderings) };
  },
};

/** A further pass only confirms the findings of the first, so it proves unread values only if that found some. */
type Pass = 'first' | 'again' | 'again-with-no-proof';

async function checkDeployment(context: Context, job: Job, reads: Reads, pass: Pass): Promise<Checked> {
  const { deployment } = job;
  const output = await renderDeployment(context, deployment);
  const histories = await readHistories(context, job, output, reads);
  const isInstall = histories.length > 0 && histories.every(({ isNew }) => isNew);
  const upgrades = output.renderings.flatMap((each) => upgradeRendering(context, deployment, each) ?? []);
  const objectsOf = (rendering: Rendering): FindingContext[] => {
    const deployOf = resolveDeploy(context, deployment, rendering);
    return rendering.resources.map((resource) => ({
      deployment,
      rendering,
      resource,
      deploy: deployOf(resource, isInstall),
    }));
  };
  const listObjects = async (renderings: readonly Rendering[]): Promise<FindingContext[]> => {
    const objects = renderings.flatMap(objectsOf);
    if (!job.cluster) return objects;
    return Promise.all(objects.map(async (object) => ({ ...object, deploy: await refineDeploy(histories, object) })));
  };
  const [installed, upgraded] = [await listObjects(output.renderings), await listObjects(upgrades)];
  const replaced = new Set(upgraded.map(({ resource }) => identityOf(resource)));
  const deployed = [
    ...installed.filter(({ resource }) => replaced.size === 0 || !replaced.has(identityOf(resource))),
    ...upgraded,
  ];
  const changes = [];
  for (const history of histories) changes.push(await checkChanges(context, history, deployed));
  const problems = [
    ...output.problems
      .map((problem) => moveOutOfDownloads(deployment, output.renderings, problem))
      // Nobody here can tidy up somebody else's chart.
      .filter((problem) => !problem.downloadedAt || leavesGap(problem)),
    ...changes.flatMap((each) => each.problems),
  ];
  const formerRemotes = histories.flatMap(({ remotes }) => remotes);
  // The old side's view records nothing, and a download changes it too.
  for (const { source } of formerRemotes) reads.contents.add(join(context.cacheFolder, recordPath(source)));
  const refused = output.renderings.map((rendering) => objectsOf(withRefusedCopies(context, rendering)));
  // Values that are missing can leave two names equal.
  const together = output.isIncomplete ? [] : [installed, upgraded, ...refused];
  const unread = pass === 'again-with-no-proof' ? [] : await checkUnreadValues(context, deployment, output);
  const findings = [
    ...problems.map((problem) => notChecked(context, deployment.id, problem, output.renderings[0])),
    ...[...installed, ...upgraded].flatMap((object) => runRules(context, object, ALL_RULES)),
    ...together.flatMap((objects) => checkObjectCopies(context, objects)),
    ...output.renderings.flatMap((rendering) => checkLastApplied(context, deployment, rendering)),
    ...(unread === 'postponed' ? [] : unread),
    ...changes.flatMap((each) => each.findings),
  ];
  return {
    findings,
    problems,
    isUnfinished: unread === 'postponed',
    hasChildren: pass === 'first' && (await declareChildren(context, deployment, output)).length > 0,
    formerRemotes,
    renderings: [...output.renderings, ...upgrades],
    isIncomplete: output.isIncomplete,
  };
}
