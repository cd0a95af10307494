import type { SourceSpan } from '../../base/span';
import { FALSE, isTrue, TRUE, type Value } from '../go/value';

/** What a template computes or prints, for any values. Terms are shared, so they form a graph. */
export type Term = Known | Setting | FieldsTerm | Literal | SequenceTerm | Choice | Call | Silent;

/** Leads from `.Values` to one value. */
export type ValuesPath = readonly (string | number)[];

/** The same whatever the values are. */
interface Known {
  readonly kind: 'known';
  readonly value: Value;
}

export interface Setting {
  readonly kind: 'setting';
  readonly path: ValuesPath;
}

/** A map that the template made, such as the argument of a helper. `set` changes it. */
export interface FieldsTerm {
  readonly kind: 'fields';
  readonly fields: Map<string, Term>;
}

/** The text between two actions. */
interface Literal {
  readonly kind: 'literal';
  readonly text: string;
  /** Tells it from all others. */
  readonly place: string;
}

/** Printed one after another. */
export interface SequenceTerm {
  readonly kind: 'sequence';
  readonly parts: readonly Term[];
}

/** A branch of a template, which has a place, or a function that picks one of its arguments. */
export interface Choice {
  readonly kind: 'choice';
  readonly test: Term;
  readonly ifTrue: Term;
  readonly ifFalse: Term;
  readonly at?: SourceSpan;
}

export interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Term[];
  /** For `include` and `tpl`: what the other template prints. Most are never looked into. */
  readonly body?: () => Term;
}

/** Computed and not printed. It can still stop a render. */
interface Silent {
  readonly kind: 'silent';
  readonly term: Term;
}

export const NOTHING = known(undefined);
export const YES = known(TRUE);
export const NO = known(FALSE);

export function known(value: Value): Known {
  return { kind: 'known', value };
}

export function choice(test: Term, ifTrue: Term, ifFalse: Term, at?: SourceSpan): Term {
  if (test.kind === 'known') return isTrue(test.value) ? ifTrue : ifFalse;
  return { kind: 'choice', test, ifTrue, ifFalse, at };
}

export function not(term: Term): Term {
  return choice(term, NO, YES);
}

/** As in Go, the first that is false, or else the last. */
export function and(terms: readonly Term[]): Term {
  return terms.length === 0 ? YES : terms.reduceRight((rest, term) => choice(term, rest, term));
}

export function or(terms: readonly Term[]): Term {
  return terms.length === 0 ? NO : terms.reduceRight((rest, term) => choice(term, term, rest));
}

/** One side of a choice. */
export interface TermGuard {
  readonly choice: Choice;
  readonly side: boolean;
}

export function conditionOf({ choice: { test }, side }: TermGuard): Term {
  return side ? test : not(test);
}

/** Whether they take opposite sides of one test. */
export function areExclusive(first: readonly TermGuard[], second: readonly TermGuard[]): boolean {
  return first.some(({ choice, side }) =>
    second.some((other) => other.choice.test === choice.test && other.side !== side),
  );
}

export function idOfPath(path: ValuesPath): string {
  return path.join('\0');
}
