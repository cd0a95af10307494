import { setTimeout } from 'node:timers/promises';
import type { Host } from '../../base/host';
import { PathSet } from '../../base/paths';
import type { Inspection } from '../../check/check';
import type { Finding } from '../../check/finding';
import { mergeFindings } from '../../check/merge';
import type { Cluster } from '../../cluster/cluster';
import type { CheckResult } from '../../check/result';
import { textOf, type Context } from '../../deployment/context';
import { chartOwning } from '../../helm/chart/layout';
import type { RemoteSource } from '../../remote/source';
import type { WorkItem } from '../../workspace/work-items';
import { Lane, type LaneStep } from './lane';
import { outsideArchives, withoutCommand } from './presentation';
import { Publisher } from './publisher';
import type { Repository } from './repository';
import { Schedule, type ScheduledTask } from './schedule';
import { Survey } from './survey';
import { Views, type EditorConfiguration } from './views';

interface SessionListener {
  /** The findings are for the file's present text. */
  publish(file: string, findings: readonly Finding[]): void;
  /** Background work: `done === total` ends it. */
  progress(done: number, total: number): void;
  /** The checks of the open files, or all others, have come to rest. */
  settled(): void;
  /** A fault of ours, after which the session goes on. */
  failed(error: unknown): void;
}

/** What a request about one file works from. */
export interface FileView {
  readonly file: string;
  readonly context: Context;
  readonly repository: Repository;
  /** What is checked because this file is open. None for a file that is excluded. */
  readonly items: readonly WorkItem[];
  /** Their latest results. An overlay that is still being built has none. */
  readonly inspections: readonly Inspection[];
  /** Those in this file, as they are published. */
  readonly findings: readonly Finding[];
  readonly isSaved: boolean;
  /** Of the check that made a finding. It may have to run again. */
  inspect(finding: Pick<Finding, 'foundBy'>): Promise<Inspection | undefined>;
}

/** A `prompt` view of a large chart may lack some renders. One `for-fixes` knows all that reads the file. */
export type ViewNeed = 'prompt' | 'complete' | 'for-fixes';

/** Background work rests for this long after a keystroke. */
const TYPING_PAUSE_MS = 250;
const BACKGROUND_FLUSH_MS = 200;
/** After this long, a file is answered from the renders that are done, and the others follow. */
const PATIENCE_MS = 100;

/** Keeps an editor's findings up to date. To the worklists it adds only an order: open files first. */
export class Session {
  readonly views: Views;
  private readonly schedule: Schedule;
  private readonly publisher: Publisher;
  private readonly survey: Survey;
  private readonly urgent: Lane;
  private readonly background: Lane;
  /** The start counts as one, so that the files which the editor reopens are checked before the disk is walked. */
  private lastEdit = { at: performance.now(), file: '' };
  private lastChangeAt = -Infinity;
  private hold: Promise<unknown> | undefined;
  private isDisposed = false;

  constructor(
    host: Host,
    private readonly listener: SessionListener,
  ) {
    this.views = new Views(host);
    this.schedule = new Schedule(this.views, (file) => this.publisher.suspect(file));
    this.publisher = new Publisher({
      findingsIn: (file) => this.shownIn(file),
      merge: (file, findings) => {
        const { worklist, baselines } = this.views.repositoryOf(file);
        const namesBaselines = baselines.length > 1 && !worklist.isComparedWithCluster;
        return mergeFindings(worklist.context.workingFolder, findings, { namesBaselines });
      },
      send: listener.publish,
    });
    this.survey = new Survey(this.views, {
      baselineMoved: () => this.wake('baselines'),
      changedOnDisk: (paths) => this.changedOnDisk(paths),
      giveWay: () => this.giveWay(),
    });
    const lane = (next: () => LaneStep | undefined): Lane =>
      new Lane({
        next: () => (this.isDisposed ? undefined : next()),
        finished: () => {
          if (this.isDisposed) return;
          this.flush();
          listener.settled();
        },
        failed: listener.failed,
      });
    this.urgent = lane(() => this.nextUrgent());
    this.background = lane(() => this.nextBackground());
  }

  configure(configuration: EditorConfiguration): void {
    this.survey.isWatched = configuration.isWatched === true;
    this.views.configure(configuration);
    for (const repository of this.views.repositories) repository.worklist.settingsChanged();
    this.schedule.openFilesChanged();
    this.schedule.suspectAll();
    this.wake('walk');
  }

