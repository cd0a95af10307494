import type { ScalarValue } from './tree';

const spellings = (words: string, value: ScalarValue): [string, ScalarValue][] =>
  words.split(' ').map((word) => [word, value]);

const WORDS = new Map<string, ScalarValue>([
  ['', null],
  ...spellings('~ null Null NULL', null),
  ...spellings('y Y yes Yes YES true True TRUE on On ON', true),
  ...spellings('n N no No NO false False FALSE off Off OFF', false),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spellings('-.inf -.Inf -.INF', -Infinity),
  ...spellings('.nan .NaN .NAN', NaN),
]);

const PREFIXED_INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** What an unquoted scalar means to kubectl and Helm: YAML 1.1, with `0o17`, but no `1:30` and no dates. */
export function resolvePlain(source: string): ScalarValue {
  const word = source.length <= 5 ? WORDS.get(source) : undefined;
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(source)) return source;
  const digits = source.replace(source.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const [, sign, integer] = PREFIXED_INTEGER.exec(digits) ?? [];
  if (integer !== undefined) {
    const magnitude = Number(integer.replace(/^0(?=\d)/, '0o'));
    if (magnitude < 2 ** 64) return sign === '-' ? 0 - magnitude : magnitude;
  }
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : source;
}

export const CORE_TAG = 'tag:yaml.org,2002:';

/** The value of a scalar that has an explicit tag; undefined if it is not of that type. */
export function resolveTagged(source: string, tag: string): ScalarValue | undefined {
  const value = resolvePlain(source);
  switch (tag) {
    case `${CORE_TAG}binary`:
      return /^[\w+/=\r\n]*$/.test(source) ? Buffer.from(source, 'base64').toString() : undefined;
    case `${CORE_TAG}int`:
      return Number.isInteger(value) ? value : undefined;
    case `${CORE_TAG}float`:
      return typeof value === 'number' ? value : undefined;
    case `${CORE_TAG}bool`:
      return typeof value === 'boolean' ? value : undefined;
    case `${CORE_TAG}null`:
      return value === null ? value : undefined;
    default:
      return source;
  }
}
