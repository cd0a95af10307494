import { LIMITS } from '../../base/limits';
import { trimEnd, trimStart } from './trim';

/** A text, with the stand-ins that it holds. */
export interface Expanded {
  readonly text: string;
  readonly unknowns: readonly string[];
}

/** Undefined where the variable is not known. One that is not set is empty. */
export type LookUp = (name: string, hasDefault: boolean) => Expanded | undefined;

/** Its message is a clause. */
export class BadSubstitution extends Error {}

const NAME = /#?[\p{L}\p{Nd}_]+/uy;
const OPERATOR = /:[-=+?]|=|[,^]{1,2}|:|##?|%%?|\/[/#%]?/y;
/** `:+` and `:?` too, unlike in a shell. */
const DEFAULT = /^(=|:.)$/;
const DEEPEST_NESTING = 50;

/**
 * Replaces variables as `flux envsubst` does, in one pass. An expression that needs an unknown variable stays as it is
 * written, and so is its own stand-in. Throws `BadSubstitution`.
 */
export function envsubst(text: string, lookUp: LookUp): Expanded {
  let [offset, depth] = [0, 0];

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = offset;
    const found = pattern.exec(text)?.[0];
    offset += found?.length ?? 0;
    return found;
  }

  function expect(pattern: RegExp): string {
    const found = take(pattern);
    if (found === undefined) throw new BadSubstitution('a `${` starts something that is not a variable');
    return found;
  }

  /** Text and expressions in turn, for as long as `literal` or an expression follows. */
  function readSequence(literal: RegExp, unescape = (written: string): string => written): Expanded {
    const parts: Expanded[] = [];
    for (let length = 0; ;) {
      const written = take(literal);
      if (written === undefined && !text.startsWith('${', offset)) break;
      parts.push(written === undefined ? readExpression() : known(unescape(written)));
      checkLength((length += parts.at(-1)!.text.length));
    }
    return { text: parts.map((part) => part.text).join(''), unknowns: parts.flatMap(({ unknowns }) => unknowns) };
  }

  /** One expression or one text, never both. */
  function readArgument(literal: RegExp): Expanded {
    return text.startsWith('${', offset) ? readExpression() : known(expect(literal));
  }

  function readEscaped(literal: RegExp): Expanded {
    return text.startsWith('${', offset)
      ? readExpression()
      : known(expect(literal).replace(/\$(\$)|\\([/\\])/g, '$1$2'));
  }

  function readArguments(operator: string): Expanded[] {
    if (DEFAULT.test(operator)) return [readSequence(/(?:[^$}]|\$(?!\{))+/y)];
    if (/^[#%]/.test(operator)) return [readArgument(/(?:[^$}]|\$(?!\{))+/y)];
    if (operator === ':') {
      const position = readArgument(/(?:[^$}:]|\$(?!\{))+/y);
      return take(/:+/y) ? [position, readArgument(/(?:[^$}]|\$(?!\{))+/y)] : [position];
    }
    if (!operator.startsWith('/')) return [];
    const old = readEscaped(/(?:\$\$|\\[/\\]|[^$/]|\$(?!\{))+/y);
    expect(/\/+/y);
    return text[offset] === '}' ? [old] : [old, readEscaped(/(?:\$\$|[^$}]|\$(?!\{))+/y)];
  }

  function readExpression(): Expanded {
    if (++depth > DEEPEST_NESTING) throw new BadSubstitution(`variables are nested more than ${DEEPEST_NESTING} deep`);
    const start = offset;
    offset += '${'.length;
    const name = expect(NAME);
    const operator = name.startsWith('#') ? 'length' : (take(OPERATOR) ?? '');
    const given = readArguments(operator);
    expect(/\}/y);
    depth--;
    const isDefault = DEFAULT.test(operator);
    const value = lookUp(name.replace('#', ''), isDefault);
    if (value && operator === '') return value;
    if (value && isDefault && value.unknowns.length === 0) return value.text === '' ? given[0]! : value;
    if (value && [value, ...given].every(({ unknowns }) => unknowns.length === 0)) {
      return known(applyOperator(operator, value.text, given[0]?.text, given[1]?.text));
    }
    const written = text.slice(start, offset);
    return { text: written, unknowns: [written] };
  }

  return readSequence(/[^$]+|\$\$|\$(?!\{)/y, (written) => (written === '$$' ? '$' : written));
}

function known(text: string): Expanded {
  return { text, unknowns: [] };
}

function checkLength(length: number): void {
  if (length > LIMITS.renderedBytes) throw new BadSubstitution('the result is too large');
}

function applyOperator(operator: string, value: string, first = '', second?: string): string {
  const replacement = second ?? '';
  switch (operator) {
    case 'length':
      return String(Buffer.byteLength(value));
    case '^':
    case ',':
      return value.replace(/^./su, (letter) => applyOperator(operator + operator, letter));
    case '^^':
      return value.toUpperCase();
    case ',,':
      return value.toLowerCase();
    case ':':
      return sliceBytes(value, first, second);
    case '#':
    case '##':
      return trimStart(value, first, operator === '#' ? 'shortest' : 'longest');
    case '%':
    case '%%':
      return trimEnd(value, first, operator === '%' ? 'shortest' : 'longest');
    case '/':
      return value.replace(first, () => replacement);
    case '//':
      checkLength(value.split(first).length * replacement.length);
      return value.replaceAll(first, () => replacement);
    case '/#':
      return second !== undefined && value.startsWith(first) ? second + value.slice(first.length) : value;
    case '/%':
      return second !== undefined && value.endsWith(first)
        ? value.slice(0, value.length - first.length) + second
        : value;
    default:
      return value;
  }
}

function sliceBytes(value: string, position: string, length: string | undefined): string {
  if (![position, length ?? '0'].every((number) => /^[-+]?\d+$/.test(number))) return value;
  if (Number(length) < 0) throw new BadSubstitution('a length is negative');
  return Buffer.from(value)
    .subarray(Number(position))
    .subarray(0, length === undefined ? undefined : Number(length))
    .toString();
}
