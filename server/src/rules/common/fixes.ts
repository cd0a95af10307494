import type { Entry, KeyedList, Repeat } from '../../kube/lists';
import { isSameData } from '../../syntax/yaml/compare';
import type { Intent } from '../../syntax/yaml/intent';
import { fieldOf, type YamlNode } from '../../syntax/yaml/tree';
import { quoted } from '../../base/quote';
import type { Fix } from '../rule';
import { hasRepeatedKey } from './mappings';

/** The entry that the finding was put on, then the other. */
export function sidesOf({ earlier, later }: Repeat<Entry>, at: YamlNode): [Entry, Entry] {
  return at === earlier.keyNode ? [earlier, later] : [later, earlier];
}

export function removal(list: KeyedList, entry: Entry): Intent {
  return { do: 'remove-item', sequence: list.sequence, item: entry.node };
}

/** An entry with a repeated key holds more than is read, such as a second entry whose `-` was forgotten. */
export function hidesValues({ earlier, later }: Repeat<Entry>): boolean {
  return hasRepeatedKey(earlier.node) || hasRepeatedKey(later.node);
}

/** Removing an entry is automatic only where the other says all that it says. */
export function removeFixes(list: KeyedList, repeat: Repeat<Entry>, at: YamlNode): Fix[] {
  const [own, other] = sidesOf(repeat, at);
  const isCoveredBy = ({ node }: Entry, cover: Entry): boolean =>
    node.kind !== 'mapping' ||
    node.pairs.every(
      ({ name, value }) => list.keys.mapKeys.includes(name) || isSameData(value, fieldOf(cover.node, name)),
    );
  const removeRedundant = (entry: Entry, which: string): Fix => ({
    title: `Remove ${which} entry, which adds nothing`,
    intents: [removal(list, entry)],
    isAutomatic: true,
  });
  const removeOwn = { title: 'Remove this entry', intents: [removal(list, own)] };
  if (hidesValues(repeat)) return [removeOwn];
  if (isCoveredBy(own, other)) return [removeRedundant(own, 'this')];
  return isCoveredBy(other, own) ? [removeRedundant(other, 'the other'), removeOwn] : [removeOwn];
}

/** Sets or adds a field, to a value that mergelint made up. */
export function invent(entry: Entry, field: string, value: string | number): Intent[] {
  const current = fieldOf(entry.node, field);
  if (current?.kind === 'scalar') return [{ do: 'set', scalar: current, value, isInvented: true }];
  if (current || entry.node.kind !== 'mapping') return [];
  return [{ do: 'insert-pair', mapping: entry.node, name: field, value, isInvented: true }];
}

export function renameFix(entry: Entry, field: string, name: string): Fix {
  return { title: `Rename to ${quoted(name)}`, intents: invent(entry, field, name) };
}

/** `name-2`, or the next that is not taken, within `longest` characters. */
export function freeName(name: string, taken: Iterable<string | undefined>, separator = '-', longest = 63): string {
  const names = new Set(taken);
  for (let number = 2; ; number++) {
    const suffix = `${separator}${number}`;
    const candidate = name.slice(0, longest - suffix.length).replace(/-+$/, '') + suffix;
    if (!names.has(candidate)) return candidate;
  }
}