  /** Starts no check until something has come, such as the settings. */
  holdUntil(arrival: Promise<unknown>): void {
    this.hold = arrival;
    this.wake();
  }

  /** Opens or changes a buffer; undefined closes it. */
  setText(file: string, text: string | undefined): void {
    const { views } = this;
    this.publisher.owe(file);
    this.lastChangeAt = performance.now();
    if (text !== undefined && views.isOpen(file)) {
      views.setBuffer(file, text);
      this.lastEdit = { at: performance.now(), file };
      this.schedule.edited([file]);
      return this.wake();
    }
    if (text === undefined) views.repositoryOf(file).endComparison(file);
    const contentNow = (): string | undefined =>
      views.files.kind(file) && textOf({ ...views.caches, files: views.files }, file);
    const before = contentNow();
    views.setBuffer(file, text);
    views.host.forget(file);
    const after = contentNow();
    if (before === undefined || after === undefined) this.schedule.createdOrDeleted([file]);
    if (before !== after) this.schedule.edited([file]);
    this.schedule.openFilesChanged();
    this.wake(...(views.repositoryOf(file).baselines.length === 0 ? (['baselines'] as const) : []));
  }

  /** Files or folders were made, changed or deleted on disk. */
  changedOnDisk(paths: readonly string[]): void {
    const { views } = this;
    const { host } = views;
    const [edited, others]: [string[], string[]] = [[], []];
    for (const path of paths.filter((each) => !/\/(\.git|node_modules)\//.test(each))) {
      const isKnown = host.disk.kind(path) === 'file' && views.repositoryOf(path).worklist.inventory.factsOf(path);
      if (views.isOpen(path)) views.repositoryOf(path).keepInBaselines(path);
      host.forget(path);
      (isKnown && host.disk.kind(path) === 'file' ? edited : others).push(path);
    }
    const closed = edited.filter((file) => !views.isOpen(file));
    this.schedule.edited(closed);
    // A save brings the rollout commands.
    if (closed.length < edited.length) this.schedule.suspectAll();
    const isRead = others.length > 0 && this.schedule.createdOrDeleted(others);
    if (others.some((path) => views.repositoryOf(path).mayBeChangedBy(path))) {
      this.schedule.openFilesChanged();
      this.wake('walk');
    } else if (isRead || edited.length > 0) this.wake('baselines');
  }

  /** The cache has other content for some sources. */
  downloaded(sources: readonly RemoteSource[]): void {
    for (const { worklist } of this.views.repositories) worklist.downloaded(sources);
    this.wake();
  }

  /** Has a file's deployments compared with a cluster, until one of their files changes. Throws `UsageError` and `BadSettings`. */
  async compareWith(cluster: Cluster, file: string): Promise<void> {
    const { repository, items } = await this.view(file, 'for-fixes');
    await repository.worklist.compareOnceWith(cluster, items);
    this.wake();
    // An overlay is built in the background.
    await this.background.until(() => items.every((item) => repository.worklist.resultOf(item)));
  }

  /** Waits for the checks of open files. Only for fixes does it also wait for the walk and for git. */
  async view(file: string, need: ViewNeed = 'complete'): Promise<FileView> {
    const { views, schedule } = this;
    if (need === 'for-fixes') {
      await this.background.until(() => this.survey.isDone);
      await views.repositoryOf(file).worklist.discoverAll(new PathSet([file]));
      this.wake();
    }
    const isReady = (): boolean => !this.publisher.owes(file) && this.isAnswered(file) && !this.heldFiles().has(file);
    await (need === 'prompt' ? this.urgent.until(isReady) : this.urgent.idle());
    const repository = views.repositoryOf(file);
    const { context } = repository.worklist;
    const isInChart = chartOwning(context.files, file) !== undefined;
    // A manifest can lie in a chart's folder and have nothing to do with it.
    const items = schedule.itemsFor(file).filter(({ id, node: { inputs, deployment } }) => {
      const isBeside = deployment.source.kind === 'chart' && !inputs.all.includes(file);
      return !isBeside || isInChart || schedule.resultOf(repository, id)?.reads.contents.has(file);
    });
    return {
      file,
      context,
      repository,
      items,
      inspections: items.flatMap((item) => schedule.currentInspection(repository, item) ?? []),
      findings: this.publisher.sentFor(file),
      isSaved: !views.unsavedFiles.includes(file),
      inspect: ({ foundBy }) => schedule.inspect(repository, foundBy),
    };
  }

  /** The YAML and JSON files of the workspace folders. It waits for the walk, but not for their checks. */
  async workspaceFiles(): Promise<string[]> {
    await this.background.until(() => this.survey.isDone);
    return this.views.repositories.flatMap(({ workspaceFiles }) => workspaceFiles);
  }

  /** All that is kept checked, with the result that is shown for it: a stale one too, or none yet. */
  listResults(): { repository: Repository; item: WorkItem; result: CheckResult | undefined }[] {
    return this.views.repositories.flatMap((repository) =>
      repository.worklist
        .listItems(repository.scope)
        .map((item) => ({ repository, item, result: this.schedule.resultOf(repository, item.id) })),
    );
  }

  get isIdle(): boolean {
    return !this.urgent.isBusy && !this.background.isBusy;
  }

  /** Resolves once nothing is left to do. */
  async idle(): Promise<void> {
    while (!this.isIdle) await Promise.all([this.urgent.idle(), this.background.idle()]);
  }

  dispose(): void {
    this.isDisposed = true;
    for (const repository of this.views.repositories) repository.dispose();
  }

  private wake(...due: readonly ('walk' | 'baselines')[]): void {
    for (const name of due) this.survey.due.add(name);
    this.urgent.wake();
    this.background.wake();
  }

  private nextUrgent(): LaneStep | undefined {
    const { hold } = this;
    this.hold = undefined;
    if (hold) return async () => void (await hold);
    const [task, another] = this.schedule.listUrgent(this.lastEdit.file);
    if (!task) return undefined;
    return async () => {
      await task.run({ skipsSlowProofs: true });
      if (!another) return;
      if (task.item) this.flush();
      await this.views.pause();
    };
  }

  private nextBackground(): LaneStep | undefined {
    if (this.urgent.isBusy) return () => this.urgent.idle();
    const rest = this.lastEdit.at + TYPING_PAUSE_MS - performance.now();
    if (this.survey.due.has('walk')) this.listener.progress(0, 1);
    // Looking for work takes a moment in a large workspace, so that too waits for a pause.
    if (rest > 0) return () => setTimeout(rest);
    if (!this.survey.isDone) return () => this.survey.step().then(() => this.urgent.wake());
    const { tasks, done, total } = this.schedule.listBackground();
    this.listener.progress(done, total);
    return tasks.length > 0 ? () => this.runBatch(tasks) : undefined;
  }

  /** Ends at the next keystroke, or when it is time to show what it has found. */
  private async runBatch(tasks: readonly ScheduledTask[]): Promise<void> {
    const started = performance.now();
    for (const task of tasks) {
      if (this.urgent.isBusy || this.lastEdit.at > started || performance.now() - started > BACKGROUND_FLUSH_MS) break;
      await task.run({ ...(task.isForOpenFile ? {} : this.views.passingCaches()), pause: () => this.giveWay() });
      await this.views.pause();
    }
    // What was discovered may be an open file's to check.
    if (tasks[0]?.item) this.flush();
    else this.urgent.wake();
  }

  private async giveWay(): Promise<void> {
    await this.views.pause();
    await this.urgent.idle();
  }

  private shownIn(file: string): Finding[] {
    const { views } = this;
    if (!views.isOpen(file) && views.settingsOf(file).scope !== 'workspace') return [];
    let unsaved: string[] | undefined;
    return this.schedule.findingsIn(file).flatMap(({ finding, result: { reads } }) => {
      if (finding.isHidden) return [];
      const isUnsaved = finding.rollout && (unsaved ??= views.unsavedFiles).some((each) => reads.contents.has(each));
      return outsideArchives(isUnsaved ? withoutCommand(finding) : finding);
    });
  }

  private flush(): void {
    this.publisher.flush(this.heldFiles(), (file) => this.isAnswered(file));
  }

  /** The files in which an urgent check has findings that it has yet to renew. */
  private heldFiles(): Set<string> {
    return this.urgent.isBusy ? this.schedule.listFilesToRenew() : new Set();
  }

  /** Whether enough is known of a file's present text to speak of it: all, or after a while its own render. */
  private isAnswered(file: string): boolean {
    if (!this.urgent.isBusy) return true;
    return performance.now() - this.lastChangeAt >= PATIENCE_MS && this.schedule.hasOwnResult(file);
  }
}
