import type { TextEdit } from '../base/span';
import {
  entryAt,
  entryCount,
  groupInsertions,
  keptFrom,
  InexactEdit,
  type CollectionChange,
  type Collection,
  type EntrySpan,
  type NewEntry,
} from './change';
import {
  commentsStart,
  endsLine,
  indentationAt,
  lineBreakOf,
  lineStart,
  nextLineStart,
  nextToken,
  skipSpaces,
  skipSpacesBack,
  startsLine,
} from './layout';
import { deletion, entryLines, entryPiece, insertion, type EditText } from './pieces';

/** The edits of a collection in brackets: flow style, KYAML or JSON. `comma` parts two entries on one line. */
export function flowEdits(text: string, change: CollectionChange, comma: string): TextEdit[] {
  const { collection, removed } = change;
  // `[a: 1]` holds a mapping with no braces, and a half-typed collection may lack one.
  const brackets = text.charAt(collection.start) + text.charAt(collection.end - 1);
  if (brackets !== (collection.kind === 'mapping' ? '{}' : '[]')) throw new InexactEdit();

  const last = entryCount(collection) - 1;
  const hasTrailingComma = last >= 0 && commaAfter(text, entryAt(collection, last)) !== undefined;
  const lastKept = keptFrom(change, last, -1);
  const insertions = groupInsertions(change);
  const edits = [...removed].flatMap((index) => removal(text, entryAt(collection, index), index < lastKept));

  const front = insertions.get(-1);
  if (front) edits.push(frontInsertion(text, collection, keptFrom(change, 0, 1), front, comma));
  for (const index of new Set([...insertions.keys(), lastKept])) {
    if (index < 0) continue;
    const endsWithComma = index < lastKept || hasTrailingComma;
    edits.push(...editsAfter(text, entryAt(collection, index), insertions.get(index) ?? [], endsWithComma, comma));
  }
  return edits;
}

function commaAfter(text: string, entry: EntrySpan): number | undefined {
  const next = nextToken(text, entry.end);
  return text[next] === ',' ? next : undefined;
}

/** Past the entry's comma, if that is on its line. */
export function endWithComma(text: string, entry: EntrySpan): number {
  const next = skipSpaces(text, entry.end);
  return text[next] === ',' ? next + 1 : entry.end;
}

function hasOwnLines(text: string, entry: EntrySpan): boolean {
  return startsLine(text, entry.start) && endsLine(text, endWithComma(text, entry));
}

/** Deletes an entry with the comma after it, and the spaces on one side. */
function removal(text: string, entry: EntrySpan, isBeforeKept: boolean): TextEdit[] {
  const comma = commaAfter(text, entry);
  const edits = comma === undefined ? [] : [deletion(comma, comma + 1)];
  const end = endWithComma(text, entry);
  if (hasOwnLines(text, entry)) return [...edits, deletion(lineStart(text, entry.start), nextLineStart(text, end))];
  if (startsLine(text, entry.start) || (isBeforeKept && !endsLine(text, end))) {
    return [...edits, deletion(entry.start, skipSpaces(text, end))];
  }
  return [...edits, deletion(skipSpacesBack(text, entry.start), end)];
}

function frontInsertion(
  text: string,
  collection: Collection,
  kept: number,
  added: NewEntry[],
  comma: string,
): TextEdit {
  if (kept < 0) return insertion(collection.start + 1, ...onOneLine(text, collection.start, added, comma).slice(1));
  const first = entryAt(collection, kept);
  if (!startsLine(text, first.start)) {
    return insertion(first.start, ...onOneLine(text, first.start, added, comma).slice(1), comma);
  }
  const lines = added.map((entry) => entryLines(entry, indentationAt(text, first.start), ',', lineBreakOf(text)));
  return insertion(commentsStart(text, first.start), ...lines);
}

/** Writes entries after one that stays, and adds or deletes its comma. */
function editsAfter(
  text: string,
  kept: EntrySpan,
  added: NewEntry[],
  endsWithComma: boolean,
  comma: string,
): TextEdit[] {
  const written = commaAfter(text, kept);
  const isCommaOnLaterLine = written !== undefined && written >= endWithComma(text, kept);
  if (added.length > 0 && hasOwnLines(text, kept) && !isCommaOnLaterLine) {
    const lines = added.map((entry, index) => {
      const needsComma = endsWithComma || index < added.length - 1;
      return entryLines(entry, indentationAt(text, kept.start), needsComma ? ',' : '', lineBreakOf(text));
    });
    const below = insertion(nextLineStart(text, kept.end), ...lines);
    return written === undefined ? [insertion(kept.end, ','), below] : [below];
  }
  const edits = added.length > 0 ? [insertion(kept.end, ...onOneLine(text, kept.end, added, comma))] : [];
  return written === undefined || endsWithComma ? edits : [...edits, deletion(written, written + 1)];
}

/** Each entry with a comma before it. There is no room for comments. */
function onOneLine(text: string, offset: number, added: NewEntry[], comma: string): (EditText | string)[] {
  if (added.some((entry) => entry.commentAfter || entry.commentsAbove?.some(Boolean))) throw new InexactEdit();
  return added.flatMap((entry) => [comma, entryPiece(entry, indentationAt(text, offset))]);
}
