import { computedFrom, TextBuilder } from '../trace/source';
import { spendOnNode, STEPS_PER_YAML_NODE } from './budget';
import { replaceRawBytes } from './bytes';
import { formatFloat, formatInteger } from './format';
import { marshalled } from './json';
import { Dict, isTrue, List, Text, type DictEntry, Numeric, type Value } from './value';
import { spellString } from './yaml-strings';

const FOLDING_WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;

interface Writer {
  readonly out: TextBuilder;
  /** `toYamlPretty` indents lists, folds no lines, and keeps large numbers as floats. */
  readonly isPretty: boolean;
  hasFailed: boolean;
}

/** Helm's `toYaml` gives up on a value that holds one of these anywhere. */
const UNWRITABLE = /[\x7F-\x84\x86-\x9F\uFFFE\uFFFF]/;

/** What `toYaml` prints, to the byte: charts take checksums of it. Undefined where Helm cannot write the value. */
export function tryToYaml(value: Value, style: 'plain' | 'pretty'): Text | undefined {
  const writer = { out: new TextBuilder(), isPretty: style === 'pretty', hasFailed: false };
  write(writer, value, 0, 0, 0);
  return writer.hasFailed ? undefined : writer.out.build();
}

/** As `tryToYaml`, but empty where that fails, as in Helm. */
export function toYaml(value: Value, style: 'plain' | 'pretty'): Text {
  return tryToYaml(value, style) ?? new Text('');
}

/** Writes a value from `column` on, with no line break after it. A collection's entries line up at `indent`. */
function write(writer: Writer, original: Value, indent: number, column: number, depth: number): void {
  const { out, isPretty } = writer;
  spendOnNode(depth, STEPS_PER_YAML_NODE);
  const value = marshalled(original);
  if (value === null) return out.addPlain('null');
  if (value instanceof List || value instanceof Dict) {
    if (!isTrue(value)) return out.addPlain(value instanceof List ? '[]' : '{}');
    return value instanceof List ? writeList(writer, value, indent, depth) : writeDict(writer, value, indent, depth);
  }
  if (value instanceof Text) {
    const place = { indent: indent || 2, column, width: isPretty ? Infinity : FOLDING_WIDTH };
    return out.add(computedFrom(value, spellString(prepareString(writer, value), place)));
  }
  out.add(computedFrom(value, value instanceof Numeric ? spellNumber(writer, value) : String(value.value)));
}

function prepareString(writer: Writer, { value }: Text): string {
  writer.hasFailed ||= !writer.isPretty && UNWRITABLE.test(value);
  return replaceRawBytes(value, '\uFFFD');
}

function spellNumber({ isPretty }: Writer, { value, type }: Numeric): string {
  if (type !== 'float64') return formatInteger(value);
  const isWhole = !isPretty && Number.isInteger(value) && Math.abs(value) < 2 ** 64;
  return isWhole ? String(value) : formatFloat(value);
}

function newLine(indent: number): string {
  return `\n${' '.repeat(indent)}`;
}

function writeList(writer: Writer, { items }: List, indent: number, depth: number): void {
  for (const [index, item] of items.entries()) {
    writer.out.addPlain(index > 0 ? `${newLine(indent)}- ` : '- ');
    write(writer, item, indent + 2, indent + 2, depth + 1);
  }
}

function writeDict(writer: Writer, dict: Dict, indent: number, depth: number): void {
  const { out, isPretty } = writer;
  for (const [index, { key, value }] of [...dict.entries.values()].sort(compareKeys).entries()) {
    if (index > 0) out.addPlain(newLine(indent));
    if (key.value.length > LONGEST_SIMPLE_KEY || key.value.includes('\n')) {
      out.addPlain('? ');
      write(writer, key, indent + 2, indent + 2, depth + 1);
      out.addPlain(`${newLine(indent)}: `);
      write(writer, value, indent + 2, indent + 2, depth + 1);
      continue;
    }
    const name = spellString(prepareString(writer, key), { indent, column: indent, width: Infinity });
    out.add(computedFrom(key, name));
    const inner = marshalled(value);
    const isBlock = (inner instanceof List || inner instanceof Dict) && isTrue(inner);
    const innerIndent = isBlock && inner instanceof List && !isPretty ? indent : indent + 2;
    out.addPlain(isBlock ? `:${newLine(innerIndent)}` : ': ');
    write(writer, inner, innerIndent, indent + name.length + 2, depth + 1);
  }
}

/** A number, with whether a letter follows it, or any other character. */
const KEY_TOKEN = /(\d+)(?=(\p{L})?)|(\p{L})|[^]/gu;
const ONLY_LETTERS = /^[a-z]*$/i;

/** Helm's order of keys: other characters, then numbers by their value, then letters. */
function compareKeys({ key: { value: a } }: DictEntry, { key: { value: b } }: DictEntry): number {
  if (ONLY_LETTERS.test(a) && ONLY_LETTERS.test(b)) return a < b ? -1 : 1;
  const others = b.matchAll(KEY_TOKEN);
  for (const token of a.matchAll(KEY_TOKEN)) {
    const other = others.next().value;
    if (!other) return 1;
    if (token[0] !== other[0]) return compareTokens(token, other);
  }
  return -1;
}

function compareTokens(a: RegExpExecArray, b: RegExpExecArray): number {
  const rankOf = ([, digits, , letter]: RegExpExecArray): number => (letter ? 2 : Number(digits !== undefined));
  if (!a[1] || !b[1]) return rankOf(a) - rankOf(b) || a[0].codePointAt(0)! - b[0].codePointAt(0)!;
  // The one exception: `1b` comes after `12`.
  if (a[2] && b[1].startsWith(a[1])) return 1;
  if (b[2] && a[1].startsWith(b[1])) return -1;
  return Number(a[1]) - Number(b[1]) || a[1].length - b[1].length;
}
