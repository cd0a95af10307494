import { setTimeout } from 'node:timers/promises';
import { basename } from 'pathe';
import type { Host } from '../../base/host';
import { isAffected } from '../../check/baseline';
import { SETTINGS_FILE } from '../../settings/schema';
import type { Target } from '../../workspace/targets';
import type { Outcome } from '../../check/check';
import { textOf, type Context } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { mergeFindings } from '../../check/merge';
import { Checks, isPending, isUrgent, type Check } from './checks';
import { discover, workspaceGroups } from './discover';
import { Lane, type Step } from './lane';
import { Publisher } from './publisher';
import { Survey } from './survey';
import { Verdicts } from './verdicts';
import { Views, type Configuration } from './views';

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
  /** What is checked because this file is open. None for a file that is excluded. */
  readonly targets: readonly Target[];
  /** Their latest results. An overlay that is still being built has none. */
  readonly outcomes: readonly Outcome[];
  /** Those in this file, as they are published. */
  readonly findings: readonly Finding[];
  /** Also for a target that no open file asks for, though then without its renderings. */
  outcomeOf(target: Target): Outcome | undefined;
}

export type ViewNeed = 'complete' | 'prompt';

/** To find the targets of the open files, walk the disk, ask git, or find the targets of the workspace. */
type Work = 'open' | 'scan' | 'baseline' | 'workspace';

/** Background work rests for this long after a keystroke. */
const TYPING_PAUSE_MS = 250;
const BACKGROUND_FLUSH_MS = 200;
/** After this long, a file is answered from the renders that are done, and the others follow. */
const PATIENCE_MS = 100;

/** Keeps an editor's findings up to date: first those of open files, then, in the background, the workspace's. */
export class Session {
  readonly views: Views;
  private readonly verdicts = new Verdicts((file) => this.publisher.suspect(file));
  private readonly checks = new Checks(this.verdicts);
  private readonly publisher: Publisher;
  private readonly settingsFaults = new Map<'open' | 'workspace', readonly Finding[]>();
  private readonly due = new Set<Work>();
  private readonly survey: Survey;
  private readonly urgent: Lane;
  private readonly background: Lane;
  private targetsByOpenFile: ReadonlyMap<string, readonly Target[]> = new Map();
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
    this.publisher = new Publisher({
      findingsIn: (file) => this.shownIn(file),
      merge: (file, findings) => mergeFindings(this.views.contextFor(file).workingFolder, findings),
      send: listener.publish,
    });
    this.survey = new Survey(this.views, this.checks, {
      schedule: (...work) => this.schedule(...work),
      changedOnDisk: (paths) => this.changedOnDisk(paths),
      giveWay: () => this.giveWay(),
    });
    const lane = (next: () => Step | undefined): Lane =>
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

  configure(configuration: Configuration): void {
    this.survey.isWatched = configuration.isWatched === true;
    this.views.configure(configuration);
    this.checks.invalidate(() => true);
    for (const file of this.verdicts.files) this.publisher.suspect(file);
    this.schedule('open', 'scan', 'baseline', 'workspace');
  }

  /** Starts no check until something has come, such as the settings. */
  holdUntil(arrival: Promise<unknown>): void {
    this.hold = arrival;
    this.schedule();
  }

  /** Opens or changes a buffer; undefined closes it. */
  setText(file: string, text: string | undefined): void {
    const { views } = this;
    this.publisher.owe(file);
    this.lastChangeAt = performance.now();
    if (text !== undefined && views.isOpen(file)) {
      views.setBuffer(file, text);
      this.lastEdit = { at: performance.now(), file };
      return this.textChanged(file);
    }
    const contentNow = (): string | undefined => views.files.kind(file) && textOf(views.contextFor(file), file);
    const before = contentNow();
    views.setBuffer(file, text);
    views.host.forget(file);
    const after = contentNow();
    if (before === undefined || after === undefined) this.checks.invalidate(({ reads }) => isAffected(reads, [file]));
    if (before !== after) this.textChanged(file);
    this.schedule('open');
    if (!views.repositoryOf(file).baseline) this.schedule('baseline');
  }

