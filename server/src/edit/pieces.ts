import type { TextEdit } from '../base/span';
import { InexactEdit, type NewEntry } from './change';
import { reindent } from './layout';

/** Text that is not yet placed. */
export type EditText = Pick<TextEdit, 'text' | 'placeholder'>;

/** Keeps the first placeholder. */
export function joinPieces(...pieces: readonly (EditText | string)[]): EditText {
  return pieces.reduce<EditText>(append, { text: '' });
}

function append(head: EditText, tail: EditText | string): EditText {
  const { text, placeholder: inTail } = typeof tail === 'string' ? { text: tail, placeholder: undefined } : tail;
  const shift = head.text.length;
  const placeholder = head.placeholder ?? (inTail && { start: inTail.start + shift, end: inTail.end + shift });
  return { text: head.text + text, ...(placeholder && { placeholder }) };
}

/** An entry for a line that has the given indentation, without its comments. */
export function entryPiece(entry: NewEntry, indentation: string): EditText {
  return { text: reindent(entry.text, entry.indentation, indentation), placeholder: entry.placeholder };
}

/** An entry with its comments, as whole lines. */
export function entryLines(entry: NewEntry, indentation: string, comma: string, lineBreak: string): EditText {
  const above = (entry.commentsAbove ?? []).map((comment) => (comment && indentation + comment) + lineBreak).join('');
  return joinPieces(above, indentation, entryPiece(entry, indentation), comma, entry.commentAfter ?? '', lineBreak);
}

export function insertion(offset: number, ...pieces: readonly (EditText | string)[]): TextEdit {
  return { start: offset, end: offset, ...joinPieces(...pieces) };
}

export function deletion(start: number, end: number): TextEdit {
  return { start, end, text: '' };
}

/** Sorts edits and joins those that touch, so that their order is beyond doubt. Only deletions may overlap. */
export function joinEdits(edits: readonly TextEdit[]): TextEdit[] {
  const joined: TextEdit[] = [];
  let deletedUpTo = 0;
  let replacedUpTo = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < replacedUpTo || (edit.text && edit.start < deletedUpTo)) throw new InexactEdit();
    if (edit.text) replacedUpTo = edit.end;
    else deletedUpTo = Math.max(deletedUpTo, edit.end);
    const last = joined.at(-1);
    if (!last || last.end < edit.start) joined.push(edit);
    else
      joined[joined.length - 1] = { start: last.start, end: Math.max(last.end, edit.end), ...joinPieces(last, edit) };
  }
  return joined;
}
