import { dirname, relative } from 'pathe';
import { groupBy } from '../base/group';
import { resolvesInside, UnreadableFile } from '../base/files';
import { isInside } from '../base/paths';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import type { Reads } from '../base/reads';
import { resourcesInFile, type Context } from '../deployment/context';
import type { Declaration } from '../deployment/deployment';
import type { DeploymentOutput } from '../deployment/render';
import { identityOf, kindAndNameOf, objectsIn, type Rendering } from '../deployment/rendering';
import type { Deploy } from '../kube/deploy';
import { keyedListsOf, repeatsBy } from '../kube/lists';
import type { Resource } from '../kube/resource';
import type { RemoteUse } from '../remote/source';
import { pathLikeness, type Baseline, type FormerDeployment } from './baseline';
import { renderFormer, type FormerObject, type FormerOutput } from './former-output';

/** What was deployed of one object at a baseline. "It did not exist" and "it could not be seen" are different answers. */
export type ObjectHistory =
  | { readonly kind: 'new' }
  /** `declared` is the manifest that was last deployed, where `version` is a live object. */
  | { readonly kind: 'known'; readonly version: FormerObject; readonly declared?: Resource }
  /** It may be new, or any of these. */
  | { readonly kind: 'ambiguous'; readonly versions: readonly FormerObject[] }
  /** `cause` is a clause. */
  | { readonly kind: 'unseen'; readonly cause: string };

/** The past of a deployment's objects. */
export interface History {
  /** The baseline, as it is named to the user. */
  readonly ref: string;
  /** Set where it is read from a cluster. */
  readonly isLive?: boolean;
  /** Why a part of the old version, which may bear on any object, cannot be seen. A clause. */
  readonly unseenCause: string | undefined;
  /** False where nothing that it depends on has changed. */
  readonly isChanged: boolean;
  /** Whether the deployment is known not to have existed. */
  readonly isNew: boolean;
  /** What the old version used, where that may differ from today's. */
  readonly remotes: readonly RemoteUse[];
  find(rendering: Rendering, resource: Resource): Promise<ObjectHistory>;
  /** Adds what the cluster shows of how an object is deployed. */
  refineDeploy?(rendering: Rendering, resource: Resource, stated: Deploy): Promise<Deploy>;
}

/** `reads` is what today's render read. */
export async function readHistory(
  context: Context,
  former: FormerDeployment,
  deployment: Declaration,
  output: DeploymentOutput,
  reads: Reads,
): Promise<History> {
  const { baseline, declaration } = former;
  const unseenCause = former.unseenCause ?? whyUnavailable(context, baseline, output, reads);
  if (!former.differs(reads)) {
    const unchanged = async (rendering: Rendering, resource: Resource): Promise<ObjectHistory> => ({
      kind: 'known',
      version: { rendering, resource, deploy: () => ({}) },
    });
    return { ref: baseline.ref, unseenCause, isChanged: false, isNew: false, remotes: [], find: unchanged };
  }
  const old = declaration && (await renderFormer(former, declaration));
  const failure = old && findNewFailure(old.problems, output.problems);
  const lack =
    old &&
    findNewFailure(
      output.problems.filter(({ need }) => need === 'values'),
      old.problems,
    );
  const current = groupBy(objectsIn(output.renderings), kindAndNameOf);
  return {
    ref: baseline.ref,
    unseenCause,
    isChanged: true,
    isNew: declaration === undefined && unseenCause === undefined,
    remotes: old?.remotes ?? [],
    async find(rendering, resource) {
      // The server makes up a new name for an object that has none.
      if (resource.name === '') return { kind: 'new' };
      const copies = inNamespaceOf(
        resource,
        namesakesIn(old, rendering, resource),
        current.get(kindAndNameOf(resource)),
      );
      // An old render that failed was never deployed, and one that lacked some input may have got any object wrong.
      const isDoubtful = failure && (copies.length === 0 || rendering.from.kind !== 'file');
      const isUnreadable = copies.some((copy) => copy.resource.source.document.faults.length > 0);
      if (isUnreadable) return { kind: 'unseen', cause: 'it was not valid YAML then' };
      if (isDoubtful) return { kind: 'unseen', cause: describeFailure(context, failure) };
      if (lack && copies.length > 0) return { kind: 'unseen', cause: "some of today's values were not applied" };
      if (copies.length === 0) return findElsewhere(context, former, deployment, rendering, resource);
      const inPlace = copies.filter((copy) => copy.rendering.file === rendering.file);
      const unchanged = copies.find((copy) => copy.resource.root === resource.root);
      if (unchanged) return { kind: 'known', version: unchanged };
      return knownIfSingle(inPlace.length > 0 ? inPlace : copies);
    },
  };
}

