import { LRUCache } from 'lru-cache';
import type { Files } from '../../base/files';
import { noReads, type Reads } from '../../base/reads';
import { recording, type Context } from '../../deployment/context';
import type { Deployment } from '../../deployment/deployment';
import { renderDeployment, type DeploymentOutput } from '../../deployment/render';
import type { Rendering } from '../../deployment/rendering';
import type { Resource } from '../../kube/resource';
import { BadSettings } from '../../settings/file';
import { isSameData } from '../../syntax/yaml/compare';
import type { Job } from '../check';
import type { FindingContext } from '../finding';

/** What fixes are tried against. It stands for one version of the files. */
export interface FixScope {
  readonly context: Context;
  /** Set where a revision that counts as deployed could not be read. */
  readonly isBaselineMissing: boolean;
  /** Every deployment that may read one of the files, also those that the settings leave out. */
  findReaders(files: readonly string[], edited: Files): Promise<ReadingDeployment[]>;
}

export interface ReadingDeployment {
  readonly job: Job;
  /** As it is declared after the edit; undefined where it is gone. */
  readonly after: Deployment | undefined;
  readonly isRedeclared: boolean;
}

/** What an edit does to one deployment. */
export interface Effect {
  readonly job: Job;
  readonly before: DeploymentOutput;
  /** For its problems and its values. The objects are in `changed`. */
  readonly after: DeploymentOutput;
  /** What the render read before the edit. */
  readonly reads: Reads;
  readonly changed: readonly ChangedObject[];
}

export interface ChangedObject {
  readonly rendering: Rendering;
  /** One of the two is undefined for an object that comes or goes. */
  readonly before: Resource | undefined;
  readonly after: Resource | undefined;
}

/** The fixes of one file are tried in turn, each on all that read it. */
const KEPT_RENDERS = 64;
const outputsByScope = new WeakMap<FixScope, LRUCache<string, { output: DeploymentOutput; reads: Reads }>>();

/** Undefined where the deployment turns out not to read the files. */
export async function findEffect(
  scope: FixScope,
  edited: Context,
  files: readonly string[],
  { job, after: redeclared, isRedeclared }: ReadingDeployment,
): Promise<Effect | undefined> {
  await edited.pause();
  const { output: before, reads } = await renderUnedited(scope, job);
  // One whose render stopped early has not read all that it would.
  const mayRead = before.problems.length > 0 || files.some((file) => reads.contents.has(edited.files.realPath(file)));
  if (!isRedeclared && !mayRead) return undefined;
  const after = redeclared ? await render(edited, redeclared) : { renderings: [], problems: [] };
  return { job, before, after, reads, changed: listChanged(before, after) };
}

/** For an edit that turns one object into `fixed`, and is known to do nothing else. */
export async function effectOnObject(
  scope: FixScope,
  job: Job,
  { rendering, resource }: FindingContext,
  fixed: readonly Resource[],
): Promise<Effect> {
  const { output, reads } = await renderUnedited(scope, job);
  const changed = pairChanged(rendering, [resource], fixed);
  return { job, before: output, after: output, reads, changed };
}

async function renderUnedited(
  scope: FixScope,
  { deployment }: Job,
): Promise<{ output: DeploymentOutput; reads: Reads }> {
  const outputs = outputsByScope.get(scope) ?? new LRUCache({ max: KEPT_RENDERS });
  outputsByScope.set(scope, outputs);
  let known = outputs.get(deployment.id);
  if (!known) {
    const reads = noReads();
    known = { output: await render(recording(scope.context, reads), deployment), reads };
    outputs.set(deployment.id, known);
  }
  return known;
}

async function render(context: Context, deployment: Deployment): Promise<DeploymentOutput> {
  try {
    return await renderDeployment(context, deployment);
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    return { renderings: [], problems: [{ at: error.at, kind: 'broken', reason: error.message }] };
  }
}

/** An edit within objects leaves them in their order, so they pair off by position. */
function listChanged(before: DeploymentOutput, after: DeploymentOutput): ChangedObject[] {
  const [old, now] = [before, after].map(({ renderings }) => renderings.filter(({ from }) => from.kind !== 'values'));
  return (old ?? []).flatMap((rendering, index) => {
    const edited = now?.[index]?.resources ?? [];
    // A repeated key stops kustomize, so its fix makes all of the overlay's objects appear.
    if (rendering.resources.length === 0) return [];
    return pairChanged(rendering, rendering.resources, edited);
  });
}

function pairChanged(rendering: Rendering, old: readonly Resource[], edited: readonly Resource[]): ChangedObject[] {
  return Array.from({ length: Math.max(old.length, edited.length) }, (_, position) => ({
    rendering,
    before: old[position],
    after: edited[position],
  })).filter(({ before, after }) => !isSameData(before?.root, after?.root));
}
