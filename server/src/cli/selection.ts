import { homedir } from 'node:os';
import { dirname, join, normalize, resolve } from 'pathe';
import { EditedFiles } from '../base/edited-files';
import type { Files } from '../base/files';
import { groupBy } from '../base/group';
import type { Host } from '../base/host';
import { isInside, PathSet } from '../base/paths';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import type { Cluster } from '../cluster/cluster';
import type { Caches, Context } from '../deployment/context';
import { STANDARD_INPUT, type ChartValues } from '../deployment/deployment';
import type { Deploy } from '../kube/deploy';
import { KUSTOMIZATION_NAMES } from '../kustomize/kustomization';
import { readAccepted } from '../settings/accepted';
import { KnownFiles } from '../workspace/cache/known-files';
import { ResultCache } from '../workspace/cache/result-cache';
import { findGitRoot, gitIn, resolveRevision } from '../workspace/git';
import { Inventory } from '../workspace/inventory';
import { loadBaseline } from '../workspace/load-baseline';
import type { Workspace } from '../workspace/report';
import { scanFile, type FileFacts } from '../workspace/scan';
import type { Shard } from '../workspace/shard';
import { listSurroundingFiles } from '../workspace/surroundings';
import { Worklist } from '../workspace/worklist';

/** What a command was asked to look at. Paths count from the working folder. */
export interface Selection extends Partial<ChartValues>, Pick<Deploy, 'method' | 'deployedWith'> {
  readonly paths: readonly string[];
  /** The text of standard input, where that is to be checked. */
  readonly input?: string;
  readonly since?: string;
  /** In place of `since`. */
  readonly cluster?: Cluster;
  /** The part of the deployments that `check` is to take. */
  readonly shard?: Shard;
  /** Lets `exclude` hide named files too, for a hook that names every changed file. */
  readonly forceExclude?: boolean;
  /** The file of accepted findings, in place of those that the settings name; false for none. */
  readonly accepted?: string | false;
  /** Lets results be kept between runs. The command must change no file of the repository. */
  readonly usesCache?: boolean;
}

