import { joinTexts, TextBuilder } from '../trace/source';
import { spendOnText } from '../go/budget';
import { byteLength, toBytes } from '../go/bytes';
import { deepEqual } from '../go/data';
import { Failure } from '../go/failure';
import { hex, printed } from '../go/format';
import { printf } from '../go/printf';
import { Dict, int, isNil, isScalar, isTrue, List, Numeric, Struct, Text, typeOf, type Value } from '../go/value';
import { any, fixed, text, variadic, wrongType, type FunctionTable } from './signature';

/** Go's own functions. `and` and `or` skip arguments, so they belong to the compiler. */
export const builtinFunctions: FunctionTable = {
  not: fixed([any], (value) => !isTrue(value)),
  eq: variadic(
    [any, any],
    any,
    (left, right, others) => isEqual(left, right) || others.some((other) => isEqual(left, other)),
  ),
  ne: fixed([any, any], (left, right) => !isEqual(left, right)),
  lt: fixed([any, any], (left, right) => order(left, right) < 0),
  le: fixed([any, any], (left, right) => order(left, right) <= 0),
  gt: fixed([any, any], (left, right) => order(left, right) > 0),
  ge: fixed([any, any], (left, right) => order(left, right) >= 0),
  len: fixed([any], (value) => new Numeric(lengthOf(value), 'int', { kind: 'computed', inputs: [] })),
  index: variadic([any], any, (collection, keys) => {
    if (isNil(collection)) throw wrongType('a map or a list', collection);
    return keys.reduce(elementOf, collection);
  }),
  call: variadic([any], any, (callee) => {
    throw wrongType('a function', callee);
  }),
  print: variadic([], any, print),
  println: variadic([], any, (values) => joinTexts([joinTexts(values.map(printed), ' '), new Text('\n')])),
  printf: variadic([text], any, printf),
  html: variadic([], any, (values) =>
    unescaped(values).replace(/["&'<>]/g, (sign) => HTML_NAMES[sign] ?? `&#${sign.charCodeAt(0)};`),
  ),
  js: variadic([], any, (values) =>
    unescaped(values)
      .replace(/["'\\]/g, '\\$&')
      .replace(/[<>&=\p{C}\u2028\u2029]/gu, (sign) => `\\u${hex(sign.charCodeAt(0), 4).toUpperCase()}`),
  ),
  urlquery: variadic([], any, (values) => percentEncoded(unescaped(values), /[^\w.~ -]/gu).replaceAll(' ', '+')),
};

const HTML_NAMES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function unescaped(values: readonly Value[]): string {
  return print(values.map((value) => value ?? new Text('<no value>'))).value;
}

export function percentEncoded(value: string, unsafe: RegExp): string {
  spendOnText(value.length * 3);
  return value.replace(unsafe, (character) => toBytes(character).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

/** A space goes between two operands if neither is a string. */
function print(values: readonly Value[]): Text {
  const result = new TextBuilder();
  for (const [index, value] of values.entries()) {
    if (index > 0 && !(value instanceof Text) && !(values[index - 1] instanceof Text)) result.addPlain(' ');
    result.add(printed(value));
  }
  return result.build();
}

function comparedType(value: Value): string {
  return value instanceof Numeric && value.type === 'int64' ? 'int' : typeOf(value);
}

function incomparable(left: Value, right: Value): Failure {
  return new Failure(`\`${typeOf(left)}\` cannot be compared with \`${typeOf(right)}\``);
}

function isEqual(left: Value, right: Value): boolean {
  if (isNil(left) || isNil(right)) return isNil(left) && isNil(right);
  if (left instanceof Struct && right instanceof Struct) return deepEqual(left, right);
  if (!isScalar(left) || !isScalar(right) || comparedType(left) !== comparedType(right))
    throw incomparable(left, right);
  return left.value === right.value;
}

function order(left: Value, right: Value): number {
  if (!isScalar(left) || !isScalar(right) || comparedType(left) !== comparedType(right) || typeOf(left) === 'bool') {
    throw incomparable(left, right);
  }
  if (left.value === right.value) return 0;
  return left.value < right.value ? -1 : 1;
}

function lengthOf(value: Value): number {
  if (value instanceof Text) return byteLength(value.value);
  if (value instanceof List) return value.items.length;
  if (value instanceof Dict) return value.entries.size;
  throw wrongType('a string, a list or a map', value);
}

function elementOf(collection: Value, key: Value): Value {
  if (collection instanceof Dict) return entryOf(collection, text(key).value);
  if (!(collection instanceof List || collection instanceof Text)) throw wrongType('a map or a list', collection);
  if (!(key instanceof Numeric) || key.type === 'float64') throw wrongType('an integer index', key);
  if (key.value < 0 || key.value >= lengthOf(collection)) throw new Failure('an index is out of range');
  return collection instanceof List
    ? collection.items[key.value]
    : int(toBytes(text(collection).value)[key.value] ?? 0);
}

/** A missing key gives the zero value of the map's elements. */
export function entryOf(map: Dict, name: string): Value {
  return map.get(name) ?? (map.type.name === 'map[string]string' ? new Text('') : null);
}
