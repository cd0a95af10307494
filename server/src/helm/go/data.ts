import type { Data, DataMap, YamlNode } from '../../syntax/yaml/tree';
import type { ValueSource } from '../trace/source';
import { spend, spendOnNode } from './budget';
import { marshalled } from './json';
import {
  ANY_DICT,
  ANY_LIST,
  Bool,
  Dict,
  isNil,
  isScalar,
  List,
  Numeric,
  Struct,
  Text,
  typeOf,
  type Value,
} from './value';

/** YAML as Helm reads it, where every number is a float. A collection has the source of the key that holds it. */
export function fromYamlNode(node: YamlNode, sourceOf: (node: YamlNode) => ValueSource, holder?: ValueSource): Value {
  spend(1 / 4);
  if (node.kind === 'scalar') return scalarOf(node.value, sourceOf(node));
  if (node.kind === 'sequence')
    return new List(
      node.items.map((item) => fromYamlNode(item, sourceOf)),
      ANY_LIST,
      holder,
    );
  const dict = new Dict(new Map(), ANY_DICT, holder);
  for (const { name, key, value } of node.pairs) {
    const source = sourceOf(key);
    dict.set(new Text(name, source), fromYamlNode(value, sourceOf, source));
  }
  return dict;
}

/** The sources of nodes that were parsed from `base`, from `offset` on. */
export function parsedFrom(base: Text, offset = 0): (node: YamlNode) => ValueSource {
  return (node) => {
    const style = node.kind === 'scalar' ? node.style : 'plain';
    return { kind: 'parsed', base, start: offset + node.start, end: offset + node.end, style };
  };
}

export function fromData(data: unknown, source: ValueSource, depth = 0): Value {
  spendOnNode(depth);
  if (Array.isArray(data)) return new List(data.map((item) => fromData(item, source, depth + 1)));
  if (typeof data === 'bigint') return new Numeric(Number(data), 'int64', source);
  if (data instanceof Date) return new Text(data.toISOString(), source);
  if (typeof data !== 'object' || data === null) return scalarOf(data, source);
  const dict = new Dict();
  for (const [name, value] of Object.entries(data))
    dict.set(new Text(name, source), fromData(value, source, depth + 1));
  return dict;
}

function scalarOf(value: unknown, source: ValueSource): Value {
  if (typeof value === 'string') return new Text(value, source);
  if (typeof value === 'number') return new Numeric(value, 'float64', source);
  return typeof value === 'boolean' ? new Bool(value, source) : null;
}

export function toPlainData(original: Value, depth = 0): Data {
  spendOnNode(depth);
  const value = marshalled(original);
  if (value instanceof List) return value.items.map((item) => toPlainData(item, depth + 1));
  if (!(value instanceof Dict)) return value && value.value;
  const data = Object.create(null) as DataMap;
  for (const entry of value.sorted()) data[entry.key.value] = toPlainData(entry.value, depth + 1);
  return data;
}

/** Only maps can be changed, so scalars are shared. */
export function deepCopy<Copied extends Value>(value: Copied, depth?: number): Copied;
export function deepCopy(value: Value, depth = 0): Value {
  if (!(value instanceof Dict || value instanceof List)) return value;
  spendOnNode(depth);
  if (value instanceof List)
    return new List(
      value.items.map((item) => deepCopy(item, depth + 1)),
      value.type,
      value.source,
    );
  // `.Files` cannot be changed, and a copy would read every file.
  if (value.type.name === 'engine.files') return value;
  const copy = value.clone();
  spend(copy.entries.size / 4);
  for (const { key, value: inner } of value.entries.values()) {
    if (inner instanceof Dict || inner instanceof List) copy.set(key, deepCopy(inner, depth + 1));
  }
  return copy;
}

export function deepEqual(a: Value, b: Value, depth = 0): boolean {
  spendOnNode(depth);
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (a === b) return true;
  if (typeOf(a) !== typeOf(b)) return false;
  if (isScalar(a) && isScalar(b)) return a.value === b.value;
  if (a instanceof Struct && b instanceof Struct) return a.text === b.text && deepEqual(a.fields, b.fields, depth + 1);
  if (a instanceof List && b instanceof List) {
    return (
      a.items.length === b.items.length && a.items.every((item, index) => deepEqual(item, b.items[index], depth + 1))
    );
  }
  if (!(a instanceof Dict && b instanceof Dict) || a.entries.size !== b.entries.size) return false;
  return [...a.entries].every(([name, { value }]) => b.entries.has(name) && deepEqual(value, b.get(name), depth + 1));
}
