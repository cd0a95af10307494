import { emptySettingsIn } from './lines';
import { choice, NO, not, YES, type Term } from './terms';
import { FAILED, type World } from './world';

/**
 * What all values must meet so as not to stop where these do: a `fail` must not be reached, and a function that
 * misses a value, such as `required`, must get it. Undefined if the term does not fail, or not in a way that shows.
 */
export function findDemand(world: World, term: Term): Term | undefined {
  const failing = (terms: readonly Term[]): Term | undefined => terms.find((each) => world.resultOf(each) === FAILED);
  const within = (inner: Term | undefined): Term | undefined => inner && findDemand(world, inner);
  if (term.kind === 'silent') return within(term.term);
  if (term.kind === 'sequence') return within(failing(term.parts));
  if (term.kind === 'choice') {
    if (failing([term.test])) return within(term.test);
    const demand = within(world.sideOf(term));
    return demand && choice(world.holds(term.test) ? term.test : not(term.test), demand, YES);
  }
  if (term.kind !== 'call' || !failing([term])) return undefined;
  if (term.name === 'fail') return NO;
  const inner = failing(term.args) ?? term.body?.();
  if (inner) return within(inner);
  if (term.name === 'required') return term.args[1];
  // No value makes up for a helper that is not defined.
  return term.name === 'include' ? undefined : emptySettingsIn(world, term)[0];
}
