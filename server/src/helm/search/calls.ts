import { spend } from '../go/budget';
import { Bool, Dict, isNil, isScalar, List, Struct, Text, type Value } from '../go/value';
import { and, choice, known, not, NOTHING, or, type Term } from './terms';
import type { Usage } from './usage';
import { attempt, FAILED, type World } from './world';

/** What turning a chart's expressions into terms needs. */
export interface TermContext {
  readonly usage: Usage;
  /** The values that the search starts from. They decide what a term cannot leave open, such as a helper's name. */
  readonly start: World;
}

/** These stop a render or read other templates, so even constant arguments do not make them constant. */
const NEVER_CONSTANT = new Set(['fail', 'required', 'include', 'tpl']);
const MERGES = /^(must)?merge/i;

/** A call of any function but `include` and `set`. Those that only pick or look up become choices and settings. */
export function buildCall(reading: TermContext, name: string, args: readonly Term[]): Term {
  const [first = NOTHING, second = NOTHING, third = NOTHING] = args;
  switch (name) {
    case 'and':
    case 'all':
      return and(args);
    case 'or':
    case 'any':
    case 'coalesce':
      return or(args);
    case 'default':
      return or([second, first]);
    case 'not':
    case 'empty':
      return not(first);
    case 'ternary':
      return choice(third, first, second);
    case 'deepCopy':
    case 'mustDeepCopy':
      return first.kind === 'fields' ? { kind: 'fields', fields: new Map(first.fields) } : first;
    case 'dict':
      return fieldsOf(reading, args);
    case 'index':
    case 'get':
      return lookUp(reading, first, args.slice(1));
    case 'dig':
      return or([lookUp(reading, args.at(-1) ?? NOTHING, args.slice(0, -2)), args.at(-2) ?? NOTHING]);
  }
  if (name === 'hasKey' && first.kind === 'fields')
    return known(new Bool(first.fields.has(reading.start.textOf(second))));
  noteUse(reading, name, args);
  const call: Term = { kind: 'call', name, args };
  const isConstant = !NEVER_CONSTANT.has(name) && args.every(({ kind }) => kind === 'known');
  return isConstant ? known(reading.start.valueOf(call)) : call;
}

/** `args` are for a method, such as `.Capabilities.APIVersions.Has`. */
export function fieldOf(reading: TermContext, owner: Term, step: string | number, args: readonly Term[] = []): Term {
  spend(1);
  const inner = (term: Term): Term => fieldOf(reading, term, step, args);
  if (owner.kind === 'setting') return step === 'AsMap' ? owner : reading.usage.read(owner, step);
  if (owner.kind === 'fields') return owner.fields.get(String(step)) ?? NOTHING;
  if (owner.kind === 'choice') return choice(owner.test, inner(owner.ifTrue), inner(owner.ifFalse));
  if (owner.kind === 'known') return known(fieldOfValue(reading, owner.value, step, args));
  if (owner.kind !== 'call') return NOTHING;
  if (owner.name === 'list') return owner.args[Number(step)] ?? NOTHING;
  if (owner.name === 'required') return inner(owner.args[1] ?? NOTHING);
  if (owner.name === 'first' && owner.args[0]) return inner(fieldOf(reading, owner.args[0], 0));
  if (MERGES.test(owner.name))
    return or((/Overwrite/.test(owner.name) ? owner.args.toReversed() : owner.args).map(inner));
  if (typeof step === 'number') return known(fieldOfValue(reading, reading.start.valueOf(owner), step, args));
  return choice(owner, { kind: 'call', name: 'get', args: [owner, known(new Text(step))] }, NOTHING);
}

/** Notes what is done with the settings among the arguments. */
export function noteUse({ usage }: TermContext, name: string, args: readonly Term[]): void {
  for (const argument of args) {
    const subject = subjectOf(argument);
    if (subject.kind !== 'setting') continue;
    const { functions, alternatives } = usage.of(subject.path);
    functions.add(name);
    for (const other of name === 'eq' || name === 'ne' ? args : []) {
      if (other.kind === 'known' && other.value instanceof Text) alternatives.add(other.value.value);
    }
  }
}

/** What a pipeline started from. */
export function subjectOf(term: Term): Term {
  if (term.kind === 'choice') return term.ifTrue === term.test ? subjectOf(term.test) : term;
  if (term.kind !== 'call' || term.body) return term;
  const piped = term.name === 'tpl' ? term.args[0] : term.args.at(-1);
  return piped ? subjectOf(piped) : term;
}

function fieldsOf({ start }: TermContext, args: readonly Term[]): Term {
  const fields = new Map<string, Term>();
  for (let index = 0; index < args.length; index += 2)
    fields.set(start.textOf(args[index] as Term), args[index + 1] ?? NOTHING);
  return { kind: 'fields', fields };
}

function lookUp(reading: TermContext, owner: Term, keys: readonly Term[]): Term {
  return keys.reduce((holder, key) => {
    const step = reading.start.valueOf(key);
    return isScalar(step) && !(step instanceof Bool) ? fieldOf(reading, holder, step.value) : NOTHING;
  }, owner);
}

function fieldOfValue({ start }: TermContext, owner: Value, step: string | number, args: readonly Term[]): Value {
  if (isNil(owner) || isScalar(owner)) return undefined;
  const method = owner.type.methods?.get(String(step));
  if (method) {
    const result = attempt(() => method(args.map((argument) => start.valueOf(argument))));
    return result === FAILED ? undefined : result;
  }
  if (owner instanceof List) return owner.items[Number(step)];
  return (owner instanceof Struct ? owner.fields : (owner as Dict)).get(String(step));
}
