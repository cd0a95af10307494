import type { Scalar, YamlNode } from '../syntax/yaml/tree';
import type { TextEdit } from '../base/span';
import {
  entryAt,
  groupInsertions,
  keptFrom,
  InexactEdit,
  type CollectionChange,
  type Collection,
  type EntrySpan,
} from './change';
import {
  commentsStart,
  indentationAt,
  lineBreakOf,
  lineEnd,
  lineStart,
  nextLineStart,
  skipSpaces,
  skipSpacesBack,
  startsLine,
} from './layout';
import { deletion, entryLines, insertion, joinPieces, type EditText } from './pieces';

/** The edits of a block list or mapping, in a text that ends with a line break. */
export function blockEdits(text: string, change: CollectionChange): TextEdit[] {
  const { collection, removed } = change;
  const indentation = blockIndentation(text, collection);
  const insertions = groupInsertions(change);
  const linesAfter = (index: number): EditText =>
    (insertions.get(index) ?? [])
      .map((entry) => entryLines(entry, indentation, '', lineBreakOf(text)))
      .reduce((all, lines) => joinPieces(all, lines), { text: '' });

  const edits = frontEdits(text, change, linesAfter(-1));
  for (const index of removed) {
    if (index === 0) continue;
    const entry = entryAt(collection, index);
    if (!startsLine(text, entry.start)) throw new InexactEdit();
    edits.push(deletion(lineStart(text, entry.start), endOfLines(text, entry)));
  }
  for (const index of insertions.keys()) {
    if (index >= 0) edits.push(insertion(endOfLines(text, entryAt(collection, index)), linesAfter(index)));
  }
  const aboveRemoved = [...removed].map((index) => index - 1).filter((index) => !removed.has(index));
  for (const kept of new Set([...insertions.keys(), ...aboveRemoved])) {
    const above = insertions.get(kept)?.at(-1) ?? (kept < 0 ? undefined : { last: entryAt(collection, kept).value });
    if (above?.last && joinsBlockScalar(text, above.last, textResumes(text, change, kept), indentation)) {
      throw new InexactEdit();
    }
  }
  return edits;
}

/** Spaces up to the column of the entries, the first of which may share its line with a dash. */
export function blockIndentation(text: string, collection: Collection): string {
  const { start } = entryAt(collection, 0);
  const lead = text.slice(lineStart(text, start), start);
  if (!/^[- ]*$/.test(lead)) throw new InexactEdit();
  return ' '.repeat(lead.length);
}

/** Removes the first entry, or writes before it, or both. A dash on its line has to stay. */
function frontEdits(text: string, change: CollectionChange, lines: EditText): TextEdit[] {
  const { collection, removed } = change;
  const first = entryAt(collection, 0);
  const isOnDashLine = !startsLine(text, first.start);
  const indentation = blockIndentation(text, collection);
  const kept = keptFrom(change, 0, 1);
  if (!removed.has(0)) {
    if (!lines.text) return [];
    if (isOnDashLine) return [insertion(first.start, unindented(lines), indentation)];
    // A comment above an item is about that item.
    const start = collection.kind === 'sequence' ? commentsStart(text, first.start) : lineStart(text, first.start);
    return [insertion(start, lines)];
  }
  const end = endOfLines(text, first);
  if (lines.text) return [{ start: first.start, end, ...unindented(lines) }];
  if (kept < 0) return emptyingEdits(text, collection, first);
  if (!isOnDashLine) return [deletion(lineStart(text, first.start), end)];
  const next = entryAt(collection, kept).start;
  const isNextAdjacent = Array.from({ length: kept }).every(
    (_, index) =>
      endOfLines(text, entryAt(collection, index)) === lineStart(text, entryAt(collection, index + 1).start),
  );
  return [
    isNextAdjacent
      ? deletion(first.start, next)
      : deletion(skipSpacesBack(text, first.start), lineEnd(text, first.end)),
  ];
}

/** With no entry left, the collection would read as null, so it is written `[]` or `{}`. */
function emptyingEdits(text: string, collection: Collection, first: EntrySpan): TextEdit[] {
  const empty = collection.kind === 'sequence' ? '[]' : '{}';
  const start = lineStart(text, first.start);
  const end = endOfLines(text, first);
  if (!startsLine(text, first.start)) return [{ start: first.start, end, text: empty + lineBreakOf(text) }];
  const above = text.slice(lineStart(text, start - 2), start);
  const key = /^[^#\r\n]*:(?=\r?\n$)/.exec(above);
  if (key) return [insertion(start - above.length + key[0].length, ` ${empty}`), deletion(start, end)];
  // A block list may stand level with its key, but `[]` may not.
  return [
    { start: first.start, end, text: `${collection.kind === 'sequence' ? '  ' : ''}${empty}${lineBreakOf(text)}` },
  ];
}

function unindented({ text, placeholder }: EditText): EditText {
  const width = skipSpaces(text, 0);
  return {
    text: text.slice(width),
    ...(placeholder && { placeholder: { start: placeholder.start - width, end: placeholder.end - width } }),
  };
}

/** The start of the line after an entry. The blank lines after a `|+` scalar are part of its value. */
export function endOfLines(text: string, entry: EntrySpan): number {
  let end = nextLineStart(text, entry.end);
  if (!keepsBlankLines(text, lastBlockScalar(entry.value))) return end;
  while (end < text.length && skipSpaces(text, end) === lineEnd(text, end)) end = nextLineStart(text, end);
  return end;
}

/** The first line that stays after an entry; undefined where that is the next entry's. */
function textResumes(text: string, { collection, removed }: CollectionChange, index: number): number | undefined {
  let end = index < 0 ? lineStart(text, collection.start) : endOfLines(text, entryAt(collection, index));
  while (removed.has(++index)) {
    const entry = entryAt(collection, index);
    // Comments and blank lines in between stay, and the lines after the entry move up to them.
    if (text.slice(end, lineStart(text, entry.start)).trim()) break;
    end = endOfLines(text, entry);
  }
  return end < text.length ? end : undefined;
}

/** True where the lines at `offset` would become part of a block scalar that ends `node`. */
function joinsBlockScalar(text: string, node: YamlNode, offset: number | undefined, indentation: string): boolean {
  const scalar = lastBlockScalar(node);
  if (!scalar || offset === undefined) return false;
  for (; offset < text.length; offset = nextLineStart(text, offset)) {
    const width = indentationAt(text, offset).length;
    if (offset + width < lineEnd(text, offset)) return width > indentation.length;
    if (keepsBlankLines(text, scalar)) return true;
  }
  return false;
}

function lastBlockScalar(node: YamlNode | undefined): Scalar | undefined {
  if (!node || node.aliasOf) return undefined;
  if (node.kind === 'scalar') return node.style === 'block' ? node : undefined;
  return lastBlockScalar(node.kind === 'sequence' ? node.items.at(-1) : node.written.at(-1)?.value);
}

function keepsBlankLines(text: string, scalar: Scalar | undefined): boolean {
  return scalar !== undefined && /^.\d?\+/.test(text.slice(scalar.start, scalar.start + 3));
}
