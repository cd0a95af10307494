import { relative } from 'pathe';
import type { DeployMethod } from '../kube/deploy';
import type { Problem } from '../base/problem';
import { valuesFilesOf } from '../helm/chart/layout';
import { deployOf } from '../deployment/tools/argocd/sync-options';
import { BadSettings } from '../settings/file';
import { settingsFor } from '../settings/settings-in-force';
import { placeOf } from '../deployment/context';
import { standingFindings, verdictOf } from '../check/verdict';
import type { FileView } from './session/session';
import type { Views } from './session/views';

/** How an open file is checked. Paths count from its workspace folder; sentences have code between backticks. */
export interface Status {
  /** False for a file that has nothing to do with Kubernetes. */
  readonly isRelevant: boolean;
  /** Absent where findings cover every method. */
  readonly deploy?: { readonly method: DeployMethod; readonly source: 'gitops' | 'settings-file' | 'editor' };
  readonly chart?: {
    readonly path: string;
    /** The values files of each render; none for the chart's defaults. */
    readonly renders: readonly (readonly string[])[];
    /** Whether `mergelint.values` names them. */
    readonly isChosen: boolean;
    /** The values files that there are to choose from. */
    readonly available: readonly string[];
  };
  /** The git revision that changes are compared with. */
  readonly baseline?: string;
  /** Why the file, or a part of it, was not checked. */
  readonly notChecked: readonly string[];
  /** What was assumed, or is off. */
  readonly notes: readonly string[];
}

const MOST_REASONS = 5;

const UNTRUSTED =
  'The workspace is not trusted, so mergelint runs no program: it builds no kustomize overlay, and does not compare ' +
  'changes with git.';

export function statusOf(views: Views, view: FileView, { isTrusted }: { isTrusted: boolean }): Status {
  const { file, context, targets, outcomes } = view;
  const renderings = outcomes.flatMap((outcome) => outcome.renderings);
  const problems = standingFindings(outcomes.map(verdictOf)).flatMap(({ problem }) => problem ?? []);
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
  const baselineNote = isTrusted ? views.repositoryOf(file).baselineFault : UNTRUSTED;
  const notes = [...reasons('assumed'), ...(baselineNote ? [baselineNote] : [])];
  try {
    if (settingsFor(context, file).isExcluded) {
      return { isRelevant: true, notChecked: ['The `exclude` setting leaves this file out.'], notes: [] };
    }
    const hasContent = renderings.some(({ resources }) => resources.length > 0) || problems.length > 0;
    return {
      isRelevant: hasContent || targets.some(({ kind }) => kind !== 'manifest'),
      deploy: deployFor(view),
      chart: chartOf(view),
      baseline: context.baseline?.ref,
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
function deployFor({ file, context, outcomes }: FileView): Status['deploy'] {
  const renderings = outcomes.flatMap((outcome) => outcome.renderings);
  // The release of a GitOps object matters more than how the object itself is applied.
  const rendering = renderings.find(({ subject }) => subject.kind !== 'file') ?? renderings[0];
  const [resource] = rendering?.resources ?? [];
  const stated = rendering && (resource ? deployOf(resource, rendering.deploy) : rendering.deploy).method;
  if (stated) return { method: stated, source: 'gitops' };
  const ofFile = settingsFor({ ...context, editorSettings: undefined }, file).deploy;
  if (ofFile) return { method: ofFile, source: 'settings-file' };
  const method = settingsFor(context, file).deploy;
  return method && { method, source: 'editor' };
}

function chartOf({ context, targets }: FileView): Status['chart'] {
  const charts = targets.filter((target) => target.kind === 'chart');
  const chart = charts.find((target) => target.chart !== undefined)?.chart;
  if (chart === undefined) return undefined;
  const local = (path: string): string => relative(context.workingFolder, path) || '.';
  const renders = charts.filter((target) => target.chart === chart).map(({ valuesFiles }) => valuesFiles.map(local));
  return {
    path: local(chart),
    renders,
    isChosen: context.chosenValues?.(chart) !== undefined,
    available: [...new Set([...valuesFilesOf(context.files, chart).map(local), ...renders.flat()])],
  };
}
