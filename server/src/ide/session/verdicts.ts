import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../check/finding';
import { coverageOf, standingUnder, withoutForeseen, type Coverage, type Verdict } from '../../check/verdict';

/** What a verdict belongs to. Findings come in the order of `rank`, whichever check ran last. */
interface Owner {
  readonly rank: number;
}

/** The latest verdicts, indexed by file, so that a keystroke costs no more in a large workspace than in a small one. */
export class Verdicts {
  private readonly byOwner = new Map<Owner, Verdict>();
  private readonly ownersByFile = new Map<string, Set<Owner>>();
  private coverage: Coverage | undefined;

  constructor(private readonly changed: (file: string) => void) {}

  of(owner: Owner): Verdict | undefined {
    return this.byOwner.get(owner);
  }

  set(owner: Owner, verdict: Verdict | undefined): void {
    const former = this.byOwner.get(owner);
    if (verdict) this.byOwner.set(owner, verdict);
    else this.byOwner.delete(owner);
    for (const file of filesOf(former)) {
      const owners = this.ownersByFile.get(file);
      if (owners?.delete(owner) && owners.size === 0) this.ownersByFile.delete(file);
      this.changed(file);
    }
    for (const file of filesOf(verdict)) {
      this.ownersByFile.set(file, (this.ownersByFile.get(file) ?? new Set()).add(owner));
      this.changed(file);
    }
    const isAlike = isDeepStrictEqual(coverageOf(former ? [former] : []), coverageOf(verdict ? [verdict] : []));
    // With no coverage at hand, no file has been looked at since all were marked.
    if (isAlike || !this.coverage) return;
    this.coverage = undefined;
    for (const file of this.files) this.changed(file);
  }

  /** The files that have findings. */
  get files(): Iterable<string> {
    return this.ownersByFile.keys();
  }

  findingsIn(file: string): Finding[] {
    const coverage = (this.coverage ??= coverageOf([...this.byOwner.values()]));
    const owners = [...(this.ownersByFile.get(file) ?? [])].sort((a, b) => a.rank - b.rank);
    const verdicts = owners.flatMap((owner) => this.byOwner.get(owner) ?? []);
    const findings = verdicts.flatMap((verdict) => standingUnder(coverage, verdict));
    return withoutForeseen(findings.filter(({ at }) => at.file === file));
  }
}

function filesOf(verdict: Verdict | undefined): Set<string> {
  return new Set(verdict?.findings.map(({ at }) => at.file));
}
