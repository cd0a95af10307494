import { basename, dirname, join, relative, resolve } from 'pathe';
import compare from 'semver/functions/compare-loose';
import valid from 'semver/functions/valid';
import type { Files } from '../text/files';
import { groupBy } from '../text/group';
import { foldersUpFrom } from '../text/paths';

export const CHART_FILE = 'Chart.yaml';

export function isChartFolder(files: Files, folder: string): boolean {
  // Where the file system ignores case, a manifest named chart.yaml would pass the first test.
  return files.kind(join(folder, CHART_FILE)) === 'file' && files.list(folder).includes(CHART_FILE);
}

export function isChartArchive(path: string): boolean {
  return /\.(tgz|tar\.gz)$/.test(path);
}

/** The nearest chart folder that holds a file. */
export function nearestChart(files: Files, file: string): string | undefined {
  return foldersUpFrom(dirname(file)).find((folder) => isChartFolder(files, folder));
}

/** The chart to render for a file that is one of its templates or values files, or its archive. */
export function chartOwning(files: Files, file: string, standAlone?: ReadonlySet<string>): string | undefined {
  const nearest = nearestChart(files, file);
  if (nearest !== undefined && (isPartOfChart(nearest, file) || isValuesFileOf(nearest, file))) {
    return outermostChart(files, nearest, standAlone);
  }
  return isChartArchive(file) ? file : undefined;
}

/** A chart under another's `charts/` is rendered as part of that one. */
function outermostChart(files: Files, chart: string, standAlone?: ReadonlySet<string>): string {
  const parent = dirname(dirname(chart));
  const isVendored = basename(dirname(chart)) === 'charts' && isChartFolder(files, parent);
  return isVendored && !standAlone?.has(chart) ? outermostChart(files, parent, standAlone) : chart;
}

/** Whether Helm reads the file as part of the chart's definition. `crds/` holds plain manifests. */
export function isPartOfChart(chart: string, file: string): boolean {
  return /^((Chart|requirements|values)\.yaml|values\.schema\.json|(templates|charts)\/.*)$/.test(
    relative(chart, file),
  );
}

/** `values-*.yaml`, `values.*.yaml`, `values/` and `ci/*values.yaml`. */
function isValuesFileOf(chart: string, file: string): boolean {
  return /^(values[-.][^/]+|values\/.+|ci\/[^/]*values)\.ya?ml$/.test(relative(chart, file));
}

export function valuesFilesOf(files: Files, chart: string): string[] {
  const below = (folder: string, depth: number): string[] =>
    files.list(folder).flatMap((name) => {
      const path = join(folder, name);
      return depth > 0 && files.kind(path) === 'folder' ? below(path, depth - 1) : [path];
    });
  const found = [...below(chart, 0), ...below(join(chart, 'values'), 3), ...below(join(chart, 'ci'), 0)].filter(
    (file) => isValuesFileOf(chart, file) && files.kind(file) === 'file',
  );
  // `ci/` often holds links to the others.
  return [...groupBy(found, (file) => files.realPath(file)).values()].map(([first]) => first);
}

export interface ChartReference {
  /** A folder or archive from `folder`, or a name in Helm's cache, with or without its repository. */
  readonly chart: string;
  readonly version?: string;
  readonly folder: string;
}

export function locateChart(
  files: Files,
  helmCacheFolder: string,
  { chart, version, folder }: ChartReference,
): string | undefined {
  const path = resolve(folder, chart);
  if (isChartFolder(files, path) || (isChartArchive(path) && files.kind(path) === 'file')) return path;
  if (/^[./]/.test(chart)) return undefined;
  const prefix = `${basename(chart)}-`;
  const cached = files
    .list(helmCacheFolder)
    .filter((name) => name.startsWith(prefix) && name.endsWith('.tgz'))
    .map((name) => name.slice(prefix.length, -'.tgz'.length))
    .filter((found) => valid(found, true) && (version === undefined || valid(found, true) === valid(version, true)));
  const newest = cached.sort(compare).at(-1);
  return newest === undefined ? undefined : join(helmCacheFolder, `${prefix}${newest}.tgz`);
}
