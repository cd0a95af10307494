import { join, relative } from 'pathe';
import picomatch from 'picomatch';
import type { Files } from '../base/files';
import { PathSet } from '../base/paths';
import { UsageError } from '../base/problem';
import { FileChanges, noReads, type Reads } from '../base/reads';
import { startOfFile } from '../base/span';
import type { Baseline } from '../check/baseline';
import { Cancelled, failedJob, runJob, type Inspection, type Job } from '../check/check';
import { asDeployed, isComparedWith, type ClusterBaseline } from '../check/cluster-history';
import type { FixScope, ReadingDeployment } from '../check/fix/effects';
import type { CheckResult } from '../check/result';
import type { Cluster } from '../cluster/cluster';
import type { Context } from '../deployment/context';
import { mainFileOf, needsKustomize } from '../deployment/deployment';
import { restoreValues } from '../deployment/omitted-values';
import { recordPath } from '../remote/cache';
import type { RemoteSource, RemoteUse } from '../remote/source';
import { BadSettings } from '../settings/file';
import { forEachAhead } from './ahead';
import type { ResultCache } from './cache/result-cache';
import { listUnboundedReaders } from './candidates';
import { FormerGraph } from './former-graph';
import { Graph, type RelatedGraph } from './graph';
import type { Inventory } from './inventory';
import { chartOf, groupByChart, listItems, type WorkItem } from './work-items';
import { pairReleases } from './pair-releases';
import { EVERYTHING, Results, type Invalidation } from './results';
import type { FileFacts } from './scan';
import { selectNodes } from './selection';
import type { TreeNode } from './tree';

/** The view that a worklist's owner gives it, as it is now. */
export interface WorklistView {
  context(): Omit<Context, 'inventory'>;
  /** The files whose text in the view may not be what the disk has. */
  unsaved(): readonly string[];
  /** An editor shows bad settings as a finding. A command stops at them. */
  readonly onBadSettings: 'report' | 'throw';
  /** Only for a view that nothing but a download changes. */
  readonly cache?: ResultCache;
}

export type OnProgress = (done: number, total: number, file: string) => void;

const ITEMS_BETWEEN_SHRINKS = 100;

interface KeyedResult {
  readonly key: string;
  readonly result: CheckResult;
}

/** What there is to check in one repository, and the results. It serves the commands and the editor alike. */
export class Worklist {
  readonly graph: Graph;
  private isBaselineMissing = false;
  private baselines: readonly Baseline[] = [];
  private cluster: ClusterBaseline | undefined;
  private formerGraphs: readonly FormerGraph[] | undefined = [];
  private currentFixScope: FixScope | undefined;
  private lastEditedFiles: PathSet | undefined;
  private readonly results = new Results<KeyedResult>();
  private readonly itemsByScope = new WeakMap<PathSet, { trees: readonly unknown[]; items: WorkItem[] }>();
  private readonly discoveryScopes = new WeakMap<PathSet, { baselines: readonly Baseline[]; scope: PathSet }>();

  constructor(
    private readonly view: WorklistView,
    readonly inventory: Inventory,
    related?: RelatedGraph,
  ) {
    this.graph = new Graph(() => this.context, inventory, related, view.cache);
  }

  get context(): Context {
    return { ...this.view.context(), inventory: this.inventory };
  }

  /** The same repository under edits that are not written. Tell it of each with `edited`. */
  fork(files: Files, edited: () => readonly string[]): Worklist {
    const context = { ...this.view.context(), files };
    const view = {
      ...this.view,
      context: () => context,
      unsaved: () => [...this.view.unsaved(), ...edited()],
      cache: undefined,
    };
    const differs = (reads: Reads): boolean => new FileChanges(files, edited()).affects(reads);
    const fork = new Worklist(view, this.inventory, { graph: this.graph, differs });
    fork.setBaselines(this.baselines, { isOneMissing: this.isBaselineMissing });
    fork.cluster = this.cluster;
    return fork;
  }

  /** The text of some files has changed. Gives the ids of the results that are now stale. */
  edited(files: readonly string[], facts: 'rescan' | 'keep' = 'rescan'): string[] {
    const view = this.view.context().files;
    const known = facts === 'rescan' ? files.filter((file) => this.inventory.factsOf(file)) : [];
    const keys = known.flatMap((file) => this.inventory.update(file, this.inventory.scan(view, file) ?? {}));
    return this.invalidate(new FileChanges(view, [...files, ...keys]));
  }

