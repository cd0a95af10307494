import { join } from 'pathe';
import { labelOf, type Resource } from '../kube/resource';
import { isInside } from '../base/paths';
import { isChartFolder } from '../helm/chart/layout';
import { releasesOf, type GitOpsRelease } from './tools/releases';
import { unappliedPatchesOf } from './tools/synced-paths';
import { locateChart } from '../remote/locate-chart';
import { merged, settingsFor } from '../settings/settings-in-force';
import type { Context } from './context';
import { chartRendering, looseRendering } from './chart';
import { identityOf, type Rendering } from './rendering';

/** Renders the charts that the GitOps objects of some renderings ask for, and those that these ask for in turn. */
export async function followReleases(
  context: Context,
  near: string,
  first: readonly Rendering[],
): Promise<Rendering[]> {
  const renderings = [...first];
  // An app of apps often lists itself.
  const followed = new Set<string>();
  for (const parent of renderings) {
    const configMaps = (name: string): readonly Resource[] => {
      const own = parent.resources.filter((resource) => resource.kind === 'ConfigMap' && resource.name === name);
      return own.length > 0 ? own : context.inventory.configMaps(context.files, name);
    };
    for (const resource of parent.resources) {
      const releases = releasesOf({ documents: context.documents, files: context.files, configMaps }, resource);
      if (releases.length === 0 || (followed.has(identityOf(resource)) && !first.includes(parent))) continue;
      followed.add(identityOf(resource));
      for (const [index, release] of releases.entries()) {
        if (renderings.length > MOST_RENDERINGS) return [...renderings.slice(first.length), tooMany(context, release)];
        await context.pause();
        renderings.push(
          renderRelease(context, near, release, `${labelOf(resource)} ${resource.namespace ?? ''} ${index}`),
        );
      }
    }
  }
  return renderings.slice(first.length).map((rendering) => withUnappliedPatches(context, rendering));
}

export function withUnappliedPatches(context: Context, rendering: Rendering): Rendering {
  const problems = rendering.resources.flatMap((resource) =>
    unappliedPatchesOf(context, context.inventory.roots.root, resource),
  );
  return problems.length === 0 ? rendering : { ...rendering, problems: [...rendering.problems, ...problems] };
}

/** Only a chart that keeps inventing new Applications for itself gets this far. */
const MOST_RENDERINGS = 5000;

function tooMany(context: Context, { at, deploy }: GitOpsRelease): Rendering {
  const reason = `This object leads past the limit of ${MOST_RENDERINGS} releases from one file.`;
  return looseRendering(context, { name: 'limit', home: at, deploy }, [], [{ at, kind: 'broken', reason }]);
}

function renderRelease(context: Context, near: string, release: GitOpsRelease, name: string): Rendering {
  const { chart, base } = chartOf(context, near, release);
  const { layers, problems, omitsDefaults } = release.values(chart, base);
  const placement = { name, home: release.at, deploy: release.deploy };
  if (chart === undefined) return looseRendering(context, placement, layers, problems);
  const { namespace, kubeVersion, apiVersions } = release;
  const stated = merged([
    settingsFor(context, near).helm,
    { release: release.release, namespace, kubeVersion, apiVersions },
  ]);
  const when = {
    valuesFiles: layers.flatMap((layer) => (layer.kind === 'file' ? [layer.file] : [])),
    set: [],
  };
  const rendering = chartRendering(context, placement, { chart, values: layers, omitsDefaults, ...stated }, when);
  return { ...rendering, problems: [...problems, ...rendering.problems] };
}

function chartOf(
  context: Context,
  near: string,
  { chart: { path, name } }: GitOpsRelease,
): { chart?: string; base: string } {
  const { files, inventory } = context;
  const { root, bases } = inventory.roots;
  for (const { settings, folder } of settingsFor(context, near).layers.toReversed()) {
    const mapped = Object.entries(settings.charts ?? {}).find(([key]) => key === path || key === name)?.[1];
    const chart = mapped === undefined ? undefined : locateChart(context, { chart: mapped, folder });
    if (chart !== undefined) return { chart, base: root };
  }
  for (const base of path === undefined ? [] : bases) {
    const chart = join(base, path ?? '').replace(/(.)\/$/, '$1');
    if (isInside(root, chart) && isChartFolder(files, chart)) return { chart, base };
  }
  return { base: root };
}
