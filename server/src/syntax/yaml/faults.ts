import type { ErrorCode, YAMLError } from 'yaml';
import type { Span } from '../../text/span';

export interface YamlFault extends Span {
  /** A clause in lower case. It quotes nothing from the document, which may hold secrets. */
  readonly message: string;
  readonly isLimit?: true;
}

const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a double-quoted string has an unknown escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value that starts with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'a second `: ` on one line needs quotes, or the next line is indented too far',
  BLOCK_IN_FLOW: 'a block list or mapping stands inside brackets',
  MISSING_CHAR: 'a quote, colon, comma, dash or bracket is missing',
  MULTILINE_IMPLICIT_KEY: 'a key has no `: ` after it',
  TAB_AS_INDENT: 'a tab is used as indentation',
};

export function faultOf(_text: string, { code, pos: [start, end] }: YAMLError): YamlFault | undefined {
  return { start, end, message: CAUSES[code] ?? 'this text is not expected here' };
}