  /** Files or whole folders have come or gone. */
  createdOrDeleted(paths: readonly string[]): string[] {
    return this.invalidate(new FileChanges(this.view.context().files, [], paths));
  }

  /** The cache has other content for some sources. */
  downloaded(sources: readonly RemoteSource[]): void {
    const { cacheFolder } = this.view.context();
    this.view.cache?.forgetAnswers();
    // What was rendered of a baseline is kept under that object.
    [this.baselines, this.formerGraphs] = [this.baselines.map((baseline) => ({ ...baseline })), undefined];
    this.edited(
      sources.map((source) => join(cacheFolder, recordPath(source))),
      'keep',
    );
  }

  listFormerRemotes(scope: PathSet): RemoteUse[] {
    return this.formers.flatMap((former) => former.listGoneRemotes(scope));
  }

  /** Brings the inventory up to date. Undefined removes a file. */
  setFacts(facts: Iterable<readonly [string, FileFacts | undefined]>): string[] {
    const keys = [...facts].flatMap(([file, each]) => this.inventory.update(file, each));
    if (keys.length === 0) return [];
    this.formerGraphs = undefined;
    return this.invalidate(new FileChanges(this.view.context().files, [...new Set(keys)]));
  }

  settingsChanged(): void {
    this.formerGraphs = undefined;
    this.invalidate(EVERYTHING);
  }

  /** `isOneMissing` says that a revision which counts as deployed could not be read. */
  setBaselines(baselines: readonly Baseline[], { isOneMissing = false } = {}): void {
    const { files } = this.view.context();
    // Nothing else is compared with a baseline, so nothing else depends on one.
    const differing = [...this.baselines, ...baselines].flatMap(({ former, ignored, unavailable }) => [
      ...former.keys(),
      ...ignored.paths,
      ...unavailable.paths,
    ]);
    [this.baselines, this.isBaselineMissing, this.currentFixScope] = [baselines, isOneMissing, undefined];
    this.formerGraphs = undefined;
    this.results.invalidate(new FileChanges(files, this.view.unsaved(), differing));
  }

  /** From now on what runs in a cluster counts as deployed, in place of any revision. Throws `UsageError`. */
  async compareWith(cluster: Cluster, scope: PathSet): Promise<void> {
    await this.discoverAll(scope);
    this.setCluster(await pairReleases(this.context, cluster, this.graph.nodes, this.listItems(scope)));
  }

  /**
   * The same for some items, until a file that they read changes. All that they need is read now, and nothing later.
   * Throws `UsageError` and `BadSettings`.
   */
  async compareOnceWith(cluster: Cluster, items: readonly WorkItem[]): Promise<void> {
    const { context } = this;
    const paired = await pairReleases(context, cluster, this.graph.nodes, items);
    const baseline = { ...paired, only: new Set(items.map(({ id }) => id)) };
    for (const item of items) await runJob(context, await this.jobOf(item, baseline));
    cluster.close();
    this.setCluster(baseline);
  }

  get isComparedWithCluster(): boolean {
    return this.cluster !== undefined;
  }

  /** The context that an item is compared with. */
  contextComparedFor({ id }: WorkItem): string | undefined {
    return isComparedWith(this.cluster, id) ? this.cluster?.cluster.context : undefined;
  }

  setCluster(baseline: ClusterBaseline | undefined): void {
    const both = [this.cluster, baseline];
    [this.cluster, this.currentFixScope] = [baseline, undefined];
    this.results.discard((id) => both.some((each) => isComparedWith(each, id)));
  }

  /** The renders that are due before it is known what deploys a scope, now and at each baseline. */
  listDiscoveries(scope: PathSet): { graph: Graph; nodes: TreeNode[] }[] {
    return [this.graph, ...this.formers.map((former) => former.graph)]
      .map((graph) => ({ graph, nodes: graph.listUndiscovered(this.discoveryScope(scope)) }))
      .filter(({ nodes }) => nodes.length > 0);
  }

  async discoverAll(scope: PathSet, onProgress?: OnProgress): Promise<void> {
    for (let [due] = this.listDiscoveries(scope); due; [due] = this.listDiscoveries(scope)) {
      await due.graph.discoverAll(this.discoveryScope(scope), 'for-checks', ({ deployment }) =>
        onProgress?.(0, 0, mainFileOf(deployment)),
      );
    }
  }

