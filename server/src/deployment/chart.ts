import { join } from 'pathe';
import type { Files } from '../base/files';
import { isInside, isReadOnly } from '../base/paths';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import { isChartFolder, isSavedByFinding } from '../helm/chart/layout';
import { renderChart, type HelmRequest } from '../helm/render';
import type { KeyedList } from '../kube/lists';
import { readManifest } from '../kube/manifest';
import { resourcesIn } from '../kube/resource';
import { merged, settingsFor } from '../settings/settings-in-force';
import type { Context } from './context';
import { createDependencyFinder } from './dependencies';
import { mainFileOf, valuesFilesIn, type ChartSource, type Declaration, type DeclaredValues } from './deployment';
import type { DeploymentOutput } from './render';
import type { Rendering } from './rendering';
import { tableFor } from './schema';
import { asHelmLayer, declaredValues, findLockedValues, valuesDocuments, valuesRendering } from './values';

/** The chart's objects, then its values as they are written. Throws `UnreadableFile` and `BadSettings`. */
export function renderChartSource(
  context: Context,
  deployment: Declaration,
  source: ChartSource,
): Omit<DeploymentOutput, 'problems'> {
  const file = mainFileOf(deployment);
  if (source.chart === undefined) return { renderings: [valuesWithNoChart(context, file, source)] };
  const locked = valuesFilesIn(source).flatMap((each) => findLockedValues(context, each) ?? []);
  if (locked.length > 0 && deployment.basis === 'declared') {
    const values = source.values.filter((layer) => layer.kind !== 'file' || !findLockedValues(context, layer.file));
    const output = renderChartSource(context, deployment, { ...source, values, mayLackValues: true });
    const [first, ...others] = output.renderings;
    return { ...output, renderings: [{ ...first!, problems: [...locked, ...first!.problems] }, ...others] };
  }
  const rendering = chartRendering(context, file, source.chart, source);
  const values = writtenValues(context, source, rendering);
  const failures = rendering.problems.filter((problem) => !isAboutDependency(problem));
  if (failures.length > 0 && source.isPairedByKeys) {
    const alone = valuesWithNoChart(context, file, source);
    // Another tool may have to fill in the file first. Only a syntax error is a fault whatever it is used with.
    const problems = alone.problems.filter(({ kind }) => kind === 'broken');
    const written = rendering.resources.length > 0 ? values : [{ ...alone, problems }];
    return { renderings: [{ ...rendering, problems: [] }, ...written], isIncomplete: true };
  }
  if (failures.length > 0 && rendersOtherwise(context, file, source)) {
    const problems = rendering.problems.filter(isAboutDependency);
    return { renderings: [{ ...rendering, problems }, ...values], isIncomplete: true };
  }
  const saved = valuesFilesIn(source).find(isSavedByFinding);
  const explained = rendering.problems.map((problem) => (saved && problem.isRefusal ? adviseDeleting(saved) : problem));
  const problems = source.mayLackValues ? explained.map(asLackOfValues) : explained;
  return { renderings: [{ ...rendering, problems }, ...values] };
}

/** `file` is the one whose settings apply. */
export function chartRendering(
  context: Context,
  file: string,
  chart: string,
  source: Pick<ChartSource, 'values' | 'release' | 'omitsDefaults'>,
): Rendering {
  const { listRemotes, ...finders } = createDependencyFinder(context);
  const request: HelmRequest = {
    ...merged([settingsFor(context, file).helm, source.release]),
    chart,
    values: source.values.map(asHelmLayer),
    omitsDefaults: source.omitsDefaults,
    mode: 'lenient',
    ...finders,
  };
  const when = {
    valuesFiles: valuesFilesIn(source),
    // One with an origin is written in a GitOps object, and not passed to Helm by hand.
    set: source.values.flatMap((layer) => (layer.kind === 'set' && !layer.origin ? layer.argument : [])),
  };
  return { ...renderRequest(context, file, { kind: 'chart', request, when }), remotes: listRemotes() };
}

type ChartRequest = Omit<Extract<Rendering['from'], { kind: 'chart' }>, 'render'>;

function renderRequest(context: Context, file: string, from: ChartRequest): Rendering {
  const render = renderChart(context.helm, context.files, from.request);
  const resources = render.documents.flatMap(resourcesIn);
  const table = tableFor(context, file, resources, render.crds);
  return { from: { ...from, render }, file, resources, problems: render.problems, table };
}

