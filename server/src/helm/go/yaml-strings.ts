import { resolvePlain } from '../../syntax/yaml/scalars';
import { spendOnText } from './budget';
import { hex } from './format';

interface OutputPosition {
  /** Of the lines after the first. */
  readonly indent: number;
  readonly column: number;
  /** A line is folded at the first space past this column. */
  readonly width: number;
}

const UNPRINTABLE = /[^\n\x20-\x7E\xA0-\u2027\u202A-\uD7FF\uE000-\uFEFE\uFF00-\uFFFD]/u;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const SEXAGESIMAL = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const TIMESTAMP =
  /^\d{4}-\d\d?-\d\d?(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?$/;

/** A string in the style that Helm's YAML writer picks for it. */
export function spellString(text: string, place: OutputPosition): string {
  spendOnText(text.length);
  if (UNPRINTABLE.test(text)) return doubleQuoted(text, place);
  if (text.includes('\n')) return / \n| $/.test(text) ? doubleQuoted(text, place) : literalBlock(text, place.indent);
  if (resolvePlain(text) !== text || SEXAGESIMAL.test(text) || TIMESTAMP.test(text)) return doubleQuoted(text, place);
  return fold(NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text, place);
}

function literalBlock(text: string, indent: number): string {
  let chomping = text.endsWith('\n') ? '' : '-';
  if (text === '\n' || text.endsWith('\n\n')) chomping = '+';
  const lines = text.replace(/\n$/, '').split('\n');
  spendOnText(lines.length * indent);
  const margin = ' '.repeat(indent);
  return `|${/^[ \n]/.test(text) ? '2' : ''}${chomping}\n${lines.map((line) => line && margin + line).join('\n')}`;
}

const ESCAPES: Record<string, string> = {
  '\0': '0',
  '\x07': 'a',
  '\b': 'b',
  '\t': 't',
  '\n': 'n',
  '\v': 'v',
  '\f': 'f',
  '\r': 'r',
  '\x1B': 'e',
  '"': '"',
  '\\': '\\',
  '\x85': 'N',
  '\u2028': 'L',
  '\u2029': 'P',
};
const ESCAPED = new RegExp(`["\\\\\\n]|${UNPRINTABLE.source}`, 'gu');

function numericEscape(code: number): string {
  const digits = (count: number): string => hex(code, count).toUpperCase();
  if (code <= 0xff) return `x${digits(2)}`;
  return code <= 0xffff ? `u${digits(4)}` : `U${digits(8)}`;
}

function doubleQuoted(text: string, place: OutputPosition): string {
  const escaped = text.replace(ESCAPED, (character) => {
    return `\\${ESCAPES[character] ?? numericEscape(character.codePointAt(0) ?? 0)}`;
  });
  return fold(`"${escaped}"`, place);
}

/** Only a double-quoted string can break before a second space, which it then escapes. */
function fold(spelled: string, { indent, column, width }: OutputPosition): string {
  if (column + spelled.length <= width) return spelled;
  const [isDouble, margin] = [spelled.startsWith('"'), /^["']/.test(spelled) ? 1 : 0];
  let lineStart = -column;
  return spelled.replace(/ +/g, (spaces, offset: number) => {
    const isAtEdge = offset === margin || offset === spelled.length - 1 - margin;
    if (offset - lineStart <= width || isAtEdge || (spaces.length > 1 && !isDouble)) return spaces;
    const rest = spaces.length > 1 ? `\\${spaces.slice(1)}` : '';
    lineStart = offset + spaces.length - rest.length - indent;
    spendOnText(indent);
    return `\n${' '.repeat(indent)}${rest}`;
  });
}
