import type { Mapping, Pair, Sequence, YamlNode } from '../syntax/yaml/tree';
import { addTo } from '../base/group';
import type { Span } from '../base/span';

export type Collection = Mapping | Sequence;

/** A pair or an item that is to be written into a collection. In a block list it begins with its dash. */
export interface NewEntry {
  /** Its later lines are indented as if the first had the indentation `indentation`. */
  readonly text: string;
  readonly indentation: string;
  /** In `text`, on its first line. */
  readonly placeholder?: Span;
  /** Whole comments, for lines of their own above the entry. */
  readonly commentsAbove?: readonly string[];
  /** With the spaces before it. */
  readonly commentAfter?: string;
  /** The written value that `text` ends with. */
  readonly last?: YamlNode;
}

/** All that a fix does to the entries of one collection. */
export interface CollectionChange {
  readonly collection: Collection;
  readonly removed: Set<number>;
  /** `after` is the index of a written entry, or -1 for the front. */
  readonly inserted: { readonly after: number; readonly entry: NewEntry }[];
}

/** A written pair, or an item with its dash. */
export interface EntrySpan extends Span {
  readonly value: YamlNode;
}

/** Thrown where an edit would change more than was asked. */
export class InexactEdit extends Error {}

export function entryCount(collection: Collection): number {
  return collection.kind === 'mapping' ? collection.written.length : collection.items.length;
}

export function entryAt(collection: Collection, index: number): EntrySpan {
  if (collection.kind === 'mapping') {
    const pair = collection.written[index];
    if (!pair) throw new InexactEdit();
    return entryOfPair(pair);
  }
  const value = collection.items[index];
  if (!value) throw new InexactEdit();
  return { start: collection.dashes[index] ?? (value.properties ?? value).start, end: value.end, value };
}

export function entryOfPair({ key, value }: Pair): EntrySpan {
  return { start: (key.properties ?? key).start, end: value.end, value };
}

/** The index of the nearest entry that stays, from `index` on in a direction; -1 if there is none. */
export function keptFrom({ collection, removed }: CollectionChange, index: number, step: 1 | -1): number {
  while (removed.has(index)) index += step;
  return index < entryCount(collection) ? index : -1;
}

/** The new entries by the index of the entry that stays above them, which is -1 at the front. */
export function groupInsertions(change: CollectionChange): Map<number, NewEntry[]> {
  const groups = new Map<number, NewEntry[]>();
  for (const { after, entry } of change.inserted.toSorted((a, b) => a.after - b.after)) {
    addTo(groups, keptFrom(change, after, -1), entry);
  }
  return groups;
}
