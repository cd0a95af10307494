import { computedFrom } from '../trace/source';
import { checkTextLength, spendOnNode } from './budget';
import { toBytes } from './bytes';
import { Bytes, Dict, isNil, List, Numeric, Struct, Text, type ScalarGoValue, type Value } from './value';

/** A value as Go's `%v` prints it. */
export function printed(value: Value): Text {
  return value instanceof Text && !(value instanceof Bytes)
    ? value
    : computedFrom(value, formatValue(value, plainScalar));
}

/** As `printed`, but bytes are text. This is how Sprig turns any value into a string. */
export function toText(value: Value): Text {
  return value instanceof Bytes ? new Text(value.value, value.source) : printed(value);
}

/** Lays out lists and maps as Go does, with `formatScalar` for what they hold. */
export function formatValue(value: Value, formatScalar: (scalar: ScalarGoValue) => string, depth = 0): string {
  if (isNil(value)) return '<nil>';
  spendOnNode(depth);
  let length = 0;
  const inner = (item: Value): string => {
    const text = formatValue(item, formatScalar, depth + 1);
    checkTextLength((length += text.length));
    return text;
  };
  if (value instanceof List) return `[${value.items.map(inner).join(' ')}]`;
  if (value instanceof Dict)
    return `map[${value
      .sorted()
      .map((entry) => `${inner(entry.key)}:${inner(entry.value)}`)
      .join(' ')}]`;
  if (!(value instanceof Struct)) return formatScalar(value);
  if (value.text !== undefined) return formatScalar(new Text(value.text));
  return `{${[...value.fields.entries.values()].map((field) => inner(field.value)).join(' ')}}`;
}

export function plainScalar(scalar: ScalarGoValue): string {
  if (scalar instanceof Bytes) return `[${toBytes(scalar.value).join(' ')}]`;
  if (!(scalar instanceof Numeric)) return String(scalar.value);
  return scalar.type === 'float64' ? formatFloat(scalar.value) : formatInteger(scalar.value);
}

export function formatInteger(value: number, radix = 10): string {
  return Number.isSafeInteger(value) ? value.toString(radix) : BigInt(value).toString(radix);
}

/** Go's `%g`, which is why a million in a values file prints as `1e+06`. */
export function formatFloat(value: number, precision?: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  const rounded = precision === undefined ? value : Number(value.toPrecision(Math.max(1, precision)));
  const magnitude = Math.abs(rounded);
  return magnitude === 0 || (magnitude >= 1e-4 && magnitude < 10 ** (precision ?? 6))
    ? String(rounded)
    : formatExponent(rounded);
}

export function formatExponent(value: number, precision?: number): string {
  return value.toExponential(precision).replace(/e([-+])(\d)$/, 'e$10$2');
}

const ESCAPES: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
  '"': '"',
  '\\': '\\',
};

/** Go's `%q`. */
export function goQuote(text: string): string {
  const escaped = text.replace(/["\\]|[^ \p{L}\p{M}\p{N}\p{P}\p{S}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (ESCAPES[character]) return `\\${ESCAPES[character]}`;
    if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) return `\\x${hex(code & 0xff, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return `"${escaped}"`;
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}
