import { join } from 'pathe';
import { filesBelow } from '../base/files';
import { kustomizationFileOf } from '../kustomize/kustomization';
import type { Context } from './context';
import { valuesFilesIn, type ChartSource, type Declaration } from './deployment';

/** The files and folders that a deployment may read, as far as that can be told without rendering it. */
export interface DeploymentInputs {
  /** Where it is declared, and where its inline values are written. */
  readonly declaration: readonly string[];
  /** The files that kustomize takes objects from. */
  readonly resources: readonly string[];
  /** What can change any of its objects: a chart, values, kustomizations and patches. */
  readonly shared: readonly string[];
  /** Those two, and its plain files. */
  readonly contents: readonly string[];
  /** Its declaration too. All but `resources` also hold where their links lead. */
  readonly all: readonly string[];
}

export function listInputs(context: Context, { declaredAt, source }: Declaration): DeploymentInputs {
  const withTargets = (paths: readonly string[]): string[] => [
    ...new Set(paths.flatMap((path) => [path, context.files.realPath(path)])),
  ];
  if (source.kind === 'chart') {
    const charts = new Set<string>();
    const chartPaths = source.chart === undefined ? [] : listChartPaths(context, source.chart, charts);
    const shared = withTargets([...chartPaths, ...valuesFilesIn(source)]);
    const declaration = withTargets([declaredAt.file, ...inlineFilesOf(source)]);
    return { declaration, resources: [], shared, contents: shared, all: [...declaration, ...shared] };
  }
  const { resources, others } = listOverlayFiles(context, source.kustomizations);
  const declaration = withTargets([declaredAt.file]);
  const shared = withTargets(others);
  const contents = [...shared, ...withTargets([...source.files, ...resources])];
  return { declaration, resources, shared, contents, all: [...declaration, ...contents] };
}

/** The files that some kustomizations lead to, at any depth. */
export function listOverlayFiles(
  context: Context,
  kustomizations: readonly string[],
): { resources: string[]; others: string[] } {
  const { files, inventory } = context;
  const [visited, resources, others] = [new Set(kustomizations), new Set<string>(), new Set<string>()];
  for (const file of visited) {
    const kustomization = inventory.kustomizationOf(context, file);
    for (const path of [file, ...(kustomization?.patches ?? []), ...(kustomization?.data ?? [])]) others.add(path);
    for (const path of kustomization?.resources ?? []) {
      const kind = files.kind(path);
      const included = kind === 'folder' ? kustomizationFileOf(files, path) : undefined;
      if (included !== undefined) visited.add(included);
      else (kind === 'file' ? resources : others).add(path);
    }
  }
  return { resources: [...resources], others: [...others] };
}

function inlineFilesOf({ values }: ChartSource): Set<string> {
  const origins = values.flatMap((layer) => {
    if (layer.kind === 'inline') return Object.values(layer.origins);
    return layer.kind === 'set' && layer.origin ? [layer.origin] : [];
  });
  return new Set(origins.map(({ file }) => file));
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
