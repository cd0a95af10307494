import type { Origin } from '../../base/origin';
import { Dict, isNil, Struct, Text, valueAt, type DictEntry, type Value } from '../go/value';
import { pieceOfValue } from '../trace/pieces';

/** The keys that lead to a value. A list counts as one value. */
export type ValuePath = readonly string[];

export function entryAt(values: Value, path: ValuePath): DictEntry | undefined {
  const holder = valueAt(values, path.slice(0, -1));
  return holder instanceof Dict ? holder.entries.get(path.at(-1) ?? '') : undefined;
}

/** The shortest first, since a subchart has copies of its parent's globals. */
export function findPaths(values: Dict, fits: (entry: DictEntry) => boolean): ValuePath[] {
  const visit = (dict: Dict, above: ValuePath): ValuePath[] =>
    [...dict.entries].flatMap(([name, entry]) => [
      ...(fits(entry) ? [[...above, name]] : []),
      ...(entry.value instanceof Dict ? visit(entry.value, [...above, name]) : []),
    ]);
  return visit(values, []).sort((a, b) => a.length - b.length);
}

/** Where a scalar is written, or the key of a collection. */
export function originOfValue(value: Value): Origin | undefined {
  return isNil(value) || value instanceof Struct ? undefined : pieceOfValue(value)?.origin;
}

/** As for `--set`. */
export function spellPath(path: ValuePath): string {
  return path.map((name) => name.replaceAll('.', '\\.')).join('.');
}

/** A copy in which a path has another value. Undefined removes the key. */
export function withValueAt(values: Dict, [name = '', ...rest]: ValuePath, value: Value): Dict {
  const { key, value: inner } = values.entries.get(name) ?? { key: new Text(name) };
  if (value === undefined && inner === undefined) return values;
  const copy = values.clone();
  if (rest.length > 0) return copy.set(key, withValueAt(inner instanceof Dict ? inner : new Dict(), rest, value));
  if (value === undefined) copy.entries.delete(name);
  return value === undefined ? copy : copy.set(key, value);
}
