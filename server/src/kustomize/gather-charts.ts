import { isAbsolute, join, relative, resolve } from 'pathe';
import { quoted } from '../base/quote';
import { textAt } from '../helm/chart/metadata';
import type { TracedDocument } from '../kube/resource';
import { localChartOf, valuesFilesOf, type ChartEntry } from './chart-entries';
import { gatherObjects } from './gather-files';
import { addFile, broken, treeOf, type Gathering } from './gathering';
import { absent, locate, withinRoot } from './locate';
import { CHART_MARKER } from './marks';
import { NotAvailable, UNAVAILABLE } from './omissions';
import type { GatheredKustomization } from './plan';

/** Renders a chart, and lists its output among the resources of the kustomization. Throws `NotAvailable`. */
export function gatherChart(
  state: Gathering,
  user: GatheredKustomization,
  folder: string,
  holder: TracedDocument,
  entry: ChartEntry,
): undefined {
  const { node, fields, localPath, unknownKey } = entry;
  const at = holder.originOf(fields.name ?? node);
  const fault = findFault(entry);
  if (fault) return broken(state, unknownKey ? holder.originOf(unknownKey) : at, fault);
  const home = withinRoot(state, treeOf(state, folder), localChartOf(folder, entry));
  const local = home !== undefined && state.files.kind(home) === 'folder' ? home : undefined;
  if (local === undefined && !textAt(fields.repo)) {
    if (home === undefined) throw new NotAvailable(UNAVAILABLE.outside);
    // A URL in the place of a name may hold a password.
    const name = localPath.includes('@') ? 'its folder' : quoted(localPath);
    return absent(state, at, home, `the chart has no \`repo\`, and ${name}`, 'does not exist');
  }
  const valuesFiles = valuesFilesOf(entry).map((reference) => {
    const inChart = relative(localChartOf(folder, entry), resolve(folder, reference.scalar.value));
    if (local === undefined && !inChart.startsWith('..') && !isAbsolute(inChart)) return inChart;
    return locate(state, { ...reference, holder, folder, user, at: holder.originOf(reference.scalar) });
  });
  if (!valuesFiles.every((file) => file !== undefined)) return;

  const { overridesChartNamespaces } = state.exclusions;
  const namespace = textAt(fields.namespace) || (overridesChartNamespaces ? undefined : user.namespace);
  const { documents, problems } = state.request.renderChart({ entry, holder, local, valuesFiles, namespace });
  state.plan.chartProblems.push(...problems);
  user.isPartial ||= problems.some(({ kind }) => kind !== 'assumed');
  if (documents.length === 0) return;
  if (overridesChartNamespaces || user.namespace === undefined) {
    user.generatedResources.push(gatherObjects(state, user, at, documents));
    return;
  }
  const marked = { folderInCopy: join(user.folderInCopy, `mergelint-chart-${state.plan.copy.size}`) };
  const resources = [gatherObjects(state, marked, at, documents)];
  const transformers = [addFile(state, { user: marked, at }, CHART_MARKER)];
  state.plan.copy.set(
    join(marked.folderInCopy, 'kustomization.yaml'),
    Buffer.from(JSON.stringify({ resources, transformers })),
  );
  user.generatedResources.push(`.${marked.folderInCopy.slice(user.folderInCopy.length)}`);
  state.plan.hasMarkedChart = true;
}

function findFault({ fields, unknownKey }: ChartEntry): string | undefined {
  if (unknownKey) return `a chart has no field ${quoted(textAt(unknownKey))}`;
  if (!textAt(fields.name)) return 'a chart has no name';
  if (!['', 'override', 'merge', 'replace'].includes(textAt(fields.valuesMerge)))
    return '`valuesMerge` must be `override`, `merge` or `replace`';
  if (fields.valuesInline?.kind === 'sequence' || textAt(fields.valuesInline))
    return "a chart's inline values must be a mapping";
  return textAt(fields.releaseName) && textAt(fields.nameTemplate)
    ? 'a chart has both `releaseName` and `nameTemplate`'
    : undefined;
}
