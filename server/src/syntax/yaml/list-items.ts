import type { Span } from '../../base/span';
import { isJsonObject } from './parse';

/** Where the items of a top-level `items:` are written. It goes by the text alone, so a parser must confirm it. */
export interface ListLayout {
  /** Whole lines in block style, and the braces of each object in JSON. At least one. */
  readonly items: readonly Span[];
  /** What goes around the text of one item to make a document of it. */
  readonly before: string;
  readonly after: string;
  /** A text that can stand for all the items. */
  readonly standIn: string;
}

export function findListItems(text: string): ListLayout | undefined {
  return /^\s*\{/.test(text) ? findJsonItems(text) : findBlockItems(text);
}

function findBlockItems(text: string): ListLayout | undefined {
  const key = (text.startsWith('items:') || text.includes('\nitems:')) && /^items:(?: +#.*| *)\r?\n/m.exec(text);
  if (!key) return undefined;
  const starts: number[] = [];
  let [end, column] = [text.length, -1];
  const contentLine = /\n( *)(?:(-)(?=[ \r\n])|[^ \r\n#])/g;
  contentLine.lastIndex = key.index + key[0].length - 1;
  for (const { 1: indent = '', 2: dash, index } of text.matchAll(contentLine)) {
    if (column < 0) column = indent.length;
    if (dash && indent.length === column) starts.push(index + 1);
    else if (starts.length === 0 || indent === '') {
      end = index + 1;
      break;
    }
  }
  const items = starts.map((start, index) => ({ start, end: starts[index + 1] ?? end }));
  return items.length > 0 ? { items, before: 'items:\n', after: '', standIn: `${' '.repeat(column)}- 0\n` } : undefined;
}

function findJsonItems(text: string): ListLayout | undefined {
  if (!text.includes('"items"') || !isJsonObject(text)) return undefined;
  const items: Span[] = [];
  let [depth, start, isInString, isInList] = [0, 0, false, false];
  for (const { 0: token, index } of text.matchAll(/\\.|["[\]{}]/g)) {
    if (token === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (token === '{' || token === '[') {
      if (depth === 1) isInList = /[{,\s]"items"\s*:\s*\[$/.test(text.slice(Math.max(0, index - 40), index + 1));
      if (depth++ === 2) start = index;
    } else if (--depth === 2 && isInList) items.push({ start, end: index + 1 });
    else if (depth === 1 && isInList) break;
  }
  const isNext = ({ start }: Span, index: number): boolean =>
    index === 0 || text.slice(items[index - 1]?.end, start).trim() === ',';
  return items.length > 0 && items.every(isNext)
    ? { items, before: '{"items":[', after: ']}', standIn: '0' }
    : undefined;
}
