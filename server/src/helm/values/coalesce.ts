import { quoted } from '../../base/quote';
import type { Chart } from '../chart/load';
import { spend } from '../go/budget';
import { Dict, Text } from '../go/value';
import { broken } from '../stop';
import { pieceOfValue } from '../trace/pieces';

/** Whether a `null` removes the default that it meets, or waits for the defaults of a subchart. */
type Nulls = 'drop' | 'keep';

/**
 * The values that a chart sees: `supplied` over its defaults, and under each subchart's name what that one sees.
 * It changes nothing, and shares what it can. Throws `Stop`.
 */
export function coalesce(chart: Chart, supplied: Dict, nulls: Nulls): Dict {
  const values = supplied.clone();
  const defaults = nulls === 'drop' ? withoutNulls(chart.defaults) : chart.defaults;
  for (const { key, value: fallback } of defaults.entries.values()) {
    const given = supplied.get(key.value);
    if (given === undefined) values.set(key, fallback);
    else if (given instanceof Dict && fallback instanceof Dict) {
      const isSubchart = chart.subcharts.some(({ name }) => name === key.value);
      values.set(supplied.entries.get(key.value)?.key ?? key, fillIn(given, fallback, isSubchart ? 'keep' : nulls));
    }
  }
  for (const [name, { value }] of nulls === 'drop' ? supplied.entries : []) {
    if (value === null && chart.defaults.entries.has(name)) values.entries.delete(name);
  }
  for (const subchart of chart.subcharts) {
    const { key, value } = values.entries.get(subchart.name) ?? { key: new Text(subchart.name), value: new Dict() };
    if (!(value instanceof Dict)) {
      const at = pieceOfValue(key)?.origin ?? chart.metadata.spanOf('name');
      throw broken(at, `The values of subchart ${quoted(subchart.name)} must be a mapping. Write \`{}\` for none.`);
    }
    values.set(key, coalesce(subchart, withGlobals(value, values), nulls));
  }
  return values;
}

/** `given`, with whatever it lacks taken from `fallback`. */
export function fillIn(given: Dict, fallback: Dict, nulls: Nulls): Dict {
  if (given === fallback) return given;
  spend(fallback.entries.size / 4);
  const filled = given.clone();
  for (const [name, entry] of fallback.entries) {
    const own = given.entries.get(name);
    if (!own) filled.entries.set(name, entry);
    else if (own.value === null && entry.value !== null && nulls === 'drop') filled.entries.delete(name);
    else if (own.value instanceof Dict && entry.value instanceof Dict)
      filled.set(own.key, fillIn(own.value, entry.value, nulls));
  }
  return filled;
}

/** A parent's globals win, except where one side has a map and the other has not. */
function withGlobals(own: Dict, parent: Dict): Dict {
  const [ownGlobals = new Dict(), parentGlobals = new Dict()] = [own.get('global'), parent.get('global')];
  if (!(ownGlobals instanceof Dict && parentGlobals instanceof Dict)) return own;
  const globals = ownGlobals.clone();
  for (const { key, value } of parentGlobals.entries.values()) {
    const below = globals.get(key.value);
    if (value instanceof Dict && below instanceof Dict) globals.set(key, fillIn(value, below, 'keep'));
    else if (below === undefined || !(value instanceof Dict || below instanceof Dict)) globals.set(key, value);
  }
  return own.clone().set(new Text('global'), globals);
}

const cleaned = new WeakMap<Dict, Dict>();

/** A `null` among a chart's defaults counts as absent. */
function withoutNulls(defaults: Dict): Dict {
  let result = cleaned.get(defaults);
  if (result) return result;
  result = new Dict(new Map(), defaults.type, defaults.source);
  for (const { key, value } of defaults.entries.values()) {
    if (value !== null) result.set(key, value instanceof Dict ? withoutNulls(value) : value);
  }
  cleaned.set(defaults, result).set(result, result);
  return result;
}
