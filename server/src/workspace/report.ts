import { groupBy } from '../base/group';
import { isInside, type PathSet } from '../base/paths';
import type { Need, Problem } from '../base/problem';
import { printable } from '../base/quote';
import { startOfFile } from '../base/span';
import { applySettings } from '../check/apply-settings';
import type { Inspection } from '../check/check';
import type { Finding } from '../check/finding';
import { findExcerpt } from '../check/fix/excerpt';
import { offerFixes, traceFinding, type OfferedFix } from '../check/fix/fixes';
import { mergeFindings } from '../check/merge';
import { isSilenced, type CheckResult, type DeploymentState } from '../check/result';
import { notChecked } from '../check/wording';
import { placeOf, type Context, type Place } from '../deployment/context';
import type { Tool } from '../deployment/deployment';
import { sourceKey, type RemoteUse } from '../remote/source';
import type { ResultCache } from './cache/result-cache';
import { checkShard, type Shard } from './shard';
import { describeUnpaired, findUnpairedValues, type UnpairedValues } from './unpaired';
import type { WorkItem } from './work-items';
import type { OnProgress, Worklist } from './worklist';

/** A repository, and the paths in it that a command was given. */
export interface Workspace {
  readonly worklist: Worklist;
  readonly scope: PathSet;
  readonly cache?: ResultCache;
}

/** What the formats for programs print. */
export interface ReportData {
  /** Sorted by place. */
  readonly findings: readonly Finding[];
  /** What is broken or not available, also where its finding is silenced. */
  readonly skipped: readonly SkippedPart[];
  /** Parents first. */
  readonly deployments: readonly ListedDeployment[];
  readonly counts: ReportCounts;
  /** How many findings are left out because they are accepted. */
  readonly accepted: number;
  /** In place of the line that counts files and charts. */
  readonly summary?: string;
  /** Confirming a fix takes a new check, so it is done only on request. */
  fixesFor(finding: Finding): Promise<OfferedFix[]>;
}

export interface Report extends ReportData {
  readonly checked: readonly CheckedItem[];
  listUnpairedValues(): UnpairedValues[];
  /** The view that a finding was made in. */
  contextOf(finding: Finding): Context;
}

export interface SkippedPart {
  readonly at: Place;
  readonly reason: string;
  readonly kind: Problem['kind'];
  readonly need: Need | undefined;
  /** False for a plain file, which no deployment accounts for. */
  readonly isInDeployment: boolean;
}

export interface ListedDeployment {
  readonly id: string;
  readonly name: string;
  readonly variant: string | undefined;
  readonly tool: Tool;
  readonly parent: string | undefined;
  readonly at: Place;
  readonly state: DeploymentState;
  /** Unless it is checked: the gravest cause, and what to do. */
  readonly gap?: Pick<Problem, 'kind' | 'need' | 'reason'> & { readonly at: Place };
  /** Set where all that keeps it from being checked is silenced. */
  readonly isAccepted: boolean;
  readonly sources: readonly RemoteUse[];
}

export interface CheckedItem {
  readonly worklist: Worklist;
  readonly item: WorkItem;
  readonly result: CheckResult;
}

interface ReportCounts {
  readonly objects: number;
  /** Plain files that hold Kubernetes objects. */
  readonly manifests: number;
  readonly charts: number;
  readonly renders: number;
  readonly overlays: number;
  /** Values with no chart that hold a list which could be checked. */
  readonly looseValues: number;
}

/** Checks what has no result yet, in one workspace or more. */
export async function buildReport(
  workspaces: readonly Workspace[],
  tasks: 'all' | 'no-searches',
  onProgress?: OnProgress,
  shard?: Shard,
): Promise<Report> {
  const checked: CheckedItem[] = [];
  /** With those of other shards that were checked too. */
  const seen: CheckedItem[] = [];
  const unrendered: Finding[] = [];
  for (const { worklist, scope, cache } of workspaces) {
    const isWanted = ({ task }: WorkItem): boolean => tasks === 'all' || task !== 'search';
    const { items, isOwn } = shard
      ? await checkShard(worklist, scope, shard, onProgress)
      : { items: await worklist.checkAll(scope, isWanted, onProgress), isOwn: () => true };
    cache?.save(tasks === 'all' && !shard && scope.contains(worklist.context.root) ? 'whole' : 'part');
    const own = items.map((item) => ({ worklist, item, result: worklist.resultOf(item) as CheckResult }));
    for (const each of own) seen.push(each);
    for (const each of own) if (isOwn(each.item)) checked.push(each);
    if (shard && shard.index > 1) continue;
    for (const path of scope.paths) unrendered.push(...reportUnrendered(worklist.context, path, own));
    unrendered.push(...reportUnpaired(worklist.context, own));
  }
  const first = (workspaces[0] as Workspace).worklist.context;
  const merged = mergeFindings(first.workingFolder, [...seen.flatMap(({ result }) => result.findings), ...unrendered]);
  const sources = new Map(checked.flatMap((each) => each.result.findings.map(({ at }) => [at, each] as const)));
  const all = shard ? merged.filter(({ at }) => sources.has(at) || unrendered.some((each) => each.at === at)) : merged;
  return {
    findings: all.filter(({ isHidden }) => !isHidden),
    skipped: all.flatMap(({ at, message, problem, deployments }) =>
      problem && problem.kind !== 'assumed'
        ? { at, reason: message, kind: problem.kind, need: problem.need, isInDeployment: deployments.length > 0 }
        : [],
    ),
    deployments: checked.flatMap(listDeployment),
    counts: count(checked),
    accepted: all.filter(({ isAccepted, problem }) => isAccepted && problem?.kind !== 'out-of-reach').length,
    checked,
    fixesFor: fixesWithinBudget(sources),
    listUnpairedValues: () =>
      [...groupBy(checked, ({ worklist }) => worklist).values()].flatMap((own) => findUnpairedValues(own)),
    contextOf: ({ at }) => sources.get(at)?.worklist.context ?? first,
  };
}

