import { LIMITS } from '../../base/limits';
import type { Span } from '../../base/span';

const TOKEN_KINDS = ['string', 'character', 'number', 'field', 'variable', 'word', 'sign'] as const;

export interface Token extends Span {
  readonly kind: (typeof TOKEN_KINDS)[number];
  readonly text: string;
}

/** One `{{ … }}`. A comment has no tokens. */
export interface Action extends Span {
  readonly tokens: readonly Token[];
  readonly isComment: boolean;
  readonly trimsBefore: boolean;
  readonly trimsAfter: boolean;
  readonly fault?: string;
}

/** One group for each of `TOKEN_KINDS`. Quoted text is matched by its opening quote only. */
const TOKEN =
  /(["`])|(')|([-+]?\.?\d(?:[eEpP][-+]|[\w.])*)|(\.[\p{L}\p{Nd}_]*)|(\$[\p{L}\p{Nd}_]*)|([\p{L}_][\p{L}\p{Nd}_]*)|(:=|[=|(),])/uy;

const TOO_LONG = `it is longer than the limit of ${LIMITS.templateTokens / 1000},000 tokens`;

/** Finds the actions of a template. A broken one ends at the next `}}`, or before the next `{{`. */
export function lexActions(text: string): Action[] {
  const actions: Action[] = [];
  for (let start = text.indexOf('{{'), room = LIMITS.templateTokens; start >= 0;) {
    const action = lexAction(text, start, --room);
    actions.push(action);
    room -= action.tokens.length;
    start = text.indexOf('{{', action.end);
  }
  return actions;
}

export function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\n' || character === '\t' || character === '\r';
}

function lexAction(text: string, start: number, room: number): Action {
  const trimsBefore = text[start + 2] === '-' && isSpace(text[start + 3]);
  let offset = start + (trimsBefore ? 4 : 2);
  const isComment = text.startsWith('/*', offset);
  const tokens: Token[] = [];
  const broken = (fault: string, end = endOfBrokenAction(text, offset)): Action => {
    return { start, end, tokens, isComment, trimsBefore, trimsAfter: false, fault };
  };
  if (isComment) {
    const close = text.indexOf('*/', offset + 2);
    if (close < 0) return broken('a comment has no `*/`', text.length);
    offset = close + 2;
  }
  for (;;) {
    if (tokens.length > room) return broken(TOO_LONG, text.length);
    const trimsAfter = isSpace(text[offset]) && text.startsWith('-}}', offset + 1);
    if (trimsAfter || text.startsWith('}}', offset)) {
      return { start, end: offset + (trimsAfter ? 4 : 2), tokens, isComment, trimsBefore, trimsAfter };
    }
    if (isComment) return broken('a comment must end right before `}}`');
    if (isSpace(text[offset])) {
      offset++;
      continue;
    }
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(text);
    if (!match) return broken('an action has no `}}`, or holds a character that is not allowed there');
    const kind = TOKEN_KINDS.find((_, index) => match[index + 1] !== undefined) ?? 'sign';
    const end = kind === 'string' || kind === 'character' ? endOfQuoted(text, offset) : TOKEN.lastIndex;
    if (end === undefined) return broken('a string has no closing quote');
    tokens.push({ kind, text: text.slice(offset, end), start: offset, end });
    offset = end;
  }
}

function endOfQuoted(text: string, start: number): number | undefined {
  const quote = text[start];
  if (quote === '`') return text.indexOf(quote, start + 1) + 1 || undefined;
  for (let offset = start + 1; offset < text.length && text[offset] !== '\n'; offset++) {
    if (text[offset] === quote) return offset + 1;
    if (text[offset] === '\\') offset++;
  }
  return undefined;
}

function endOfBrokenAction(text: string, offset: number): number {
  const boundary = /\}\}|(?=\{\{|[\r\n])|$/g;
  boundary.lastIndex = offset;
  boundary.exec(text);
  return boundary.lastIndex;
}
