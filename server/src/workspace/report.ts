import { groupBy } from '../base/group';
import { isInside, type PathSet } from '../base/paths';
import type { Need, Problem } from '../base/problem';
import { printable } from '../base/quote';
import { startOfFile } from '../base/span';
import { applySettings } from '../check/apply-settings';
import type { Inspection } from '../check/check';
import type { Finding } from '../check/finding';
import { offerFixes, traceFinding, type OfferedFix } from '../check/fix/fixes';
import { mergeFindings } from '../check/merge';
import { isSilenced, type CheckResult, type DeploymentState } from '../check/result';
import { notChecked } from '../check/wording';
import { placeOf, type Context, type Place } from '../deployment/context';
import type { Tool } from '../deployment/deployment';
import { sourceKey, type RemoteUse } from '../remote/source';
import { describeUnpaired, findUnpairedValues, type UnpairedValues } from './unpaired';
import type { WorkItem } from './work-items';
import type { OnProgress, Worklist } from './worklist';

/** A repository, and the paths in it that a command was given. */
export interface Workspace {
  readonly worklist: Worklist;
  readonly scope: PathSet;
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
): Promise<Report> {
  const checked: CheckedItem[] = [];
  const unrendered: Finding[] = [];
  for (const { worklist, scope } of workspaces) {
    const items = await worklist.checkAll(scope, ({ task }) => tasks === 'all' || task !== 'search', onProgress);
    const own = items.map((item) => ({ worklist, item, result: worklist.resultOf(item) as CheckResult }));
    for (const each of own) checked.push(each);
    for (const path of scope.paths) unrendered.push(...reportUnrendered(worklist.context, path, own));
    unrendered.push(...reportUnpaired(worklist.context, own));
  }
  const first = (workspaces[0] as Workspace).worklist.context;
  const all = mergeFindings(first.workingFolder, [...checked.flatMap(({ result }) => result.findings), ...unrendered]);
  const sources = new Map(checked.flatMap((each) => each.result.findings.map(({ at }) => [at, each] as const)));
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

/** Past this much text, no more fixes are given for one file or render: each costs a new parse of its document. */
const FIX_BUDGET_CHARACTERS = 4_000_000;
/** Each such check also makes all of its findings again. */
const CHARACTERS_PER_FINDING = 1000;
const LEAST_COST = 2000;

function fixesWithinBudget(sources: ReadonlyMap<Place, CheckedItem>): Report['fixesFor'] {
  const spent = new Map<CheckedItem, number>();
  // Findings come sorted by place, so those of one check mostly come together.
  let last: { source: CheckedItem; inspection: Inspection } | undefined;
  return async (finding) => {
    const source = sources.get(finding.at);
    if (!source || !finding.hasFixes) return [];
    const { worklist, item, result } = source;
    const cost = spent.get(source) ?? 0;
    if (FIX_BUDGET_CHARACTERS - cost <= CHARACTERS_PER_FINDING * result.findings.length) return [];
    if (last?.source !== source) last = { source, inspection: await worklist.inspect(item) };
    const document = traceFinding(last.inspection, finding)?.evidence?.resource.source.document;
    // A finding has about three fixes.
    spent.set(source, cost + LEAST_COST + 3 * (document?.text.length ?? 0));
    return offerFixes(worklist.fixScope(), last.inspection, finding);
  };
}
