import type { Intent } from '../syntax/yaml/intent';
import { pairOf } from '../syntax/yaml/tree';
import type { TextEdit } from '../base/span';
import { disturbsAliases } from './aliases';
import { blockEdits } from './block';
import { entryCount, InexactEdit, type CollectionChange, type Collection } from './change';
import { flowEdits } from './flow';
import { lineBreakOf, previousLineEnd } from './layout';
import { copiedItems, copiedPairs, nestedPairs, newPair, writtenEntry } from './new-entries';
import { joinEdits } from './pieces';
import { scalarEdit } from './set-scalar';
import type { EditedDocument } from './source-tree';
import { splitItemEdit } from './split-item';
import { detectStyle } from './style';

/** An intent that adds entries to one collection, or removes some. */
type EntryIntent = Exclude<Intent, { do: 'set' | 'split-item' }>;

/**
 * The edits that carry out the intents in the style of the document, sorted and not touching each other.
 * Undefined where that would change anything else, or where a node is not written at the place that the intent names.
 */
export function editsFor(document: EditedDocument, intents: readonly Intent[]): TextEdit[] | undefined {
  if (disturbsAliases(document, intents)) return undefined;
  // Edits are worked out on whole lines.
  const lineBreak = lineBreakOf(document.text);
  const text = /[\r\n]/.test(document.text.slice(-1)) ? document.text : document.text + lineBreak;
  try {
    const edits = joinEdits(looseEdits({ ...document, text }, intents));
    return edits.map((edit) => (edit.end > document.text.length ? withoutLastBreak(document.text, edit) : edit));
  } catch (error) {
    if (error instanceof InexactEdit) return undefined;
    throw error;
  }
}

function looseEdits(document: EditedDocument, intents: readonly Intent[]): TextEdit[] {
  const edits: TextEdit[] = [];
  const changes = new Map<Collection, CollectionChange>();
  for (const intent of intents) {
    if (intent.do === 'set') {
      const { placeholder, ...edit } = scalarEdit(document, intent.scalar, intent.value);
      edits.push(intent.isInvented ? { ...edit, placeholder } : edit);
      continue;
    }
    if (intent.do === 'split-item') {
      edits.push(splitItemEdit(document.text, intent, detectStyle(document, intent.mapping).comma));
      continue;
    }
    const collection = collectionOf(intent);
    if (collection.aliasOf) throw new InexactEdit();
    const change = changes.get(collection) ?? { collection, removed: new Set(), inserted: [] };
    changes.set(collection, change);
    addToChange(document, change, intent);
  }
  // Where two collections end at one offset, what is added to the inner one comes first.
  const innerFirst = [...changes.values()].sort((a, b) => b.collection.start - a.collection.start);
  return edits.concat(
    innerFirst.flatMap((change) =>
      change.collection.isFlow
        ? flowEdits(document.text, change, detectStyle(document, change.collection).comma)
        : blockEdits(document.text, change),
    ),
  );
}

function collectionOf(intent: EntryIntent): Collection {
  if (intent.do === 'remove-item') return intent.sequence;
  return intent.do === 'copy-items' ? intent.to : intent.mapping;
}

function addToChange(document: EditedDocument, change: CollectionChange, intent: EntryIntent): void {
  const { collection, removed, inserted } = change;
  const last = entryCount(collection) - 1;
  switch (intent.do) {
    case 'remove-item':
      removed.add(indexIn(intent.sequence.items, intent.item));
      break;
    case 'remove-pair':
      removed.add(indexIn(intent.mapping.written, intent.pair));
      break;
    case 'move-pair': {
      const index = indexIn(intent.mapping.written, intent.pair);
      const after = indexIn(intent.mapping.written, intent.below);
      removed.add(index);
      inserted.push({ after, entry: writtenEntry(document.text, collection, index) });
      break;
    }
    case 'insert-pair': {
      const { mapping, name, value, isInvented } = intent;
      if (mapping.written.some((pair) => pair.name === name)) throw new InexactEdit();
      const { placeholder, ...entry } = newPair(document, mapping, name, value);
      // Above a `<<` that brings a name too, the new one would lose.
      const after = name === 'name' && !pairOf(mapping, name) ? -1 : last;
      inserted.push({ after, entry: isInvented ? { ...entry, placeholder } : entry });
      break;
    }
    case 'copy-items': {
      const from = intent.from.aliasOf?.kind === 'sequence' ? intent.from.aliasOf : intent.from;
      const after = intent.at === 'front' ? -1 : last;
      for (const entry of copiedItems(document, from, intent.items ?? from.items, intent.to))
        inserted.push({ after, entry });
      break;
    }
    case 'copy-pairs': {
      const from = intent.from.aliasOf?.kind === 'mapping' ? intent.from.aliasOf : intent.from;
      const { mapping, pairs, under, isMove } = intent;
      const copies = copiedPairs(document, from, pairs, mapping);
      const entries = isMove ? copies.map((entry) => ({ ...entry, commentsAbove: undefined })) : copies;
      if (under === undefined) {
        for (const entry of entries) inserted.push({ after: last, entry });
        break;
      }
      const empty = mapping.written.findIndex(({ name }) => name === under);
      const newPlace = from === mapping ? indexIn(mapping.written, pairs[0]) : last;
      const after = empty >= 0 ? empty : newPlace;
      if (empty >= 0) removed.add(empty);
      inserted.push({ after, entry: nestedPairs(document, mapping, under, entries) });
    }
  }
}

function indexIn<Element>(written: readonly Element[], element: Element): number {
  const index = written.indexOf(element);
  if (index < 0) throw new InexactEdit();
  return index;
}

/** Fits an edit of the last lines to a text that does not end with a line break, and keeps it so. */
function withoutLastBreak(text: string, edit: TextEdit): TextEdit {
  const end = text.length;
  if (!edit.text) return { start: previousLineEnd(text, edit.start), end, text: '' };
  const lines = edit.text.slice(0, previousLineEnd(edit.text, edit.text.length));
  if (edit.start <= end) return { ...edit, end, text: lines };
  const lineBreak = lineBreakOf(text);
  const placeholder = edit.placeholder && {
    start: edit.placeholder.start + lineBreak.length,
    end: edit.placeholder.end + lineBreak.length,
  };
  return { start: end, end, text: lineBreak + lines, ...(placeholder && { placeholder }) };
}
