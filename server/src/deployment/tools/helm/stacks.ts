import { basename, dirname, extname, relative, resolve } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { startOfFile, type SourceSpan } from '../../../base/span';
import { locateRemote } from '../../../remote/locate';
import { locateChart } from '../../../remote/locate-chart';
import { BadSettings, readSettingsFile, type PlacedSettings, type SettingsFile } from '../../../settings/file';
import { PLACEHOLDER, SETTINGS_FILE, type Stack } from '../../../settings/schema';
import { isExcluded } from '../../../settings/settings-in-force';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import { declaredValues } from '../../values';
import { otherVersion, type ChartLocation } from '../chart-location';
import { listMatchingFiles } from '../glob';
import { asRemoteChart, shortChartName } from '../remote-chart';

/** One release. It has `each` only where that matches nothing. */
export interface PlacedStack {
  readonly stack: Stack;
  /** Where its paths count from. */
  readonly folder: string;
  /** The file that `each` matched, from that folder. */
  readonly match?: string;
  /** Where it is written, or one of its fields. */
  placeOf(...field: (keyof Stack)[]): SourceSpan;
}

/** The releases under `stacks`, in each `.mergelint.yaml` and in the editor's settings. */
export function listStacks(context: Context): PlacedStack[] {
  const { documents, files, inventory, editorSettings } = context;
  const written = inventory.listFiles(context).flatMap((file) => {
    try {
      return file.endsWith(`/${SETTINGS_FILE}`) ? readSettingsFile(documents, files, file) : [];
    } catch (error) {
      // It is reported by each check that these settings apply to.
      if (error instanceof BadSettings) return [];
      throw error;
    }
  });
  return [
    ...written.flatMap((file) => placeStacks(context, file, file)),
    ...(editorSettings ? placeStacks(context, editorSettings) : []),
  ];
}

function placeStacks(context: Context, { settings, folder }: PlacedSettings, file?: SettingsFile): PlacedStack[] {
  return (settings.stacks ?? []).flatMap((written, index) =>
    expandEach(context, written, folder).map(({ stack, match }) => ({
      stack,
      match,
      folder,
      placeOf: (...field) =>
        file?.placeOf(['stacks', index, ...field]) ??
        startOfFile(resolve(folder, (stack.each ? undefined : stack.values?.at(-1)) ?? match ?? SETTINGS_FILE)),
    })),
  );
}

function expandEach(context: Context, written: Stack, folder: string): Pick<PlacedStack, 'stack' | 'match'>[] {
  const { each, ...stack } = written;
  const matches = each === undefined ? [] : listMatchingFiles(context, folder, each);
  if (matches.length === 0) return [{ stack: written }];
  return matches
    .filter((path) => !isExcluded(context, path))
    .map((path) => {
      const file = relative(folder, path);
      const parts = { file, dir: dirname(file), dirName: basename(dirname(path)), name: basename(file, extname(file)) };
      const fill = (text: string): string => text.replace(PLACEHOLDER, (_, name: keyof typeof parts) => parts[name]);
      const filled = Object.entries(stack).map(([field, value]) => [
        field,
        typeof value === 'string' ? fill(value) : value?.map(fill),
      ]);
      return { stack: Object.fromEntries(filled) as Stack, match: file };
    });
}

export function declareStack(context: Context, placed: PlacedStack): Declaration {
  const { stack, folder, match } = placed;
  const { each, values = [], set = [], release, namespace, kubeVersion, apiVersions } = stack;
  const namedAt = placed.placeOf(asRemoteChart(stack) && stack.version ? 'version' : 'chart');
  const { chart, problems, remotes } =
    each === undefined ? locateStackChart(context, placed, namedAt) : matchesNothing(each, placed.placeOf('each'));
  const name = each ?? release ?? shortChartName(stack.chart);
  const valuesFiles = each === undefined ? values.map((path) => resolve(folder, path)) : [];
  return {
    name,
    localId: [namespace ?? [], name, match ?? values.at(-1) ?? []].flat().join('/'),
    variant: match,
    tool: 'helm',
    declaredAt: placed.placeOf(),
    source: {
      kind: 'chart',
      chart,
      namedAt,
      values: declaredValues({ valuesFiles, set }),
      release: { release, namespace, kubeVersion, apiVersions },
    },
    transforms: [],
    deploy: { tool: 'helm' },
    basis: 'declared',
    problems,
    remotes,
  };
}

type StackChart = Omit<ChartLocation, 'base'>;

function locateStackChart(context: Context, { stack, folder }: PlacedStack, at: SourceSpan): StackChart {
  const remote = asRemoteChart(stack);
  const download = remote && locateRemote(context, remote, at);
  // Until an address is fetched, a chart of its name in Helm's cache stands for it.
  const chart = download?.path ?? (stack.repository ? undefined : locateChart(context, { ...stack, folder }));
  const isResolved = download?.path !== undefined && remote?.kind !== 'file';
  const mismatch = chart === undefined || isResolved ? undefined : otherVersion(context, chart, stack.version, at);
  const remotes = download?.remotes;
  if (chart !== undefined && !mismatch) {
    const reason = "A chart of this name in Helm's cache stood in, and may come from elsewhere. Run `mergelint fetch`.";
    const isNamesake = download !== undefined && download.path === undefined;
    return { chart, problems: isNamesake ? [{ at, kind: 'assumed', need: 'fetch', reason }] : [], remotes };
  }
  const reason =
    `Chart ${quoted(shortChartName(stack.chart))} is not a folder or archive here, nor in Helm's cache, so its values ` +
    'were checked only for repeats within one list. Give its `repository`, and run `mergelint fetch`.';
  const notHere: Problem = { at, kind: 'out-of-reach', need: 'chart', reason };
  return { chart: undefined, problems: mismatch ? [mismatch] : (download?.problems ?? [notHere]), remotes };
}

function matchesNothing(glob: string, at: SourceSpan): StackChart {
  const reason =
    `No YAML or JSON file matches ${quoted(glob)}, so this stack was not checked. Correct the glob, which counts from ` +
    'the folder of the settings.';
  return { chart: undefined, problems: [{ at, kind: 'out-of-reach', reason }] };
}
