import { isDeepStrictEqual } from 'node:util';
import { dirname, join, resolve } from 'pathe';
import { isToolSource, isWalkedType } from '../../base/file-types';
import { UnreadableFile } from '../../base/files';
import type { Host } from '../../base/host';
import { isInside, PathSet } from '../../base/paths';
import { UsageError } from '../../base/problem';
import type { Baseline } from '../../check/baseline';
import type { Context } from '../../deployment/context';
import { mainFileOf } from '../../deployment/deployment';
import { findGitRoot, findMergeBase, gitIn, resolveRevision, type Revision } from '../../workspace/git';
import { Inventory } from '../../workspace/inventory';
import { loadBaseline } from '../../workspace/load-baseline';
import type { FileFacts } from '../../workspace/scan';
import { listSurroundingFiles } from '../../workspace/surroundings';
import type { WorkItem } from '../../workspace/work-items';
import { Worklist } from '../../workspace/worklist';

export interface RepositoryView {
  context(): Omit<Context, 'inventory'>;
  /** Its own. */
  openFiles(): readonly string[];
  /** Whether unopened files are checked too. */
  isCheckedWhole(): boolean;
}

/** A template can be in hundreds of releases. A keystroke waits for so many, and the rest is background work. */
const MOST_FOR_A_FILE = 32;

