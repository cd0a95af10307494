import type { YamlDocument } from '../../syntax/yaml/parse';
import { archiveHolding, foldersUpFrom } from '../../base/paths';
import { UsageError } from '../../base/problem';
import { startOfFile, type SourceSpan } from '../../base/span';
import { isAffected } from '../../check/baseline';
import { BadSettings } from '../../settings/file';
import { idOf, type Target } from '../../workspace/targets';
import { applySettings, Cancelled, checkTarget, type Outcome } from '../../check/check';
import { placeOf, type Context } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { releaseFindings, releasePartsOf } from '../../check/live';
import { verdictOf } from '../../check/verdict';
import { notChecked } from '../../check/wording';
import type { Verdicts } from './verdicts';

/** One target that the editor keeps checked. */
export interface Check {
  readonly target: Target;
  readonly root: string;
  /** Counts the checks in the order in which they were first wanted. */
  readonly rank: number;
  /** Whether an open file asks for it. */
  isOpen: boolean;
  isStale: boolean;
  /** Present while it runs. */
  editedMeanwhile?: Set<string>;
  reads: Set<string>;
  /** Kept only for open files, whose hovers and fixes need it. */
  outcome?: Outcome;
}

export interface Wanted {
  readonly target: Target;
  readonly root: string;
}

/** A keystroke waits for these. Anything slower is background work, even for an open file. */
export function isUrgent({ isOpen, target }: Check): boolean {
  return isOpen && (target.kind === 'manifest' || target.kind === 'chart');
}

export function isPending({ isStale, editedMeanwhile }: Check): boolean {
  return isStale || editedMeanwhile !== undefined;
}

/** The targets of an editor session, each with its latest result and what that was made from. */
export class Checks {
  private readonly byId = new Map<string, Check>();
  private openIds = new Set<string>();
  private workspaceIds = new Set<string>();
  private made = 0;

  constructor(private readonly verdicts: Verdicts) {}

  get all(): Check[] {
    return [...this.byId.values()];
  }

  find(target: Target): Check | undefined {
    return this.byId.get(idOf(target));
  }

  want(reason: 'open' | 'workspace', wanted: readonly Wanted[]): void {
    const ids = new Set<string>();
    for (const { target, root } of wanted) {
      const id = idOf(target);
      ids.add(id);
      if (this.byId.get(id)?.root === root) continue;
      this.drop(id);
      this.byId.set(id, { target, root, rank: this.made++, isOpen: false, isStale: true, reads: new Set() });
    }
    if (reason === 'open') this.openIds = ids;
    else this.workspaceIds = ids;
    for (const [id, check] of this.byId) {
      check.isOpen = this.openIds.has(id);
      if (!check.isOpen) check.outcome = undefined;
      // One that is running in the background starts again, so that the open file does not wait for it.
      else if (!check.outcome) check.isStale = true;
      if (!check.isOpen && !this.workspaceIds.has(id)) this.drop(id);
    }
  }

  invalidate(applies: (check: Check) => boolean): void {
    // What a first run will have read is not known yet.
    for (const check of this.byId.values()) if (!this.verdicts.of(check) || applies(check)) check.isStale = true;
  }

  /** Files or whole folders have come, gone or changed. True if any check has to run again. */
  reshaped(paths: ReadonlySet<string>): boolean {
    const isBelow = (read: string): boolean => foldersUpFrom(read).some((path) => paths.has(path));
    this.invalidate(({ reads }) => isAffected(reads, paths) || [...reads].some(isBelow));
    return this.all.some(({ isStale }) => isStale);
  }

  /** The text of a file has changed, so what slow checks said about it would now be in the wrong place. */
  edited(file: string): void {
    for (const check of this.byId.values()) {
      check.editedMeanwhile?.add(file);
      if (!check.reads.has(file)) continue;
      check.isStale = true;
      const verdict = this.verdicts.of(check);
      if (!verdict || isUrgent(check)) continue;
      this.verdicts.set(check, { ...verdict, findings: verdict.findings.filter(({ at }) => at.file !== file) });
    }
  }

  /** Runs one check. Where its files change meanwhile, it stays stale and its result is dropped. */
  async run(check: Check, view: Context): Promise<void> {
    const editedMeanwhile = new Set<string>();
    const isOutdated = (): boolean =>
      check.isStale || check.editedMeanwhile !== editedMeanwhile || this.find(check.target) !== check;
    const pause = async (): Promise<void> => {
      await view.pause();
      if (isOutdated()) throw new Cancelled();
    };
    const context = { ...view, pause };
    const reads = new Set([check.target.file]);
    check.isStale = false;
    check.editedMeanwhile = editedMeanwhile;
    try {
      const outcome = await outcomeOf(context, check.target, reads);
      if (isOutdated()) return;
      // Its view of the buffers is from its start, so it may have read a text that was already old.
      check.isStale = [...editedMeanwhile].some((file) => reads.has(file));
      if (check.isStale) return;
      view.documents.forgetReplaced(renderedDocumentsOf(check.outcome), renderedDocumentsOf(outcome));
      check.reads = reads;
      this.verdicts.set(check, verdictOf(outcome));
      check.outcome = check.isOpen ? outcome : undefined;
    } catch (error) {
      if (!(error instanceof Cancelled)) throw error;
    } finally {
      if (check.editedMeanwhile === editedMeanwhile) check.editedMeanwhile = undefined;
    }
  }

  /** The files in which an urgent check has findings that it has yet to renew. */
  heldFiles(): Set<string> {
    const pending = this.all.filter((check) => isUrgent(check) && isPending(check));
    return new Set(pending.flatMap((check) => this.verdicts.of(check)?.findings.map(({ at }) => at.file) ?? []));
  }

  private drop(id: string): void {
    const check = this.byId.get(id);
    if (!check) return;
    this.byId.delete(id);
    this.verdicts.set(check, undefined);
  }
}

async function outcomeOf(context: Context, target: Target, reads: Set<string>): Promise<Outcome> {
  try {
    const outcome = await checkTarget(context, target, reads);
    const ofReleases = applySettings(context, releaseFindings(context, releasePartsOf(target, outcome.renderings)));
    return { ...outcome, findings: [...outcome.findings, ...ofReleases].map((each) => outsideArchives(context, each)) };
  } catch (error) {
    if (!(error instanceof BadSettings || error instanceof UsageError)) throw error;
    const at = error instanceof BadSettings ? error.at : startOfFile(target.file);
    return { target, renderings: [], findings: [badSettingsFinding(context, at, error.message)] };
  }
}

function renderedDocumentsOf(outcome: Outcome | undefined): YamlDocument[] {
  const generated = outcome?.renderings.filter(({ subject }) => subject.kind !== 'file') ?? [];
  return generated.flatMap(({ resources }) => resources.map(({ source }) => source.document));
}

/** An editor cannot mark a line inside an archive, so what fails there is shown on the archive itself. */
function outsideArchives(context: Context, finding: Finding): Finding {
  const archive = archiveHolding(finding.at.file);
  if (archive === undefined) return finding;
  const related = [{ at: finding.at, message: 'It is here.' }, ...finding.related];
  return { ...finding, at: placeOf(context, startOfFile(archive)), related };
}

/** Bad settings stop all checking below them, so they must be seen. */
export function badSettingsFinding(context: Context, at: SourceSpan, message: string): Finding {
  const reason = `${message} Nothing that these settings apply to is checked until this is put right.`;
  return { ...notChecked(context, { at, kind: 'broken', reason }), severity: 'error' };
}
