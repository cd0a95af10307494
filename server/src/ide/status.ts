import { relative } from 'pathe';
import type { DeployMethod } from '../kube/deploy';
import { compareText } from '../base/order';
import type { Problem } from '../base/problem';
import { valuesFilesOf } from '../helm/chart/layout';
import { valuesFilesIn } from '../deployment/deployment';
import { statedDeploy } from '../deployment/method';
import { whyUnrendered } from '../workspace/report';
import { BadSettings } from '../settings/file';
import { settingsFor } from '../settings/settings-in-force';
import { placeOf } from '../deployment/context';
import { listReaders } from './deployments';
import { isUnpairedValues } from './pair-values';
import type { FileView } from './session/session';

/** How an open file is checked. Paths count from its workspace folder; sentences have code between backticks. */
export interface FileStatus {
  /** False for a file that has nothing to do with Kubernetes. */
  readonly isRelevant: boolean;
  /** Absent where findings cover every method. */
  readonly deploy?: { readonly method: DeployMethod; readonly source: 'gitops' | 'settings-file' | 'editor' };
  readonly chart?: {
    readonly path: string;
    /** The values files of each render; none for the chart's defaults. */
    readonly renders: readonly (readonly string[])[];
    /** Whether `mergelint.values` names them. They are then those of the preview alone. */
    readonly isChosen: boolean;
    /** The values files that there are to choose from. */
    readonly available: readonly string[];
  };
  /** Those that read the file. */
  readonly deployments?: readonly { readonly id: string; readonly label: string }[];
  /** Set for a file that looks like values, and has no chart. */
  readonly isUnpaired?: boolean;
  /** The git revision that changes are compared with. */
  readonly baseline?: string;
  /** The second one, where the default branch is behind `HEAD`. */
  readonly mergeBase?: string;
  /** The kubectl context that it is compared with in their place, after the command for that. */
  readonly cluster?: string;
  /** Set where changes are not compared with all that they should be. `notes` says why. */
  readonly baselineFault?: 'untrusted' | 'unresolved';
  /** Why the file, or a part of it, was not checked. */
  readonly notChecked: readonly string[];
  /** What was assumed, or is off. */
  readonly notes: readonly string[];
}

const MOST_REASONS = 5;

const UNTRUSTED =
  'The workspace is not trusted, so mergelint runs no program: it builds no kustomize overlay, and does not compare ' +
  'changes with git.';

export function describeStatus(view: FileView, { isTrusted }: { isTrusted: boolean }): FileStatus {
  const { file, context, repository, items, inspections } = view;
  const renderings = inspections.flatMap((inspection) => inspection.renderings);
  const checked = items.flatMap((item) => {
    const result = repository.worklist.resultOf(item);
    return result ? { item, result } : [];
  });
  const problems = [
    ...checked.flatMap(({ result }) => result.findings.flatMap(({ problem }) => problem ?? [])),
    ...[whyUnrendered(file, checked) ?? []].flat(),
  ];
  const reasons = (...kinds: Problem['kind'][]): string[] => {
    const sentences = problems
      .filter(({ kind }) => kinds.includes(kind))
      .slice(0, MOST_REASONS)
      .map(({ at, reason }) => {
        const line = placeOf(context, at).range.start.line + 1;
        return `${at.file === file ? 'Line ' : `${relative(context.workingFolder, at.file)}:`}${line}: ${reason}`;
      });
    return [...new Set(sentences)];
  };
  const baselineNote = isTrusted ? repository.baselineFault : UNTRUSTED;
  const unresolved = repository.baselineFault === undefined ? undefined : 'unresolved';
  const notes = [...reasons('assumed'), ...(baselineNote ? [baselineNote] : [])];
  try {
    if (settingsFor(context, file).isExcluded) {
      return { isRelevant: true, notChecked: ['The `exclude` setting leaves this file out.'], notes: [] };
    }
    const hasContent = renderings.some(({ resources }) => resources.length > 0) || problems.length > 0;
    return {
      isRelevant: hasContent || items.some(({ deployment }) => deployment.tool),
      deploy: deployFor(view),
      chart: chartOf(view),
      deployments: listReaders(view),
      isUnpaired: isUnpairedValues(view),
      baseline: repository.baselines[0]?.ref,
      mergeBase: repository.baselines[1]?.ref,
      cluster: items.map((item) => repository.worklist.contextComparedFor(item)).find(Boolean),
      baselineFault: isTrusted ? unresolved : 'untrusted',
      notChecked: reasons('broken', 'out-of-reach'),
      notes,
    };
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    const reason = `${relative(context.workingFolder, error.at.file)}: ${error.message}`;
    return { isRelevant: true, notChecked: [reason], notes: [] };
  }
}

/** For a file of several objects, that of the first. */
function deployFor({ file, context, items, inspections }: FileView): FileStatus['deploy'] {
  // The release of a GitOps object matters more than how the object itself is applied.
  const item = items.find(({ deployment }) => deployment.source.kind === 'chart') ?? items[0];
  const renderings = inspections.find(({ job }) => job.deployment.id === item?.id)?.renderings ?? [];
  const rendering = renderings.find((each) => each.file === file) ?? renderings[0];
  const [resource] = rendering?.resources ?? [];
  const stated =
    item &&
    (rendering && resource ? statedDeploy(item.deployment, rendering, resource) : item.deployment.deploy).method;
  if (stated) return { method: stated, source: 'gitops' };
  const ofFile = settingsFor({ ...context, editorSettings: undefined }, file).deploy;
  if (ofFile) return { method: ofFile, source: 'settings-file' };
  const method = settingsFor(context, file).deploy;
  return method && { method, source: 'editor' };
}

function chartOf({ file, context, items }: FileView): FileStatus['chart'] {
  // A GitOps object states its own values, so there are none to choose in its file.
  const charts = items.flatMap(({ deployment: { source, tool, declaredAt } }) =>
    source.kind === 'chart' && (tool === 'helm' || declaredAt.file !== file) ? source : [],
  );
  const chart = charts.find((source) => source.chart !== undefined)?.chart;
  if (chart === undefined) return undefined;
  const local = (path: string): string => relative(context.workingFolder, path) || '.';
  const renders = charts
    .filter((source) => source.chart === chart)
    .map((source) => valuesFilesIn(source).map(local))
    .sort((a, b) => compareText(a.join(), b.join()));
  const picked = context.pickedValues?.(chart)?.map(local);
  return {
    path: local(chart),
    renders: picked ? [picked] : renders,
    isChosen: picked !== undefined,
    available: [...new Set([...valuesFilesOf(context.files, chart).map(local), ...renders.flat()])],
  };
}