/** A repository as one workspace folder sees it. It keeps its worklist in step with the disk and with git. */
export class Repository {
  readonly worklist: Worklist;
  baselines: readonly Baseline[] = [];
  /** Why a baseline is missing, where the user would expect one. */
  baselineFault: string | undefined;
  private walked = new Set<string>();
  private openScope = new PathSet([]);
  private readonly wholeScope: PathSet;
  private itemsByFile: { items: readonly WorkItem[]; byFile: Map<string, WorkItem[]> } | undefined;
  private readonly keptInBaselines: string[] = [];
  private gitConfig: string | undefined;
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly host: Host,
    readonly root: string,
    /** The workspace folder, or the part of it that is in this repository. With none, nothing is walked. */
    readonly folder: string | undefined,
    private readonly view: RepositoryView,
  ) {
    const inventory = new Inventory(view.context().documents);
    this.worklist = new Worklist(
      { context: view.context, unsaved: view.openFiles, onBadSettings: 'report' },
      inventory,
    );
    this.wholeScope = new PathSet(folder === undefined ? [] : [folder]);
  }

  /** What is kept checked. */
  get scope(): PathSet {
    return this.folder !== undefined && this.view.isCheckedWhole() ? this.wholeScope : this.openScope;
  }

  /** The YAML and JSON files of its workspace folder, as last walked. */
  get workspaceFiles(): string[] {
    return [...this.walked].filter((file) => this.wholeScope.contains(file) && !isToolSource(file));
  }

  /** The items that read a file or are declared in it, its own first. */
  itemsFor(file: string): readonly WorkItem[] {
    const items = this.worklist.listItems(this.scope);
    if (this.itemsByFile?.items !== items) this.itemsByFile = { items, byFile: new Map() };
    let found = this.itemsByFile.byFile.get(file);
    if (!found) {
      const paths = [file, this.view.context().files.realPath(file)];
      const reads = (input: string): boolean => paths.some((path) => isInside(input, path));
      const isOwn = ({ deployment }: WorkItem): number => Number(mainFileOf(deployment) === file);
      found = items
        .filter(({ task, node }) => task === 'check' && node.inputs.all.some(reads))
        .sort((a, b) => isOwn(b) - isOwn(a))
        .slice(0, MOST_FOR_A_FILE);
      this.itemsByFile.byFile.set(file, found);
    }
    return found;
  }

  /** What was read from a cluster goes out of date, so it does not outlast the file that it was read for. */
  endComparison(file: string): void {
    const { worklist } = this;
    if (worklist.isComparedWithCluster && this.itemsFor(file).some((item) => worklist.contextComparedFor(item)))
      worklist.setCluster(undefined);
  }

  /** Open files are in the inventory before the walk, and whether or not git ignores them. */
  followOpenFiles(): void {
    const { files } = this.view.context();
    const { inventory } = this.worklist;
    const open = this.view.openFiles();
    if (!isDeepStrictEqual(open, this.openScope.paths)) this.openScope = new PathSet(open);
    const wanted = new Set(open.flatMap((file) => [file, ...listSurroundingFiles(files, file)]));
    const isGone = (file: string): boolean =>
      !wanted.has(file) && (!this.walked.has(file) || files.kind(file) !== 'file');
    this.worklist.setFacts([
      ...inventory.files.filter(isGone).map((file) => [file, undefined] as const),
      ...[...wanted]
        .filter((file) => !inventory.factsOf(file))
        .map((file) => [file, inventory.scan(files, file)] as const),
    ]);
  }

  /** Whether a path that was made, changed or deleted calls for a new walk. A build's output does not. */
  mayBeChangedBy(path: string): boolean {
    const kind = this.host.disk.kind(path);
    if (kind === 'folder' || isWalkedType(path) || path.endsWith('.gitignore')) return true;
    return kind === undefined && [...this.walked].some((file) => isInside(path, file));
  }

  /** Walks it, and gives a file of each repository that lies inside its folder. */
  async walk(pause: () => Promise<void>): Promise<string[]> {
    const { folder, host, root } = this;
    if (folder === undefined) return [];
    const found = await host.walk(root);
    if (folder !== root && !found.some((file) => isInside(folder, file))) found.push(...(await host.walk(folder)));
    const roots = new Map<string, string>();
    const nested = new Map<string, string>();
    const scanned = new Map<string, FileFacts | undefined>();
    const { inventory } = this.worklist;
    for (const file of found) {
      await pause();
      const own = roots.get(dirname(file)) ?? findGitRoot(host.disk, dirname(file), folder) ?? root;
      roots.set(dirname(file), own);
      if (own === root) scanned.set(file, inventory.scan(this.view.context().files, file));
      else if (isInside(folder, file)) nested.set(own, file);
    }
    this.walked = new Set(scanned.keys());
    const { files } = this.view.context();
    // An open file may have been edited since its turn.
    for (const file of this.view.openFiles()) scanned.set(file, inventory.scan(files, file));
    this.worklist.setFacts(scanned);
    this.followOpenFiles();
    return [...nested.values()];
  }

  /** Reads the baselines again. True if `HEAD` or another of them has moved. */
  async refreshBaselines(setting: string, onGitChange: () => void): Promise<boolean> {
    const { host, root } = this;
    const [old, oldFault] = [this.baselines, this.baselineFault];
    const fresh: Baseline[] = [];
    let fault: string | undefined;
    if (setting !== '' && host.disk.kind(join(root, '.git'))) {
      await this.watchGit(onGitChange);
      this.followGitConfig();
      try {
        for await (const revision of this.listRevisions(setting)) {
          fresh.push(await loadBaseline(host, this.view.context().documents, root, revision));
        }
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        fault = error.message;
      }
    }
    const describe = ({ ref, commit, former, ignored }: Baseline): unknown => [
      ref,
      commit,
      [...former.keys()],
      ignored.paths,
    ];
    // What was kept may have been read before a checkout put the file back, and git then sees no change.
    const kept = this.keptInBaselines.splice(0);
    if (kept.length > 0) this.worklist.edited(kept, 'keep');
    else if (fault === oldFault && isDeepStrictEqual(old.map(describe), fresh.map(describe))) return false;
    [this.baselines, this.baselineFault] = [fresh, fault];
    // In a repository with no commit yet, nothing can have been deployed from one.
    const isUnborn = setting === 'auto' && fresh.length === 0;
    this.worklist.setBaselines(fresh, { isOneMissing: fault !== undefined && !isUnborn });
    return old.length > 0 && old[0]?.commit !== fresh[0]?.commit;
  }

  /** A baseline reads unchanged files from the disk, so until git is asked again it must keep what a save replaces. */
  keepInBaselines(file: string): void {
    for (const { former, files } of this.baselines) {
      try {
        if (former.has(file)) continue;
        this.keptInBaselines.push(file);
        files.set(file, files.bytes(file));
      } catch (error) {
        if (!(error instanceof UnreadableFile)) throw error;
      }
    }
  }

  dispose(): void {
    this.stopWatching?.();
  }

  /** Its remotes say which sources are this repository, and no editor reports changes in git's folder. */
  private followGitConfig(): void {
    const { host, gitConfig } = this;
    if (gitConfig === undefined) return;
    const old = host.disk.text(gitConfig);
    host.forget(gitConfig);
    if (host.disk.text(gitConfig) !== old) this.worklist.edited([gitConfig]);
  }

  /** By default both the last commit and the default branch may be what runs. */
  private async *listRevisions(setting: string): AsyncGenerator<Revision> {
    const git = gitIn(this.host, this.root);
    const first = await resolveRevision(git, setting === 'auto' ? 'HEAD' : setting);
    yield first;
    const mergeBase = setting === 'auto' ? await findMergeBase(git) : undefined;
    if (mergeBase && mergeBase.commit !== first.commit) yield mergeBase;
  }

  /** Every commit, checkout and fetch writes a file directly in git's own folder. A push moves only a remote branch. */
  private async watchGit(onChange: () => void): Promise<void> {
    if (this.stopWatching) return;
    const result = await this.host.run('git', ['rev-parse', '--absolute-git-dir', '--git-common-dir'], this.root);
    if (result?.status !== 0 || this.stopWatching) return;
    // A linked work tree has its own `HEAD`, and shares the rest.
    const [own = '', common = ''] = Buffer.from(result.stdout)
      .toString()
      .split(/\r?\n/)
      .map((each) => resolve(this.root, each));
    this.gitConfig = join(common, 'config');
    const folders = new Set([own, common, join(common, 'refs/heads'), join(common, 'refs/remotes/origin')]);
    const stops = [...folders].map((each) => this.host.watch(each, onChange));
    this.stopWatching = () => stops.forEach((stop) => stop());
  }
}