  /** What must be checked for a scope, as far as that is discovered. The same array for as long as it holds. */
  listItems(scope: PathSet): readonly WorkItem[] {
    const { formers } = this;
    const trees = [this.graph.nodes, ...formers.map(({ graph }) => graph.nodes)];
    let known = this.itemsByScope.get(scope);
    if (known?.trees.length !== trees.length || known.trees.some((nodes, index) => nodes !== trees[index])) {
      known = { trees, items: listItems(this.context, this.inventory, this.graph.nodes, scope, formers) };
      this.itemsByScope.set(scope, known);
    }
    return known.items;
  }

  /** Undefined where it has none, or a stale one. */
  resultOf({ id, key, node }: WorkItem): CheckResult | undefined {
    const checked = this.results.fresh(id);
    return checked?.key === key && this.graph.isCurrent(node) ? checked.result : undefined;
  }

  /** Lets go of the results of items that are no longer wanted. */
  retain(ids: ReadonlySet<string>): void {
    this.results.retain((id) => ids.has(id));
  }

  /** Checks one item, and stores the result. Undefined where its files change meanwhile. */
  async check(item: WorkItem, overrides: Partial<Context> = {}): Promise<Inspection | undefined> {
    const outer = { ...this.context, ...overrides };
    let inspection: Inspection | undefined;
    try {
      const checked = await this.results.compute(item.id, async (reads, isOutdated) => {
        const pause = async (): Promise<void> => {
          await outer.pause();
          if (isOutdated()) throw new Cancelled();
        };
        inspection = await this.run({ ...outer, pause }, await this.jobOf(item), reads);
        return { key: item.key, result: inspection.result };
      });
      if (checked) this.followChildren(item, checked.result);
      if (checked && this.view.cache && this.isUntouched(item, checked.result))
        this.view.cache.keepResult(item, checked.result);
      return checked && inspection;
    } catch (error) {
      if (error instanceof Cancelled) return undefined;
      throw error;
    }
  }

  /** Checks one item for what its findings were made from, and stores nothing. */
  async inspect(item: WorkItem): Promise<Inspection> {
    return this.run(this.context, await this.jobOf(item));
  }

  /** Discovers and checks all of a scope that has no result. */
  async checkAll(scope: PathSet, isWanted: (item: WorkItem) => boolean, onProgress?: OnProgress): Promise<WorkItem[]> {
    for (;;) {
      await this.discoverAll(scope, onProgress);
      const items = this.listItems(scope).filter(isWanted);
      const missing = items.filter((item) => !this.resultOf(item));
      if (missing.length === 0) return items;
      const due = groupByChart(missing.filter((item) => !this.recall(item)));
      let done = 0;
      let chart: string | undefined;
      await forEachAhead(
        due,
        ({ deployment }) => needsKustomize(deployment),
        (item) => {
          done++;
          onProgress?.(done - 1, due.length, mainFileOf(item.deployment));
          const isNewChart = chartOf(item) !== undefined && chartOf(item) !== chart;
          if (isNewChart || done % ITEMS_BETWEEN_SHRINKS === 0) this.context.shrinkCaches();
          chart = chartOf(item) ?? chart;
          return this.check(item);
        },
      );
    }
  }

  /** The same object for as long as nothing changes. */
  fixScope(): FixScope {
    return (this.currentFixScope ??= {
      context: this.context,
      isBaselineMissing: this.isBaselineMissing,
      findReaders: (files, edited) => this.findReaders(files, edited),
    });
  }

  /** Takes an item's result from an earlier run, if that still holds. */
  private recall(item: WorkItem): boolean {
    const result = this.view.cache?.findResult(item);
    if (!result || !this.isUntouched(item, result)) return false;
    this.results.set(item.id, { key: item.key, result }, result.reads);
    this.followChildren(item, result);
    return true;
  }

  /** What has changed since a baseline is always checked afresh. */
  private isUntouched({ node, isCompared }: WorkItem, { reads }: CheckResult): boolean {
    return !isCompared || this.formers.every((former) => former.isUntouched(node, reads));
  }

  private followChildren({ node }: WorkItem, { hasChildren }: CheckResult): void {
    if (hasChildren) for (const graph of [this.graph, ...this.formers]) graph.expectChildren(node);
  }

