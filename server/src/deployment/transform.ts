import { dirname } from 'pathe';
import type { Problem } from '../base/problem';
import { resourcesIn, type Resource, type TracedDocument } from '../kube/resource';
import type { Addition, BuildRequest } from '../kustomize/request';
import { isSameData } from '../syntax/yaml/compare';
import { fieldOf, stringAt } from '../syntax/yaml/tree';
import { renderChartSource, upgradeRendering } from './chart';
import type { Context } from './context';
import {
  listChangingTransforms,
  type ChartSource,
  type Declaration,
  type KustomizeTransform,
  type ManifestsSource,
} from './deployment';
import { renderManifests } from './manifests';
import { buildOverlay, overlayRenderings, type Build } from './overlay';
import type { DeploymentOutput } from './render';
import { objectsIn, type Rendering } from './rendering';
import { valuesDocuments } from './values';

type Output = Omit<DeploymentOutput, 'problems'>;

/**
 * A source's objects after the kustomize transforms of its deployment, or without them where the build fails.
 * For a check, a namespace alone is not worth a build.
 */
export async function renderTransformed(
  context: Context,
  deployment: Declaration,
  purpose: 'check' | 'print',
): Promise<Output> {
  const { source } = deployment;
  const transforms = deployment.transforms.filter((transform) => transform.kind === 'kustomize');
  const isBuilt =
    purpose === 'print' || findOwnKustomization(source, transforms)
      ? transforms.length > 0
      : listChangingTransforms(deployment).length > 0;
  if (!isBuilt) return inNamespace(await renderSource(context, deployment), transforms);
  return source.kind === 'chart'
    ? transformChart(context, deployment, source, transforms)
    : transformManifests(context, deployment, source, transforms);
}

async function renderSource(context: Context, deployment: Declaration): Promise<Output> {
  const { source } = deployment;
  return source.kind === 'chart'
    ? renderChartSource(context, deployment, source)
    : { renderings: await renderManifests(context, deployment, source) };
}

/** The kustomization that the first transform is added to, as against one in a subfolder. */
function findOwnKustomization(
  source: Declaration['source'],
  [first]: readonly KustomizeTransform[],
): string | undefined {
  const [file, another] = source.kind === 'manifests' && source.files.length === 0 ? source.kustomizations : [];
  return file !== undefined && another === undefined && dirname(file) === first?.folder ? file : undefined;
}

async function transformManifests(
  context: Context,
  deployment: Declaration,
  source: ManifestsSource,
  transforms: readonly KustomizeTransform[],
): Promise<Output> {
  const own = findOwnKustomization(source, transforms);
  const plain = await renderManifests(context, deployment, { ...source, kustomizations: [] });
  const unread = plain.flatMap(({ problems }) => problems);
  const documents = listDocuments(objectsIn(plain));
  const isPartial = unread.length + deployment.problems.length > 0;
  const file = own ?? deployment.declaredAt.file;
  const listed = own ?? { documents, kustomizations: source.kustomizations, isPartial };
  const build = await buildOverlay(context, file, listed, asAdditions(context, transforms));
  const [rendering, ...values] = overlayRenderings(context, file, transforms[0]!.folder, build);
  if (!build.isBuilt)
    return withoutTransforms(await renderSource(context, deployment), transforms, rendering, isPartial);
  return { renderings: [{ ...rendering, problems: [...unread, ...rendering.problems] }, ...values] };
}

