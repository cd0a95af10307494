import { CST, Parser } from 'yaml';
import { LIMITS } from '../../base/limits';
import { LimitExceeded, TAB_AS_INDENT, TOO_DEEP, type YamlFault } from './faults';
import type { RecoveringLexer } from './lexer';

const TOO_LONG = `it is longer than the limit of ${LIMITS.documentTokens / 1e6} million tokens`;

export interface YamlTokens {
  readonly tokens: CST.Token[];
  /** What kubectl refuses between the tokens, and the library lets pass. */
  readonly faults: YamlFault[];
  /** True if a bracket or a quote was ended by the indentation of a line. */
  readonly isCutShort: boolean;
  readonly tokenCount: number;
}

/** Throws `LimitExceeded`: the composer recurses and can overflow the stack, so depth is checked while reading. */
export function readTokens(text: string, lexer: RecoveringLexer): YamlTokens {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  const faults: YamlFault[] = [];
  const hasTabs = text.includes('\t');
  let isCutShort = false;
  let tokenCount = 0;
  let previous = '';
  let isAfterPlain = false;
  const feed = (lexeme: string): void => {
    for (const token of parser.next(lexeme)) tokens.push(token);
  };

  for (const lexeme of lexer.lex(text)) {
    const first = lexeme[0];
    if (previous === CST.SCALAR) {
      isAfterPlain = parser.stack.at(-1)?.type !== 'block-scalar';
    } else if (first === ' ' || first === '\t') {
      const start = parser.offset + lexeme.indexOf('\t');
      if (hasTabs && start >= parser.offset && isTabRefused(text, start, parser.stack, isAfterPlain)) {
        faults.push({ start, end: start + 1, message: TAB_AS_INDENT });
      }
    } else if (first !== '\n' && first !== '\r') {
      isAfterPlain = false;
      const isUnclosed = isUnclosedQuote(lexeme);
      isCutShort ||= lexeme === CST.FLOW_END || isUnclosed;
      // The library marks where the string ends, which may be far below.
      if (isUnclosed || isClosedByNextString(text, parser.offset, lexeme)) {
        faults.push({ start: parser.offset, end: parser.offset + 1, message: 'this quote is not closed' });
      }
      if (first === '|' || first === '>') {
        // kubectl lets the header of a block scalar stand level with its key. The parser is told of one more space.
        parser.offset--;
        feed(' ');
      }
    }
    feed(lexeme);
    tokenCount += weightOf(lexeme);
    if (tokenCount > LIMITS.documentTokens) throw new LimitExceeded(TOO_LONG, 0);
    previous = lexeme;
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > LIMITS.nestingLevels + 2) throw new LimitExceeded(TOO_DEEP, parser.offset);
  }
  tokens.push(...parser.end());
  return { tokens, faults, isCutShort, tokenCount };
}

/** Weighted so that no token takes much more than 250 bytes while the library builds its trees. */
function weightOf(lexeme: string): number {
  // The library builds a long double-quoted string a character at a time, at 32 bytes each.
  if (lexeme[0] === '"') return Math.max(2, (lexeme.length - 100) / 5);
  if (lexeme === '[' || lexeme === '{') return 5;
  if (lexeme === '-' || lexeme === '?') return 3;
  return lexeme === ',' || lexeme[0] === "'" ? 2 : 1;
}

function isUnclosedQuote(lexeme: string): boolean {
  const quote = lexeme[0];
  if (quote !== '"' && quote !== "'") return false;
  // The last quote is escaped if an odd number of escape characters stands before it.
  const escape = quote === '"' ? '\\' : "'";
  let before = lexeme.length - 2;
  while (before > 0 && lexeme[before] === escape) before--;
  return lexeme.length < 2 || !lexeme.endsWith(quote) || (lexeme.length - before) % 2 === 1;
}

/** A string of several lines with text right after its last quote has run into one that opens another. */
function isClosedByNextString(text: string, offset: number, lexeme: string): boolean {
  const isQuoted = lexeme[0] === '"' || lexeme[0] === "'";
  return isQuoted && lexeme.includes('\n') && /[^\s,:\]}#]/.test(text.charAt(offset + lexeme.length));
}

/** Outside brackets, kubectl takes no tab before the content of a line, even a blank one, or after a dash. */
function isTabRefused(text: string, offset: number, open: readonly CST.Token[], isAfterPlain: boolean): boolean {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '-') start--;
  if ((start > 0 && text[start - 1] !== '\n') || text.slice(start, offset).includes('--')) return false;
  if (open.some((token) => token.type === 'flow-collection' && token.end.length === 0)) return false;
  // Lines that are deep enough to continue a plain scalar are read as a part of it.
  const block = open.findLast((token) => token.type === 'block-map' || token.type === 'block-seq');
  return !isAfterPlain || offset - start <= (block?.indent ?? -1);
}
