import type { Intent } from '../syntax/yaml/intent';
import type { TextEdit } from '../base/span';
import { entryAt, InexactEdit } from './change';
import { indentationAt, lineBreakOf, lineStart, nextToken, startsLine } from './layout';

type ItemSplit = Extract<Intent, { do: 'split-item' }>;

/** Makes a pair the start of a new list item. `comma` parts two items on one line. */
export function splitItemEdit(text: string, split: ItemSplit, comma: string): TextEdit {
  const { sequence, mapping, pair } = split;
  const [item, index] = [sequence.items.indexOf(mapping), mapping.written.indexOf(pair)];
  if (item < 0 || index < 1 || mapping.aliasOf || sequence.aliasOf) throw new InexactEdit();
  const dash = sequence.dashes[item];
  if (mapping.isFlow) return splitBraces(text, split, dash, comma);
  const { start } = entryAt(mapping, index);
  if (dash === undefined || !startsLine(text, start)) throw new InexactEdit();
  const [line, lead] = [lineStart(text, start), `${spacesBefore(text, dash)}-`];
  const isDashAlone = lineStart(text, dash) !== lineStart(text, mapping.start);
  if (isDashAlone) return { start: line, end: line, text: lead + lineBreakOf(text) };
  return { start: line, end: line + lead.length, text: lead };
}

/** Closes the braces and opens new ones, laid out as the item's own are. */
function splitBraces(text: string, { mapping, pair }: ItemSplit, dash: number | undefined, comma: string): TextEdit {
  const index = mapping.written.indexOf(pair);
  const [start, end] = [entryAt(mapping, index - 1).end, entryAt(mapping, index).start];
  const opening = text.slice(mapping.start, entryAt(mapping, 0).start);
  const closing = text.slice(entryAt(mapping, mapping.written.length - 1).end, mapping.end);
  if (!opening.startsWith('{') || !closing.endsWith('}')) throw new InexactEdit();
  const lineBreak = lineBreakOf(text);
  let separator = comma;
  if (dash !== undefined) separator = `${lineBreak}${spacesBefore(text, dash)}- `;
  else if (startsLine(text, mapping.start)) separator = `,${lineBreak}${indentationAt(text, mapping.start)}`;
  if (!(opening + text.slice(start, end) + closing).includes('#'))
    return { start, end, text: closing + separator + opening };
  // Replacing only the comma leaves each comment where it is.
  const written = nextToken(text, start);
  return { start: written, end: written + 1, text: `}${separator}{` };
}

function spacesBefore(text: string, offset: number): string {
  return ' '.repeat(offset - lineStart(text, offset));
}
