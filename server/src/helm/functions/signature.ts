import type { YamlDocument } from '../../syntax/yaml/parse';
import { spend, spendOnText } from '../go/budget';
import { Failure } from '../go/failure';
import { Bool, Bytes, Dict, FALSE, List, Numeric, Text, TRUE, typeOf, type Method, type Value } from '../go/value';

/** What a function can ask of the render that calls it. */
export interface Engine {
  include(name: string, dot: Value): Text;
  tpl(template: Text, dot: Dict): Text;
  parseYaml(text: string): YamlDocument;
  /** Goes on past something that Helm would stop at, and says so. A strict render throws it instead. */
  assume(failure: Failure): void;
  /** A number that no earlier call gave. */
  nextSerial(): number;
  /** Bytes that look random, and are the same in every render. */
  randomBytes(count: number): Buffer;
}

export type TemplateFunction = (args: readonly Value[], engine: Engine) => Value;
export type FunctionTable = Record<string, TemplateFunction>;

/** A plain string, and a number with no source, count as computed from the arguments. */
type FunctionResult = Value | string | boolean;

/** Checks an argument's type as Go does. */
type Parameter<Type> = (value: Value) => Type;
type Parameters<Types> = { [Index in keyof Types]: Parameter<Types[Index]> };

export function fixed<Types extends unknown[]>(
  parameters: [...Parameters<Types>],
  body: NoInfer<(...args: [...Types, Engine]) => FunctionResult>,
): TemplateFunction {
  return (args, engine) => {
    if (args.length !== parameters.length) throw wrongCount(String(parameters.length), args);
    const checked = parameters.map((parameter, index) => parameter(args[index])) as Types;
    return toValue(body(...checked, engine), args);
  };
}

export function variadic<Types extends unknown[], Rest>(
  parameters: [...Parameters<Types>],
  rest: Parameter<Rest>,
  body: NoInfer<(...args: [...Types, Rest[], Engine]) => FunctionResult>,
): TemplateFunction {
  return (args, engine) => {
    if (args.length < parameters.length) throw wrongCount(`at least ${parameters.length}`, args);
    const checked = parameters.map((parameter, index) => parameter(args[index])) as Types;
    return toValue(body(...checked, args.slice(parameters.length).map(rest), engine), args);
  };
}

/** Adds Sprig's `must…` twin of each function. In a template, a panic and an error are the same. */
export function withMustTwins(functions: FunctionTable): FunctionTable {
  const twins = Object.entries(functions).map(([name, call]) => [
    `must${name.charAt(0).toUpperCase()}${name.slice(1)}`,
    call,
  ]);
  return { ...functions, ...Object.fromEntries(twins) };
}

/** The methods of an object. None of them needs the engine. */
export function methodsOf(functions: FunctionTable): ReadonlyMap<string, Method> {
  return new Map(Object.entries(functions as Record<string, Method>));
}

function wrongCount(expected: string, args: readonly Value[]): Failure {
  return new Failure(`the number of arguments is ${args.length}, and must be ${expected}`);
}

function toValue(result: FunctionResult, args: readonly Value[]): Value {
  if (typeof result === 'boolean') return result ? TRUE : FALSE;
  if (typeof result === 'string') {
    // The subject comes last, so that it can be piped in.
    const unchanged = args.findLast((argument) => argument instanceof Text && argument.value === result);
    if (unchanged && !(unchanged instanceof Bytes)) return unchanged;
    spendOnText(result.length);
    return new Text(result, { kind: 'computed', inputs: args.toReversed() });
  }
  if (result instanceof Numeric && !result.source)
    return new Numeric(result.value, result.type, { kind: 'computed', inputs: args });
  if (result instanceof List && !args.includes(result)) spend(result.items.length / 16);
  return result;
}

export function wrongType(expected: string, value: Value): Failure {
  return new Failure(
    value === null || value === undefined
      ? `${expected} is expected, and the value is missing`
      : `${expected} is expected, and the value's type is \`${typeOf(value)}\``,
  );
}

export function any(value: Value): Value {
  return value ?? null;
}

export function text(value: Value): Text {
  if (!(value instanceof Text) || value instanceof Bytes) throw wrongType('a string', value);
  spendOnText(value.value.length);
  return value;
}

export function string(value: Value): string {
  return text(value).value;
}

export function integer(value: Value): number {
  if (!(value instanceof Numeric) || value.type !== 'int') throw wrongType('an `int`', value);
  return value.value;
}

export function boolean(value: Value): boolean {
  if (!(value instanceof Bool)) throw wrongType('a boolean', value);
  return value.value;
}

export function dict(value: Value): Dict {
  if (value === undefined) return new Dict();
  if (!(value instanceof Dict)) throw wrongType('a map', value);
  return value;
}

export function list(value: Value): readonly Value[] {
  if (!(value instanceof List)) throw wrongType('a list', value);
  return value.items;
}
