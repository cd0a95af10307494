import { dirname, relative } from 'pathe';
import { foldersUpFrom, isInside } from '../../../base/paths';
import { startOfFile } from '../../../base/span';
import type { Resource } from '../../../kube/resource';
import type { Context } from '../../context';
import { listDeployedObjects } from '../../deployed-objects';
import { NO_MANIFESTS, type Declaration, type ManifestsSource } from '../../deployment';
import { listInputs } from '../../inputs';
import { renderDeployment } from '../../render';
import { identityOf } from '../../rendering';
import { SharedWork } from '../../shared-work';
import { declaredBy } from '../declaring-object';
import { listSyncedFiles } from '../synced-folder';
import { isKind, KUSTOMIZATION, REFERENCED_KINDS } from './kinds';
import { declareKustomization, listFolder } from './kustomization';
import { References, type Cluster } from './references';

/** A Kustomization, with the files that it reads. */
interface Member {
  readonly declaration: Declaration;
  readonly files: ReadonlySet<string>;
}

/** What is known of a cluster once all that can declare a Kustomization is rendered. */
interface Survey {
  objects: Resource[];
  /** The others. One is rendered only for an object that its files may hold. */
  readonly unrendered: Member[];
}

/** Only a Kustomization that keeps inventing others gets this far. */
const MOST_KUSTOMIZATIONS = 5000;
const MOST_ROUNDS = 64;

const surveys = new SharedWork<Survey>();
const renders = new SharedWork<Resource[]>();

/** The cluster that starts at a plain file or a kustomization, which nothing else deploys. */
export function openCluster(context: Context, root: string): Cluster {
  const home = foldersUpFrom(dirname(root)).find(
    (folder) => isInside(context.root, folder) && /(^|\/)clusters\/[^/]+$/.test(relative(context.root, folder)),
  );
  const isFolder = (name: string): boolean => context.files.kind(`${dirname(home!)}/${name}`) === 'folder';
  return {
    hasPeers: home !== undefined && context.files.list(dirname(home)).filter(isFolder).length > 1,
    async find(files, fits) {
      for (const start of listStarts(context, root, home)) {
        const survey = await surveys.get(context, JSON.stringify(start), (shared) => surveyCluster(shared, start));
        const found = await findIn(context, survey, files, fits);
        if (found.length > 0) return found;
      }
      return [];
    },
  };
}

/** With no `flux-system` Kustomization in the repository, what lies beside the root is taken to be applied with it. */
function* listStarts(context: Context, root: string, home: string | undefined): Generator<ManifestsSource> {
  if (context.inventory.kustomizationOf(context, root)) {
    yield { ...NO_MANIFESTS, kustomizations: [root] };
  } else {
    yield { ...NO_MANIFESTS, files: [root] };
    const files = listSyncedFiles(context, dirname(root)).filter((file) => dirname(file) === dirname(root));
    yield { ...NO_MANIFESTS, files };
  }
  if (home !== undefined) yield listFolder(context, home, () => false);
}

async function findIn(
  context: Context,
  { objects, unrendered }: Survey,
  files: readonly string[],
  fits: (resource: Resource) => boolean,
): Promise<Resource[]> {
  const found = objects.filter(fits);
  for (const { declaration } of unrendered.filter((member) => files.some((file) => member.files.has(file)))) {
    const key = JSON.stringify([declaration.source, declaration.transforms], (name, value: unknown) =>
      name === 'pairs' || name === 'aliasOf' ? undefined : value,
    );
    found.push(...(await renders.get(context, key, (shared) => renderObjects(shared, declaration))).filter(fits));
  }
  return found;
}

/** Like the controller, it leaves a Kustomization for later while another may still deploy what that refers to. */
async function surveyCluster(context: Context, source: ManifestsSource): Promise<Survey> {
  const survey: Survey = { objects: [], unrendered: [] };
  const done = new Set<string>();
  const idOf = (resource: Resource): string => `${identityOf(resource)} ${fileOf(resource)}`;
  let waiting: Resource[] = [];
  const deploy = async (declaration: Declaration): Promise<void> => {
    for (const object of await renderObjects(context, declaration))
      (isKind(object, KUSTOMIZATION) ? waiting : survey.objects).push(object);
  };
  await deploy(declareStart(context, source));
  for (let round = 0; waiting.length > 0 && round < MOST_ROUNDS && done.size < MOST_KUSTOMIZATIONS; round++) {
    const attempts = [];
    for (const resource of waiting) attempts.push({ resource, ...(await tryDeclaring(context, survey, resource)) });
    const bootstrap = attempts.find(({ resource, files }) => files.has(fileOf(resource)));
    if (bootstrap) {
      // It deploys these objects again, with its own patches and variables.
      const isElsewhere = (resource: Resource): boolean => !bootstrap.files.has(fileOf(resource));
      [waiting, survey.objects] = [waiting.filter(isElsewhere), survey.objects.filter(isElsewhere)];
    }
    const ready = bootstrap ? [bootstrap] : attempts.filter(({ isReady }) => isReady);
    for (const { resource, declaration, files } of ready.length > 0 ? ready : attempts) {
      done.add(idOf(resource));
      if (context.inventory.mayDeclareAnything(context, [...files])) await deploy(declaration);
      else survey.unrendered.push({ declaration, files });
    }
    waiting = waiting.filter((resource) => !done.has(idOf(resource)));
  }
  return survey;
}

async function tryDeclaring(
  context: Context,
  survey: Survey,
  resource: Resource,
): Promise<Member & { isReady: boolean }> {
  let isReady = true;
  const find: Cluster['find'] = async (files, fits) => {
    const found = await findIn(context, survey, files, fits);
    isReady &&= found.length > 0;
    return found;
  };
  const declaration = await declareKustomization(
    context,
    resource,
    new References(context, [], { find, hasPeers: false }),
  );
  return { declaration, files: new Set(listInputs(context, declaration).contents), isReady };
}

async function renderObjects(context: Context, declaration: Declaration): Promise<Resource[]> {
  const { built, unbuilt } = listDeployedObjects(context, declaration, await renderDeployment(context, declaration));
  return [...built, ...unbuilt].filter((each) => REFERENCED_KINDS.includes(each.kind) || isKind(each, KUSTOMIZATION));
}

function declareStart({ root }: Context, source: ManifestsSource): Declaration {
  const declaredAt = startOfFile(root);
  return {
    name: '',
    localId: '',
    tool: 'flux',
    declaredAt,
    source,
    transforms: [],
    deploy: {},
    basis: 'inferred',
    problems: [],
  };
}

function fileOf(resource: Resource): string {
  return declaredBy(resource).declaredAt.file;
}
