import { CST } from 'yaml';
import { resolvePlain } from './scalars';
import type { Mapping, Pair, Scalar, Sequence, YamlNode } from './tree';

/** The limits are the library's to enforce, so all that comes near one is left to it. */
const MOST_CHARACTERS = 2_500_000;
const MOST_LEVELS = 100;
const LONGEST_KEY = 1000;

/** A control character, a carriage return or a byte order mark. */
const UNUSUAL_CHARACTER = /[^\t\n -~\xA0-\uFEFE\uFF00-\uFFFD]/;
const PLAIN_START = /[^-?:,[\]{}#&*!|>'"%@`<\s]|[-<][^\s,[\]{}<]/y;
const BLOCK_HEADER = /([|>][-+]?) *\n/y;
const [TAB, LINE_FEED, SPACE, HASH, COLON] = [9, 10, 32, 35, 58];

const NOT_SIMPLE = new Error('The text needs the full parser.');

interface SimpleOptions {
  /** The start of the first line to read. */
  readonly from?: number;
  /** Block mappings that need no reading, in order, by their starts. */
  readonly known?: ReadonlyMap<number, Mapping>;
}

/**
 * A shortcut for valid YAML with no anchor, tag or `<<`, as most is. It gives the tree that the library would, many
 * times faster, or else nothing. It never says that a text is wrong. A test holds the two equal.
 */
export function readSimpleYaml(
  text: string,
  { from = 0, known }: SimpleOptions = {},
): { root: YamlNode; nodeCount: number } | undefined {
  if (text.length > MOST_CHARACTERS) return undefined;
  let unread = from;
  for (const { start, end } of [...(known?.values() ?? []), { start: text.length, end: text.length }]) {
    if (UNUSUAL_CHARACTER.test(text.slice(unread, start))) return undefined;
    unread = end;
  }
  try {
    return new SimpleReader(text, known).read(from);
  } catch (error) {
    if (error === NOT_SIMPLE) return undefined;
    throw error;
  }
}

function giveUp(): never {
  throw NOT_SIMPLE;
}

/** `outer` is always the indentation of the collection around what is read. */
class SimpleReader {
  private offset = 0;
  /** Of the line that has been reached; -1 at the end of the text. */
  private indent = 0;
  private nodeCount = 0;

  constructor(
    private readonly text: string,
    private readonly known: SimpleOptions['known'],
  ) {}

  read(from: number): { root: YamlNode; nodeCount: number } {
    this.findContent(from);
    const root = this.readNode(this.indent, -1, 0);
    if (this.indent >= 0 || root.kind === 'scalar') giveUp();
    return { root, nodeCount: this.nodeCount };
  }

  /** Each of the readers of a block value goes on to the next line that has content. */
  private readNode(column: number, outer: number, depth: number): YamlNode {
    if (depth > MOST_LEVELS) giveUp();
    const known = this.known?.get(this.offset);
    if (known) {
      this.offset = known.end;
      this.endLine();
      return known;
    }
    if (this.isAt('-')) return this.readSequence(column, depth);
    const start = this.offset;
    const key = '[{|>'.includes(this.text.charAt(start)) ? undefined : this.readScalar(outer);
    if (key && this.isAt(':')) return this.readMapping(key, column, depth);
    this.offset = start;
    return this.readInline(outer, depth);
  }

  private readSequence(column: number, depth: number): Sequence {
    const [items, dashes]: [YamlNode[], number[]] = [[], []];
    do {
      const dash = this.offset;
      this.offset = this.skipSpaces(dash + 1);
      const isBelow = this.isAtLineEnd();
      if (isBelow) this.endLine();
      if (isBelow && this.indent <= column) giveUp();
      dashes.push(dash);
      items.push(this.readNode(isBelow ? this.indent : column + this.offset - dash, column, depth + 1));
    } while (this.indent === column && this.isAt('-'));
    if (this.indent > column) giveUp();
    this.nodeCount++;
    return { kind: 'sequence', start: dashes[0]!, end: items.at(-1)!.end, isFlow: false, items, dashes };
  }

  private readMapping(first: Scalar, column: number, depth: number): Mapping {
    const written: Pair[] = [];
    for (let key = first; ; key = this.readScalar(column)) {
      if (!this.isAt(':')) giveUp();
      written.push(this.toPair(key, this.readValue(column, depth + 1)));
      if (this.indent > column) giveUp();
      if (this.indent < column) return this.toMapping(first.start, written.at(-1)!.value.end, false, written);
    }
  }

  /** What follows the colon of a key. */
  private readValue(outer: number, depth: number): YamlNode {
    const start = (this.offset = this.skipSpaces(this.offset + 1));
    if (!this.isAtLineEnd()) return this.readInline(outer, depth);
    this.endLine();
    const isBelow = this.indent > outer || (this.indent === outer && this.isAt('-'));
    return isBelow ? this.readNode(this.indent, outer, depth) : this.toScalar(start, start, null, 'plain');
  }

  private readInline(outer: number, depth: number): YamlNode {
    const first = this.text[this.offset];
    if (first === '|' || first === '>') return this.readBlockScalar(outer);
    const node = first === '[' || first === '{' ? this.readFlow(outer, depth) : this.readScalar(outer);
    const hasComment = this.endLine();
    const isContinued = this.indent > outer && !hasComment && node.kind === 'scalar' && node.style === 'plain';
    return isContinued ? this.continuePlain(node, outer) : node;
  }

  private continuePlain({ start, end }: Scalar, outer: number): Scalar {
    do {
      if (/\S/.test(this.text.slice(end, this.offset))) giveUp();
      this.offset = end = this.findPlainEnd(false);
      this.endLine();
    } while (this.indent > outer);
    return this.toScalar(start, end, resolvePlain(fold(this.text.slice(start, end))), 'plain');
  }

  /** A quoted scalar, or one line of a plain one. */
  private readScalar(outer: number, isInFlow = false): Scalar {
    const { text, offset: start } = this;
    if (text[start] === '"' || text[start] === "'") return this.readQuoted(outer);
    PLAIN_START.lastIndex = start;
    if (!PLAIN_START.test(text)) giveUp();
    const end = (this.offset = this.findPlainEnd(isInFlow));
    const value = resolvePlain(text.slice(start, end));
    if (typeof value === 'number' && !Number.isFinite(value)) giveUp();
    return this.toScalar(start, end, value, 'plain');
  }

  private findPlainEnd(isInFlow: boolean): number {
    const { text } = this;
    let end = this.offset;
    for (let at = end; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === SPACE) continue;
      if (code === TAB) giveUp();
      if (code === LINE_FEED || (code === HASH && at > end) || (code === COLON && this.isBlank(at + 1))) break;
      if (isInFlow && (',[]{}'.includes(text[at]!) || (code === COLON && ',[]{}'.includes(text[at + 1]!)))) break;
      end = at + 1;
    }
    return end;
  }

  private readQuoted(outer: number): Scalar {
    const { text, offset: start } = this;
    const quote = text[start];
    const escape = quote === '"' ? '\\' : "'";
    let [at, hasEscape, hasLines] = [start + 1, false, false];
    for (; text[at] !== quote || (quote === "'" && text[at + 1] === "'"); at++) {
      const character = text[at];
      if (character === undefined || character === '\t') giveUp();
      if (character === '\n') hasLines = this.requireIndent(at + 1, Math.max(outer, 0));
      if (character !== escape) continue;
      hasEscape = true;
      if (text[at + 1] !== '\n') at++;
    }
    const end = (this.offset = at + 1);
    // A key stands on one line.
    if (hasLines && text[end] === ':') giveUp();
    const content = hasLines ? fold(text.slice(start + 1, at)) : text.slice(start + 1, at);
    if (quote === "'") return this.toScalar(start, end, hasEscape ? content.replaceAll("''", "'") : content, 'single');
    if (!hasEscape) return this.toScalar(start, end, content, 'double');
    const source = text.slice(start, end);
    // kubectl and the library differ on these.
    if (/\\(['/]|u[dD])/.test(source)) giveUp();
    const { value } = CST.resolveAsScalar({ type: 'double-quoted-scalar', offset: 0, indent: 0, source }, true, giveUp);
    return this.toScalar(start, end, value, 'double');
  }

  private readBlockScalar(outer: number): Scalar {
    const { text, offset: start } = this;
    BLOCK_HEADER.lastIndex = start;
    const header = BLOCK_HEADER.exec(text)?.[1] ?? giveUp();
    const body = BLOCK_HEADER.lastIndex;
    let [line, end, width] = [body, body, 0];
    while (line < text.length) {
      const first = this.skipSpaces(line);
      const lineEnd = this.findLineEnd(first);
      if (first < lineEnd && width === 0 && (first - line <= outer || text[first] === '\t')) giveUp();
      if (first < lineEnd) width ||= first - line;
      if (first < lineEnd && first - line < width) break;
      if (first - line > width || first < lineEnd) end = lineEnd;
      line = lineEnd + 1;
    }
    // Spaces on a last line of their own are content to some readers.
    if (width === 0 || /^[ \t]*$/.test(text.slice(text.lastIndexOf('\n', end - 1) + 1, end))) giveUp();
    const props: CST.Token[] = [{ type: 'block-scalar-header', offset: 0, indent: outer, source: header }];
    const source = text.slice(body, line);
    if (!source.endsWith('\n') && line > end + 1) giveUp();
    const { value } = CST.resolveAsScalar(
      { type: 'block-scalar', offset: 0, indent: outer, props, source },
      true,
      giveUp,
    );
    while (text[end - 1] === ' ' || text[end - 1] === '\t') end--;
    this.findContent(line);
    return this.toScalar(start, end, value, 'block');
  }

  /** A value in brackets, or a scalar among them. */
  private readFlow(outer: number, depth: number): YamlNode {
    const { text, offset: start } = this;
    const isMapping = text[start] === '{';
    if (!isMapping && text[start] !== '[') return this.readScalar(outer, true);
    if (depth > MOST_LEVELS) giveUp();
    const [items, written]: [YamlNode[], Pair[]] = [[], []];
    const close = isMapping ? '}' : ']';
    this.skipInFlow(start + 1, outer);
    for (let isFirst = true; text[this.offset] !== close; isFirst = false) {
      if (!isFirst) this.skipInFlow(text[this.offset] === ',' ? this.offset + 1 : giveUp(), outer);
      if (isMapping) {
        const key = this.readScalar(outer, true);
        if (key.style === 'plain' ? !this.isAt(':') : text[this.offset] !== ':') giveUp();
        this.offset = this.skipSpaces(this.offset + 1);
        written.push(this.toPair(key, this.readFlow(outer, depth + 1)));
      } else items.push(this.readFlow(outer, depth + 1));
      this.skipInFlow(this.offset, outer);
    }
    const end = ++this.offset;
    if (isMapping) return this.toMapping(start, end, true, written);
    this.nodeCount++;
    return { kind: 'sequence', start, end, isFlow: true, items, dashes: [] };
  }

  private skipInFlow(from: number, outer: number): void {
    this.offset = this.skipSpaces(from);
    while (this.text[this.offset] === '\n' && this.requireIndent(this.offset + 1, outer)) {
      this.offset = this.skipSpaces(this.offset + 1);
    }
  }

  /** For a line that goes on with a value. */
  private requireIndent(line: number, outer: number): true {
    const first = this.skipSpaces(line);
    if (first === line) this.refuseMarker(line);
    return first - line > outer || this.text[first] === '\n' || giveUp();
  }

  /** Goes past the rest of a line, and says whether that holds a comment. */
  private endLine(): boolean {
    this.offset = this.skipSpaces(this.offset);
    if (!this.isAtLineEnd()) giveUp();
    const hasComment = this.text[this.offset] === '#';
    this.findContent(this.findLineEnd(this.offset) + 1);
    return hasComment;
  }

  private findContent(from: number): void {
    const { text } = this;
    for (let line = from; line < text.length; line = this.findLineEnd(this.offset) + 1) {
      this.offset = this.skipSpaces(line);
      const first = text[this.offset];
      if (first === undefined || first === '\n' || first === '#') continue;
      this.indent = this.offset - line;
      if (this.indent === 0) this.refuseMarker(line);
      return;
    }
    this.offset = text.length;
    this.indent = -1;
  }

  private refuseMarker(line: number): void {
    if (this.text.startsWith('---', line) || this.text.startsWith('...', line)) giveUp();
  }

  private findLineEnd(from: number): number {
    const end = this.text.indexOf('\n', from);
    return end < 0 ? this.text.length : end;
  }

  private skipSpaces(from: number): number {
    const { text } = this;
    while (from < text.length && text.charCodeAt(from) === SPACE) from++;
    return from;
  }

  private isBlank(at: number): boolean {
    return at >= this.text.length || this.text.charCodeAt(at) === SPACE || this.text.charCodeAt(at) === LINE_FEED;
  }

  private isAt(indicator: '-' | ':'): boolean {
    return this.text[this.offset] === indicator && this.isBlank(this.offset + 1);
  }

  private isAtLineEnd(): boolean {
    const { text, offset } = this;
    return offset >= text.length || text[offset] === '\n' || (text[offset] === '#' && text[offset - 1] === ' ');
  }

  private toScalar(start: number, end: number, value: Scalar['value'], style: Scalar['style']): Scalar {
    this.nodeCount++;
    return { kind: 'scalar', start, end, value, style };
  }

  private toPair(key: Scalar, value: YamlNode): Pair {
    if (key.value === null || key.end - key.start > LONGEST_KEY) giveUp();
    return { name: String(key.value), key, value, isMerge: false };
  }

  private toMapping(start: number, end: number, isFlow: boolean, entries: readonly Pair[]): Mapping {
    this.nodeCount++;
    // An array that has grown keeps room for 16 more.
    const written = entries.slice();
    const byName = new Map<string, Pair>();
    if (written.length > 1) for (const pair of written) byName.set(pair.name, pair);
    const pairs = byName.size > 0 && byName.size < written.length ? [...byName.values()] : written;
    return { kind: 'mapping', start, end, isFlow, written, pairs };
  }
}

/** One line break reads as a space, and each further one as itself. */
function fold(source: string): string {
  return source.replace(/(?<! ) *\n[ \n]*/g, (gap) => gap.replaceAll(' ', '').slice(1) || ' ');
}
