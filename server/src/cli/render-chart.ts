import { printManifests, renderChart } from '../helm/render';
import type { Host } from '../base/host';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import type { SourceSpan } from '../base/span';
import { CHART_FILE, isChartArchive, isChartFolder } from '../helm/chart/layout';
import type { ReleaseSettings } from '../settings/schema';
import { merged, settingsFor } from '../settings/settings-in-force';
import type { ChartValues } from '../deployment/deployment';
import type { Caches } from '../deployment/context';
import { existingPath } from './selection';
import { declaredValues } from '../deployment/values';

/** Paths count from the working folder. */
export interface ChartRenderRequest extends Partial<ChartValues>, ReleaseSettings {
  readonly chart: string;
}

export class RenderFailure extends Error {
  constructor(
    readonly at: SourceSpan,
    message: string,
  ) {
    super(message);
  }
}

/** What `helm template` prints. Throws `RenderFailure`, `UsageError` and `BadSettings`. */
export function renderAsHelm(host: Host, { helm, documents }: Caches, request: ChartRenderRequest): string {
  const { chart: named, valuesFiles: namedValues = [], set = [], ...stated } = request;
  const files = host.disk;
  const chart = existingPath(host, named);
  if (!isChartFolder(files, chart) && !(isChartArchive(chart) && files.kind(chart) === 'file')) {
    throw new UsageError(
      `${printable(named)}: this is not a chart. Name a folder that holds ${CHART_FILE}, or an archive.`,
    );
  }
  const valuesFiles = namedValues.map((path) => existingPath(host, path));
  const values = declaredValues({ valuesFiles, set });
  const settings = settingsFor(
    { documents, files },
    valuesFiles.at(-1) ?? (isChartArchive(chart) ? chart : `${chart}/${CHART_FILE}`),
  );
  const render = renderChart(helm, files, { chart, values, mode: 'strict', ...merged([settings.helm, stated]) });
  const [problem] = render.problems;
  if (problem) throw new RenderFailure(problem.at, problem.reason);
  return printManifests(render.documents).text;
}
