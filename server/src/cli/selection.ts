import { dirname, join, resolve } from 'pathe';
import type { Deploy } from '../kube/deploy';
import { KUSTOMIZATION_NAMES } from '../kustomize/kustomization';
import { overlayFiles, type Files } from '../base/files';
import { groupBy } from '../base/group';
import type { Host } from '../base/host';
import { foldersUpFrom, isInside } from '../base/paths';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import { readAccepted } from '../settings/accepted';
import { factsOf } from '../workspace/scan';
import { Inventory } from '../workspace/inventory';
import { searchTargetsOf, targetsOf, type ChartValues, type Target } from '../workspace/targets';
import type { Caches, Context } from '../deployment/context';
import { gitRootOf, loadBaseline } from '../workspace/git';

/** The name under which standard input appears, as if it were a file of the working folder. */
export const STANDARD_INPUT = '<stdin>';

/** What a command was asked to look at. Paths count from the working folder. */
export interface Selection extends Partial<ChartValues>, Pick<Deploy, 'method' | 'deployedWith'> {
  readonly paths: readonly string[];
  /** The text of standard input, where that is to be checked. */
  readonly input?: string;
  readonly since?: string;
  /** Lets `exclude` hide named files too, for a hook that names every changed file. */
  readonly forceExclude?: boolean;
  /** The file of accepted findings, in place of those that the settings name; false for none. */
  readonly accepted?: string | false;
}

export interface Job {
  readonly context: Context;
  readonly target: Target;
}

/** Turns paths into targets, each with the view of its own repository. Throws `UsageError` and `BadSettings`. */
export async function planJobs(host: Host, caches: Caches, selection: Selection): Promise<Job[]> {
  const { disk, workingFolder } = host;
  const existing = (path: string): string => existingPath(host, path);
  const accepted = selection.accepted && existing(selection.accepted);
  if (accepted) readAccepted(disk, accepted);
  const paths = selection.paths.map(existing);
  const values = { valuesFiles: (selection.valuesFiles ?? []).map(existing), set: selection.set ?? [] };
  const hasValues = values.valuesFiles.length + values.set.length > 0;
  const inputFile = join(workingFolder, STANDARD_INPUT);
  const files = selection.input === undefined ? disk : overlayFiles(disk, new Map([[inputFile, selection.input]]));
  if (selection.input !== undefined) paths.push(inputFile);

  const jobs: Job[] = [];
  for (const [root, named] of groupBy(paths, (path) => rootOf(files, workingFolder, path))) {
    const isGit = gitRootOf(files, root) === root;
    if (selection.since !== undefined && !isGit) {
      throw new UsageError(`--since needs a git repository, and ${printable(named[0])} is in none.`);
    }
    const { selected, surrounding } = await filesOf(host, files, isGit ? root : undefined, named);
    const facts = new Map(surrounding.map((file) => [file, factsOf(caches.documents, files, file)]));
    const bases = [...new Set([root, ...named.filter((path) => files.kind(path) === 'folder')])];
    const context: Context = {
      ...caches,
      host,
      files,
      workingFolder,
      helmCacheFolder: host.helmCacheFolder,
      inventory: new Inventory(caches.documents, { root, bases }, facts),
      flags: selection,
      accepted,
      named: new Set([...(selection.forceExclude ? [] : named), ...values.valuesFiles]),
      baseline: selection.since === undefined ? undefined : await loadBaseline(host, root, selection.since),
      chosenValues: () => (hasValues ? values : undefined),
      pause: () => Promise.resolve(),
    };
    const targets = await targetsOf(
      context,
      selected.filter((file) => file !== inputFile),
    );
    for (const target of targets) {
      const isValuesOfChart = target.kind === 'manifest' && values.valuesFiles.includes(target.file);
      if (!isValuesOfChart) jobs.push({ context, target });
    }
    if (named.includes(inputFile)) {
      jobs.push({
        context: { ...context, baseline: undefined },
        target: { kind: 'manifest', file: inputFile, mustParse: true },
      });
    }
  }
  if (hasValues && !jobs.some(({ target }) => target.kind === 'chart')) {
    throw new UsageError('-f and --set give values to a chart, and the paths hold none.');
  }
  return jobs;
}

/** Adds the search of each chart's switches. */
export function withSearches(jobs: readonly Job[]): Job[] {
  const searches = [...groupBy(jobs, ({ context }) => context)].flatMap(([context, own]) =>
    searchTargetsOf(
      context,
      own.map(({ target }) => target),
    ).map((target) => ({ context, target })),
  );
  return [...jobs, ...searches];
}

/** Makes a path that the user gave absolute. Throws `UsageError`. */
export function existingPath({ disk, workingFolder }: Host, path: string): string {
  const absolute = resolve(workingFolder, path);
  if (!disk.kind(absolute)) throw new UsageError(`${printable(path)}: there is no such file or folder.`);
  return absolute;
}

/** How far an overlay may reach, and where the paths of GitOps objects start. */
function rootOf(files: Files, workingFolder: string, path: string): string {
  const folder = files.kind(path) === 'folder' ? path : dirname(path);
  const isOverlay = KUSTOMIZATION_NAMES.some((name) => files.kind(join(folder, name)));
  const gitRoot = gitRootOf(files, folder);
  if (gitRoot !== undefined) return gitRoot;
  if (isInside(workingFolder, folder) && !(isOverlay && folder === workingFolder)) return workingFolder;
  // An overlay that is checked on its own has its base beside it, or beside its parent.
  return isOverlay ? dirname(dirname(folder)) : folder;
}

/** The files to check, and all those that may bear on them. Outside git nothing above the named paths is walked. */
async function filesOf(
  host: Host,
  files: Files,
  gitRoot: string | undefined,
  named: readonly string[],
): Promise<{ selected: string[]; surrounding: string[] }> {
  const inRepository = gitRoot === undefined ? [] : await host.walk(gitRoot);
  const selected = new Set<string>();
  const nearby = new Set<string>();
  for (const path of named) {
    const isFolder = files.kind(path) === 'folder';
    const known = isFolder ? inRepository.filter((file) => isInside(path, file)) : [path];
    for (const file of known.length > 0 ? known : await host.walk(path)) selected.add(file);
    const folder = isFolder ? path : dirname(path);
    for (const above of foldersUpFrom(folder)) for (const name of KUSTOMIZATION_NAMES) nearby.add(join(above, name));
    if (isFolder || path.endsWith(STANDARD_INPUT)) continue;
    for (const name of files.list(folder)) if (/\.(ya?ml|json)$/.test(name)) nearby.add(join(folder, name));
  }
  const isFile = (path: string): boolean => files.kind(path) === 'file';
  return {
    selected: [...selected].filter(isFile),
    surrounding: [...new Set([...inRepository, ...selected, ...nearby])].filter(isFile),
  };
}
