import { checkTextLength, spend } from '../go/budget';
import { byteLength, fromBytes, sliceBytes, toBytes } from '../go/bytes';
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
  snakecase: fixed([string], (subject) => separateWords(subject, '_')),
  kebabcase: fixed([string], (subject) => separateWords(subject, '-')),
  camelcase: fixed([string], pascalCase),
  plural: fixed([text, text, integer], (one, many, count) => (count === 1 ? one : many)),
  abbrev: fixed([integer, string], (width, subject) => (width < 4 ? subject : abbreviate(subject, 0, width))),
  abbrevboth: fixed([integer, integer, string], (offset, width, subject) =>
    width < 4 || (offset > 0 && width < 7) ? subject : abbreviate(subject, offset, width),
  ),
  wrap: fixed([integer, string], (width, subject) => wrapLines(subject, width, '\n', 'keep')),
  wrapWith: fixed([integer, string, string], (width, lineBreak, subject) =>
    wrapLines(subject, width, lineBreak || '\n', 'cut'),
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
function separateWords(subject: string, separator: string): string {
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

const ELLIPSIS = '...';

/** `width` bytes that show the text from about `offset` on, with an ellipsis at each end that is cut. */
function abbreviate(subject: string, offset: number, width: number): string {
  const length = byteLength(subject);
  if (length <= width) return subject;
  const latest = Math.min(offset, length + ELLIPSIS.length - width);
  // Helm does not cut four bytes or fewer from the start.
  const [lead, start] = latest > 4 ? [ELLIPSIS, latest] : ['', 0];
  const shown = lead + sliceBytes(subject, start);
  return byteLength(shown) <= width ? shown : sliceBytes(shown, 0, width - ELLIPSIS.length) + ELLIPSIS;
}

/**
 * Helm fills lines of `width` bytes until the rest fits in one. Only a space separates words, and a line break in the
 * text counts as any other byte. Spaces that would start a line are dropped, unless they fit in the last one.
 */
function wrapLines(subject: string, wanted: number, lineBreak: string, longWords: 'keep' | 'cut'): string {
  const [text = '', separator = ''] = [subject, lineBreak].map((part) => toBytes(part).toString('latin1'));
  const width = Math.max(1, wanted);
  if (text.length <= width) return subject;
  const longWord = longWords === 'keep' ? '([^ ]+) ' : `([^ ]{${width}})`;
  const piece = new RegExp(`(?=[^]{${width + 1}})(?:( +)|([^]{1,${width}}) |${longWord})`, 'gy');
  let length = text.length;
  const wrapped = text.replace(piece, (_, spaces?: string, words?: string, word?: string, offset = 0) => {
    spend(1);
    checkTextLength((length += separator.length));
    return spaces ? spaces.slice(text.length - width - offset) : (words ?? word) + separator;
  });
  return fromBytes(Buffer.from(wrapped, 'latin1'));
}
