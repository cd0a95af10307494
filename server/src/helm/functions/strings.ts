import { spend, spendOnText } from '../go/budget';
import { byteLength, sliceBytes } from '../go/bytes';
import { Failure } from '../go/failure';
import { goQuote, printed, toText } from '../go/format';
import { Dict, isNil, List, STRING_DICT, STRING_LIST, Text, type Value } from '../go/value';
import { computedFrom, joinTexts, sliceOf, TextBuilder } from '../trace/source';
import { any, fixed, integer, string, text, variadic, type FunctionTable } from './signature';

const trimAll = fixed([string, text], (characters, subject) =>
  trimmed(subject, (character) => characters.includes(character)),
);

export const stringFunctions: FunctionTable = {
  toString: fixed([any], toText),
  toStrings: fixed([any], (value) => new List(toTexts(value), STRING_LIST)),
  quote: variadic([], any, (values) =>
    joinTexts(
      present(values).map((value) => computedFrom(toText(value), goQuote(text(toText(value)).value))),
      ' ',
    ),
  ),
  squote: variadic([], any, (values) =>
    joinTexts(
      present(values).map((value) => computedFrom(value, `'${printed(value).value}'`)),
      ' ',
    ),
  ),
  cat: variadic([], any, (values) => joinTexts(present(values).map(printed), ' ')),
  join: fixed([string, any], (separator, values) => joinTexts(toTexts(values), separator)),
  indent: fixed([integer, text], (width, subject) => indented(subject, width, '')),
  nindent: fixed([integer, text], (width, subject) => indented(subject, width, '\n')),
  trim: fixed([text], (subject) => trimmed(subject, (character) => /\p{White_Space}/u.test(character))),
  trimAll,
  trimall: trimAll,
  trimPrefix: fixed([string, text], (prefix, subject) =>
    sliceOf(subject, subject.value.startsWith(prefix) ? prefix.length : 0, subject.value.length),
  ),
  trimSuffix: fixed([string, text], (suffix, subject) =>
    sliceOf(subject, 0, subject.value.length - (subject.value.endsWith(suffix) ? suffix.length : 0)),
  ),
  trunc: fixed([integer, string], (count, subject) =>
    count < 0 ? sliceBytes(subject, count) : sliceBytes(subject, 0, count),
  ),
  substr: fixed([integer, integer, string], substring),
  contains: fixed([string, string], (part, subject) => subject.includes(part)),
  hasPrefix: fixed([string, string], (prefix, subject) => subject.startsWith(prefix)),
  hasSuffix: fixed([string, string], (suffix, subject) => subject.endsWith(suffix)),
  replace: fixed([string, text, text], (old, replacement, subject) => replaced(subject, old, replacement)),
  repeat: fixed([integer, string], repeat),
  nospace: fixed([string], (subject) => subject.replace(/\p{White_Space}/gu, '')),
  splitList: fixed([string, text], (separator, subject) => new List(split(subject, separator), STRING_LIST)),
  split: fixed([string, text], (separator, subject) => numbered(split(subject, separator))),
  splitn: fixed([string, integer, text], (separator, count, subject) => numbered(split(subject, separator, count))),
};

function present(values: readonly Value[]): Value[] {
  return values.filter((value) => !isNil(value));
}

export function toTexts(value: Value): Text[] {
  const values = present(value instanceof List ? value.items : [value]);
  spend(values.length);
  return values.map(toText);
}

function repeat(count: number, subject: string): string {
  if (count < 0) throw new Failure('a count is negative');
  spendOnText(count * subject.length);
  return subject.repeat(count);
}

function indented(base: Text, width: number, lead: string): Text {
  const margin = repeat(width, ' ');
  let lines = 1;
  for (let offset = 0; (offset = base.value.indexOf('\n', offset) + 1) > 0;) lines++;
  spendOnText(base.value.length + lines * width);
  const value = lead + margin + (lines > 1 ? base.value.replaceAll('\n', `\n${margin}`) : base.value);
  return new Text(value, { kind: 'indented', base, width, lead: lead.length });
}

function trimmed(subject: Text, isTrimmed: (character: string) => boolean): Text {
  let [start, end] = [0, subject.value.length];
  while (start < end && isTrimmed(subject.value.charAt(start))) start++;
  while (start < end && isTrimmed(subject.value.charAt(end - 1))) end--;
  return sliceOf(subject, start, end);
}

function substring(start: number, end: number, subject: string): string {
  const length = byteLength(subject);
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 || end > length ? length : end];
  if (from > to || to > length) throw new Failure('a position is out of range');
  return sliceBytes(subject, from, to);
}

/** The offsets of `part`. An empty one stands between all characters, and at both ends. */
function occurrences(subject: string, part: string): number[] {
  const found: number[] = [];
  for (let offset = subject.indexOf(part); offset >= 0;) {
    spend(1);
    found.push(offset);
    const next = offset + (part.length || ((subject.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1));
    offset = next > subject.length ? -1 : subject.indexOf(part, next);
  }
  return found;
}

export function replaced(subject: Text, old: string, replacement: Text): Text {
  const found = occurrences(subject.value, old);
  if (found.length === 0) return subject;
  const result = new TextBuilder();
  let copied = 0;
  for (const offset of found) {
    result.addSlice(subject, copied, offset);
    result.add(replacement);
    copied = offset + old.length;
  }
  result.addSlice(subject, copied, subject.value.length);
  return result.build();
}

/** At most `count` pieces, unless that is negative. */
export function split(subject: Text, separator: string, count = -1): Text[] {
  if (count === 0 || (subject.value === '' && separator === '')) return [];
  const found = occurrences(subject.value, separator);
  const cuts = (separator === '' ? found.slice(1, -1) : found).slice(0, count < 0 ? undefined : count - 1);
  return [0, ...cuts.map((cut) => cut + separator.length)].map((start, index) =>
    sliceOf(subject, start, cuts[index] ?? subject.value.length),
  );
}

function numbered(pieces: readonly Text[]): Dict {
  return pieces.reduce((map, piece, index) => map.set(new Text(`_${index}`), piece), new Dict(new Map(), STRING_DICT));
}