/** How the running version was deployed. The old side has its own method, and a duplicate rules out server-side. */
export function deployOver({ resource, rendering, deploy: deployThen }: FormerObject, deploy: Deploy): Deploy {
  const method = deployThen().method ?? deploy.method;
  const hasDuplicate = (): boolean =>
    keyedListsOf(rendering.table, resource).some(
      ({ keys, entries }) => !keys.isEmbedded && repeatsBy(entries, ({ identity }) => identity).length > 0,
    );
  const deployedWith = deploy.deployedWith ?? (method === 'server-side' && hasDuplicate() ? 'client-side' : method);
  return { ...deploy, deployedWith };
}

/** A problem of the old render that today's does not have. */
export function findNewFailure(old: readonly Problem[], current: readonly Problem[]): Problem | undefined {
  const reasons = new Set(current.map(({ reason }) => reason));
  return old.find(({ kind, reason }) => kind !== 'assumed' && !reasons.has(reason));
}

export function describeFailure({ workingFolder }: Context, { at, reason }: Problem): string {
  const [sentence = ''] = reason.split(/\.(?: |$)/);
  return `in ${quoted(relative(workingFolder, at.file))} of that time, ${sentence.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase())}`;
}

function whyUnavailable(
  { workingFolder, files, root }: Context,
  { ignored, unavailable }: Baseline,
  { renderings }: DeploymentOutput,
  { contents }: Reads,
): string | undefined {
  const named = (path: string): string => quoted(relative(workingFolder, path));
  const lost = unavailable.paths.length > 0 && [...contents].find((path) => unavailable.contains(path));
  if (lost) return `${named(lost)} is in a submodule or behind a link, whose content of that time is not here`;
  const sources = renderings.flatMap(({ from, file }) =>
    from.kind === 'chart' ? [from.request.chart, ...from.when.valuesFiles] : [file],
  );
  const leadsOut = (path: string): boolean => isInside(root, path) && !resolvesInside(files, root, path);
  const untracked = sources.find((path) => ignored.contains(path) || leadsOut(path));
  return untracked && `git does not track ${named(untracked)}`;
}

function namesakesIn(old: FormerOutput | undefined, { from }: Rendering, resource: Resource): readonly FormerObject[] {
  const isUpgrade = from.kind === 'chart' && from.request.isUpgrade;
  const key = kindAndNameOf(resource);
  return (isUpgrade ? old?.upgraded.get(key) : undefined) ?? old?.installed.get(key) ?? [];
}

/** An omitted namespace matches a stated one, unless another of today's objects has taken that. */
function inNamespaceOf(
  { namespace }: Resource,
  old: readonly FormerObject[],
  current: readonly Resource[] = [],
): readonly FormerObject[] {
  const same = old.filter(({ resource }) => resource.namespace === namespace);
  if (same.length > 0) return same;
  const taken = new Set(current.map((resource) => resource.namespace));
  return old.filter(({ resource }) => (!namespace || !resource.namespace) && !taken.has(resource.namespace));
}

function knownIfSingle(versions: readonly FormerObject[]): ObjectHistory {
  const [version, another] = versions;
  if (!version) return { kind: 'new' };
  return another ? { kind: 'ambiguous', versions } : { kind: 'known', version };
}

/** An object that its deployment did not have may have moved, or have a copy that was deployed in its place. */
async function findElsewhere(
  context: Context,
  former: FormerDeployment,
  { tool }: Declaration,
  rendering: Rendering,
  resource: Resource,
): Promise<ObjectHistory> {
  const own = rendering.from.kind === 'file' ? rendering.file : resource.source.originOf(resource.root).file;
  const [certain, possible]: [FormerObject[], FormerObject[]] = [[], []];
  for (const declaration of former.findOthers(resource.name)) {
    const old = await renderFormer(former, declaration);
    for (const copy of inNamespaceOf(resource, namesakesIn(old, rendering, resource))) {
      const { file, from } = copy.rendering;
      const isPlain = from.kind === 'file';
      const hasLeft =
        !isPlain || !resourcesInFile(context, file).some((each) => identityOf(each) === identityOf(copy.resource));
      const isNear = rendering.from.kind === 'file' && dirname(file) === dirname(own);
      if (isPlain && (isNear || (hasLeft && rendering.from.kind === 'file'))) certain.push(copy);
      // A copy that another GitOps object still syncs, or that an overlay builds on, is another object.
      else if (hasLeft || (rendering.from.kind === 'file' && !(tool && declaration.tool))) possible.push(copy);
    }
  }
  const likeness = ({ rendering: { file } }: FormerObject): number => pathLikeness(own, file);
  const nearest = certain.filter((copy) => likeness(copy) === Math.max(...certain.map(likeness)));
  if (nearest.length > 0) return knownIfSingle(nearest);
  if (possible.length > 0) return { kind: 'ambiguous', versions: possible };
  for (const [file, content] of former.baseline.former) {
    if (content instanceof UnreadableFile && /\.ya?ml$/.test(file) && !context.files.kind(file))
      return { kind: 'unseen', cause: describeFailure(context, content.problem) };
  }
  return { kind: 'new' };
}