/** A worklist for each repository that the paths lie in. Throws `UsageError` and `BadSettings`. */
export async function openWorkspaces(
  host: Host,
  caches: Caches,
  selection: Selection,
): Promise<[Workspace, ...Workspace[]]> {
  const { disk, workingFolder } = host;
  const existing = (path: string): string => existingPath(host, path);
  const accepted = selection.accepted && existing(selection.accepted);
  if (accepted) readAccepted(disk, accepted);
  const paths = selection.paths.map(existing);
  const values = { valuesFiles: (selection.valuesFiles ?? []).map(existing), set: selection.set ?? [] };
  const hasValuesFlags = values.valuesFiles.length + values.set.length > 0;
  const inputFile = join(workingFolder, STANDARD_INPUT);
  const files = selection.input === undefined ? disk : new EditedFiles(disk, [[inputFile, selection.input]]);
  if (selection.input !== undefined) paths.push(inputFile);

  const store = selection.usesCache ? host.openResultStore() : undefined;
  const workspaces: Workspace[] = [];
  for (const [root, named] of groupBy(paths, (path) => findRoot(files, workingFolder, path))) {
    const isGit = files.kind(join(root, '.git')) !== undefined;
    if (selection.since !== undefined && !isGit) {
      throw new UsageError(`--since needs a git repository, and ${printable(named[0])} is in none.`);
    }
    const scope = new PathSet([...new Set([...named, ...named.map((path) => files.realPath(path))])]);
    const context: Omit<Context, 'inventory'> = {
      ...caches,
      files,
      root,
      bases: [...new Set([root, ...named.filter((path) => files.kind(path) === 'folder')])],
      workingFolder,
      helmFolders: host.helmFolders,
      cacheFolder: host.cacheFolder,
      flags: { method: selection.method, deployedWith: selection.deployedWith },
      accepted,
      named: new Set(named),
      neverExcluded: new Set([...(selection.forceExclude ? [] : named), ...values.valuesFiles]),
      hasValuesFlags,
      chosenValues: (chart, declaring) =>
        hasValuesFlags && scope.overlaps([chart, ...declaring]) ? values : undefined,
      pause: () => Promise.resolve(),
    };
    const known = store && new KnownFiles(store, disk, root);
    const facts = new Map<string, FileFacts>();
    for (const file of await listFiles(host, files, isGit || isProject(host, root, named) ? root : undefined, named)) {
      if (files.kind(file) !== 'file') continue;
      const isKept = known && file !== inputFile;
      facts.set(file, isKept ? known.scan(caches.documents, file) : scanFile(caches.documents, files, file));
    }
    const inventory = new Inventory(caches.documents, facts);
    // Nothing is kept that was made from a cluster, a pipe or the values on the command line.
    const isOnlyOfFiles =
      !selection.cluster &&
      !hasValuesFlags &&
      !named.some((path) => path === inputFile || /^\/(dev|proc)\//.test(path));
    const cache = known && isOnlyOfFiles ? new ResultCache(store, context, inventory, known) : undefined;
    const view = { context: () => context, unsaved: () => [], onBadSettings: 'throw', cache } as const;
    const worklist = new Worklist(view, inventory);
    if (selection.since !== undefined) {
      const revision = await resolveRevision(gitIn(host, root), selection.since);
      worklist.setBaselines([await loadBaseline(host, caches.documents, root, revision)]);
    }
    workspaces.push({ worklist, scope, cache });
  }
  const hasChart = ({ worklist, scope }: Workspace): boolean =>
    worklist.listItems(scope).some(({ deployment: { source } }) => source.kind === 'chart' && source.isChosen);
  if (hasValuesFlags && !workspaces.some(hasChart)) {
    throw new UsageError('-f and --set give values to a chart, and the paths hold none.');
  }
  return workspaces as [Workspace, ...Workspace[]];
}

/** Makes a path that the user gave absolute. Throws `UsageError`. */
export function existingPath({ disk, workingFolder }: Host, path: string): string {
  const absolute = resolve(workingFolder, path);
  if (!disk.kind(absolute)) throw new UsageError(`${printable(path)}: there is no such file or folder.`);
  return absolute;
}

/** How far an overlay may reach, and where the paths of GitOps objects start. */
function findRoot(files: Files, workingFolder: string, path: string): string {
  const folder = files.kind(path) === 'folder' ? path : dirname(path);
  const isOverlay = KUSTOMIZATION_NAMES.some((name) => files.kind(join(folder, name)));
  const gitRoot = findGitRoot(files, folder, workingFolder);
  if (gitRoot !== undefined) return gitRoot;
  if (isInside(workingFolder, folder) && !(isOverlay && folder === workingFolder)) return workingFolder;
  // An overlay that is checked on its own has its base beside it, or beside its parent.
  return isOverlay ? dirname(dirname(folder)) : folder;
}

/** Outside git the working folder stands for the repository, unless it is the home folder or above. */
function isProject({ workingFolder }: Host, root: string, named: readonly string[]): boolean {
  return (
    root === workingFolder &&
    !isInside(root, normalize(homedir())) &&
    !named.every((path) => path.endsWith(STANDARD_INPUT))
  );
}

/** The files to check, and all those that may bear on them. With no `root`, nothing above the named paths is walked. */
async function listFiles(
  host: Host,
  files: Files,
  root: string | undefined,
  named: readonly string[],
): Promise<Set<string>> {
  const inRepository = root === undefined ? [] : await host.walk(root);
  const found = new Set(inRepository);
  for (const path of named) {
    const isFolder = files.kind(path) === 'folder';
    const isWalked = isFolder && inRepository.some((file) => isInside(path, file));
    for (const file of isFolder && !isWalked ? await host.walk(path) : [path]) found.add(file);
    if (path.endsWith(STANDARD_INPUT)) continue;
    for (const file of listSurroundingFiles(files, path)) found.add(file);
    const siblings = isFolder || root !== undefined ? [] : files.list(dirname(path));
    for (const name of siblings) if (/\.(ya?ml|json)$/.test(name)) found.add(join(dirname(path), name));
  }
  return found;
}
