import { setTimeout } from 'node:timers/promises';
import { basename } from 'pathe';
import type { Host } from '../../text/host';
import { isInside } from '../../text/paths';
import { isAffected } from '../../workspace/baseline';
import { SETTINGS_FILE } from '../../workspace/settings';
import type { Target } from '../../workspace/targets';
import type { Outcome } from '../check-target';
import type { Context } from '../context';
import type { Finding } from '../finding';
import { mergeFindings } from '../merge';
import { Checks, isPending, isUrgent, type Check } from './checks';
import { discover, workspaceGroups } from './discover';
import { Lane, type Step } from './lane';
import { Publisher } from './publisher';
import { Views, type Configuration } from './views';

export interface SessionListener {
  /** The findings are for the file's present text. */
  publish(file: string, findings: readonly Finding[]): void;
  /** Background work: `done === total` ends it. */
  progress(done: number, total: number): void;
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
}

/** To find the targets of the open files, walk the disk, ask git, or find the targets of the workspace. */
type Work = 'open' | 'scan' | 'baseline' | 'workspace';

/** Background work rests for this long after a keystroke. */
const TYPING_PAUSE_MS = 250;
const BACKGROUND_FLUSH_MS = 200;

/** Keeps an editor's findings up to date: first those of open files, then, in the background, the workspace's. */
export class Session {
  readonly views: Views;
  private readonly checks = new Checks();
  private readonly publisher: Publisher;
  private readonly settingsFaults = new Map<'open' | 'workspace', readonly Finding[]>();
  private readonly due = new Set<Work>();
  private readonly urgent: Lane;
  private readonly background: Lane;
  private targetsByOpenFile: ReadonlyMap<string, readonly Target[]> = new Map();
  private lastEdit = { at: -Infinity, file: '' };
  private isReportingProgress = false;

  constructor(
    host: Host,
    private readonly listener: SessionListener,
  ) {
    this.views = new Views(host);
    this.publisher = new Publisher((file, findings) => listener.publish(file, this.merged(file, findings)));
    const { failed } = listener;
    this.urgent = new Lane({ next: () => this.nextUrgent(), finished: () => this.flush('settled'), failed });
    this.background = new Lane({ next: () => this.nextBackground(), finished: () => this.flush('busy'), failed });
  }

  configure(configuration: Configuration): void {
    this.views.configure(configuration);
    this.checks.invalidate(() => true);
    this.schedule('open', 'scan', 'baseline', 'workspace');
  }

  /** Opens or changes a buffer; undefined closes it. */
  setText(file: string, text: string | undefined): void {
    const isKeystroke = text !== undefined && this.views.isOpen(file);
    const isNewFile = !isKeystroke && this.views.host.disk.kind(file) === undefined;
    this.views.setBuffer(file, text);
    this.publisher.owe(file);
    if (isKeystroke) this.lastEdit = { at: performance.now(), file };
    else this.views.host.forget(file);
    if (isNewFile) this.checks.invalidate(({ reads }) => isAffected(reads, [file]));
    this.textChanged(file);
    if (!isKeystroke) this.schedule('open', ...(this.views.repositoryOf(file).baseline ? [] : ['baseline' as const]));
  }

  /** Files or folders were made, changed or deleted on disk. */
  changedOnDisk(paths: readonly string[]): void {
    const { host } = this.views;
    for (const path of paths) {
      const wasFile = host.disk.kind(path) === 'file';
      host.forget(path);
      const isEdit = wasFile && host.disk.kind(path) === 'file' && this.views.repositoryOf(path).knows(path);
      if (isEdit && !this.views.isOpen(path)) this.textChanged(path);
      if (isEdit) continue;
      const isBelow = (reads: ReadonlySet<string>): boolean =>
        !wasFile && [...reads].some((read) => isInside(path, read));
      this.checks.invalidate(({ reads }) => isAffected(reads, [path]) || isBelow(reads));
      this.schedule('open', 'scan', 'workspace');
    }
    this.schedule('baseline');
  }

  /** Waits only for the checks of open files. */
  async view(file: string): Promise<FileView> {
    await this.urgent.idle();
    const targets = this.targetsByOpenFile.get(file) ?? [];
    const outcomes = targets.flatMap((target) => {
      const check = this.checks.find(target);
      return check?.outcome && !isPending(check) ? [check.outcome] : [];
    });
    const findings = this.merged(
      file,
      this.allFindings().filter(({ at }) => at.file === file),
    );
    return { file, context: this.views.contextFor(file), targets, outcomes, findings };
  }

