import type { ErrorCode, YAMLError } from 'yaml';
import { LIMITS } from '../../base/limits';
import type { Span } from '../../base/span';

export interface YamlFault extends Span {
  /** A clause in lower case. It quotes nothing from the document, which may hold secrets. */
  readonly message: string;
  readonly isLimit?: true;
}

export const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.nestingLevels} levels`;
export const TAB_AS_INDENT = 'a tab is used as indentation';
export const UNKNOWN_ESCAPE = 'a double-quoted string has an unknown escape';

export const FILE_TOO_LONG: YamlFault = {
  start: 0,
  end: 0,
  message: `the file is longer than the limit of ${LIMITS.fileTokens / 1e6} million tokens`,
  isLimit: true,
};

export class LimitExceeded extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: UNKNOWN_ESCAPE,
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value that starts with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'a second `: ` on one line needs quotes, or the next line is indented too far',
  BLOCK_IN_FLOW: 'a block list or mapping stands inside brackets',
  KEY_OVER_1024_CHARS: 'a key is longer than 1,024 characters',
  MISSING_CHAR: 'a quote, colon, comma, dash or bracket is missing',
  MULTILINE_IMPLICIT_KEY: 'a key has no `: ` after it',
  TAB_AS_INDENT,
};

/** Undefined where kubectl accepts what the library objects to: `"a"#comment` and `"it\'s"`. */
export function toYamlFault(text: string, { code, pos: [start, end] }: YAMLError): YamlFault | undefined {
  const isComment = text[start] === '#' && /^[\r\n]?$/.test(text.charAt(end));
  if (code === 'MISSING_CHAR' && isComment) return undefined;
  if (code === 'BAD_DQ_ESCAPE' && text.startsWith("\\'", start)) return undefined;
  return { start, end: Math.min(end, text.length), message: CAUSES[code] ?? 'this text is not expected here' };
}

/** Why a file is not worth parsing, if it is not text. */
export function findBinaryContent(text: string): YamlFault | undefined {
  if (!text.includes('\0')) return undefined;
  if (/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}/.test(text)) {
    return { start: 0, end: 0, message: 'the file is UTF-16 with no byte order mark, and has to be saved as UTF-8' };
  }
  const start = text.indexOf('\0');
  return { start, end: start + 1, message: 'the file holds binary data, not text' };
}

export function findControlCharacter(text: string): YamlFault | undefined {
  const start = text.search(/[^\t\n\r -~\x85\xA0-\uFFFD]/);
  if (start < 0) return undefined;
  const code = text.charCodeAt(start).toString(16).toUpperCase().padStart(4, '0');
  return { start, end: start + 1, message: `the control character U+${code} is not allowed` };
}
