import { dirname } from 'pathe';
import type { Problem } from '../base/problem';
import type { Addition } from '../kustomize/request';
import { stringAt } from '../syntax/yaml/tree';
import { renderChartSource } from './chart';
import type { Context } from './context';
import {
  listChangingTransforms,
  type ChartSource,
  type Declaration,
  type KustomizeTransform,
  type ManifestsSource,
} from './deployment';
import { renderManifests } from './manifests';
import { buildOverlay, overlayRenderings } from './overlay';
import { postRender } from './post-render';
import type { DeploymentOutput } from './render';
import { listSoundDocuments, objectsIn, type Rendering } from './rendering';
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
  const documents = listSoundDocuments(objectsIn(plain));
  const isPartial = unread.length + deployment.problems.length > 0;
  const file = own ?? deployment.declaredAt.file;
  const listed = own ?? { documents, kustomizations: source.kustomizations, isPartial };
  const build = await buildOverlay(context, file, listed, asAdditions(context, transforms));
  const [rendering, ...values] = overlayRenderings(context, file, undefined, build);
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
  if (!chart || objectsIn([chart]).length === 0) return output;
  const isPartial = chart.problems.length + deployment.problems.length > 0;
  const skipsHooks = transforms.some((transform) => transform.skipsHooks);
  const patched = await postRender(context, deployment, chart, {
    additions: asAdditions(context, transforms),
    isPartial,
    skipsHooks,
  });
  return patched.from.kind === 'chart'
    ? { ...output, renderings: [patched, ...values] }
    : withoutTransforms(output, transforms, patched, isPartial);
}

function asAdditions(context: Context, transforms: readonly KustomizeTransform[]): Addition[] {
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
