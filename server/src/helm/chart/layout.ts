import { basename, dirname, join } from 'pathe';
import { isWalkedType } from '../../base/file-types';
import { filesBelow, type Files } from '../../base/files';
import { groupBy } from '../../base/group';
import { foldersUpFrom, parentOf, relativeTo } from '../../base/paths';

export const CHART_FILE = 'Chart.yaml';

export function isChartFolder(files: Files, folder: string): boolean {
  // Where the file system ignores case, a manifest named chart.yaml would pass the first test.
  return files.kind(`${folder.replace(/\/$/, '')}/${CHART_FILE}`) === 'file' && files.list(folder).includes(CHART_FILE);
}

export function isChartArchive(path: string): boolean {
  return /(\.tgz|\.tar\.gz|[\da-f]{64}\.chart)$/.test(path);
}

/** The nearest chart folder that holds a file. */
export function nearestChart(files: Files, file: string): string | undefined {
  return foldersUpFrom(parentOf(file)).find((folder) => isChartFolder(files, folder));
}

/** The chart among a folder's subfolders, if there is just one. */
export function onlyChartIn(files: Files, folder: string): string | undefined {
  const subfolders = files.list(folder).flatMap((name) => (isWalkedType(name) ? [] : join(folder, name)));
  const [chart, another] = subfolders.filter((subfolder) => isChartFolder(files, subfolder));
  return another === undefined ? chart : undefined;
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
function isPartOfChart(chart: string, file: string): boolean {
  return /^((Chart|requirements|values)\.yaml|values\.schema\.json|(templates|charts)\/.*)$/.test(
    relativeTo(chart, file),
  );
}

/** `values-*.yaml`, `values.*.yaml`, `values/` and `ci/*values.yaml`. */
function isValuesFileOf(chart: string, file: string): boolean {
  return /^(values[-.][^/]+|values\/.+|ci\/[^/]*values)\.ya?ml$/.test(relativeTo(chart, file));
}

export function valuesFilesOf(files: Files, chart: string): string[] {
  const below = (folder: string, levels: number): string[] => filesBelow(files, join(chart, folder), levels);
  const found = [...below('.', 1), ...below('values', 4), ...below('ci', 1)].filter((file) =>
    isValuesFileOf(chart, file),
  );
  // `ci/` often holds links to the others.
  return [...groupBy(found, (file) => files.realPath(file)).values()].map(([first]) => first);
}

/** Where the editor saves the values that make a chart repeat a key. `number` tells apart several for one key. */
export function savedValuesFile(chart: string, key: string, number: number): string {
  const stem = ['duplicate', ...(key.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-').slice(0, 60);
  return join(chart, 'ci', `${stem}${number > 1 ? `-${number}` : ''}-values.yaml`);
}

export function isSavedByFinding(file: string): boolean {
  return /\/ci\/duplicate-[^/]*values\.yaml$/.test(file);
}
