/** Questions about the lines of a text. Each looks only at the neighbourhood of its offset. */

export function lineStart(text: string, offset: number): number {
  while (offset > 0 && !isBreak(text[offset - 1])) offset--;
  return offset;
}

/** Before the line break. */
export function lineEnd(text: string, offset: number): number {
  while (offset < text.length && !isBreak(text[offset])) offset++;
  return offset;
}

export function nextLineStart(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith('\r\n', end) ? 2 : 1));
}

/** The end of the line above the one that begins at `start`. */
export function previousLineEnd(text: string, start: number): number {
  return Math.max(0, start - (text.endsWith('\r\n', start) ? 2 : 1));
}

export function skipSpaces(text: string, offset: number): number {
  while (isSpace(text[offset])) offset++;
  return offset;
}

export function skipSpacesBack(text: string, offset: number): number {
  while (isSpace(text[offset - 1])) offset--;
  return offset;
}

/** The offset of the next character that is neither blank nor part of a comment. */
export function nextToken(text: string, offset: number): number {
  offset = skipSpaces(text, offset);
  while (offset < text.length && endsLine(text, offset)) offset = skipSpaces(text, nextLineStart(text, offset));
  return offset;
}

export function startsLine(text: string, offset: number): boolean {
  const start = skipSpacesBack(text, offset);
  return start === 0 || isBreak(text[start - 1]);
}

/** True where at most a comment follows on the line. */
export function endsLine(text: string, offset: number): boolean {
  const next = text[skipSpaces(text, offset)];
  return next === undefined || next === '#' || isBreak(next);
}

export function indentationAt(text: string, offset: number): string {
  const start = lineStart(text, offset);
  return text.slice(start, skipSpaces(text, start));
}

/** The start of the comment lines that stand directly above a line, or else of that line. */
export function commentsStart(text: string, offset: number): number {
  let start = lineStart(text, offset);
  while (start > 0) {
    const above = lineStart(text, previousLineEnd(text, start));
    if (text[skipSpaces(text, above)] !== '#') break;
    start = above;
  }
  return start;
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

/** Moves every line but the first from one indentation to another. Empty lines stay empty. */
export function reindent(text: string, from: string, to: string): string {
  return text.replace(new RegExp(`(?<=[\\r\\n])(?=[^\\r\\n])[ \\t]{0,${from.length}}`, 'g'), to);
}

function isBreak(character: string | undefined): boolean {
  return character === '\n' || character === '\r';
}

function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\t';
}