  /** Resolves when no work is left. */
  async idle(): Promise<void> {
    while (this.urgent.isBusy || this.background.isBusy)
      await Promise.all([this.urgent.idle(), this.background.idle()]);
  }

  dispose(): void {
    this.views.configure({ folders: new Map() });
    this.checks.want('open', []);
    this.checks.want('workspace', []);
  }

  private textChanged(file: string): void {
    const repository = this.views.repositoryOf(file);
    this.checks.edited(file);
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
    if (this.due.delete('open')) return () => this.discoverOpen();
    const stale = this.checks.all.filter((check) => isUrgent(check) && check.isStale);
    const check = stale.find(({ target }) => target.file === this.lastEdit.file) ?? stale[0];
    if (!check) return undefined;
    return async () => {
      await this.checks.run(check, this.views.contextFor(check.target.file));
      if (stale.length === 1) return;
      this.flush('busy');
      await this.views.pause();
    };
  }

  private nextBackground(): Step | undefined {
    const rest = this.lastEdit.at + TYPING_PAUSE_MS - performance.now();
    if (this.urgent.isBusy) return () => this.urgent.idle();
    const stale = this.checks.all.filter((check) => check.isStale && !isUrgent(check));
    this.reportProgress(stale.length);
    if (stale.length === 0 && this.due.size === 0) return undefined;
    if (rest > 0) return () => setTimeout(rest);
    if (this.due.delete('baseline')) return () => this.refreshBaselines();
    if (this.due.delete('scan')) return () => this.scan();
    if (this.due.delete('workspace')) return () => this.discoverWorkspace();
    return () => this.runBatch([...stale.filter(({ isOpen }) => isOpen), ...stale.filter(({ isOpen }) => !isOpen)]);
  }

  /** Ends at the next keystroke, or when it is time to show what it has found. */
  private async runBatch(stale: readonly Check[]): Promise<void> {
    const started = performance.now();
    for (const check of stale) {
      if (this.urgent.isBusy || this.lastEdit.at > started || performance.now() - started > BACKGROUND_FLUSH_MS) break;
      if (check.isStale)
        await this.checks.run(check, { ...this.views.contextFor(check.target.file), pause: () => this.giveWay() });
      await this.views.pause();
    }
    this.flush('busy');
  }

  private async giveWay(): Promise<void> {
    await this.views.pause();
    await this.urgent.idle();
  }

  private reportProgress(left: number): void {
    const total = this.checks.all.length;
    if (left > 0 || this.isReportingProgress) this.listener.progress(total - left, total);
    this.isReportingProgress = left > 0;
  }

  private async refreshBaselines(): Promise<void> {
    for (const repository of this.views.repositories) {
      const ref = this.views.settingsOf(repository.folders[0] ?? repository.root).baseline;
      const changed = await repository.refreshBaseline(ref, () => this.schedule('baseline'));
      if (changed.length === 0) continue;
      this.checks.invalidate(
        ({ root, isOpen, reads }) => root === repository.root && (isOpen || isAffected(reads, changed)),
      );
      this.schedule();
    }
  }

  private async scan(): Promise<void> {
    for (const repository of this.views.repositories) {
      if (
        !(await repository.scan(
          () => this.views.files,
          () => this.giveWay(),
        ))
      )
        continue;
      this.checks.invalidate(({ root }) => root === repository.root);
      this.schedule('open');
    }
  }

  private async discoverOpen(): Promise<void> {
    const found = await discover(
      this.views,
      this.views.openFiles.map((file) => [file]),
      this.views.pause,
    );
    this.targetsByOpenFile = found.targetsByFirstFile;
    this.settingsFaults.set('open', found.faults);
    this.checks.want('open', found.wanted);
    this.background.wake();
  }

  private async discoverWorkspace(): Promise<void> {
    const found = await discover(this.views, workspaceGroups(this.views), () => this.giveWay());
    this.settingsFaults.set('workspace', found.faults);
    this.checks.want('workspace', found.wanted);
  }

  private allFindings(): Finding[] {
    return [...this.checks.findings(), ...[...this.settingsFaults.values()].flat()].filter(({ isHidden }) => !isHidden);
  }

  private flush(state: 'settled' | 'busy'): void {
    const isShown = ({ at: { file } }: Finding): boolean =>
      this.views.isOpen(file) || this.views.settingsOf(file).scope === 'workspace';
    this.publisher.flush(this.allFindings().filter(isShown), this.checks.heldFiles(), state);
  }

  private merged(file: string, findings: readonly Finding[]): Finding[] {
    return findings.length > 0 ? mergeFindings(this.views.contextFor(file).workingFolder, findings) : [];
  }
}
