import { join } from 'pathe';
import { filesBelow } from '../base/files';
import { isInside } from '../base/paths';
import { mappingOf, pairNamed } from '../kustomize/addition';
import { kustomizationFileOf, listNamedPaths, type Kustomization } from '../kustomize/kustomization';
import type { YamlNode } from '../syntax/yaml/tree';
import type { Context } from './context';
import {
  listChangingTransforms,
  needsKustomize,
  valuesFilesIn,
  type Declaration,
  type DeclaredValues,
  type KustomizeTransform,
} from './deployment';
import { findInWorkingTree } from './tools/kustomize/remote-bases';

/** The files and folders that a deployment may read, as far as that can be told without rendering it. */
export interface DeploymentInputs {
  /** Where it is declared, and where its inline values are written. */
  readonly declaration: readonly string[];
  /** The files that kustomize takes objects from. */
  readonly resources: readonly string[];
  /** What can change any of its objects: a chart, values, kustomizations and patches. */
  readonly shared: readonly string[];
  /** The folders in which its overlays look for the charts of `helmCharts`. */
  readonly overlayCharts?: readonly string[];
  /** Its resources, what is shared, and its plain files. */
  readonly contents: readonly string[];
  /** Its declaration too. All but `resources` also hold where their links lead. */
  readonly all: readonly string[];
}

export function listInputs(context: Context, deployment: Declaration): DeploymentInputs {
  const { declaredAt, source } = deployment;
  const withTargets = (paths: readonly string[]): string[] => [
    ...new Set(paths.flatMap((path) => [path, context.files.realPath(path)])),
  ];
  const transforms = listChangingTransforms(deployment);
  const added = transforms.map((each) => listNamedPaths(context, addedFieldsOf(each), each.folder));
  const overlay = listOverlayFiles(context, source.kind === 'chart' ? [] : source.kustomizations, added);
  const inline = [
    ...(source.kind === 'chart' ? source.values : []),
    ...transforms.flatMap(({ fields }) => Object.values(fields)),
  ];
  const declaration = withTargets([declaredAt.file, ...(deployment.referencedFiles ?? []), ...inlineFilesOf(inline)]);
  const charts = [...(source.kind === 'chart' && source.chart !== undefined ? [source.chart] : []), ...overlay.charts];
  const shared = withTargets([
    ...charts.flatMap((chart) => listChartPathsOnce(context, chart)),
    ...(source.kind === 'chart' ? valuesFilesIn(source) : []),
    ...overlay.others,
  ]);
  const plain = source.kind === 'chart' ? [] : source.files;
  const resources = transforms.length > 0 ? [...new Set([...plain, ...overlay.resources])] : overlay.resources;
  const contents = [...shared, ...withTargets([...plain, ...overlay.resources])];
  return {
    declaration,
    resources,
    shared,
    overlayCharts: overlay.charts,
    contents,
    all: [...declaration, ...contents],
  };
}

/** Whether kustomize builds it, from no chart. */
export function isPlainOverlay(context: Context, deployment: Declaration): boolean {
  if (deployment.source.kind === 'chart' || !needsKustomize(deployment)) return false;
  return listOverlayFiles(context, deployment.source.kustomizations).charts.length === 0;
}

/** The files that some kustomizations lead to at any depth, and the fields that a tool has `added` to them. */
export function listOverlayFiles(
  context: Context,
  kustomizations: readonly string[],
  added: readonly Kustomization[] = [],
): { resources: string[]; others: string[]; charts: string[] } {
  const { files, inventory } = context;
  const [visited, resources, others] = [new Set(kustomizations), new Set<string>(), new Set<string>()];
  const charts = new Set<string>();
  const follow = (kustomization: Kustomization): void => {
    const { folder, urls } = kustomization;
    for (const chart of kustomization.charts) if (isInside(context.root, chart)) charts.add(chart);
    for (const path of [...kustomization.patches, ...kustomization.data]) others.add(path);
    for (const path of [
      ...kustomization.resources,
      ...urls.flatMap((url) => findInWorkingTree(context, url, folder) ?? []),
    ]) {
      const kind = files.kind(path);
      const included = kind === 'folder' ? kustomizationFileOf(files, path) : undefined;
      if (included !== undefined) visited.add(included);
      else (kind === 'file' ? resources : others).add(path);
    }
  };
  added.forEach(follow);
  for (const file of visited) {
    others.add(file);
    const kustomization = inventory.kustomizationOf(context, file);
    if (kustomization) follow(kustomization);
  }
  return { resources: [...resources], others: [...others], charts: [...charts] };
}

function addedFieldsOf({ fields }: KustomizeTransform): YamlNode {
  return mappingOf(Object.entries(fields).map(([name, { root }]) => pairNamed(name, root)));
}

function inlineFilesOf(values: readonly DeclaredValues[]): Set<string> {
  const origins = values.flatMap((layer) => {
    if (layer.kind === 'inline') return Object.values(layer.origins);
    return layer.kind === 'set' && layer.origin ? [layer.origin] : [];
  });
  return new Set(origins.map(({ file }) => file));
}

/** Only for a view that records, which lasts for one piece of work. */
const chartPaths = new WeakMap<object, Map<string, string[]>>();

/** Hundreds of releases may share a chart. */
function listChartPathsOnce(context: Context, chart: string): string[] {
  const known = chartPaths.get(context.files) ?? new Map<string, string[]>();
  if (context.reads) chartPaths.set(context.files, known);
  if (!known.has(chart)) known.set(chart, listChartPaths(context, chart, new Set()));
  return known.get(chart)!;
}

/** A chart's folder, the links that lead out of it, and the charts of the repository that it depends on. */
function listChartPaths(context: Context, chart: string, visited: Set<string>): string[] {
  const { files, inventory } = context;
  const real = files.realPath(chart);
  if (visited.has(real) || files.kind(chart) !== 'folder') return [chart];
  visited.add(real);
  const below = (name: string): string[] => files.list(join(chart, name)).map((entry) => join(chart, name, entry));
  const links = [...below('.'), ...filesBelow(files, join(chart, 'templates'))].filter(
    (path) => !files.realPath(path).startsWith(`${real}/`),
  );
  const dependencies = inventory
    .dependenciesOf(context, chart)
    .flatMap(({ name, folder }) => folder ?? inventory.findChart(context, name, chart) ?? []);
  return [
    chart,
    ...links,
    ...[...below('charts'), ...dependencies].flatMap((each) => listChartPaths(context, each, visited)),
  ];
}
