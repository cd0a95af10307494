import { basename, dirname, join, relative } from 'pathe';
import { groupBy } from '../../../base/group';
import { startOfFile } from '../../../base/span';
import { CHART_FILE, chartOwning, isChartArchive, valuesFilesOf } from '../../../helm/chart/layout';
import { isExcluded } from '../../../settings/settings-in-force';
import type { Context } from '../../context';
import type { ChartSource, ChartValues, Declaration } from '../../deployment';
import { declaredValues } from '../../values';
import type { Adapter } from '../adapter';
import { pairValuesFiles } from './pairing';
import { declareStack, listStacks } from './stacks';

export const helm: Adapter = {
  findRoots: (context) => [
    ...listStacks(context).map((stack) => declareStack(context, stack)),
    ...inferReleases(context),
  ],
};

/** Each chart with its defaults, and once with each of its own values files. */
function inferReleases(context: Context): Declaration[] {
  const { files, inventory, named } = context;
  const charts = inventory.listFiles(context).flatMap((file) => {
    if (!file.endsWith(`/${CHART_FILE}`) && !isChartArchive(file)) return [];
    const chart = chartOwning(files, file, named);
    return chart === file || chart === dirname(file) ? chart : [];
  });
  const paired = pairValuesFiles(context, charts);
  const valuesFiles = new Map(
    charts.map((chart) => [chart, [...valuesFilesOf(files, chart), ...(paired.get(chart) ?? [])]]),
  );
  const dependents = groupBy(
    charts.flatMap((parent) =>
      inventory.dependenciesOf(context, parent).map(({ name, folder }) => ({
        parent,
        chart: folder ?? inventory.findChart(context, name, parent),
      })),
    ),
    ({ chart }) => chart,
  );
  const withEachValuesFile = (chart: string): NonNullable<ChartSource['alternatives']> =>
    (valuesFiles.get(chart) ?? []).flatMap((file) => (isExcluded(context, file) ? [] : { chart, valuesFiles: [file] }));
  return charts.flatMap((chart) => {
    const parents = dependents.get(chart)?.map(({ parent }) => parent) ?? [];
    const alternatives = [chart, ...parents].flatMap(withEachValuesFile);
    return [
      declareChart(context, chart, { valuesFiles: [], set: [] }, { alternatives }),
      ...(valuesFiles.get(chart) ?? []).map((file) =>
        declareChart(
          context,
          chart,
          { valuesFiles: [file], set: [] },
          paired.get(chart)?.includes(file) ? { isPairedByKeys: true } : {},
        ),
      ),
    ];
  });
}

/** A chart with some values, where nothing declares a release of it. */
export function declareChart(
  { root }: Context,
  chart: string,
  values: ChartValues,
  details: Partial<ChartSource> = {},
): Declaration {
  const chartFile = isChartArchive(chart) ? chart : join(chart, CHART_FILE);
  const lastValues = values.valuesFiles.at(-1);
  return {
    name: basename(chart),
    localId: details.isChosen ? `chosen/${relative(root, chart)}` : '',
    tool: 'helm',
    declaredAt: startOfFile(lastValues ?? chartFile),
    source: {
      kind: 'chart',
      chart,
      namedAt: startOfFile(chartFile),
      values: declaredValues(values),
      release: {},
      ...details,
    },
    transforms: [],
    deploy: { tool: 'helm' },
    basis: 'inferred',
    problems: [],
  };
}
