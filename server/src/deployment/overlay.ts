import { groupBy } from '../base/group';
import { resourcesIn } from '../kube/resource';
import type { OverlayBuild } from '../kustomize/build';
import { NotAvailable, unavailableFor } from '../kustomize/omissions';
import { entryId, placeId } from '../kustomize/plan';
import type { BuildRequest } from '../kustomize/request';
import { sourceKey, type RemoteUse } from '../remote/source';
import type { Context } from './context';
import type { Rendering } from './rendering';
import { tableFor } from './schema';
import { inflateChart, type InflatedChart } from './tools/kustomize/helm-charts';
import { locateUrl } from './tools/kustomize/remote-bases';

export interface Build extends OverlayBuild {
  /** The remote bases, files and charts that it met. */
  readonly remotes: readonly RemoteUse[];
  readonly charts: readonly InflatedChart[];
}

/** Runs kustomize, with local copies of what is remote and with charts rendered. `file` is the one whose settings apply. */
export async function buildOverlay(
  context: Context,
  file: string,
  source: BuildRequest['source'],
  additions?: BuildRequest['additions'],
): Promise<Build> {
  const met: RemoteUse[] = [];
  // A build may take several runs.
  const charts = new Map<string, InflatedChart>();
  const build = await context.buildOverlay(context.files, {
    root: context.root,
    table: tableFor(context, file, []),
    reads: context.reads,
    source,
    additions,
    locateUrl: (reference) => locateUrl(context, met, reference),
    renderChart(wanted) {
      const key = `${entryId(wanted.holder, wanted.entry.node)} ${wanted.local} ${wanted.namespace}`;
      const inflated = charts.get(key) ?? inflateChart(context, file, wanted);
      charts.set(key, inflated);
      met.push(...inflated.remotes);
      if (!inflated.chart) throw new NotAvailable(unavailableFor(inflated.problems[0]!));
      return inflated;
    },
  });
  const uses = groupBy(met, (use) => sourceKey(use.source) + placeId(use.at));
  return { ...build, remotes: [...uses.values()].map(([use]) => use), charts: [...charts.values()] };
}

/** Its objects, then the inline values of its charts. */
export function overlayRenderings(
  context: Context,
  file: string,
  folder: string | undefined,
  build: Build,
): [Rendering, ...Rendering[]] {
  const resources = build.documents.flatMap(resourcesIn);
  const charts = build.charts.flatMap(({ chart }) => chart ?? []);
  const objects: Rendering = {
    from: { kind: 'overlay', folder, text: build.isBuilt ? build.text : undefined, charts },
    file,
    resources,
    problems: build.problems,
    remotes: build.remotes,
    table: tableFor(context, file, resources),
  };
  return [objects, ...build.charts.map(({ values }) => values)];
}
