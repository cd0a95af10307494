import { spend, spendOnText } from '../go/budget';
import { byteLength, sliceBytes } from '../go/bytes';
import { fixed, integer, string, text, type FunctionTable } from './signature';

export const wordFunctions: FunctionTable = {
  hello: fixed([], () => 'Hello!'),
  upper: fixed([string], upper),
  lower: fixed([string], (subject) => subject.toLowerCase()),
  title: fixed([string], (subject) => subject.replace(/(?<=^|[^\w\u0080-\u{10FFFF}]|\s)\p{Ll}/gu, upper)),
  untitle: fixed([string], (subject) => subject.replace(/(?<!\S)\p{Lu}/gu, (letter) => letter.toLowerCase())),
  swapcase: fixed([string], (subject) =>
    subject.replace(/\p{L}/gu, (letter) => (letter === upper(letter) ? letter.toLowerCase() : upper(letter))),
  ),
  initials: fixed([string], (subject) => subject.match(/(?<!\S)\S/gu)?.join('') ?? ''),
  snakecase: fixed([string], (subject) => separated(subject, '_')),
  kebabcase: fixed([string], (subject) => separated(subject, '-')),
  camelcase: fixed([string], pascalCase),
  plural: fixed([text, text, integer], (one, many, count) => (count === 1 ? one : many)),
  abbrev: fixed([integer, string], (width, subject) => (width < 4 ? subject : abbreviated(subject, 0, width))),
  abbrevboth: fixed([integer, integer, string], (offset, width, subject) =>
    width < 4 || (offset > 0 && width < 7) ? subject : abbreviated(subject, offset, width),
  ),
  wrap: fixed([integer, string], (width, subject) => wrapped(subject, width, '\n', 'keep')),
  wrapWith: fixed([integer, string, string], (width, lineBreak, subject) =>
    wrapped(subject, width, lineBreak || '\n', 'cut'),
  ),
};

/** Go maps each character to one other, so `ß` stays. */
function upper(subject: string): string {
  const result = subject.toUpperCase();
  return result.length === subject.length
    ? result
    : subject.replace(/\p{Ll}/gu, (letter) =>
        letter.toUpperCase().length > letter.length ? letter : letter.toUpperCase(),
      );
}

const WORD =
  /[-_\s]+|\p{P}+|\p{Lu}(?:\p{Lu}+?(?=\p{Lu}\p{Ll})|(?=\p{Lu}\p{Ll})|\p{Lu}+|\p{Ll}*)|\p{Ll}+|\p{N}+|[^-_\s\p{P}\p{Lu}\p{Ll}\p{N}]+/gu;

/** Digits join the word before them, unless a lower-case word follows: `HTTP20xOK` gives `http_20x_ok`. */
function separated(subject: string, separator: string): string {
  spend(subject.length);
  const words = subject.match(WORD) ?? [];
  const isWord = (word = ''): boolean => /^[^-_\s\p{P}]/u.test(word);
  const isNumber = (word = ''): boolean => /^\p{N}/u.test(word);
  const isLower = (word = ''): boolean => /^\p{Ll}/u.test(word);
  let isInNumber = false;
  const parts = words.map((word, index) => {
    const continuesNumber = isInNumber && (isLower(word) || isNumber(word));
    const endsWord = !continuesNumber && isNumber(word) && !isLower(words[index + 1]);
    isInNumber = continuesNumber || isNumber(word);
    const isNewWord = isWord(word) && isWord(words[index - 1]) && !continuesNumber && !endsWord;
    return (isNewWord ? separator : '') + word.toLowerCase().replace(/[-_\s]/g, separator);
  });
  return parts.join('');
}

/** Of a run of separators between two words, the last is dropped. */
function pascalCase(subject: string): string {
  return subject.replace(
    /([-_\s]*)([^-_\s]?)([^-_\s]*)/gu,
    (whole, gap: string, first: string, rest: string, offset: number) => {
      if (!first) return whole;
      const tail =
        first === upper(first) && first !== first.toLowerCase()
          ? rest.replace(/^\p{Lu}+/u, (run) => run.toLowerCase())
          : rest;
      return (offset === 0 ? gap : gap.slice(0, -1)) + upper(first) + tail;
    },
  );
}

function abbreviated(subject: string, wanted: number, width: number): string {
  const length = byteLength(subject);
  if (length <= width) return subject;
  const offset = Math.min(wanted, length - (width - 3));
  if (offset <= 4) return `${sliceBytes(subject, 0, width - 3)}...`;
  if (offset + width - 3 < length) return `...${abbreviated(sliceBytes(subject, offset), 0, width - 3)}`;
  return `...${sliceBytes(subject, length - (width - 3))}`;
}

function wrapped(subject: string, wanted: number, lineBreak: string, longWords: 'keep' | 'cut'): string {
  const width = Math.max(1, wanted);
  const lines: string[] = [];
  let start = 0;
  while (subject.length - start > width) {
    if (subject[start] === ' ') {
      start++;
      continue;
    }
    const inLine = subject.slice(start, start + width + 1).lastIndexOf(' ');
    let space = inLine >= 0 ? start + inLine : undefined;
    if (longWords === 'keep') space ??= subject.indexOf(' ', start + width);
    if (space === -1) break;
    spendOnText(32);
    lines.push(subject.slice(start, space ?? start + width));
    start = space === undefined ? start + width : space + 1;
  }
  spendOnText(lines.length * lineBreak.length);
  return [...lines, subject.slice(start)].join(lineBreak);
}
