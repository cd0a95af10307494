import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/group';
import { dataAt, isMap, newMap, textAt, type Data, type DataMap } from '../../kube/data';
import type { ListKeys, Shape } from '../../kube/shape';
import { variableUses } from '../../kube/variables';
import type { YamlNode } from '../../syntax/yaml/tree';

/**
 * What an object says, but for its repeats: two versions that differ only in a repeat give the same result. A key that
 * a later `<<` overrides is such a repeat, so the written key counts.
 */
export function meaningOf(root: YamlNode, shape: Shape | undefined, isIgnored: FieldTest): unknown {
  return reduce(asWritten(root, isIgnored), shape);
}

/** Whether to leave a field of a mapping out of the comparison. */
export type FieldTest = (name: string, mapping: YamlNode) => boolean;

/** Whether `kept` says all that `lost` says. */
export function covers(kept: Data | undefined, lost: Data): boolean {
  if (lost === null) return true;
  if (isMap(lost)) return isMap(kept) && Object.entries(lost).every(([name, value]) => covers(kept[name], value));
  if (!Array.isArray(lost)) return kept === lost;
  return Array.isArray(kept) && lost.every((item) => kept.some((own) => covers(own, item)));
}

function asWritten(node: YamlNode, isIgnored: FieldTest): Data {
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'sequence') return node.items.map((item) => asWritten(item, isIgnored));
  const own = node.written === node.pairs ? [] : node.written.filter(({ isMerge }) => !isMerge);
  const fields = new Map([...node.pairs, ...own].map(({ name, value }) => [name, value]));
  const data = newMap();
  for (const [name, value] of fields) if (!isIgnored(name, node)) data[name] = asWritten(value, isIgnored);
  return data;
}

function reduce(data: Data, shape: Shape | undefined): unknown {
  if (!shape) return data;
  if (isMap(data)) {
    return new Map(
      Object.entries(data).map(([name, value]) => [name, reduce(value, shape.fields?.get(name) ?? shape.values)]),
    );
  }
  if (!Array.isArray(data)) return data;
  const { keys, items } = shape;
  if (!keys) return data.map((item) => reduce(item, items));
  if (items?.type === 'EnvVar') return resolveVariables(data);
  const groups = groupBy(data, (entry) => JSON.stringify(keyValuesOf(entry, keys)));
  const entries = [...groups].map(
    ([key, twins]) =>
      [key, combine(twins.map((twin) => withoutKey(twin, keys))).map((each) => reduce(each, items))] as const,
  );
  // Containers start in their order. Elsewhere it does not matter which twin's place is kept.
  return items?.type === 'Container' ? entries : new Map(entries);
}

/** The last entry of a name wins, and `$(NAME)` reads the nearest one above it. */
function resolveVariables(entries: readonly Data[]): Map<unknown, unknown> {
  const values = new Map<unknown, Data>();
  for (const entry of entries) {
    const text = textAt(entry, 'value');
    const expanded = variableUses(text ?? '').reduceRight((result, { name, start, end }) => {
      const read = values.get(name);
      if (read === undefined || result.length > LONGEST_VALUE) return result;
      return (
        result.slice(0, start) +
        (textAt(read, 'value') ?? JSON.stringify(read)).slice(0, LONGEST_VALUE) +
        result.slice(end)
      );
    }, text ?? '');
    values.set(dataAt(entry, 'name'), isMap(entry) && text !== undefined ? newMap(entry, { value: expanded }) : entry);
  }
  return values;
}

/** Variables that each double the one before would fill the memory. No process takes a longer one. */
const LONGEST_VALUE = 131_072;

function keyValuesOf(entry: Data, { mapKeys, keyDefaults }: ListKeys): unknown {
  return isMap(entry) ? mapKeys.map((name) => entry[name] || keyDefaults?.[name]) : entry;
}

function withoutKey(entry: Data, { mapKeys }: ListKeys): Data {
  return isMap(entry)
    ? newMap(Object.fromEntries(Object.entries(entry).filter(([name]) => !mapKeys.includes(name))))
    : entry;
}

/** Twins as one entry, as far as they agree. Lists of scalars are joined. */
function combine([first = null, ...others]: readonly Data[]): Data[] {
  if (!isMap(first) || !others.every(isMap)) return [first];
  const combined: DataMap = newMap();
  for (const [name, value] of [first, ...others].flatMap((twin) => Object.entries(twin))) {
    const known = combined[name];
    const isJoined = Array.isArray(value) && value.every((item) => typeof item === 'string') && name === 'hostnames';
    if (isJoined) combined[name] = [...new Set([...(Array.isArray(known) ? known : []), ...value])];
    else if (known === undefined) combined[name] = value;
    else if (!isDeepStrictEqual(known, value)) return distinct([first, ...others]);
  }
  return [combined];
}

/** Of twins that disagree, those that no other says all of. */
function distinct(twins: readonly Data[]): Data[] {
  const unique = [...new Map(twins.map((twin) => [JSON.stringify(twin), twin])).values()];
  if (unique.length > MOST_COMPARED) return unique;
  return unique.filter(
    (twin, index) =>
      !unique.some((other, at) => at !== index && covers(other, twin) && (at < index || !covers(twin, other))),
  );
}

const MOST_COMPARED = 50;
