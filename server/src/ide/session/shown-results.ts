import { archiveHolding } from '../../base/paths';
import type { Inspection } from '../../check/check';
import type { Finding } from '../../check/finding';
import type { CheckResult } from '../../check/result';
import type { WorkItem } from '../../workspace/work-items';

interface ShownResult {
  readonly result: CheckResult;
  /** Kept only for open files, whose hovers and fixes need it. */
  inspection: Inspection | undefined;
  /** What it says about these would now be in the wrong place. */
  readonly editedSince: Set<string>;
}

/** The latest results of one worklist, stale ones too, by file: a keystroke costs no more in a large workspace. */
export class ShownResults {
  private readonly byId = new Map<string, ShownResult>();
  private readonly idsByFile = new Map<string, Set<string>>();
  private items: readonly WorkItem[] = [];
  private ranks = new Map<string, number>();

  constructor(private readonly changed: (file: string) => void) {}

  /** The files that have findings. */
  get files(): Iterable<string> {
    return this.idsByFile.keys();
  }

  /** Drops what is no longer among the items. Gives their ids, unless they are the same as before. */
  follow(items: readonly WorkItem[]): ReadonlySet<string> | undefined {
    if (items === this.items) return undefined;
    [this.items, this.ranks] = [items, new Map(items.map(({ id }, rank) => [id, rank]))];
    for (const id of this.byId.keys()) if (!this.ranks.has(id)) this.set(id, undefined);
    return new Set(this.ranks.keys());
  }

  find(id: string): WorkItem | undefined {
    return this.items[this.ranks.get(id) ?? -1];
  }

  resultOf(id: string): CheckResult | undefined {
    return this.byId.get(id)?.result;
  }

  inspectionOf(id: string): Inspection | undefined {
    return this.byId.get(id)?.inspection;
  }

  set(id: string, result: CheckResult | undefined, inspection?: Inspection): void {
    for (const file of filesIn(this.resultOf(id))) {
      const ids = this.idsByFile.get(file);
      if (ids?.delete(id) && ids.size === 0) this.idsByFile.delete(file);
      this.changed(file);
    }
    if (!result || !this.ranks.has(id)) return void this.byId.delete(id);
    this.byId.set(id, { result, inspection, editedSince: new Set() });
    for (const file of filesIn(result)) {
      this.idsByFile.set(file, (this.idsByFile.get(file) ?? new Set()).add(id));
      this.changed(file);
    }
  }

  keepInspections(ids: ReadonlySet<string>): void {
    for (const [id, shown] of this.byId) if (!ids.has(id)) shown.inspection = undefined;
  }

  edited(file: string): void {
    for (const id of this.idsByFile.get(file) ?? []) this.byId.get(id)?.editedSince.add(file);
    this.changed(file);
  }

  /** In the order of the worklist, whichever check ran last. */
  findingsIn(file: string): { finding: Finding; result: CheckResult }[] {
    const rankOf = (id: string): number => this.ranks.get(id) ?? 0;
    return [...(this.idsByFile.get(file) ?? [])]
      .sort((a, b) => rankOf(a) - rankOf(b))
      .flatMap((id) => this.byId.get(id) ?? [])
      .filter(({ editedSince }) => !editedSince.has(file))
      .flatMap(({ result }) =>
        result.findings.flatMap((finding) => (shownIn(finding) === file ? { finding, result } : [])),
      );
  }
}

function filesIn(result: CheckResult | undefined): Set<string> {
  return new Set(result?.findings.map(shownIn));
}

/** An editor cannot mark a line inside an archive, so what fails there is shown on the archive itself. */
export function shownIn({ at: { file } }: Finding): string {
  return archiveHolding(file) ?? file;
}
