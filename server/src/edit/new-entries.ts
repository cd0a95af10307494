import type { YamlDocument } from '../syntax/yaml/parse';
import { toData, writtenChildren, type Data, type Mapping, type Sequence, type YamlNode } from '../syntax/yaml/tree';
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
  previousLineEnd,
  startsLine,
} from './layout';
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

/** The items of one list, written for another. */
export function copiedItems(document: YamlDocument, from: Sequence, to: Sequence): NewEntry[] {
  const { text } = document;
  if (to.isFlow && !from.isFlow) {
    if (!isBareData(text, from)) throw new InexactEdit();
    return from.items.map((item) => ({ text: inlineText(detectStyle(document, to), toData(item)), indentation: '' }));
  }
  return from.items.map((_, index) => {
    const entry = { ...writtenEntry(text, from, index), commentsAbove: linesAbove(text, from, index) };
    if (to.isFlow || !from.isFlow) return entry;
    // Brackets that close on a later line have to stand deeper than the dash.
    return { ...entry, text: `- ${entry.text.replace(/(?:\r\n?|\n)(?=[^\r\n])/g, '$&  ')}` };
  });
}

/** The comments and blank lines between an item and the one before it. */
function linesAbove(text: string, sequence: Sequence, index: number): string[] {
  const { start } = entryAt(sequence, index);
  if (!startsLine(text, start)) return [];
  const lines: string[] = [];
  let line = index === 0 ? commentsStart(text, start) : endOfLines(text, entryAt(sequence, index - 1));
  for (; line < lineStart(text, start); line = nextLineStart(text, line)) {
    if (endsLine(text, line)) lines.push(text.slice(line, lineEnd(text, line)).trim());
  }
  return lines;
}

/** True where writing the data anew loses no comment, anchor, alias or repeated key. */
function isBareData(text: string, sequence: Sequence): boolean {
  const isBare = (node: YamlNode): boolean =>
    !node.aliasOf &&
    !node.properties &&
    (node.kind !== 'mapping' || node.pairs === node.written) &&
    writtenChildren(node).every(isBare);
  const written = text.slice(commentsStart(text, sequence.start), lineEnd(text, sequence.end));
  return sequence.items.every(isBare) && !/(?:^|\s)#/.test(written);
}
