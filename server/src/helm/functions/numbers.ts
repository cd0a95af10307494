import { spend } from '../go/budget';
import * as decimal from '../go/decimal';
import { Failure } from '../go/failure';
import { printed } from '../go/format';
import { float64, int, int64, isScalar, List, StandIn, type GoType, type Value } from '../go/value';
import { any, fixed, integer, string, variadic, type FunctionTable } from './signature';

const INT_LIST: GoType = { name: '[]int' };
/** In the range of ports that no service claims. */
const FIRST_STAND_IN = 60_000;

const max = variadic([whole], whole, (first, rest) => int64(Math.max(first, ...rest)));

export const numberFunctions: FunctionTable = {
  int: fixed([whole], int),
  int64: fixed([whole], int64),
  float64: fixed([real], float64),
  atoi: fixed([string], (digits) => int(/^[-+]?\d{1,19}$/.test(digits) ? Number(digits) : 0)),
  toDecimal: fixed([any], (value) =>
    int64(/^[-+]?[0-7]{1,21}$/.test(printed(value).value) ? parseInt(printed(value).value, 8) : 0),
  ),
  add1: fixed([whole], (value) => int64(value + 1)),
  add: variadic([], whole, (terms) => int64(terms.reduce((sum, term) => sum + term, 0))),
  sub: fixed([whole, whole], (left, right) => int64(left - right)),
  mul: variadic([whole], whole, (first, rest) =>
    int64(rest.reduce((product, factor) => wrapped(product * factor), first)),
  ),
  div: fixed([whole, divisor(whole)], (left, right) => int64(Math.trunc(left / right))),
  mod: fixed([whole, divisor(whole)], (left, right) => int64(left % right)),
  max,
  biggest: max,
  min: variadic([whole], whole, (first, rest) => int64(Math.min(first, ...rest))),
  add1f: fixed([real], (value) => float64(decimal.add(value, 1))),
  addf: variadic([], real, (terms) => float64(terms.reduce(decimal.add, 0))),
  subf: variadic([real], real, (first, rest) => float64(rest.map((term) => -term).reduce(decimal.add, first))),
  mulf: variadic([real], real, (first, rest) => float64(rest.reduce(decimal.multiply, first))),
  divf: variadic([real], divisor(real), (first, rest) => float64(rest.reduce(decimal.divide, first))),
  maxf: variadic([real], real, (first, rest) => float64(Math.max(first, ...rest))),
  minf: variadic([real], real, (first, rest) => float64(Math.min(first, ...rest))),
  floor: fixed([real], (value) => float64(Math.floor(value))),
  ceil: fixed([real], (value) => float64(Math.ceil(value))),
  round: variadic([real, integer], real, (value, places, [threshold = 0.5]) => {
    const scaled = value * 10 ** places;
    return float64((scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / 10 ** places);
  }),
  until: fixed([integer], (count) => new List(steps(0, count, count < 0 ? -1 : 1).map(int), INT_LIST)),
  untilStep: fixed(
    [integer, integer, integer],
    (start, stop, step) => new List(steps(start, stop, step).map(int), INT_LIST),
  ),
  seq: variadic([], integer, (bounds) => {
    const [start = 1, end = 1] = bounds.length === 1 ? [1, bounds[0]] : [bounds[0], bounds.at(-1)];
    const direction = end < start ? -1 : 1;
    const step = bounds.length === 3 ? (bounds[1] ?? 0) : direction;
    return bounds.length === 0 || bounds.length > 3 ? '' : steps(start, end + direction, step).join(' ');
  }),
};

/** Sprig takes anything for a number, and zero where it sees none. */
function whole(value: Value): number {
  if (value instanceof StandIn) return FIRST_STAND_IN + (value.serial % 5000);
  if (!isScalar(value)) return 0;
  if (typeof value.value !== 'string') return wrapped(Math.trunc(Number(value.value)));
  const [, sign, digits] = /^([-+]?)(0[box][\da-f_]{1,64}|\d[\d_]{0,24})(?:\.0+)?$/i.exec(value.value) ?? [];
  const magnitude = Number(digits?.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  const signed = sign === '-' ? 0 - magnitude : magnitude;
  return magnitude <= 2 ** 63 ? signed : 0;
}

function real(value: Value): number {
  if (!isScalar(value) || value instanceof StandIn) return whole(value);
  return typeof value.value !== 'string' || /^[-+]?[\d.]+(e[-+]?\d+)?$/i.test(value.value)
    ? Number(value.value) || 0
    : 0;
}

function wrapped(value: number): number {
  if (Number.isSafeInteger(value)) return value;
  return Number.isFinite(value) ? Number(BigInt.asIntN(64, BigInt(value))) : -(2 ** 63);
}

function divisor(convert: (value: Value) => number): (value: Value) => number {
  return (value) => {
    if (convert(value) === 0) throw new Failure('a number is divided by zero');
    return convert(value);
  };
}

function steps(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}
