import { UsageError } from '../../base/problem';
import { Bool, Dict, List, Numeric, Text, type Value } from '../go/value';
import type { ValuesLayer } from '../request';
import { broken } from '../stop';
import type { ValueSource } from '../trace/source';

type SetLayer = Extract<ValuesLayer, { kind: 'set' }>;
type SetPathStep = string | number;

const LARGEST_INDEX = 65_536;
const MOST_STEPS = 64;

/** Applies `a.b[0]=x,c={y,z}` to a copy of `values`. Throws `UsageError`, or `Stop` if the layer has an origin. */
export function applySet(values: Dict, layer: SetLayer): Dict {
  const { argument, origin } = layer;
  const source: ValueSource = { kind: 'supplied', origin: () => origin };
  let offset = 0;

  function refuse(cause: string): never {
    const reason = `A value to set is malformed: ${cause}. Write it as KEY=VALUE, with a backslash before a comma in the value.`;
    throw origin ? broken(origin, reason) : new UsageError(reason);
  }

  /** The text up to one of `stops` that has no backslash before it, and that stop. */
  function readUntil(stops: string): [text: string, stop: string | undefined] {
    let text = '';
    while (offset < argument.length) {
      const character = argument.charAt(offset++);
      if (stops.includes(character)) return [text, character];
      text += character === '\\' ? argument.charAt(offset++) : character;
    }
    return [text, undefined];
  }

  function readPath(): SetPathStep[] {
    const path: SetPathStep[] = [];
    for (let stop: string | undefined = '.'; stop !== '=';) {
      const [text, next] = readUntil(stop === '[' ? ']' : '=[,.');
      if (next === undefined || next === ',') refuse(stop === '[' ? 'an index has no `]`' : 'a key has no `=`');
      if (stop === '[' && !(/^\d+$/.test(text) && Number(text) <= LARGEST_INDEX))
        refuse(`an index is not a number from 0 to ${LARGEST_INDEX}`);
      if (stop === ']' && text !== '') refuse('text follows an index');
      if (stop !== ']' && path.push(stop === '[' ? Number(text) : text) > MOST_STEPS)
        refuse('a key is nested too deeply');
      stop = next;
    }
    return path;
  }

  function readValue(): Value {
    if (argument[offset] !== '{') return typed(readUntil(',')[0]);
    offset++;
    const items: Value[] = [];
    for (let stop: string | undefined = ','; stop === ',';) {
      const [text, next] = readUntil(',}');
      stop = next ?? refuse('a list has no `}`');
      items.push(typed(text));
    }
    if (argument[offset] === ',') offset++;
    return new List(items);
  }

  function typed(text: string): Value {
    const word = layer.isString ? '' : text.toLowerCase();
    if (word === 'true' || word === 'false') return new Bool(word === 'true', source);
    if (/^(0|[-+]\d+|[1-9]\d*)$/.test(word) && Math.abs(Number(word)) < 2 ** 63)
      return new Numeric(Number(word), 'int64', source);
    return word === 'null' ? null : new Text(text, source);
  }

  function assign(holder: Value, [step, ...rest]: readonly SetPathStep[], value: Value): Value {
    if (step === undefined) return value;
    if (typeof step === 'string') {
      const dict = holder instanceof Dict ? holder.clone() : new Dict();
      return step === '' ? dict : dict.set(new Text(step, source), assign(dict.get(step), rest, value));
    }
    const old = holder instanceof List ? holder.items : [];
    const items = Array.from({ length: Math.max(old.length, step + 1) }, (_, index): Value => old[index] ?? null);
    return new List(items.with(step, assign(items[step], rest, value)));
  }

  while (offset < argument.length) values = assign(values, readPath(), readValue()) as Dict;
  return values;
}