/** The objects that `helm upgrade` renders otherwise than `helm install`; undefined where there are none. */
export function upgradeRendering(
  context: Context,
  { tool, deploy }: Declaration,
  { from, file, resources, remotes }: Rendering,
): Rendering | undefined {
  // Argo CD renders every sync as an install, and so does skaffold for kubectl.
  const isOnlyRendered = tool === 'argocd' || (tool === 'skaffold' && deploy.tool !== 'helm');
  if (isOnlyRendered || from.kind !== 'chart' || !from.render.dependsOnUpgrade) return undefined;
  if (from.patched) return from.patched.upgrade;
  const upgrade = renderRequest(context, file, { ...from, request: { ...from.request, isUpgrade: true } });
  const installed = new Set(resources.map(({ source }) => source.document.text));
  const changed = upgrade.resources.filter(({ source }) => !installed.has(source.document.text));
  // Many charts refuse an upgrade where `lookup` finds no Secret, which it does find in a cluster.
  return changed.length > 0 ? { ...upgrade, resources: changed, problems: [], remotes } : undefined;
}

/** A chart under another release name and namespace, as far as those are not stated; undefined where both are. */
export function renderWithOtherNames(context: Context, { from, file }: Rendering): Rendering | undefined {
  if (from.kind !== 'chart' || (from.request.release && from.request.namespace)) return undefined;
  const { release = 'x', namespace = 'another-namespace' } = from.request;
  const other = renderRequest(context, file, { ...from, request: { ...from.request, release, namespace } });
  // Some charts insist on their names.
  return other.resources.length > 0 ? other : undefined;
}

/** No values make up for a dependency that is not here. */
export function isAboutDependency({ at, downloadedAt = at, kind }: Problem): boolean {
  return kind !== 'broken' && /\/(Chart|requirements)\.yaml$/.test(downloadedAt.file);
}

function rendersOtherwise(context: Context, file: string, { alternatives = [] }: ChartSource): boolean {
  return alternatives.some(({ chart, valuesFiles }) => {
    const source = { values: declaredValues({ valuesFiles, set: [] }), release: {} };
    return chartRendering(context, file, chart, source).problems.every(({ kind }) => kind !== 'broken');
  });
}

function adviseDeleting(file: string): Problem {
  const reason =
    'The chart now refuses these values, which were saved to show a repeat. If it is meant to, delete this file.';
  return { at: startOfFile(file), kind: 'broken', reason };
}

function asLackOfValues(problem: Problem): Problem {
  return problem.kind === 'broken' && !problem.isYamlSyntax
    ? { ...problem, kind: 'out-of-reach', need: 'values' }
    : problem;
}

/** What the values hold for dependencies that are not here can be checked only as values with no chart. */
function writtenValues(context: Context, source: ChartSource, { from, file, resources }: Rendering): Rendering[] {
  if (from.kind !== 'chart' || resources.length + from.render.absent.length === 0) return [];
  const { absent } = from.render;
  const defaults: DeclaredValues = { kind: 'file', file: join(from.request.chart, 'values.yaml') };
  const layers = (source.omitsDefaults ? source.values : [defaults, ...source.values]).filter(
    (layer) => layer.kind !== 'file' || !isReadOnly(layer.file),
  );
  const isForAbsent = ({ path }: KeyedList): boolean => absent.some((key) => path.startsWith(`${key}.`));
  const documents = layers.flatMap((layer) => valuesDocuments(context, layer));
  const own = valuesRendering(context, file, documents, absent.length > 0 ? isForAbsent : undefined);
  const subcharts = isReadOnly(from.request.chart) ? [] : listSubchartFolders(context.files, from.request.chart);
  const ofSubcharts = subcharts.flatMap((folder) =>
    valuesDocuments(context, { kind: 'file', file: join(folder, 'values.yaml') }),
  );
  return ofSubcharts.length > 0 ? [own, valuesRendering(context, file, ofSubcharts)] : [own];
}

/** A link is left to the check of the chart that it leads to, since links can make a loop. */
function listSubchartFolders(files: Files, chart: string): string[] {
  return files
    .list(join(chart, 'charts'))
    .map((name) => join(chart, 'charts', name))
    .filter(
      (folder) =>
        isChartFolder(files, folder) && isInside(join(files.realPath(chart), 'charts'), files.realPath(folder)),
    )
    .flatMap((folder) => [folder, ...listSubchartFolders(files, folder)]);
}

function valuesWithNoChart(context: Context, file: string, source: ChartSource): Rendering {
  const problems = valuesFilesIn(source).flatMap((valuesFile): Problem[] => {
    const text = context.files.text(valuesFile);
    if (text !== undefined) return readManifest(context.documents, valuesFile, text, { mustParse: true }).problems;
    return [{ at: startOfFile(valuesFile), kind: 'broken', reason: 'There is no such values file.' }];
  });
  const documents = source.values.flatMap((layer) => valuesDocuments(context, layer));
  return { ...valuesRendering(context, file, documents, () => true), problems };
}
