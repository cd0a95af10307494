import { computedFrom, TextBuilder } from '../trace/source';
import { spendOnText } from './budget';
import { toBytes } from './bytes';
import { formatExponent, formatFloat, formatInteger, formatValue, goQuote, plainScalar, printed } from './format';
import { Bool, Bytes, isNil, Numeric, Text, typeOf, type ScalarGoValue, type Value } from './value';

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(?:\[(\d+)\])?(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?([^]?)/gu;

/** Go's `fmt.Sprintf`, with its notes on arguments that are missing, extra or of the wrong type. */
export function printf(format: Text, args: readonly Value[]): Text {
  const result = new TextBuilder();
  let [copied, next, isReordered] = [0, 0, false];
  const sizeOf = (size: string): number => {
    const argument = size === '*' ? args[next++] : undefined;
    return argument instanceof Numeric ? Math.trunc(argument.value) : Number(size) || 0;
  };
  for (const match of format.value.matchAll(DIRECTIVE)) {
    const [whole, flags = '', earlyIndex, width = '', precision, lateIndex, verb = ''] = match;
    result.addSlice(format, copied, match.index);
    copied = match.index + whole.length;
    const directive = {
      flags,
      width: sizeOf(width),
      precision: precision === undefined ? undefined : sizeOf(precision),
      verb,
    };
    const index = lateIndex ?? earlyIndex;
    if (index !== undefined) [next, isReordered] = [Number(index) - 1, true];
    if (verb === '%') result.addPlain('%');
    else if (verb === '') result.addPlain('%!(NOVERB)');
    else if (next < 0 || next >= args.length) result.addPlain(`%!${verb}(${index ? 'BADINDEX' : 'MISSING'})`);
    else result.add(computedFrom(args[next], formatArgument(args[next++], directive)));
  }
  result.addSlice(format, copied, format.value.length);
  if (next < args.length && !isReordered) {
    const extra = args.slice(next);
    result.add(new Text(`%!(EXTRA ${extra.map(withType).join(', ')})`, { kind: 'computed', inputs: extra }));
  }
  return result.build();
}

function withType(value: Value): string {
  return isNil(value) ? '<nil>' : `${typeOf(value)}=${printed(value).value}`;
}

function formatArgument(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (verb === 'T') return pad(typeOf(value), directive);
  if (isNil(value)) return verb === 'v' ? pad('<nil>', directive) : `%!${verb}(<nil>)`;
  return formatValue(value, (scalar) => {
    const text = formatScalar(scalar, directive);
    return text === undefined
      ? `%!${verb}(${typeOf(scalar)}=${pad(plainScalar(scalar), directive)})`
      : pad(text, directive);
  });
}

function pad(text: string, { flags, width }: Directive): string {
  if (width === 0) return text;
  spendOnText(Math.abs(width));
  const missing = Math.max(0, Math.abs(width) - [...text].length);
  if (flags.includes('-') || width < 0) return text + ' '.repeat(missing);
  return flags.includes('0') ? text.replace(/^[-+]?/, `$&${'0'.repeat(missing)}`) : ' '.repeat(missing) + text;
}

function formatScalar(scalar: ScalarGoValue, directive: Directive): string | undefined {
  if (scalar instanceof Bool) return 'tv'.includes(directive.verb) ? String(scalar.value) : undefined;
  if (scalar instanceof Text) return formatString(scalar, directive);
  const digits = scalar.type === 'float64' ? formatReal(scalar.value, directive) : formatWhole(scalar.value, directive);
  const sign = directive.verb === 'v' ? undefined : /[+ ]/.exec(directive.flags)?.[0];
  return digits !== undefined && sign && scalar.value >= 0 ? sign + digits : digits;
}

function formatString(text: Text, { flags, precision, verb }: Directive): string | undefined {
  const value = precision === undefined ? text.value : [...text.value].slice(0, precision).join('');
  if (verb === 'q' || (verb === 'v' && flags.includes('#'))) return goQuote(value);
  if (verb === 'v' && text instanceof Bytes) return plainScalar(text);
  if (verb === 's' || verb === 'v') return value;
  return verb === 'x' || verb === 'X' ? inCaseOf(verb, toBytes(value).toString('hex')) : undefined;
}

const RADIXES: Record<string, [radix: number, prefix: string]> = {
  v: [10, ''],
  d: [10, ''],
  b: [2, '0b'],
  o: [8, '0'],
  x: [16, '0x'],
  X: [16, '0x'],
};

function formatWhole(value: number, { flags, precision = 0, verb }: Directive): string | undefined {
  const character = (): string => String.fromCodePoint(value >= 0 && value <= 0x10ffff ? value : 0xfffd);
  if (verb === 'c') return character();
  if (verb === 'q') return `'${goQuote(character()).slice(1, -1)}'`;
  if (verb === 'U') return `U+${formatInteger(value, 16).toUpperCase().padStart(4, '0')}`;
  const [radix, prefix] = RADIXES[verb] ?? [];
  if (!radix) return undefined;
  spendOnText(precision);
  const digits = formatInteger(Math.abs(value), radix).padStart(precision, '0');
  return inCaseOf(verb, `${value < 0 ? '-' : ''}${flags.includes('#') ? prefix : ''}${digits}`);
}

function formatReal(value: number, { precision, verb }: Directive): string | undefined {
  const digits = precision === undefined ? undefined : Math.min(Math.max(precision, 0), 99);
  if ('vgG'.includes(verb) || !Number.isFinite(value)) return inCaseOf(verb, formatFloat(value, digits));
  if ('eE'.includes(verb)) return inCaseOf(verb, formatExponent(value, digits ?? 6));
  return 'fF'.includes(verb) ? formatFixed(value, digits ?? 6) : undefined;
}

/** An exact half goes to the even digit in Go, and away from zero in JavaScript. */
function formatFixed(value: number, digits: number): string {
  const [, kept = '', dropped] = /^(.*?)\.?(50*)$/.exec(value.toFixed(100)) ?? [];
  return dropped?.length === 100 - digits && /[02468]$/.test(kept) ? kept : value.toFixed(digits);
}

function inCaseOf(verb: string, text: string): string {
  return verb === verb.toUpperCase() ? text.toUpperCase() : text;
}
