import { spend } from '../go/budget';
import { isScalar, isTrue, List, Numeric, Text, type Value } from '../go/value';
import { overlap, setArgument, type Assignment } from './assignments';
import { fieldOf, type TermContext } from './calls';
import { candidatesFor, type Hint } from './stand-ins';
import { idOfPath, NOTHING, type Call, type Choice, type Term } from './terms';
import type { World } from './world';

const MOST_WORLDS = 120;
const MOST_ASSIGNMENTS = 12;
const COMPARISONS = /^(eq|ne|has|mustHas|contains|hasPrefix|hasSuffix|deepEqual)$/;
const ORDERINGS = /^[lg][te]$/;

/**
 * Sets of assignments that make every goal true, small ones first. It always goes on from the values that miss the
 * fewest goals, and changes only what the first missed goal reads. `banned` holds arguments of `--set`.
 */
export function* findSolutions(
  reading: TermContext,
  goals: readonly Term[],
  banned: ReadonlySet<string>,
): Generator<World> {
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
      if (seen.size >= MOST_WORLDS) break;
      const assignments = banned.has(setArgument(assignment)) ? undefined : combined(world.assignments, assignment);
      const id = assignments?.map(setArgument).sort().join() ?? '';
      if (!assignments || seen.has(id)) continue;
      seen.add(id);
      open.push(stateOf(reading.start.with(assignments)));
    }
    open.sort((a, b) => a.missed.length - b.missed.length);
  }
}

/** A later goal may be more particular about a text or a number than an earlier one. A switch stays as it was set. */
function combined(earlier: readonly Assignment[], added: Assignment): Assignment[] | undefined {
  const isReplaced = ({ path, value }: Assignment): boolean =>
    typeof value !== 'boolean' && Boolean(added.value) && idOfPath(path) === idOfPath(added.path);
  const kept = earlier.filter((each) => !isReplaced(each));
  return kept.some((each) => overlap(each, added)) ? undefined : [...kept, added];
}

/** Single assignments that may help to meet a goal. */
function movesToward(reading: TermContext, world: World, goal: Term): Assignment[] {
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
    let truthOfOther = other.kind === 'known' ? isTrue(other.value) : wanted;
    if (other === term.test) truthOfOther = !side;
    // In `default`, the value that is tested is also the one that is compared.
    if (wanted === undefined || truthOfOther === wanted) visit(term.test, !side, other === term.test ? hints : []);
  }

  function visitCall(call: Call, wanted: boolean | undefined, hints: readonly Hint[]): void {
    const { name, args, body } = call;
    const [owner = NOTHING, key = NOTHING] = args;
    if (body) return visit(body(), wanted, hints);
    if (name === 'hasKey') return visit(fieldOf(reading, owner, world.textOf(key)), wanted, []);
    if (name === 'semverCompare') return visit(key, undefined, versionsAround(world.valueOf(owner)));
    // What a length is compared with says nothing about the items.
    if (name === 'len') return visit(owner, undefined, []);
    const isComparison = COMPARISONS.test(name) || ORDERINGS.test(name);
    for (const argument of args) visit(argument, undefined, isComparison ? hintsIn(call) : hints);
  }

  visit(goal, true, []);
  return moves;
}

function hintsIn({ name, args }: Call): Hint[] {
  return args
    .filter((term) => term.kind === 'known')
    .flatMap(({ value }) => (value instanceof List ? value.items : [value]))
    .filter(isScalar)
    .flatMap((constant): Hint[] =>
      constant instanceof Numeric && ORDERINGS.test(name)
        ? [constant.value, constant.value + 1, Math.max(0, constant.value - 1)]
        : [constant.value],
    );
}

/** The version that a constraint such as `<1.25-0` names, and the one before it. */
function versionsAround(constraint: Value): Hint[] {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(constraint instanceof Text ? constraint.value : '') ?? [];
  if (minor === undefined) return [];
  return [
    `${major}.${minor}.0`,
    minor === '0' ? `${Math.max(0, Number(major) - 1)}.0.0` : `${major}.${Number(minor) - 1}.0`,
  ];
}
