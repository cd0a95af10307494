import type { Interpreter } from '../engine/interpreter';
import { FUNCTIONS } from '../functions/table';
import { spend } from '../go/budget';
import { deepCopy } from '../go/data';
import { Failure } from '../go/failure';
import { printed } from '../go/format';
import { childOf, Dict, isNil, isTrue, Text, type Value } from '../go/value';
import { applySet } from '../values/set';
import { setArgument, type Assignment } from './assignments';
import type { Call, Choice, ValuesPath, Term } from './terms';

/** The result of a term at which Helm would stop. */
export const FAILED = Symbol('failed');

type TermResult = Value | typeof FAILED;

const CHANGES_ITS_ARGUMENT = /^(must)?(merge|unset)/i;

/** A chart's values after some assignments. It computes terms with the renderer's own functions. */
export class World {
  private readonly results = new Map<Term, TermResult>();
  private readonly successors = new Map<string, World>();

  constructor(
    private readonly interpreter: Interpreter,
    private readonly values: Dict,
    readonly assignments: readonly Assignment[] = [],
  ) {}

  with(assignments: readonly Assignment[]): World {
    return assignments.reduce<World>((world, assignment) => world.successor(assignment), this);
  }

  /** The assignment goes through the parser of `--set`, so it has the type that Helm would give it. */
  private successor(assignment: Assignment): World {
    const argument = setArgument(assignment);
    let next = this.successors.get(argument);
    if (!next) {
      const values = applySet(this.values, { kind: 'set', argument });
      next = new World(this.interpreter, values, [...this.assignments, assignment]);
      this.successors.set(argument, next);
    }
    return next;
  }

  at(path: ValuesPath): Value {
    return path.reduce<Value>(childOf, this.values);
  }

  holds(term: Term): boolean {
    return isTrue(this.valueOf(term));
  }

  valueOf(term: Term): Value {
    const result = this.resultOf(term);
    return result === FAILED ? undefined : result;
  }

  textOf(term: Term): string {
    const value = this.valueOf(term);
    return isNil(value) ? '' : printed(value).value;
  }

  sideOf({ test, ifTrue, ifFalse }: Choice): Term {
    return this.holds(test) ? ifTrue : ifFalse;
  }

  resultOf(term: Term): TermResult {
    if (term.kind === 'known') return term.value;
    if (this.results.has(term)) return this.results.get(term);
    spend(1);
    // A map can be given a field that is computed from that map.
    this.results.set(term, undefined);
    const result = this.compute(term);
    if (term.kind === 'fields') this.results.delete(term);
    else this.results.set(term, result);
    return result;
  }

  private compute(term: Exclude<Term, { kind: 'known' }>): TermResult {
    switch (term.kind) {
      case 'setting':
        return this.at(term.path);
      case 'literal':
        return new Text(term.text);
      case 'fields':
        return [...term.fields].reduce(
          (map, [name, field]) => map.set(new Text(name), this.valueOf(field)),
          new Dict(),
        );
      case 'silent':
        return this.resultOf(term.term) === FAILED ? FAILED : undefined;
      case 'choice':
        return this.resultOf(term.test) === FAILED ? FAILED : this.resultOf(this.sideOf(term));
      case 'sequence':
        if (term.parts.some((part) => this.resultOf(part) === FAILED)) return FAILED;
        return new Text(term.parts.map((part) => this.textOf(part)).join(''));
      case 'call':
        return term.args.some((argument) => this.resultOf(argument) === FAILED) ? FAILED : this.call(term);
    }
  }

  private call({ name, args }: Call): TermResult {
    const values = args.map((argument) => this.valueOf(argument));
    const [first] = values;
    if (first instanceof Dict && CHANGES_ITS_ARGUMENT.test(name)) values[0] = deepCopy(first);
    return attempt(() => {
      this.interpreter.reset('');
      return FUNCTIONS.get(name)?.(values, this.interpreter);
    });
  }
}

/** A limit ends the whole analysis. Any other failure is a result. */
export function attempt(compute: () => Value): TermResult {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Failure && error.kind !== 'limit') return FAILED;
    throw error;
  }
}