  private async findReaders(files: readonly string[], edited: Files): Promise<ReadingDeployment[]> {
    const scope = this.scopeOfFiles(files);
    await this.discoverAll(scope);
    await this.graph.discoverAll(scope, 'for-fixes');
    const mayRead = ({ deployment: { possibleInputs } }: TreeNode): boolean =>
      possibleInputs !== undefined &&
      files.some((file) => picomatch.isMatch(relative(this.context.root, file), [...possibleInputs], { dot: true }));
    const selected = [
      ...new Set([...selectNodes(this.graph.nodes, scope), ...listUnboundedReaders(this.graph.nodes).filter(mayRead)]),
    ];
    const reads = (node: TreeNode): boolean =>
      mayRead(node) ||
      scope.overlaps(node.inputs.contents) ||
      (node.deployment.source.kind === 'chart' && scope.overlaps(node.inputs.declaration));
    const mayBeRedeclared = ({ parent, inputs, deployment }: TreeNode): boolean =>
      parent
        ? scope.overlaps([...inputs.declaration, ...parent.inputs.contents])
        : deployment.basis === 'declared' && deployment.tool !== 'helm' && scope.overlaps(inputs.declaration);
    let after: ReadonlyMap<string, TreeNode> | undefined;
    if (selected.some(mayBeRedeclared)) {
      const changes = new FileChanges(edited, files);
      const context = { ...this.context, files: edited };
      const graph = new Graph(() => context, this.inventory, {
        graph: this.graph,
        differs: (each) => changes.affects(each),
      });
      await graph.discoverAll(scope, 'for-fixes');
      after = new Map(graph.nodes.map((node) => [node.deployment.id, node]));
    }
    const readers: ReadingDeployment[] = [];
    for (const node of selected) {
      const redeclared = after ? after.get(node.deployment.id) : node;
      const isRedeclared = redeclared?.contentKey !== node.contentKey;
      if (node.isBootstrap || !(isRedeclared || reads(node))) continue;
      const job = await this.jobOf({ task: 'check', deployment: node.deployment, shownIn: [], node, isCompared: true });
      const deployment = redeclared && asDeployed(job.cluster, await restoreValues(redeclared.deployment));
      readers.push({ job, after: deployment, isRedeclared });
    }
    return readers;
  }

  /** A file has many fixes, and what is known of a scope goes by the object. */
  private scopeOfFiles(files: readonly string[]): PathSet {
    const paths = files.flatMap((file) => [file, this.view.context().files.realPath(file)]);
    if (this.lastEditedFiles?.paths.join() !== paths.join()) this.lastEditedFiles = new PathSet(paths);
    return this.lastEditedFiles;
  }

  private invalidate(change: Invalidation): string[] {
    this.currentFixScope = undefined;
    this.graph.invalidate(change);
    const stale = this.results.invalidate(change);
    if (stale.some((id) => this.cluster?.only?.has(id))) this.setCluster(undefined);
    return stale;
  }

  private get formers(): readonly FormerGraph[] {
    return (this.formerGraphs ??= this.baselines.map(
      (baseline) =>
        new FormerGraph(
          baseline,
          this.graph,
          () => this.context,
          () => this.view.unsaved(),
        ),
    ));
  }

  /** A deployment may have come from any file that has changed. */
  private discoveryScope(scope: PathSet): PathSet {
    const { baselines } = this;
    if (baselines.length === 0) return scope;
    let known = this.discoveryScopes.get(scope);
    if (known?.baselines !== baselines) {
      known = {
        baselines,
        scope: new PathSet([...scope.paths, ...baselines.flatMap(({ former }) => [...former.keys()])]),
      };
      this.discoveryScopes.set(scope, known);
    }
    return known.scope;
  }

  private async jobOf(
    { task, deployment, shownIn, node, isCompared }: Omit<WorkItem, 'id' | 'key'>,
    live = this.cluster,
  ): Promise<Job> {
    // Standard input has no past in git, but what it holds may well run.
    const cluster = task === 'check' && isComparedWith(live, deployment.id) ? live : undefined;
    const formers =
      isCompared && !cluster ? await Promise.all(this.formers.map((former) => former.describe(node))) : [];
    return { task, deployment: asDeployed(cluster, await restoreValues(deployment)), shownIn, formers, cluster };
  }

  private async run(context: Context, job: Job, reads?: Reads): Promise<Inspection> {
    try {
      return await runJob(context, job, reads);
    } catch (error) {
      if (this.view.onBadSettings === 'throw' || !(error instanceof BadSettings || error instanceof UsageError))
        throw error;
      const at = error instanceof BadSettings ? error.at : startOfFile(mainFileOf(job.deployment));
      const reason = `${error.message} Nothing that these settings apply to is checked until this is put right.`;
      return failedJob(context, job, reads ?? noReads(), { at, kind: 'broken', reason }, 'error');
    }
  }
}
