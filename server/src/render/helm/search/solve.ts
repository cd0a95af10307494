import { spend } from '../go/budget';
import { isScalar, isTrue, List, Numeric } from '../go/value';
import { overlap, setArgument, type Assignment } from './assignments';
import { fieldOf, type Reading } from './calls';
import { candidatesFor, type Hint } from './stand-ins';
import { NOTHING, type Call, type Choice, type Term } from './terms';
import type { World } from './world';

const MOST_WORLDS = 120;
const MOST_ASSIGNMENTS = 12;
const COMPARISONS = /^(eq|ne|has|mustHas|contains|hasPrefix|hasSuffix|deepEqual)$/;
const ORDERINGS = /^[lg][te]$/;

/**
 * Sets of assignments that make every goal true, small ones first. It always goes on from the values that miss the
 * fewest goals, and changes only what the first missed goal reads. `banned` holds arguments of `--set`.
 */
export function* solutionsOf(reading: Reading, goals: readonly Term[], banned: ReadonlySet<string>): Generator<World> {
  const stateOf = (world: World): { world: World; missed: Term[] } => ({
    world,
    missed: goals.filter((goal) => !world.holds(goal)),
  });
  const open = [stateOf(reading.start)];
  const seen = new Set<string>();
  for (let state = open.shift(); state; state = open.shift()) {
    const { world, missed } = state;
    if (!missed[0]) yield world;
    if (!missed[0] || world.assignments.length >= MOST_ASSIGNMENTS) continue;
    for (const assignment of movesToward(reading, world, missed[0])) {
      if (banned.has(setArgument(assignment))) continue;
      const id = [...world.assignments, assignment].map(setArgument).sort().join();
      if (seen.size >= MOST_WORLDS) break;
      if (seen.has(id) || world.assignments.some((earlier) => overlap(earlier, assignment))) continue;
      seen.add(id);
      open.push(stateOf(world.with(assignment)));
    }
    open.sort((a, b) => a.missed.length - b.missed.length);
  }
}

/** Single assignments that may bring a goal nearer. */
function movesToward(reading: Reading, world: World, goal: Term): Assignment[] {
  const moves: Assignment[] = [];
  const visited = new Set<Term>();

  /** `wanted` is undefined where any change may help. */
  function visit(term: Term, wanted: boolean | undefined, hints: readonly Hint[]): void {
    spend(1);
    if (term.kind === 'setting' && term.path.length > 0)
      moves.push(...candidatesFor(reading.usage, term.path, world.at(term.path), wanted, hints));
    if (visited.has(term)) return;
    visited.add(term);
    if (term.kind === 'choice') visitChoice(term, wanted, hints);
    if (term.kind === 'call') visitCall(term, wanted, hints);
    for (const part of term.kind === 'sequence' ? term.parts : []) {
      if (wanted === undefined || (world.textOf(part) !== '') !== wanted) visit(part, wanted, hints);
    }
  }

  function visitChoice(term: Choice, wanted: boolean | undefined, hints: readonly Hint[]): void {
    const side = world.holds(term.test);
    const [taken, other] = side ? [term.ifTrue, term.ifFalse] : [term.ifFalse, term.ifTrue];
    visit(taken, wanted, hints);
    const truthOfOther = other === term.test ? !side : other.kind === 'known' ? isTrue(other.value) : wanted;
    // In `default`, the value that is tested is also the one that is compared.
    if (wanted === undefined || truthOfOther === wanted) visit(term.test, !side, other === term.test ? hints : []);
  }

  function visitCall(call: Call, wanted: boolean | undefined, hints: readonly Hint[]): void {
    const { name, args, body } = call;
    const [owner = NOTHING, key = NOTHING] = args;
    if (body) return visit(body(), wanted, hints);
    if (name === 'hasKey') return visit(fieldOf(reading, owner, world.textOf(key)), wanted, []);
    const isComparison = COMPARISONS.test(name) || ORDERINGS.test(name);
    for (const argument of args) visit(argument, undefined, isComparison ? hintsIn(call) : hints);
  }

  visit(goal, true, []);
  return moves;
}

function hintsIn({ name, args }: Call): Hint[] {
  return args
    .flatMap((term) => (term.kind !== 'known' ? [] : term.value instanceof List ? term.value.items : [term.value]))
    .filter(isScalar)
    .flatMap((constant): Hint[] =>
      constant instanceof Numeric && ORDERINGS.test(name)
        ? [constant.value, constant.value + 1, Math.max(0, constant.value - 1)]
        : [constant.value],
    );
}
