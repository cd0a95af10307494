import type { Problem } from '../../../base/problem';
import { textAt } from '../../../helm/chart/metadata';
import { withBudget } from '../../../helm/go/budget';
import { Text } from '../../../helm/go/value';
import { FUNCTIONS } from '../../../helm/functions/table';
import { TemplateRunner, type Dialect } from '../../../helm/standalone';
import { resourcesIn, type TracedDocument } from '../../../kube/resource';
import type { ChartEntry } from '../../../kustomize/chart-entries';
import type { ChartToRender } from '../../../kustomize/request';
import { chartInRepository, type RemoteUse } from '../../../remote/source';
import { itemsAt, scalarAt } from '../../../syntax/yaml/tree';
import { chartRendering } from '../../chart';
import type { Context } from '../../context';
import type { RenderedChart, Rendering } from '../../rendering';
import { inlineValues, valuesDocuments, valuesRendering } from '../../values';
import { findNamedChart, type ChartLocation } from '../chart-location';
import { helmName } from '../release-values';
import { listChartValues } from './chart-values';

export interface InflatedChart {
  /** Undefined where the chart is not here, as the first of `problems` then says. */
  readonly chart: RenderedChart | undefined;
  readonly documents: readonly TracedDocument[];
  readonly problems: readonly Problem[];
  readonly remotes: readonly RemoteUse[];
  /** Its inline values, as they are written. */
  readonly values: Rendering;
}

const SPRIG: Dialect = { functions: FUNCTIONS };

/** Renders an entry of `helmCharts`. `file` is the one whose settings apply. */
export function inflateChart(context: Context, file: string, wanted: ChartToRender): InflatedChart {
  const { entry, holder, namespace } = wanted;
  const { fields } = entry;
  const { chart, problems, remotes = [] } = locateEntry(context, wanted);
  const written = fields.valuesInline ? valuesDocuments(context, inlineValues(holder, fields.valuesInline)) : [];
  const asWritten = valuesRendering(context, file, written, chart === undefined ? () => true : undefined);
  if (chart === undefined) return { chart, documents: [], problems, remotes, values: asWritten };
  const values = listChartValues(context, chart, wanted);
  const release = {
    release: helmName(textAt(fields.releaseName) || fillNameTemplate(context, textAt(fields.nameTemplate))),
    namespace,
    kubeVersion: textAt(fields.kubeVersion) || undefined,
    apiVersions: fields.apiVersions && itemsAt(fields.apiVersions).map((item) => textAt(item)),
  };
  const rendering = chartRendering(context, file, chart, { values, release });
  const from = rendering.from as RenderedChart['from'];
  // Every CRD has some group and kind.
  const crds = scalarAt(fields.includeCRDs) === true ? from.render.crds('', '') : [];
  return {
    chart: { from, values },
    documents: [...crds, ...from.render.documents].filter((source) => isPrinted(entry, source)),
    problems: [...problems, ...rendering.problems],
    remotes: [...remotes, ...(rendering.remotes ?? [])],
    values: asWritten,
  };
}

/** kustomize takes a chart that it finds in `chartHome`, whatever its version. */
function locateEntry(
  context: Context,
  { entry: { fields }, holder, local }: ChartToRender,
): Omit<ChartLocation, 'base'> {
  if (local !== undefined) return { chart: local, problems: [] };
  const name = textAt(fields.name);
  const version = textAt(fields.version) || (scalarAt(fields.devel) === true ? '>0.0.0-0' : '');
  const remote = chartInRepository(textAt(fields.repo), name, version);
  return findNamedChart(context, {
    at: holder.originOf(fields.version ?? fields.name!),
    names: [name],
    version,
    remote,
  });
}

function fillNameTemplate({ documents }: Context, template: string): string {
  const name = withBudget(() => new TemplateRunner(SPRIG, documents).run(new Text(template), undefined));
  return name instanceof Text ? name.value : '';
}

function isPrinted({ fields }: ChartEntry, source: TracedDocument): boolean {
  const { root, faults } = source.document;
  if (faults.length > 0 || resourcesIn(source).length === 0) return false;
  const events = textAt(root, 'metadata', 'annotations', 'helm.sh/hook');
  if (events && scalarAt(fields.skipHooks) === true) return false;
  return !(/(^|,)\s*test(-success)?\s*(,|$)/i.test(events) && scalarAt(fields.skipTests) === true);
}
