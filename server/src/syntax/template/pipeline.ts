import { LIMITS } from '../../base/limits';
import type { Token } from './lex';
import type { PipelineCommand, Constant, Operand, Pipeline } from './tree';

/** Its message is a clause in lower case that quotes no string of the template. */
export class ActionFault extends Error {}

interface Cursor {
  readonly tokens: readonly Token[];
  index: number;
}

/** Parses the tokens of an action from `index` on, inside `depth` blocks. Throws `ActionFault`. */
export function parsePipeline(tokens: readonly Token[], index: number, depth: number): Pipeline {
  const cursor = { tokens, index };
  const pipeline = readPipeline(cursor, depth);
  if (cursor.index < tokens.length) throw new ActionFault('a `)` has no `(`');
  return pipeline;
}

export function checkNesting(depth: number): void {
  if (depth > LIMITS.nestingLevels)
    throw new ActionFault(`it is nested deeper than the limit of ${LIMITS.nestingLevels} levels`);
}

function readPipeline(cursor: Cursor, depth: number): Pipeline {
  const { variables, isAssignment } = readDeclaration(cursor);
  const commands: PipelineCommand[] = [];
  let operands: Operand[] = [];
  for (let token = cursor.tokens[cursor.index]; ; token = cursor.tokens[cursor.index]) {
    // Each command wraps those before it, as parentheses do.
    checkNesting(depth + commands.length);
    if (token && token.text !== ')' && token.text !== '|') {
      if (operands.at(-1)?.end === token.start) throw new ActionFault('a space is missing between two arguments');
      operands.push(readOperand(cursor, token, depth + commands.length));
      continue;
    }
    const [first, ...rest] = operands;
    if (first?.kind === 'constant' && commands.length > 0) throw new ActionFault('a constant follows `|`');
    if (first) commands.push([first, ...rest]);
    else if (commands.length === 0 || token?.text === '|') throw new ActionFault('a value is missing');
    if (token?.text !== '|') return { variables, isAssignment, commands };
    cursor.index++;
    operands = [];
  }
}

function readDeclaration(cursor: Cursor): Pick<Pipeline, 'variables' | 'isAssignment'> {
  const [first, comma, second] = cursor.tokens.slice(cursor.index, cursor.index + 3);
  const names = comma?.text === ',' ? [first, second] : [first];
  const sign = cursor.tokens[cursor.index + names.length * 2 - 1]?.text;
  if ((sign !== ':=' && sign !== '=') || !names.every((name) => name?.kind === 'variable')) {
    return { variables: [], isAssignment: false };
  }
  cursor.index += names.length * 2;
  return { variables: names.map((name) => name?.text ?? ''), isAssignment: sign === '=' };
}

function readOperand(cursor: Cursor, token: Token, depth: number): Operand {
  const { kind, text, start } = token;
  cursor.index++;
  const constant = parseConstant(token);
  if (constant) return constant;
  let root: string | Pipeline = kind === 'field' ? '.' : text;
  let end = token.end;
  if (text === '(') {
    root = readPipeline(cursor, depth + 1);
    const close = cursor.tokens[cursor.index++];
    if (!close) throw new ActionFault('a `(` has no `)`');
    end = close.end;
  } else if (kind === 'sign') {
    throw new ActionFault(`\`${text}\` is not expected here`);
  }
  const fields = kind === 'field' && text !== '.' ? [text.slice(1)] : [];
  for (
    let next = cursor.tokens[cursor.index];
    next?.kind === 'field' && next.start === end;
    next = cursor.tokens[++cursor.index]
  ) {
    if (next.text === '.' || text === '.') throw new ActionFault('a `.` has no field name after it');
    checkNesting(fields.push(next.text.slice(1)));
    end = next.end;
  }
  if (kind === 'word') {
    const name: Operand = { kind: 'function', name: text, start, end: token.end };
    if (fields.length === 0) return name;
    root = { variables: [], isAssignment: false, commands: [[name]] };
  }
  return { kind: 'reference', root, fields, start, end };
}

const WORDS = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

function parseConstant({ kind, text, start, end }: Token): Constant | undefined {
  let value: Constant['value'] | undefined;
  if (kind === 'string') value = unquote(text);
  else if (kind === 'character') value = unquote(text).codePointAt(0) ?? 0;
  else if (kind === 'number') value = parseNumber(text);
  else if (kind === 'word') value = WORDS.get(text);
  const isFloat = kind === 'number' && (/x/i.test(text) ? /p/i : /[.e]/i).test(text);
  return value === undefined ? undefined : { kind: 'constant', value, isFloat, start, end };
}

function parseNumber(text: string): number {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=\d+$)/, '0o');
  const [, whole, fraction = '', power] = /^(0x\w*?)(?:\.(\w*))?p([-+]?\d+)$/i.exec(digits) ?? [];
  const magnitude = whole ? Number(whole + fraction) * 2 ** (Number(power) - 4 * fraction.length) : Number(digits);
  if (!Number.isFinite(magnitude)) throw new ActionFault('a number is malformed');
  return text.startsWith('-') ? 0 - magnitude : magnitude;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' };

/** The value of a Go string or character literal. Throws `ActionFault`. */
export function unquote(literal: string): string {
  const content = literal.slice(1, -1);
  if (literal.startsWith('`')) return content.replaceAll('\r', '');
  return content.replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-3][0-7]{2}|[^])/g,
    (_, code: string) => {
      if (code.length > 1)
        return String.fromCodePoint(/^\d/.test(code) ? parseInt(code, 8) : parseInt(code.slice(1), 16));
      const character = code === literal[0] ? code : ESCAPES[code];
      if (character === undefined) throw new ActionFault('a string has an unknown escape');
      return character;
    },
  );
}
