import { dirname, join, relative } from 'pathe';
import { groupBy } from '../base/group';
import { foldersUpFrom, isInside } from '../base/paths';
import { UsageError } from '../base/problem';
import type { FileEdit } from '../base/span';
import { textOf } from '../deployment/context';
import { mayHoldValues, readInterface } from '../deployment/tools/helm/pairing';
import { appendToList } from '../edit/append-to-list';
import { CHART_FILE, chartOwning } from '../helm/chart/layout';
import { looksLikeValues } from '../helm/values/recognize';
import type { RemoteSource } from '../remote/source';
import { SETTINGS_FILE } from '../settings/schema';
import { listNeededSources } from '../workspace/downloads';
import type { FileView } from './session/session';

/** A chart as a stack names it. A local one counts from the workspace folder. */
export interface ChartChoice {
  readonly chart: string;
  readonly repository?: string;
  readonly version?: string;
}

export interface OfferedChart extends ChartChoice {
  /** How many of the file's top-level keys it has. Unset for a remote one. */
  readonly sharedKeys?: number;
}

/** Whether a file could be values, and no deployment reads it. */
export function mayBePaired({ file, context, items }: FileView): boolean {
  return items.every(({ deployment }) => !deployment.tool) && mayHoldValues(context, file);
}

export function isUnpairedValues(view: FileView): boolean {
  return mayBePaired(view) && looksLikeValues(view.file, listKeys(view));
}

/** The charts of the repository, the likeliest first, and then the remote ones that it deploys. */
export function listChartsFor(view: FileView): OfferedChart[] {
  const { context, repository } = view;
  const keys = listKeys(view);
  const local = context.inventory
    .listFiles(context)
    .flatMap((file) =>
      file.endsWith(`/${CHART_FILE}`) && chartOwning(context.files, file) === dirname(file) ? dirname(file) : [],
    )
    .map((chart) => {
      const known = readInterface(context, chart).keys;
      return {
        chart: relative(context.workingFolder, chart) || '.',
        sharedKeys: keys.filter((key) => known.has(key)).length,
      };
    });
  const remote = listNeededSources([repository]).flatMap(({ source }) => asChoice(source) ?? []);
  return [
    ...local.sort((a, b) => b.sharedKeys - a.sharedKeys),
    ...[...groupBy(remote, (each) => JSON.stringify(each)).values()].map(([each]) => each),
  ];
}

/** Adds a stack of a chart and this file to the nearest settings file, which may be new. Throws `UsageError`. */
export function addStackEdit({ file, context }: FileView, choice: ChartChoice): { edit: FileEdit; isNew: boolean } {
  const { files, workingFolder, root } = context;
  const candidates = foldersUpFrom(dirname(file)).filter((folder) => isInside(root, folder));
  const known = candidates.find((each) => files.kind(join(each, SETTINGS_FILE)));
  const folder = known ?? workingFolder;
  const local = join(workingFolder, choice.chart);
  const chart = !choice.repository && files.kind(local) ? relative(folder, local) || '.' : choice.chart;
  const { repository, version } = choice;
  const stack = {
    chart,
    ...(repository && { repository }),
    ...(version && { version }),
    values: [relative(folder, file)],
  };
  const settings = join(folder, SETTINGS_FILE);
  const edit = appendToList(textOf(context, settings), 'stacks', stack);
  if (!edit)
    throw new UsageError(
      `The stack could not be added to ${relative(workingFolder, settings)}. Correct that file first.`,
    );
  return { edit: { ...edit, file: settings }, isNew: known === undefined };
}

function listKeys({ context, file }: FileView): readonly string[] {
  return context.inventory.outlineOf(context, file)?.keys ?? [];
}

function asChoice(source: RemoteSource): ChartChoice | undefined {
  if (source.kind === 'helm-repository')
    return { chart: source.chart, repository: source.url, version: source.version };
  if (source.kind !== 'oci') return undefined;
  const { kind, value } = source.reference;
  return kind === 'digest' ? { chart: `${source.url}@${value}` } : { chart: source.url, version: value };
}
