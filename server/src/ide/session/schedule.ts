import { PathSet } from '../../base/paths';
import type { Inspection } from '../../check/check';
import type { Finding } from '../../check/finding';
import type { CheckResult } from '../../check/result';
import type { Context } from '../../deployment/context';
import { mainFileOf, needsKustomize } from '../../deployment/deployment';
import type { YamlDocument } from '../../syntax/yaml/parse';
import { firstTier } from '../../workspace/graph';
import type { WorkItem } from '../../workspace/work-items';
import type { Repository } from './repository';
import { shownIn, ShownResults } from './shown-results';
import type { Views } from './views';

/** The check of an item, or else the render that finds a deployment's children. */
export interface ScheduledTask {
  readonly item?: WorkItem;
  readonly isForOpenFile: boolean;
  run(overrides: Partial<Context>): Promise<void>;
}

/** Says what is due in the editor's worklists, and in which order, and keeps what it has shown. */
export class Schedule {
  private readonly shown = new Map<Repository, ShownResults>();
  private openScope = new PathSet([]);
  private isOpenSetStale = true;

  constructor(
    private readonly views: Views,
    private readonly changed: (file: string) => void,
  ) {}

  openFilesChanged(): void {
    this.isOpenSetStale = true;
  }

  edited(files: readonly string[]): void {
    if (files.length === 0) return;
    for (const { worklist } of this.views.repositories) worklist.edited(files);
    for (const shown of this.shown.values()) for (const file of files) shown.edited(file);
  }

  /** True if any result has gone stale. */
  createdOrDeleted(paths: readonly string[]): boolean {
    return this.views.repositories.flatMap(({ worklist }) => worklist.createdOrDeleted(paths)).length > 0;
  }

  suspectAll(): void {
    for (const shown of this.shown.values()) for (const file of shown.files) this.changed(file);
  }

  /** What a keystroke waits for: whatever reads an open file and needs no other program. */
  listUrgent(lastEdited: string): ScheduledTask[] {
    this.follow();
    const discoveries = this.views.repositories.flatMap(({ worklist, scope }) =>
      worklist
        .listDiscoveries(scope)
        .flatMap(({ graph, nodes }) =>
          nodes
            .filter(({ deployment, inputs }) => !needsKustomize(deployment) && this.openScope.overlaps(inputs.all))
            .map((node) => ({ isForOpenFile: true, run: () => graph.discover(node) })),
        ),
    );
    if (discoveries.length > 0) return discoveries;
    const rank = ({ item }: { item: WorkItem }): number => {
      const file = mainFileOf(item.deployment);
      return file === lastEdited ? 0 : 1 + Number(!this.views.isOpen(file));
    };
    return this.listOpenItems()
      .filter(({ repository, item }) => !needsKustomize(item.deployment) && this.isDue(repository, item, true, true))
      .sort((a, b) => rank(a) - rank(b))
      .map(({ repository, item }) => this.checkTask(repository, item, true));
  }

  /** All is discovered before anything is checked, so that nothing is shown and then taken back. */
  listBackground(): { tasks: ScheduledTask[]; done: number; total: number } {
    this.follow();
    const { repositories } = this.views;
    const isOpen = new Set(this.listOpenItems().map(({ item }) => item));
    const discoveries = repositories.flatMap(({ worklist, scope }) =>
      worklist
        .listDiscoveries(scope)
        .slice(0, 1)
        .flatMap(({ graph, nodes }) =>
          firstTier(nodes).map((node) => ({
            isForOpenFile: this.openScope.overlaps(node.inputs.all),
            run: (overrides: Partial<Context>) => graph.discover(node, overrides),
          })),
        ),
    );
    const all = repositories.flatMap((repository) =>
      repository.worklist.listItems(repository.scope).map((item) => ({ repository, item })),
    );
    const due =
      discoveries.length > 0
        ? []
        : all.filter(({ repository, item }) => this.isDue(repository, item, isOpen.has(item)));
    const isForOpen = ({ item }: (typeof due)[number]): boolean =>
      isOpen.has(item) || (item.task === 'search' && this.openScope.overlaps(item.node.inputs.shared));
    // A search can take seconds, so all other findings are shown first.
    const quick = due.filter(({ item }) => item.task !== 'search');
    const checks = (quick.length > 0 ? quick : due)
      .sort((a, b) => Number(isForOpen(b)) - Number(isForOpen(a)))
      .map((each) => ({
        ...this.checkTask(each.repository, each.item, isOpen.has(each.item)),
        isForOpenFile: isForOpen(each),
      }));
    // The slow checks of open files follow every edit, and progress for them would never rest.
    const left = discoveries.some(({ isForOpenFile }) => !isForOpenFile)
      ? all.length
      : due.filter((each) => !isForOpen(each)).length;
    return { tasks: [...discoveries, ...checks], done: all.length - left, total: all.length };
  }

