import { resourcesIn, type TracedDocument } from '../kube/resource';
import type { Addition } from '../kustomize/request';
import { isSameData } from '../syntax/yaml/compare';
import { fieldOf } from '../syntax/yaml/tree';
import { upgradeRendering } from './chart';
import type { Context } from './context';
import type { Declaration } from './deployment';
import { buildOverlay, overlayRenderings, type Build } from './overlay';
import { listSoundDocuments, type Rendering } from './rendering';

interface PostRenderers {
  readonly additions: readonly Addition[];
  /** Set where the chart may print other objects in a deploy. */
  readonly isPartial: boolean;
  readonly skipsHooks: boolean;
}

/** A chart's rendering after kustomize has patched its output. Where that fails, the overlay that was not built. */
export async function postRender(
  context: Context,
  deployment: Declaration,
  chart: Rendering,
  renderers: PostRenderers,
): Promise<Rendering> {
  const { from, file } = chart;
  if (from.kind !== 'chart') return chart;
  const build = await patchChartOutput(context, file, from.render.documents, renderers);
  if (!build.isBuilt) return overlayRenderings(context, file, undefined, build)[0];
  const upgrade = await patchUpgrade(context, upgradeRendering(context, deployment, chart), renderers, build);
  return {
    ...chart,
    from: { ...from, patched: { text: build.text, upgrade } },
    resources: build.documents.flatMap(resourcesIn),
    problems: [...chart.problems, ...build.problems],
    remotes: [...(chart.remotes ?? []), ...build.remotes],
  };
}

/** The objects that come out otherwise on an upgrade than on the install. */
async function patchUpgrade(
  context: Context,
  upgrade: Rendering | undefined,
  renderers: PostRenderers,
  install: Build,
): Promise<Rendering | undefined> {
  if (upgrade?.from.kind !== 'chart') return undefined;
  const build = await patchChartOutput(context, upgrade.file, upgrade.from.render.documents, renderers);
  if (!build.isBuilt) return upgrade;
  const installed = new Set(install.documents.map(({ document }) => document.text));
  const resources = build.documents.filter(({ document }) => !installed.has(document.text)).flatMap(resourcesIn);
  const from = { ...upgrade.from, patched: { text: build.text, upgrade: undefined } };
  return resources.length > 0 ? { ...upgrade, from, resources } : undefined;
}

/** Helm 4 hands a post-renderer the hooks too, and Helm 3 does not. Neither hands it `crds/` on an install. */
async function patchChartOutput(
  context: Context,
  file: string,
  printed: readonly TracedDocument[],
  { additions, isPartial, skipsHooks }: PostRenderers,
): Promise<Build> {
  const all = listSoundDocuments(printed.flatMap(resourcesIn));
  const buildWithout = async (left: readonly TracedDocument[]): Promise<Build> => {
    const source = { documents: all.filter((each) => !left.includes(each)), kustomizations: [], isPartial };
    const build = await buildOverlay(context, file, source, additions);
    const text = [build.text, ...left.map(({ document }) => `${document.text}\n`)].join('---\n');
    return { ...build, documents: [...build.documents.map(unlessUnchanged), ...left], text };
  };
  const hooks = all.filter(({ document }) => fieldOf(document.root, 'metadata', 'annotations', 'helm.sh/hook'));
  if (skipsHooks) return buildWithout(hooks);
  const build = await buildWithout([]);
  if (build.isBuilt || hooks.length === 0) return build;
  // kustomize refuses a hook with no name, or with that of another object. Such a release works only as under Helm 3.
  const withoutHooks = await buildWithout(hooks);
  return withoutHooks.isBuilt ? withoutHooks : build;
}

/** The chart's own document is traced character by character. */
function unlessUnchanged(output: TracedDocument): TracedDocument {
  const { root } = output.document;
  const input = output.divergences?.length ? undefined : output.inputOf?.(root!);
  return input && input.node === input.source.document.root && isSameData(input.node, root) ? input.source : output;
}
