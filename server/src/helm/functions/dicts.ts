import { spend, spendOnNode } from '../go/budget';
import { deepCopy } from '../go/data';
import { Failure } from '../go/failure';
import { toText } from '../go/format';
import { Dict, isNil, isTrue, List, STRING_LIST, Text, type DictEntry, type Value } from '../go/value';
import { any, dict, fixed, string, text, variadic, withMustTwins, wrongType, type FunctionTable } from './signature';

const EMPTY = new Text('');

export const dictFunctions: FunctionTable = {
  dict: variadic([], any, (pairs) => {
    const made = new Dict();
    for (let index = 0; index < pairs.length; index += 2) {
      made.set(toText(pairs[index]), index + 1 < pairs.length ? pairs[index + 1] : EMPTY);
    }
    return made;
  }),
  get: fixed([dict, string], (map, name) => (map.entries.has(name) ? map.get(name) : EMPTY)),
  set: fixed([dict, text, any], (map, key, value) => map.set(key, value)),
  unset: fixed([dict, string], (map, name) => {
    map.entries.delete(name);
    return map;
  }),
  hasKey: fixed([dict, string], (map, name) => map.entries.has(name)),
  // Go gives these two in a random order.
  keys: variadic(
    [],
    dict,
    (maps) =>
      new List(
        maps.flatMap(entriesOf).map(({ key }) => key),
        STRING_LIST,
      ),
  ),
  values: fixed([dict], (map) => new List(entriesOf(map).map(({ value }) => value))),
  pluck: variadic(
    [string],
    dict,
    (name, maps) => new List(maps.filter((map) => map.entries.has(name)).map((map) => map.get(name))),
  ),
  pick: variadic([dict], string, (map, names) => filtered(map, (name) => names.includes(name))),
  omit: variadic([dict], string, (map, names) => filtered(map, (name) => !names.includes(name))),
  dig: variadic([], any, dig),
  ...withMustTwins({
    merge: variadic([dict], dict, (target, sources) =>
      sources.reduce((_, source) => merge(target, source, 'keep', 0), target),
    ),
    mergeOverwrite: variadic([dict], dict, (target, sources) =>
      sources.reduce((_, source) => merge(target, source, 'overwrite', 0), target),
    ),
    deepCopy: fixed([any], (value) => {
      if (isNil(value)) throw wrongType('a value', value);
      return deepCopy(value);
    }),
  }),
};

function entriesOf(map: Dict): DictEntry[] {
  spend(map.entries.size);
  return map.sorted();
}

function filtered(map: Dict, keeps: (name: string) => boolean): Dict {
  spend(map.entries.size);
  return new Dict(new Map([...map.entries].filter(([name]) => keeps(name))));
}

function dig(args: readonly Value[]): Value {
  if (args.length < 3) throw new Failure('a key, a default and a map are needed');
  let found = args.at(-1);
  for (const name of args.slice(0, -2).map(string)) {
    const map = dict(found);
    if (!map.entries.has(name)) return args.at(-2);
    found = map.get(name);
  }
  return found;
}

/** Changes `target`, and shares with it the maps that it lacked. An empty value, `false` too, counts as lacking. */
function merge(target: Dict, source: Dict, clash: 'keep' | 'overwrite', depth: number): Dict {
  if (target === source) return target;
  for (const { key, value } of source.entries.values()) {
    spendOnNode(depth);
    const own = target.get(key.value);
    const areMaps = own instanceof Dict && value instanceof Dict;
    if (areMaps) merge(own, value, clash, depth + 1);
    const isKept = isTrue(own) && (clash === 'keep' || areMaps);
    if (isNil(value) ? clash === 'overwrite' : !isKept) target.set(key, value);
  }
  return target;
}