async function transformChart(
  context: Context,
  deployment: Declaration,
  source: ChartSource,
  transforms: readonly KustomizeTransform[],
): Promise<Output> {
  const output = renderChartSource(context, deployment, source);
  const [chart, ...values] = output.renderings;
  if (chart?.from.kind !== 'chart' || chart.resources.length === 0) return output;
  const isPartial = chart.problems.length + deployment.problems.length > 0;
  const patch = (documents: readonly TracedDocument[]): Promise<Build> =>
    patchChartOutput(context, chart.file, listDocuments(documents.flatMap(resourcesIn)), transforms, isPartial);
  const build = await patch(chart.from.render.documents);
  if (!build.isBuilt) {
    const [failed] = overlayRenderings(context, chart.file, transforms[0]!.folder, build);
    return withoutTransforms(output, transforms, failed, isPartial);
  }
  const resources = build.documents.flatMap(resourcesIn);

  let upgrade = upgradeRendering(context, deployment, chart);
  const upgraded = upgrade?.from.kind === 'chart' ? await patch(upgrade.from.render.documents) : undefined;
  const installed = new Set(build.documents.map(({ document }) => document.text));
  const changed = upgraded?.documents.filter(({ document }) => !installed.has(document.text)) ?? [];
  upgrade = upgrade && changed.length > 0 ? { ...upgrade, resources: changed.flatMap(resourcesIn) } : undefined;

  const patched: Rendering = {
    ...chart,
    from: { ...chart.from, patched: { text: build.text, upgrade } },
    resources,
    problems: [...chart.problems, ...build.problems],
    remotes: [...(chart.remotes ?? []), ...build.remotes],
  };
  return { ...output, renderings: [patched, ...values] };
}

/** Helm 4 hands a post-renderer the hooks too, and Helm 3 does not. Neither hands it `crds/` on an install. */
async function patchChartOutput(
  context: Context,
  file: string,
  all: readonly TracedDocument[],
  transforms: readonly KustomizeTransform[],
  isPartial: boolean,
): Promise<Build> {
  const buildWithout = async (left: readonly TracedDocument[]): Promise<Build> => {
    const source = { documents: all.filter((each) => !left.includes(each)), kustomizations: [], isPartial };
    const build = await buildOverlay(context, file, source, asAdditions(context, transforms));
    const text = [build.text, ...left.map(({ document }) => `${document.text}\n`)].join('---\n');
    return { ...build, documents: [...build.documents.map(unlessUnchanged), ...left], text };
  };
  const hooks = all.filter(({ document }) => fieldOf(document.root, 'metadata', 'annotations', 'helm.sh/hook'));
  if (transforms.some(({ skipsHooks }) => skipsHooks)) return buildWithout(hooks);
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

function listDocuments(resources: readonly Resource[]): TracedDocument[] {
  return [...new Set(resources.map(({ source }) => source))].filter(({ document }) => document.faults.length === 0);
}

function asAdditions(context: Context, transforms: readonly KustomizeTransform[]): BuildRequest['additions'] {
  return transforms.map(({ at, folder, fields }): Addition => {
    const entries = Object.entries(fields).map(([name, value]) => [name, valuesDocuments(context, value)[0]!] as const);
    return { at, folder, fields: new Map(entries) };
  });
}

/** The output as it was before a build that failed, with the reasons. */
function withoutTransforms(
  output: Output,
  transforms: readonly KustomizeTransform[],
  failed: Rendering,
  isPartial: boolean,
): Output {
  const known = new Set(output.renderings.flatMap((rendering) => rendering.problems.map(({ reason }) => reason)));
  // What is missing may be what a patch was aimed at.
  const excused = (problem: Problem): Problem =>
    isPartial && problem.kind === 'broken' ? { ...problem, kind: 'out-of-reach', need: 'transform' } : problem;
  const problems = failed.problems.filter(({ reason }) => !known.has(reason)).map(excused);
  const { renderings } = inNamespace(output, transforms);
  return { ...output, renderings: [...renderings, { ...failed, problems }], isUntransformed: true };
}

function inNamespace(output: Output, transforms: readonly KustomizeTransform[]): Output {
  const namespace = transforms.map(({ fields }) => stringAt(fields.namespace?.root)).findLast(Boolean);
  if (namespace === undefined) return output;
  const moved = (rendering: Rendering): Rendering =>
    rendering.from.kind === 'values'
      ? rendering
      : { ...rendering, resources: rendering.resources.map((resource) => ({ ...resource, namespace })) };
  return { ...output, renderings: output.renderings.map(moved) };
}
