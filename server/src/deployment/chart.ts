import { join } from 'pathe';
import type { KeyedList } from '../kube/lists';
import { resourcesIn, type Resource, type TracedDocument } from '../kube/resource';
import { renderChart, type HelmRequest, type ValuesLayer } from '../helm/render';
import { looseListsOf } from '../helm/values/loose';
import { readManifest } from '../kube/manifest';
import type { Mapping } from '../syntax/yaml/tree';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import type { ChartValues } from '../workspace/targets';
import type { Context } from './context';
import type { Rendering } from './rendering';
import { tableFor } from './schema';

type Placement = Pick<Rendering, 'name' | 'home' | 'deploy'>;

export function chartRendering(
  context: Context,
  placement: Placement,
  wanted: Omit<HelmRequest, 'mode'>,
  when: ChartValues,
): Rendering {
  const { helm, files, inventory } = context;
  const request: HelmRequest = {
    ...wanted,
    mode: 'lenient',
    findChart: (name, near) => inventory.findChart(name, near),
  };
  const render = renderChart(helm, files, request);
  const resources = render.documents.flatMap(resourcesIn);
  const table = tableFor(context, placement.home.file, resources, render.crds);
  return {
    ...placement,
    subject: { kind: 'chart', request, render, when },
    resources,
    problems: render.problems,
    table,
  };
}

export function layersOf({ valuesFiles, set }: ChartValues): ValuesLayer[] {
  return [
    ...valuesFiles.map((file) => ({ kind: 'file' as const, file })),
    ...set.map((argument) => ({ kind: 'set' as const, argument })),
  ];
}

/** What a chart's values hold for dependencies that are not here can be checked only as values with no chart. */
export function absentDependencyRenderings(context: Context, { subject, name, home, deploy }: Rendering): Rendering[] {
  if (subject.kind !== 'chart' || subject.render.absent.length === 0) return [];
  const { request, render } = subject;
  const file = join(request.chart, 'values.yaml');
  const defaults = !request.omitsDefaults && context.files.kind(file) ? [{ kind: 'file' as const, file }] : [];
  const isForAbsent = ({ path }: KeyedList): boolean => render.absent.some((key) => path.startsWith(`${key}.`));
  const placement = { name: `${name} dependencies`, home, deploy };
  return [looseRendering(context, placement, [...defaults, ...request.values], [], isForAbsent)];
}

/** Rules about mapping keys see nothing in it: a values file is not a resource. */
const NO_FIELDS: Mapping = { kind: 'mapping', start: 0, end: 0, isFlow: false, written: [], pairs: [] };

/** Values whose chart is not here, each layer on its own. */
export function looseRendering(
  context: Context,
  placement: Placement,
  layers: readonly ValuesLayer[],
  known: readonly Problem[] = [],
  isWanted: (list: KeyedList) => boolean = () => true,
): Rendering {
  const problems = [...known];
  const lists = new Map<Resource, readonly KeyedList[]>();
  const add = (source: TracedDocument): void => {
    const found = source.document.root ? looseListsOf(source.document.root).filter(isWanted) : [];
    if (found.length > 0)
      lists.set({ apiVersion: '', kind: '', name: '', namespace: undefined, root: NO_FIELDS, source }, found);
  };
  for (const layer of layers) {
    if (layer.kind === 'node') add({ document: { text: '', root: layer.root, faults: [] }, originOf: layer.originOf });
    if (layer.kind !== 'file') continue;
    const text = context.files.text(layer.file);
    const manifest = readManifest(context.documents, layer.file, text ?? '', { mustParse: true });
    manifest.others.forEach(add);
    for (const problem of manifest.problems) problems.push(problem);
    if (text === undefined)
      problems.push({ at: startOfFile(layer.file), kind: 'broken', reason: 'There is no such values file.' });
  }
  const table = tableFor(context, placement.home.file, []);
  return { ...placement, subject: { kind: 'values', lists }, resources: [...lists.keys()], problems, table };
}
