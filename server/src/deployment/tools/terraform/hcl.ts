import type { Span } from '../../../base/span';

/** A word, a mark, a line end, or a whole string or heredoc. Comments and spaces are left out. */
export interface Token extends Span {
  readonly text: string;
}

/** A block at the top of a file, such as `resource "helm_release" "api" { … }`. */
export interface Block {
  /** Of its first word. */
  readonly at: Span;
  /** Its type, then its labels without quotes. */
  readonly header: readonly string[];
  /** The expression of each of its own attributes, with no line ends. A nested block has none. */
  readonly attributes: ReadonlyMap<string, readonly Token[]>;
}

/** Reads no more of HCL than it takes to find blocks and their attributes. It accepts any text. */
export function readBlocks(text: string): Block[] {
  return splitStatements(tokenize(text)).flatMap((statement) => {
    const [first] = statement;
    const opening = statement.findIndex((token) => token.text === '{');
    if (!first || opening < 0) return [];
    const body = splitStatements(statement.slice(opening + 1, statement.at(-1)?.text === '}' ? -1 : undefined));
    return {
      at: { start: first.start, end: first.end },
      header: statement.slice(0, opening).map((token) => token.text.replaceAll('"', '')),
      attributes: new Map(
        body.map(([name, sign, ...rest]) => [
          name?.text ?? '',
          sign?.text === '=' ? rest.filter((token) => token.text !== '\n') : [],
        ]),
      ),
    };
  });
}

/** At each line end that is outside all brackets. */
function splitStatements(tokens: readonly Token[]): Token[][] {
  const statements: Token[][] = [[]];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    // A bracket that is left open must not hide the resources after it.
    const isResourceNext = tokens[index + 1]?.text === 'resource' && tokens[index + 2]?.text.startsWith('"');
    if (token.text === '\n' && isResourceNext) depth = 0;
    else if (/^[{[(]$/.test(token.text)) depth++;
    else if (/^[}\])]$/.test(token.text)) depth = Math.max(0, depth - 1);
    if (token.text === '\n' && depth === 0) statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements;
}

const IN_CODE = /(?<blank>[^\S\n]+|(?:#|\/\/)[^\n]*|\/\*[^]*?(?:\*\/|$))|<<-?(?<heredoc>[\w-]+)\r?\n|[\w.-]+|[^]/y;
const IN_STRING = /\\.|\$\$\{|%%\{|[$%]\{|[^"\\$%\n]+|[^]/y;

function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  /** The strings that are open, and the braces that are open within them. */
  const open: ('"' | '{')[] = [];
  for (let offset = 0, start = 0; offset < text.length;) {
    const isInString = open.at(-1) === '"';
    const pattern = isInString ? IN_STRING : IN_CODE;
    pattern.lastIndex = offset;
    const { 0: piece, groups: { blank, heredoc } = {} } = pattern.exec(text) as RegExpExecArray;
    if (open.length === 0) start = offset;
    offset = heredoc ? findHeredocEnd(text, offset + piece.length, heredoc) : offset + piece.length;
    // A string that is left open ends with its line.
    if (isInString ? piece === '"' || piece === '\n' : piece === '}') open.pop();
    else if (isInString ? /^[$%]\{$/.test(piece) : piece === '{' && open.length > 0) open.push('{');
    else if (piece === '"') open.push('"');
    if (open.length === 0 && !blank) tokens.push({ text: text.slice(start, offset), start, end: offset });
  }
  return tokens;
}

function findHeredocEnd(text: string, from: number, name: string): number {
  const closing = new RegExp(`^[ \\t]*${name}[ \\t]*$`, 'gm');
  closing.lastIndex = from;
  return closing.test(text) ? closing.lastIndex : text.length;
}
