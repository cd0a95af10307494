import { dirname, relative } from 'pathe';
import { isInside } from '../base/paths';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import { startOfFile } from '../base/span';
import type { Context } from '../deployment/context';
import type { Deployment } from '../deployment/deployment';
import { listKustomizeInputs, mayHoldValues, readInterface } from '../deployment/tools/helm/pairing';
import { CHART_FILE } from '../helm/chart/layout';
import { fitsChart, looksLikeValues } from '../helm/values/recognize';
import type { CheckedItem } from './report';

/** A file that looks like Helm values, and that no deployment uses. */
export interface UnpairedValues {
  readonly file: string;
  /** What it was checked as. */
  readonly deployment: Deployment;
  /** One that has its keys. */
  readonly chart: string | undefined;
  /** Set where that chart was tried, and does not render with this file alone. */
  readonly failsAlone: boolean;
}

/** So many charts are compared with a file, which takes reading their helpers. */
const MOST_CHARTS_TRIED = 10;

/** `checked` are of one workspace. */
export function findUnpairedValues(
  checked: readonly CheckedItem[],
  isWanted: (file: string) => boolean = () => true,
): UnpairedValues[] {
  const candidates = checked.filter(({ item: { task, deployment }, result }) => {
    const { tool, source, declaredAt } = deployment;
    const isAlone = source.kind === 'chart' ? source.isPairedByKeys && !result.state : !tool && !source.partOf;
    return task === 'check' && isAlone && isWanted(declaredAt.file);
  });
  const context = candidates[0]?.worklist.context;
  const possible = candidates.filter(({ item }) => context && mayHoldValues(context, item.deployment.declaredAt.file));
  if (!context || possible.length === 0) return [];
  const used = new Set([...listKustomizeInputs(context), ...checked.flatMap(listUsedFiles)]);
  const findChart = createChartFinder(context);
  return possible.flatMap(({ item: { deployment } }): UnpairedValues | [] => {
    const [{ source }, { file }] = [deployment, deployment.declaredAt];
    if (source.kind === 'chart') return { file, deployment, chart: source.chart, failsAlone: true };
    if (used.has(file)) return [];
    const keys = context.inventory.outlineOf(context, file)?.keys ?? [];
    const chart = findChart(file, keys);
    // One key in common with a chart elsewhere may be chance.
    const isLikely = looksLikeValues(file, keys) || (chart !== undefined && keys.length > 1);
    return isLikely ? { file, deployment, chart, failsAlone: false } : [];
  });
}

function listUsedFiles({ item: { deployment, node }, result }: CheckedItem): string[] {
  return deployment.tool && result.state ? [...node.inputs.all, ...result.reads.contents] : [];
}

function createChartFinder(context: Context): (file: string, keys: readonly string[]) => string | undefined {
  const charts = context.inventory
    .listFiles(context)
    .flatMap((file) => (file.endsWith(`/${CHART_FILE}`) ? dirname(file) : []));
  const known = new Map<string, ReturnType<typeof readInterface>>();
  return (file, keys) => {
    const near = charts.filter((chart) => !isInside(chart, file) && isInside(dirname(dirname(chart)), file));
    const fitting = (near.length > MOST_CHARTS_TRIED ? [] : near).filter((chart) => {
      const taken = known.get(chart) ?? readInterface(context, chart);
      known.set(chart, taken);
      return fitsChart(file, keys, taken.keys);
    });
    return fitting.length === 1 ? fitting[0] : undefined;
  };
}

/** For a file that the user named, and so expects to be checked. */
export function describeUnpaired({ workingFolder }: Context, { file, chart, failsAlone }: UnpairedValues): Problem {
  const name = chart && quoted(relative(workingFolder, chart) || '.');
  const reason = failsAlone
    ? `Chart ${name} does not render with these values alone. Name all of its values files in a stack in \`.mergelint.yaml\`.`
    : 'No chart was rendered with these values, so they were checked only for repeats within one list. Name their ' +
      `chart${name ? `, which may be ${name},` : ''} in a stack in \`.mergelint.yaml\`.`;
  return { at: startOfFile(file), kind: 'out-of-reach', need: failsAlone ? 'values' : 'chart', reason };
}
