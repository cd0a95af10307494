import { dirname, join } from 'pathe';
import type { Resource } from '../kube/resource';
import { overlayFiles } from '../base/files';
import { groupBy } from '../base/group';
import { formerPath, isAffected, pathLikeness, type Baseline } from './baseline';
import { CHART_FILE, chartOwning, isChartArchive } from '../helm/chart/layout';
import { BadSettings } from '../settings/file';
import { idOf, type Target } from '../workspace/targets';
import { resourcesInFile, type Context } from '../deployment/context';
import type { Counterpart } from './run-rules';
import { renderTarget } from '../deployment/render';
import { identityOf, type Rendering } from '../deployment/rendering';

/** Enough for the renders of the chart that is being typed in. */
const KEPT_RENDERS = 32;
const renderedAt = new WeakMap<Baseline, Map<string, readonly Rendering[]>>();

/** Finds each resource of a target as it was at the baseline. `reads` is what the target read just now. */
export async function formerVersions(
  context: Context,
  baseline: Baseline,
  target: Target,
  reads: ReadonlySet<string>,
): Promise<Counterpart> {
  if (!isAffected(reads, [...baseline.former.keys(), ...(context.unsaved ?? [])])) return (_, resource) => resource;
  const then: Context = { ...context, files: baseline.files, baseline: undefined };
  const renderings = await renderFormer(then, baseline, formerTarget(context, baseline, target));
  const byIdentity = new Map(renderings.map(({ name, resources }) => [name, groupBy(resources, identityOf)]));
  let departed: Map<string, Resource[]> | undefined;
  return (rendering, resource) => {
    const same = byIdentity.get(rendering.name)?.get(identityOf(resource));
    // Copies of one object in a file cannot be told apart, except by being unchanged.
    if (same) return same.find(({ root }) => root === resource.root) ?? (same.length === 1 ? same[0] : undefined);
    if (rendering.subject.kind !== 'file' || resource.name === '') return undefined;
    departed ??= groupBy(departedResources(context, then, baseline), identityOf);
    const likeness = ({ source, root }: Resource): number => pathLikeness(target.file, source.originOf(root).file);
    return departed.get(identityOf(resource))?.toSorted((a, b) => likeness(b) - likeness(a))[0];
  };
}

async function renderFormer(
  then: Context,
  baseline: Baseline,
  target: Target | undefined,
): Promise<readonly Rendering[]> {
  if (!target) return [];
  const key = idOf(target) + JSON.stringify(then.editorSettings);
  const known = renderedAt.get(baseline) ?? new Map<string, readonly Rendering[]>();
  try {
    const renderings = known.get(key) ?? (await renderTarget(then, target));
    if (known.size >= KEPT_RENDERS) known.clear();
    renderedAt.set(baseline, known.set(key, renderings));
    return renderings;
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    // Settings that were bad then are no fault of today's files.
    return renderFormer(
      { ...then, files: overlayFiles(then.files, new Map([[error.at.file, undefined]])) },
      baseline,
      target,
    );
  }
}

function formerTarget({ files }: Context, baseline: Baseline, target: Target): Target | undefined {
  const former = (path: string): string | undefined => formerPath(baseline, files, path);
  if (target.kind === 'manifest') return baseline.files.kind(target.file) ? target : undefined;
  if (target.kind === 'overlay') {
    const file = former(target.file);
    return file === undefined ? undefined : { ...target, file };
  }
  if (target.chart === undefined) return undefined;
  const chartFile = former(isChartArchive(target.chart) ? target.chart : join(target.chart, CHART_FILE));
  const valuesFiles = target.valuesFiles.flatMap((file) => former(file) ?? []);
  // With none of its values files, this release did not exist.
  if (chartFile === undefined || (target.valuesFiles.length > 0 && valuesFiles.length === 0)) return undefined;
  return { ...target, chart: isChartArchive(chartFile) ? chartFile : dirname(chartFile), valuesFiles };
}

/** The objects that have left the manifest which held them. A copy that is still in its place has not moved. */
function departedResources(now: Context, then: Context, baseline: Baseline): Resource[] {
  return [...new Set([...baseline.former.keys(), ...(now.unsaved ?? [])])]
    .filter((file) => chartOwning(then.files, file) === undefined && then.inventory.patchersOf(file).length === 0)
    .flatMap((file) => {
      const before = resourcesInFile(then, file);
      const stayed = new Set(before.length > 0 ? resourcesInFile(now, file).map(identityOf) : []);
      return before.filter((resource) => !stayed.has(identityOf(resource)));
    });
}