  /** Files or folders were made, changed or deleted on disk. */
  changedOnDisk(paths: readonly string[]): void {
    const { host } = this.views;
    const reshaped = new Set<string>();
    for (const path of paths.filter((each) => !/\/(\.git|node_modules)\//.test(each))) {
      const isKnown = host.disk.kind(path) === 'file' && this.views.repositoryOf(path).knows(path);
      host.forget(path);
      if (!isKnown || host.disk.kind(path) !== 'file') reshaped.add(path);
      else if (!this.views.isOpen(path)) this.textChanged(path);
      if (isKnown) this.schedule('baseline');
    }
    if (reshaped.size === 0) return;
    if (this.checks.reshaped(reshaped)) this.schedule('open', 'baseline');
    if ([...reshaped].some((path) => this.views.repositoryOf(path).mayBeChangedBy(path))) {
      this.schedule('open', 'baseline', 'scan', 'workspace');
    }
  }

  /** Waits only for the checks of open files. A `prompt` view of a large chart may lack some of its renders. */
  async view(file: string, need: ViewNeed = 'complete'): Promise<FileView> {
    const isReady = (): boolean =>
      !this.publisher.owes(file) && this.isAnswered(file) && !this.checks.heldFiles().has(file);
    await (need === 'prompt' ? this.urgent.until(isReady) : this.urgent.idle());
    const targets = this.targetsByOpenFile.get(file) ?? [];
    const outcomes = targets.flatMap((target) => {
      const check = this.checks.find(target);
      return check?.outcome && !isPending(check) ? [check.outcome] : [];
    });
    const outcomeOf = (target: Target): Outcome | undefined => {
      const check = this.checks.find(target);
      const verdict = check && this.verdicts.of(check);
      return check?.outcome ?? (verdict && { target, renderings: [], findings: verdict.findings });
    };
    const findings = this.publisher.sentFor(file);
    return { file, context: this.views.contextFor(file), targets, outcomes, findings, outcomeOf };
  }

  /** The YAML and JSON files of the workspace folders. It waits for the walk, but not for their checks. */
  async workspaceFiles(): Promise<string[]> {
    await this.background.until(() => !this.due.has('scan') && !this.survey.isScanning);
    return this.views.repositories.flatMap(({ workspaceFiles }) => workspaceFiles);
  }

  dispose(): void {
    this.isDisposed = true;
    this.views.configure({ folders: new Map() });
  }

  private textChanged(file: string): void {
    const repository = this.views.repositoryOf(file);
    this.checks.edited(file);
    for (const [origin, faults] of this.settingsFaults) {
      this.setSettingsFaults(
        origin,
        faults.filter(({ at }) => at.file !== file),
      );
    }
    const bearsOnOthers = repository.refresh(this.views.files, file);
    if (bearsOnOthers) this.checks.invalidate(({ root }) => root === repository.root);
    this.schedule(...(bearsOnOthers || basename(file) === SETTINGS_FILE ? (['open', 'workspace'] as const) : []));
  }

  private schedule(...work: readonly Work[]): void {
    for (const name of work) this.due.add(name);
    this.urgent.wake();
    this.background.wake();
  }

  private nextUrgent(): Step | undefined {
    const { hold } = this;
    this.hold = undefined;
    if (hold) return async () => void (await hold);
    if (this.due.delete('open')) return () => this.discoverOpen();
    const stale = this.checks.all.filter((check) => isUrgent(check) && check.isStale);
    const check =
      stale.find(({ target }) => target.file === this.lastEdit.file) ??
      stale.find(({ target }) => this.views.isOpen(target.file)) ??
      stale[0];
    if (!check) return undefined;
    return async () => {
      await this.checks.run(check, this.views.contextFor(check.target.file));
      if (stale.length === 1) return;
      this.flush();
      await this.views.pause();
    };
  }

  private nextBackground(): Step | undefined {
    const rest = this.lastEdit.at + TYPING_PAUSE_MS - performance.now();
    if (this.urgent.isBusy) return () => this.urgent.idle();
    const stale = this.checks.all.filter((check) => check.isStale && !isUrgent(check));
    // The slow checks of open files follow every edit, and progress for them would never rest.
    const closed = stale.filter(({ isOpen }) => !isOpen);
    const total = this.checks.all.length;
    if (this.due.has('scan') || this.due.has('workspace')) this.listener.progress(0, 1);
    else this.listener.progress(total - closed.length, total);
    if (stale.length === 0 && this.due.size === 0) return undefined;
    if (rest > 0) return () => setTimeout(rest);
    if (this.due.delete('baseline')) return () => this.survey.refreshBaselines();
    if (this.due.delete('scan')) return () => this.survey.scan();
    if (this.due.delete('workspace')) return () => this.discoverWorkspace();
    const queue = [...stale.filter(({ isOpen }) => isOpen), ...closed];
    // A search can take seconds, so all other findings are shown first.
    const quick = queue.filter(({ target }) => target.kind !== 'search');
    return () => this.runBatch(quick.length > 0 ? quick : queue);
  }

  /** Ends at the next keystroke, or when it is time to show what it has found. */
  private async runBatch(stale: readonly Check[]): Promise<void> {
    const started = performance.now();
    for (const check of stale) {
      if (this.urgent.isBusy || this.lastEdit.at > started || performance.now() - started > BACKGROUND_FLUSH_MS) break;
      if (check.isStale) await this.checks.run(check, this.backgroundContextFor(check));
      await this.views.pause();
    }
    this.flush();
  }

  private backgroundContextFor({ target, isOpen }: Check): Context {
    const caches = isOpen ? this.views.caches : this.views.passingCaches();
    return { ...this.views.contextFor(target.file), ...caches, pause: () => this.giveWay() };
  }

  private async giveWay(): Promise<void> {
    await this.views.pause();
    await this.urgent.idle();
  }

  private async discoverOpen(): Promise<void> {
    const found = await discover(
      this.views,
      this.views.openFiles.map((file) => [file]),
      this.views.pause,
    );
    this.targetsByOpenFile = found.targetsByFirstFile;
    this.setSettingsFaults('open', found.faults);
    this.checks.want('open', found.wanted);
    this.background.wake();
  }

  private async discoverWorkspace(): Promise<void> {
    const found = await discover(this.views, workspaceGroups(this.views), () => this.giveWay());
    this.setSettingsFaults('workspace', found.faults);
    this.checks.want('workspace', found.wanted);
  }

  private setSettingsFaults(origin: 'open' | 'workspace', faults: readonly Finding[]): void {
    for (const { at } of [...(this.settingsFaults.get(origin) ?? []), ...faults]) this.publisher.suspect(at.file);
    this.settingsFaults.set(origin, faults);
  }

  private shownIn(file: string): Finding[] {
    const found = this.verdicts.findingsIn(file);
    if (!this.views.isOpen(file) && this.views.settingsOf(file).scope !== 'workspace') return [];
    const faults = [...this.settingsFaults.values()].flat().filter(({ at }) => at.file === file);
    return [...found, ...faults].filter(({ isHidden }) => !isHidden);
  }

  private flush(): void {
    this.publisher.flush(this.checks.heldFiles(), (file) => this.isAnswered(file));
  }

  /** Whether enough is known of a file's present text to speak of it: all, or after a while its own render. */
  private isAnswered(file: string): boolean {
    if (!this.urgent.isBusy) return true;
    if (this.due.has('open') || performance.now() - this.lastChangeAt < PATIENCE_MS) return false;
    const checks = (this.targetsByOpenFile.get(file) ?? [])
      .flatMap((target) => this.checks.find(target) ?? [])
      .filter(isUrgent);
    const own = checks.filter(({ target }) => target.file === file);
    return (own.length > 0 ? own : checks).some((check) => !isPending(check));
  }
}
