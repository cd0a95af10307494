import type { YamlDocument } from '../syntax/yaml/parse';
import {
  toData,
  writtenChildren,
  type Data,
  type Mapping,
  type Pair,
  type Sequence,
  type YamlNode,
} from '../syntax/yaml/tree';
import type { Span } from '../base/span';
import { blockIndentation, endOfLines } from './block';
import { entryAt, InexactEdit, type Collection, type NewEntry } from './change';
import { endWithComma } from './flow';
import {
  commentsStart,
  endsLine,
  indentationAt,
  lineBreakOf,
  lineEnd,
  lineStart,
  nextLineStart,
  nextToken,
  previousLineEnd,
  startsLine,
} from './layout';
import { entryPiece } from './pieces';
import type { EditedDocument } from './source-tree';
import { blockPairLines, indentationStep, inlineText, keyText, detectStyle } from './style';

export function newPair(
  document: YamlDocument,
  mapping: Mapping,
  name: string,
  value: Data,
): Required<Pick<NewEntry, 'text' | 'indentation' | 'placeholder'>> {
  const style = detectStyle(document, mapping);
  const key = keyText(style, name);
  const lines = mapping.isFlow
    ? [key + inlineText(style, value)]
    : blockPairLines(style, indentationStep(document), name, value);
  const firstLine = lines[0] ?? '';
  const placeholder = insideQuotes(firstLine, Math.min(key.length, firstLine.length));
  return { text: lines.join(lineBreakOf(document.text)), indentation: '', placeholder };
}

/** The value that runs from `start` to the end of a text, without its quotes. */
export function insideQuotes(text: string, start: number): Span {
  const quote = /["']/.test(text.charAt(start)) ? 1 : 0;
  return { start: start + quote, end: text.length - quote };
}

/** A written entry as it stands, with the comment after it. */
export function writtenEntry(text: string, collection: Collection, index: number): NewEntry {
  const entry = entryAt(collection, index);
  if (!collection.isFlow) {
    const end = previousLineEnd(text, endOfLines(text, entry));
    return { text: text.slice(entry.start, end), indentation: blockIndentation(text, collection), last: entry.value };
  }
  const end = endWithComma(text, entry);
  return {
    text: text.slice(entry.start, entry.end),
    indentation: indentationAt(text, entry.start),
    commentAfter: endsLine(text, end) ? text.slice(end, lineEnd(text, end)).trimEnd() : '',
  };
}

/** Items of one list, written for another. */
export function copiedItems(
  document: EditedDocument,
  from: Sequence,
  items: readonly YamlNode[],
  to: Sequence,
): NewEntry[] {
  const text = textToCopy(document, from, to);
  if (to.isFlow && !from.isFlow) {
    if (!isBareData(document, from)) throw new InexactEdit();
    return items.map((item) => ({ text: inlineText(detectStyle(document, to), toData(item)), indentation: '' }));
  }
  const wanted = new Set(items);
  return from.items.flatMap((item, index) => {
    if (!wanted.has(item)) return [];
    const entry = { ...writtenEntry(text, from, index), commentsAbove: linesAbove(text, from, index) };
    if (to.isFlow || !from.isFlow) return entry;
    // Brackets that close on a later line have to stand deeper than the dash.
    return { ...entry, text: `- ${entry.text.replace(/(?:\r\n?|\n)(?=[^\r\n])/g, '$&  ')}` };
  });
}

/** Pairs of one mapping, written for another. */
export function copiedPairs(document: EditedDocument, from: Mapping, pairs: readonly Pair[], to: Mapping): NewEntry[] {
  const text = textToCopy(document, from, to);
  const indexes = new Map(from.written.map((pair, index) => [pair, index]));
  if (from.isFlow !== to.isFlow && !isBareData(document, from)) throw new InexactEdit();
  return pairs.map((pair) => {
    // A pair that `<<` brings in is not written here.
    const index = from.isFlow === to.isFlow ? indexes.get(pair) : undefined;
    if (index === undefined) return { ...newPair(document, to, pair.name, toData(pair.value)), placeholder: undefined };
    return { ...writtenEntry(text, from, index), commentsAbove: linesAbove(text, from, index) };
  });
}

/** A pair of `mapping` whose value has these entries. It keeps the comment after an empty pair of that name. */
export function nestedPairs(
  document: EditedDocument,
  mapping: Mapping,
  name: string,
  entries: readonly NewEntry[],
): NewEntry {
  const { text, unmasked = text } = document;
  const style = detectStyle(document, mapping);
  const key = keyText(style, name);
  if (mapping.isFlow)
    return { text: `${key}{${entries.map((entry) => entry.text).join(style.comma)}}`, indentation: '' };
  const empty = mapping.written.find((pair) => pair.name === name)?.key;
  const comment = empty && /\s+#.*/.exec(unmasked.slice(empty.end, lineEnd(text, empty.end)))?.[0];
  const step = indentationStep(document);
  const lines = entries.map((entry) => step + entryPiece(entry, step).text);
  return {
    text: [key.trimEnd() + (comment ?? ''), ...lines].join(lineBreakOf(text)),
    indentation: '',
    last: entries.at(-1)?.last,
  };
}

/**
 * The text with a template's actions in it. A line of actions in or between the two collections, or just below the
 * copied one, may be a condition or may write more entries, and a copy would carry neither.
 */
function textToCopy({ text, unmasked }: EditedDocument, from: Collection, to: Collection): string {
  if (unmasked === undefined) return text;
  const end = Math.max(nextToken(text, nextLineStart(text, from.end)), to.end);
  for (let line = lineStart(text, Math.min(from.start, to.start)); line < end; line = nextLineStart(text, line)) {
    const isBlankIn = (version: string): boolean => version.slice(line, lineEnd(text, line)).trim() === '';
    if (isBlankIn(text) && !isBlankIn(unmasked)) throw new InexactEdit();
  }
  return unmasked + text.slice(unmasked.length);
}

/** The comments and blank lines between an entry and the one before it. */
function linesAbove(text: string, collection: Collection, index: number): string[] {
  const { start } = entryAt(collection, index);
  if (!startsLine(text, start)) return [];
  const lines: string[] = [];
  let line = index === 0 ? commentsStart(text, start) : endOfLines(text, entryAt(collection, index - 1));
  for (; line < lineStart(text, start); line = nextLineStart(text, line)) {
    if (endsLine(text, line)) lines.push(text.slice(line, lineEnd(text, line)).trim());
  }
  return lines;
}

/** True where writing the data anew loses no comment, anchor, alias, repeated key or template action. */
function isBareData({ text, unmasked = text }: EditedDocument, collection: Collection): boolean {
  const isBare = (node: YamlNode): boolean =>
    !node.aliasOf &&
    !node.properties &&
    (node.kind !== 'mapping' || node.pairs === node.written) &&
    writtenChildren(node).every(isBare);
  const [start, end] = [commentsStart(text, collection.start), lineEnd(text, collection.end)];
  const written = text.slice(start, end);
  return (
    writtenChildren(collection).every(isBare) && !/(?:^|\s)#/.test(written) && written === unmasked.slice(start, end)
  );
}
