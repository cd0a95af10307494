import { extname, join } from 'pathe';
import type { Resource } from '../../kube/resource';
import { symbolsIn } from '../../references/symbols';
import { filesBelow, type Files } from '../../base/files';
import { chartOwning, nearestChart, valuesFilesOf } from '../../helm/chart/layout';
import { BadSettings } from '../../settings/file';
import { settingsFor } from '../../settings/settings-in-force';
import { resourcesInFile, textOf, type Context } from '../../deployment/context';
import { needsKustomize, valuesFilesIn } from '../../deployment/deployment';
import { isPlainOverlay } from '../../deployment/inputs';
import { renderDeployment } from '../../deployment/render';
import type { Rendering } from '../../deployment/rendering';
import { groupBy } from '../../base/group';
import { PathSet } from '../../base/paths';
import type { WorkItem } from '../../workspace/work-items';
import { isNear } from './places';
import { symbolAt, type SymbolScope } from './rename';
import { tableFor } from '../../deployment/schema';
import type { FileView, Session } from '../session/session';

/** Only what the open file's own check has read, so it costs nothing on a move of the cursor. */
export function fileScope(view: FileView): SymbolScope {
  const renderings = view.inspections.flatMap((inspection) => inspection.renderings);
  return scopeOf(view, [...listOwnObjects(view), ...listChartRenders(renderings)]);
}

/** For a plain manifest or a patch, all those of the workspace; for a chart's file, every deployment of its chart. */
export async function workspaceScope(session: Session, view: FileView, offset: number): Promise<SymbolScope> {
  const { file, context } = view;
  const isPlain = view.items.length > 0 && isPlainFile(context, file);
  // A buffer that has no file is often a copy of one that has.
  const hasFile = (path: string): boolean => /^\.\w+$/.test(extname(path));
  const renders = await renderAllReleases(session, view, offset);
  if (!isPlain || !hasFile(file) || !mayBeOnName(view, offset))
    return scopeOf(view, [...listOwnObjects(view), ...renders]);
  const others = [...(await session.workspaceFiles()), ...session.views.openFiles.filter(hasFile)];
  const files = [...new Set([file, ...others])].filter((each) => isPlainFile(context, each));
  const resources: Resource[] = [];
  for (const each of files) {
    await context.pause();
    for (const resource of resourcesInFile(context, each)) resources.push(resource);
  }
  const isUnparsed = (text: string): boolean =>
    context.documents.parseStream(text).some(({ document }) => document.faults.length > 0);
  const findUnparsedFiles = (name: string): string[] =>
    files.filter((each) => textOf(context, each).includes(name) && isUnparsed(textOf(context, each)));
  return { ...scopeOf(view, [resources, ...renders]), findUnparsedFiles };
}

/** The objects of each deployment of the charts that read the file, with their patches. */
async function renderAllReleases(session: Session, view: FileView, offset: number): Promise<SymbolScope['groups']> {
  const { file, context, repository, items, inspections } = view;
  const { worklist } = repository;
  const charts = new Set(
    items.flatMap(({ deployment: { source } }) => (source.kind === 'chart' ? (source.chart ?? []) : [])),
  );
  const mayRender = ({ deployment }: WorkItem): boolean =>
    needsKustomize(deployment) && !isPlainOverlay(context, deployment);
  // Editors ask for a definition wherever the pointer rests.
  const isWanted = items.some(mayRender) || (charts.size > 0 && symbolAt(fileScope(view), file, offset) !== undefined);
  if (!isWanted) return listChartRenders(inspections.flatMap(({ renderings }) => renderings));
  await session.workspaceFiles();
  await worklist.discoverAll(new PathSet([...charts]));
  const releases = worklist.graph.nodes.flatMap(({ deployment, isLeftOut }) =>
    !isLeftOut && deployment.source.kind === 'chart' && charts.has(deployment.source.chart ?? '') ? deployment : [],
  );
  const renderings: Rendering[] = [];
  for (const [deployment] of groupBy(
    [...releases, ...items.filter(mayRender).map((item) => item.deployment)],
    ({ id }) => id,
  ).values()) {
    await context.pause();
    const known = inspections.find(({ job }) => job.deployment.id === deployment.id);
    renderings.push(...(known ?? (await renderDeployment(context, deployment))).renderings);
  }
  return listChartRenders(renderings);
}

/** Spares reading the workspace for most places: editors ask for a definition wherever the pointer rests. */
function mayBeOnName({ file, context }: FileView, offset: number): boolean {
  const text = textOf(context, file);
  const resources = resourcesInFile(context, file);
  const names = symbolsIn(tableFor(context, file, resources), resources).keys();
  return [...names].some((name) => isNear(text, offset, name));
}

function listOwnObjects({ items, context, file }: FileView): SymbolScope['groups'] {
  return items.some(({ deployment }) => deployment.source.kind === 'manifests') ? [resourcesInFile(context, file)] : [];
}

function scopeOf(view: FileView, groups: SymbolScope['groups']): SymbolScope {
  const { file, context, inspections } = view;
  return {
    table: inspections[0]?.renderings[0]?.table ?? tableFor(context, file, []),
    textOf: (path) => textOf(context, path),
    groups,
    chartFilesOf: (path) => [...chartFilesOf(context.files, path), ...listReleasedValues(view, path)],
  };
}

function listChartRenders(renderings: readonly Rendering[]): SymbolScope['groups'] {
  return renderings
    .filter(
      ({ from }) =>
        (from.kind === 'chart' && !from.request.isUpgrade) || (from.kind === 'overlay' && from.charts.length > 0),
    )
    .map(({ resources }) => resources);
}

function isPlainFile(context: Context, file: string): boolean {
  try {
    return chartOwning(context.files, file) === undefined && !settingsFor(context, file).isExcluded;
  } catch (error) {
    // A reference must not be left behind because the settings beside it are broken.
    if (error instanceof BadSettings) return true;
    throw error;
  }
}

/** The values files of each deployment that reads a file. */
function listReleasedValues({ repository }: FileView, file: string): string[] {
  const own = new PathSet([file]);
  return repository.worklist.graph.nodes.flatMap(({ deployment: { source }, inputs }) =>
    source.kind === 'chart' && own.overlaps(inputs.all) ? valuesFilesIn(source) : [],
  );
}

function chartFilesOf(files: Files, file: string): string[] {
  const chart = nearestChart(files, file);
  if (chart === undefined) return [];

  return [
    ...filesBelow(files, join(chart, 'templates')),
    ...filesBelow(files, join(chart, 'values.yaml')),
    ...valuesFilesOf(files, chart),
  ];
}
