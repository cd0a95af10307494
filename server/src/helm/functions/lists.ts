import { compareText } from '../../base/order';
import { spend } from '../go/budget';
import { deepEqual } from '../go/data';
import { Failure } from '../go/failure';
import { toText } from '../go/format';
import { isNil, isScalar, isTrue, List, NIL_LIST, Numeric, STRING_LIST, typeOf, type Value } from '../go/value';
import { any, fixed, integer, list, variadic, withMustTwins, type FunctionTable } from './signature';
import { toTexts } from './strings';

const makeList = variadic([], any, (items) => new List(items));
const append = fixed([list, any], (items, item) => new List([...items, item]));

export const listFunctions: FunctionTable = {
  list: makeList,
  tuple: makeList,
  concat: variadic([], list, (lists) => {
    const length = lists.reduce((sum, items) => sum + items.length, 0);
    spend(length / 8);
    return length === 0 ? new List([], NIL_LIST) : new List(new Array<Value>().concat(...lists));
  }),
  sortAlpha: fixed([any], (value) => {
    const texts = value instanceof List ? toTexts(value) : [toText(value)];
    return new List(
      texts.sort((a, b) => compareText(a.value, b.value)),
      STRING_LIST,
    );
  }),
  ...withMustTwins({
    append,
    push: append,
    prepend: fixed([list, any], (items, item) => new List([item, ...items])),
    first: fixed([list], (items) => items[0]),
    last: fixed([list], (items) => items.at(-1)),
    rest: fixed([list], (items) => (items.length > 0 ? new List(items.slice(1)) : new List([], NIL_LIST))),
    initial: fixed([list], (items) => (items.length > 0 ? new List(items.slice(0, -1)) : new List([], NIL_LIST))),
    reverse: fixed([list], (items) => new List(items.toReversed())),
    compact: fixed([list], (items) => new List(items.filter(isTrue))),
    uniq: fixed([list], unique),
    without: variadic([list], any, (items, dropped) => new List(items.filter((item) => !includes(dropped, item)))),
    has: fixed([any, any], (item, items) => !isNil(items) && includes(list(items), item)),
    slice: variadic([any], any, slice),
    chunk: fixed([integer, list], (size, items) => {
      if (size <= 0) throw new Failure('a size is not positive');
      const length = Math.ceil(items.length / size);
      spend(items.length);
      const chunks = Array.from({ length }, (_, index) => new List(items.slice(index * size, (index + 1) * size)));
      return new List(chunks, { name: '[][]interface {}' });
    }),
  }),
};

function includes(items: readonly Value[], wanted: Value): boolean {
  return items.some((item) => deepEqual(item, wanted));
}

function unique(items: readonly Value[]): List {
  spend(items.length);
  const scalars = new Set<string>();
  const others: Value[] = [];
  const kept = items.filter((item) => {
    if (!isScalar(item)) return !includes(others, item) && others.push(item) > 0;
    return scalars.size < scalars.add(`${typeOf(item)} ${item.value}`).size;
  });
  return new List(kept);
}

function slice(value: Value, bounds: readonly Value[]): Value {
  const items = list(value);
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) =>
    bound instanceof Numeric ? Math.trunc(bound.value) : Number(toText(bound).value) || 0,
  );
  if (start < 0 || start > end || end > items.length) throw new Failure('an index is out of range');
  return new List(items.slice(start, end), (value as List).type);
}
