import { basename, dirname, join, relative } from 'pathe';
import picomatch from 'picomatch';
import { filesBelow } from '../../../base/files';
import { addTo, groupBy } from '../../../base/group';
import { foldersUpFrom } from '../../../base/paths';
import { CHART_FILE, chartOwning, isChartArchive, onlyChartIn } from '../../../helm/chart/layout';
import { fitsChart, mayBeValues } from '../../../helm/values/recognize';
import { isExcluded } from '../../../settings/settings-in-force';
import type { Context } from '../../context';

/** What a chart takes. */
export interface ChartInterface {
  readonly keys: ReadonlySet<string>;
  /** Whether it may read a file with `.Files`. */
  readonly readsAsData: (file: string) => boolean;
}

/**
 * For each chart, the values files that it is plainly meant for, though Helm's conventions do not name them: those in
 * its folder, and those beside it where it is its folder's only chart.
 */
export function pairValuesFiles(context: Context, charts: readonly string[]): Map<string, string[]> {
  const { files, inventory } = context;
  const folders = new Set(charts.filter((chart) => !isChartArchive(chart)));
  const byParent = groupBy([...folders], dirname);
  const candidates = new Map<string, string[]>();
  const all = folders.size > 0 ? inventory.listFiles(context) : [];
  for (const [folder, own] of groupBy(all, dirname)) {
    const inside = foldersUpFrom(folder).find((each) => folders.has(each));
    if (inside !== undefined && /^\/(templates|charts|crds)(\/|$)/.test(folder.slice(inside.length))) continue;
    const beside = byParent.get(folder)?.length === 1 && inside !== folder ? onlyChartIn(files, folder) : undefined;
    const chart = beside ?? inside;
    if (chart === undefined) continue;
    for (const file of own) if (mayHoldValues(context, file)) addTo(candidates, chart, file);
  }
  const taken = candidates.size > 0 ? listKustomizeInputs(context) : new Set();
  const pairs = new Map<string, string[]>();
  for (const [chart, own] of candidates) {
    if (isExcluded(context, join(chart, CHART_FILE))) continue;
    const { keys, readsAsData } = readInterface(context, chart);
    const fits = (file: string): boolean =>
      fitsChart(file, inventory.outlineOf(context, file)?.keys ?? [], keys) &&
      !taken.has(file) &&
      !readsAsData(file) &&
      // A link is checked where it leads, or is none of ours.
      files.realPath(file) === join(files.realPath(dirname(file)), basename(file));
    pairs.set(chart, own.filter(fits));
  }
  return pairs;
}

/** Not one that a chart has by its name. */
export function mayHoldValues(context: Context, file: string): boolean {
  if (/\/(Chart\.yaml|values\.schema\.json)$/.test(file) || chartOwning(context.files, file) !== undefined)
    return false;
  return mayBeValues(file, context.inventory.outlineOf(context, file)?.keys ?? []);
}

export function listKustomizeInputs(context: Context): Set<string> {
  const { inventory } = context;
  return new Set(
    inventory.listFiles(context).flatMap((file) => {
      const kustomization = inventory.kustomizationOf(context, file);
      return kustomization ? [file, ...kustomization.patches, ...kustomization.data] : [];
    }),
  );
}

export function readInterface(context: Context, chart: string): ChartInterface {
  const { files, inventory } = context;
  const parts = [
    ...[CHART_FILE, 'requirements.yaml', 'values.yaml'].map((name) => join(chart, name)),
    ...filesBelow(files, join(chart, 'templates')).filter((file) => !file.endsWith('.txt')),
  ].flatMap((file) => inventory.outlineOf(context, file) ?? []);
  const globs = parts.some(({ readsFiles }) => readsFiles) ? parts.flatMap(({ paths = [] }) => paths) : [];
  return {
    keys: new Set(['global', ...files.list(join(chart, 'charts')), ...parts.flatMap(({ keys }) => keys)]),
    readsAsData: (file) =>
      file.startsWith(`${chart}/`) &&
      globs.length > 0 &&
      picomatch.isMatch(relative(chart, file), globs, { dot: true }),
  };
}