/** Why a template was in no render, where that is so. Passing it would say that it is clean. */
export function whyUnrendered(
  file: string,
  checked: readonly Pick<CheckedItem, 'item' | 'result'>[],
): Problem | undefined {
  if (!file.includes('/templates/')) return undefined;
  const renders = checked.filter(
    ({ item }) => item.task === 'check' && item.node.inputs.shared.some((path) => isInside(path, file)),
  );
  const isOff = ({ result }: (typeof renders)[number]): boolean =>
    result.disabledSubcharts.some((folder) => isInside(folder, file));
  if (renders.length === 0 || !renders.every(isOff)) return undefined;
  const reason =
    "No values turn this subchart on, so this file was not rendered. Name the subchart's folder to check it alone.";
  return { at: startOfFile(file), kind: 'out-of-reach', reason };
}

function reportUnrendered(context: Context, file: string, checked: readonly CheckedItem[]): Finding[] {
  const [problem, deployment] = [whyUnrendered(file, checked), checked[0]?.item.deployment];
  return problem && deployment
    ? applySettings(context, deployment, [], [notChecked(context, deployment.id, problem)])
    : [];
}

/** Whoever names a values file expects it to be rendered. */
function reportUnpaired(context: Context, checked: readonly CheckedItem[]): Finding[] {
  return findUnpairedValues(checked, (file) => context.named?.has(file) === true).flatMap((unpaired) => {
    const { deployment } = unpaired;
    return applySettings(
      context,
      deployment,
      [],
      [notChecked(context, deployment.id, describeUnpaired(context, unpaired))],
    );
  });
}

export function listDeployment({ worklist, item: { task, deployment }, result }: CheckedItem): ListedDeployment[] {
  const { id, name, variant, tool, parent, declaredAt } = deployment;
  const { state, problems, remotes } = result;
  if (task !== 'check' || !tool || !state) return [];
  const { context } = worklist;
  const [problem] = problems;
  const gap = problem && { ...problem, at: placeOf(context, problem.at), reason: printable(problem.reason) };
  const sources = [...groupBy(remotes, ({ source }) => sourceKey(source)).values()].map(([first]) => first);
  return [
    {
      id,
      name,
      variant,
      tool,
      parent,
      at: placeOf(context, declaredAt),
      state,
      gap,
      isAccepted: isSilenced(result),
      sources,
    },
  ];
}

const COUNTED_AS = { file: 'manifests', chart: 'renders', overlay: 'overlays', values: 'looseValues' } as const;

function count(checked: readonly CheckedItem[]): ReportCounts {
  const counts = { objects: 0, manifests: 0, renders: 0, overlays: 0, looseValues: 0 };
  const charts = new Set<string | undefined>();
  for (const { item, result } of checked) {
    const { source } = item.deployment;
    for (const { kind, objects } of result.rendered) {
      counts[COUNTED_AS[kind]]++;
      counts.objects += objects;
      if (kind === 'chart' && source.kind === 'chart') charts.add(source.chart);
    }
  }
  return { ...counts, charts: charts.size };
}

/** Past this much text, no more fixes are given for one render, or one object of a plain file: each is checked anew. */
const FIX_BUDGET_CHARACTERS = 4_000_000;
/** Each such check also makes all of its findings again. */
const CHARACTERS_PER_FINDING = 1000;
const LEAST_COST = 2000;

function fixesWithinBudget(sources: ReadonlyMap<Place, CheckedItem>): Report['fixesFor'] {
  const spent = new WeakMap<object, number>();
  // Findings come sorted by place, so those of one check mostly come together.
  let last: { source: CheckedItem; inspection: Inspection } | undefined;
  return async (finding) => {
    const source = sources.get(finding.at);
    if (!source || !finding.hasFixes) return [];
    const { worklist, item, result } = source;
    const isSpent = FIX_BUDGET_CHARACTERS - (spent.get(source) ?? 0) <= CHARACTERS_PER_FINDING * result.findings.length;
    if (isSpent && item.deployment.tool) return [];
    if (last?.source !== source) last = { source, inspection: await worklist.inspect(item) };
    const scope = worklist.fixScope();
    const evidence = traceFinding(last.inspection, finding)?.evidence;
    const excerpt = evidence && !item.deployment.tool ? findExcerpt(scope.context, evidence) : undefined;
    const payer = excerpt && evidence ? evidence.resource : source;
    const cost = spent.get(payer) ?? 0;
    if (excerpt ? cost >= FIX_BUDGET_CHARACTERS : isSpent) return [];
    const length = excerpt ? excerpt.end - excerpt.start : (evidence?.resource.source.document.text.length ?? 0);
    // A finding has about three fixes.
    spent.set(payer, cost + LEAST_COST + 3 * length);
    return offerFixes(scope, last.inspection, finding);
  };
}
