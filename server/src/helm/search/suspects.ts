import type { SourceSpan } from '../../base/span';
import { spend } from '../go/budget';
import type { Claim, Mark } from './marks';
import { and, areExclusive, conditionOf, not, type TermGuard, type Term } from './terms';
import type { World } from './world';

/** Two lines that write one key to one list or mapping, if some values make all of `goals` true. */
export interface Suspect {
  /** Undefined where both take it from a value that is empty so far. */
  readonly key: string | undefined;
  /** Of the later line. A line in a helper or a `range` has many suspects. */
  readonly place: string;
  readonly goals: readonly Term[];
  /** The branch that lets each line in, where there is one. */
  readonly guards: { readonly earlier?: SourceSpan; readonly later?: SourceSpan };
}

/** A claim, and the index of its mark. */
interface IndexedClaim {
  readonly claim: Claim;
  readonly index: number;
}

export function findSuspects(start: World, marks: readonly Mark[]): Suspect[] {
  const byIdentity = new Map<string, IndexedClaim[]>();
  const suspects: Suspect[] = [];
  for (const [index, { claims, line }] of marks.entries()) {
    for (const claim of claims) {
      const sameKey = byIdentity.get(claim.identity) ?? [];
      for (const { earlier, borders } of findEarlierClaims(marks, { claim, index }, sameKey)) {
        const guards = [...new Set([...earlier.guards, ...claim.guards])];
        const staysOut = (border: Mark): Term => not(and(border.line.guards.map(conditionOf)));
        suspects.push({
          key: claim.key,
          place: line.place,
          goals: [...guards.map(conditionOf), ...new Set([...earlier.needs, ...claim.needs]), ...borders.map(staysOut)],
          guards: { earlier: decisiveBranch(start, earlier, claim), later: decisiveBranch(start, claim, earlier) },
        });
      }
      sameKey.push({ claim, index });
      byIdentity.set(claim.identity, sameKey);
    }
  }
  return suspects;
}

/** The earlier claims of the same key that share a list or mapping with a claim, unless one of the borders between them is printed. */
function* findEarlierClaims(
  marks: readonly Mark[],
  { claim, index }: IndexedClaim,
  sameKey: readonly IndexedClaim[],
): Generator<{ earlier: Claim; borders: readonly Mark[] }> {
  const borders: Mark[] = [];
  let cursor = index - 1;
  for (let rank = sameKey.length - 1; rank >= 0; rank--) {
    const { claim: earlier, index: earlierIndex } = sameKey[rank] as IndexedClaim;
    for (; cursor > earlierIndex; cursor--) {
      spend(0.05);
      const mark = marks[cursor] as Mark;
      if (mark.level >= claim.reach) continue;
      if (isPrintedWith(mark, claim)) return;
      borders.push(mark);
    }
    spend(1 + borders.length);
    if (earlierIndex === index || areExclusive(earlier.guards, claim.guards)) continue;
    if (!borders.some((border) => isPrintedWith(border, earlier))) yield { earlier, borders };
  }
}

function isPrintedWith({ line }: Mark, { guards }: Claim): boolean {
  const innermost = line.guards.at(-1);
  return !innermost || guards.includes(innermost);
}

/** Of the branches around a line, the innermost that is shut at first; those around the other line too come last. */
function decisiveBranch(start: World, { guards }: Claim, other: Claim): SourceSpan | undefined {
  const branches = guards.filter(({ choice }) => choice.at);
  const own = branches.filter((guard) => !other.guards.includes(guard));
  const isShut = (guard: TermGuard): boolean => !start.holds(conditionOf(guard));
  return (own.findLast(isShut) ?? own.at(-1) ?? branches.findLast(isShut))?.choice.at;
}
