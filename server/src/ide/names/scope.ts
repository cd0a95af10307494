import { extname, join } from 'pathe';
import type { Resource } from '../../kube/resource';
import { symbolsIn } from '../../references/symbols';
import { filesBelow, type Files } from '../../base/files';
import { chartOwning, nearestChart, valuesFilesOf } from '../../helm/chart/layout';
import { BadSettings } from '../../settings/file';
import { settingsFor } from '../../settings/settings-in-force';
import { resourcesInFile, textOf, type Context } from '../../deployment/context';
import { needsKustomize } from '../../deployment/deployment';
import { isPlainOverlay } from '../../deployment/inputs';
import { isNear } from './places';
import type { SymbolScope } from './rename';
import { tableFor } from '../../deployment/schema';
import type { FileView, Session } from '../session/session';

/** Only what the open file's own check has read, so it costs nothing on a move of the cursor. */
export function fileScope(view: FileView): SymbolScope {
  const isPlain = view.items.some(({ deployment }) => deployment.source.kind === 'manifests');
  return scopeOf(view, isPlain ? [resourcesInFile(view.context, view.file)] : []);
}

/** For a plain manifest or a patch, all those of the workspace; for a chart's file, each render of its chart. */
export async function workspaceScope(session: Session, quick: FileView, offset: number): Promise<SymbolScope> {
  const view = await withPatchedCharts(quick);
  const { file, context } = view;
  const isPlain = view.items.length > 0 && isPlainFile(context, file);
  // A buffer that has no file is often a copy of one that has.
  const hasFile = (path: string): boolean => /^\.\w+$/.test(extname(path));
  if (!isPlain || !hasFile(file) || !mayBeOnName(view, offset)) return fileScope(view);
  const others = [...(await session.workspaceFiles()), ...session.views.openFiles.filter(hasFile)];
  const resources: Resource[] = [];
  for (const each of new Set([file, ...others])) {
    await context.pause();
    if (!isPlainFile(context, each)) continue;
    for (const resource of resourcesInFile(context, each)) resources.push(resource);
  }
  return scopeOf(view, [resources]);
}

/** A view does not wait for kustomize, but a name in a chart's values may have uses in the patches of its output. */
async function withPatchedCharts(view: FileView): Promise<FileView> {
  const inspections = [...view.inspections];
  for (const item of view.items) {
    const { task, deployment } = item;
    const isPending = task === 'check' && !inspections.some(({ job }) => job.deployment.id === deployment.id);
    if (!isPending || !needsKustomize(deployment) || isPlainOverlay(view.context, deployment)) continue;
    const inspection = await view.repository.worklist.inspect(item);
    if (inspection) inspections.push(inspection);
  }
  return { ...view, inspections };
}

/** Spares reading the workspace for most places: editors ask for a definition wherever the pointer rests. */
function mayBeOnName({ file, context }: FileView, offset: number): boolean {
  const text = textOf(context, file);
  const resources = resourcesInFile(context, file);
  const names = symbolsIn(tableFor(context, file, resources), resources).keys();
  return [...names].some((name) => isNear(text, offset, name));
}

function scopeOf(view: FileView, plain: SymbolScope['groups']): SymbolScope {
  const { file, context, inspections } = view;
  return {
    table: inspections[0]?.renderings[0]?.table ?? tableFor(context, file, []),
    textOf: (path) => textOf(context, path),
    groups: [...plain, ...listChartRenders(view)],
    chartFilesOf: (path) => chartFilesOf(context.files, path),
  };
}

function listChartRenders({ inspections }: FileView): SymbolScope['groups'] {
  const renderings = inspections.flatMap((inspection) => inspection.renderings);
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

function chartFilesOf(files: Files, file: string): string[] {
  const chart = nearestChart(files, file);
  if (chart === undefined) return [];

  return [
    ...filesBelow(files, join(chart, 'templates')),
    ...filesBelow(files, join(chart, 'values.yaml')),
    ...valuesFilesOf(files, chart),
  ];
}