  itemsFor(file: string): readonly WorkItem[] {
    this.follow();
    return this.views.repositoryOf(file).itemsFor(file);
  }

  /** A stale one too. */
  resultOf(repository: Repository, id: string): CheckResult | undefined {
    return this.shown.get(repository)?.resultOf(id);
  }

  currentInspection(repository: Repository, item: WorkItem): Inspection | undefined {
    const inspection = this.shown.get(repository)?.inspectionOf(item.id);
    return inspection && inspection.result === repository.worklist.resultOf(item) ? inspection : undefined;
  }

  async inspect(repository: Repository, id: string): Promise<Inspection | undefined> {
    const item = this.shown.get(repository)?.find(id);
    return item && (this.currentInspection(repository, item) ?? repository.worklist.inspect(item));
  }

  findingsIn(file: string): ReturnType<ShownResults['findingsIn']> {
    return [...this.shown.values()].flatMap((shown) => shown.findingsIn(file));
  }

  /** The files with a finding that only a pending check has. One that many releases share is renewed by the first. */
  listFilesToRenew(): Set<string> {
    const idOf = (finding: Finding): string => [shownIn(finding), finding.code, finding.key].join('\0');
    const items = this.listOpenItems().filter(({ item }) => !needsKustomize(item.deployment));
    const renewed = new Set(
      items.flatMap(({ repository, item }) => repository.worklist.resultOf(item)?.findings.map(idOf) ?? []),
    );
    const shown = items.flatMap(({ repository, item }) =>
      repository.worklist.resultOf(item) ? [] : (this.resultOf(repository, item.id)?.findings ?? []),
    );
    return new Set(shown.filter((finding) => !renewed.has(idOf(finding))).map(shownIn));
  }

  hasOwnResult(file: string): boolean {
    const { worklist } = this.views.repositoryOf(file);
    const items = this.itemsFor(file).filter(({ deployment }) => !needsKustomize(deployment));
    const own = items.filter(({ deployment }) => mainFileOf(deployment) === file);
    return (own.length > 0 ? own : items).some((item) => worklist.resultOf(item));
  }

  /** Catches up with the open files, and with what the worklists now hold. */
  private follow(): void {
    const { repositories, openFiles } = this.views;
    const isOpenSetNew = this.isOpenSetStale;
    this.isOpenSetStale = false;
    if (isOpenSetNew) {
      this.openScope = new PathSet(openFiles);
      for (const repository of repositories) repository.followOpenFiles();
    }
    for (const [repository, shown] of this.shown) {
      if (repositories.includes(repository)) continue;
      shown.follow([]);
      this.shown.delete(repository);
    }
    for (const repository of repositories) {
      const shown = this.shown.get(repository) ?? new ShownResults(this.changed);
      this.shown.set(repository, shown);
      const ids = shown.follow(repository.worklist.listItems(repository.scope));
      if (ids) repository.worklist.retain(ids);
      if (isOpenSetNew)
        shown.keepInspections(new Set(openFiles.flatMap((file) => repository.itemsFor(file).map(({ id }) => id))));
    }
  }

  private listOpenItems(): { repository: Repository; item: WorkItem }[] {
    const items = this.views.openFiles.flatMap((file) => {
      const repository = this.views.repositoryOf(file);
      return repository.itemsFor(file).map((item) => [item, repository] as const);
    });
    return [...new Map(items)].map(([item, repository]) => ({ repository, item }));
  }

  private isDue(repository: Repository, item: WorkItem, isOpen: boolean, isUrgent = false): boolean {
    const { worklist } = repository;
    const result = isOpen ? this.currentInspection(repository, item)?.result : worklist.resultOf(item);
    return (!result || (result.isUnfinished === true && !isUrgent)) && worklist.graph.isCurrent(item.node);
  }

  private checkTask(repository: Repository, item: WorkItem, isOpen: boolean): ScheduledTask {
    const run = async (overrides: Partial<Context>): Promise<void> => {
      const shown = this.shown.get(repository);
      if (shown?.find(item.id)?.key !== item.key || !this.isDue(repository, item, isOpen, overrides.skipsSlowProofs))
        return;
      const inspection = await repository.worklist.check(item, overrides);
      if (!inspection) return;
      this.views.caches.documents.forgetReplaced(listRendered(shown.inspectionOf(item.id)), listRendered(inspection));
      shown.set(item.id, inspection.result, isOpen ? inspection : undefined);
    };
    return { item, isForOpenFile: isOpen, run };
  }
}

function listRendered(inspection: Inspection | undefined): YamlDocument[] {
  const generated = inspection?.renderings.filter(({ from }) => from.kind === 'chart' || from.kind === 'overlay') ?? [];
  return generated.flatMap(({ resources }) => resources.map(({ source }) => source.document));
}
