import type { Span } from '../base/span';

/** What a substitution may replace with any text. */
export const VARIABLE = /\$+\{(?:[^{}]|\{[^{}]*\})*\}|\$\$/;

const BLOCK_HEADER = /^[|>][^\r\n]*/;
const PIECE_IN_QUOTES: Readonly<Record<string, RegExp>> = { '"': /\\(?:x.{2}|u.{4}|[^])|\S/, "'": /''|\S/ };
const BLANK_ESCAPE = /^\\[\snrt]/;

/**
 * Maps spans of a string's value to spans of the scalar as it is written; undefined if that is another string.
 * YAML's styles differ in white space and escapes, so the visible characters pair off one by one. A `wildcard` pairs
 * off with all up to the text that follows it.
 */
export function alignment(value: string, written: string, wildcard?: RegExp): ((span: Span) => Span) | undefined {
  if (value === written) return (span) => span;
  if (wildcard && !wildcard.test(written)) return undefined;
  const quote = /^["']/.exec(written)?.[0] ?? '';
  const skipped = BLOCK_HEADER.exec(written)?.[0].length ?? quote.length;
  const body = written.slice(skipped, written.length - quote.length);
  const pattern = new RegExp(`(${wildcard?.source ?? '(?!)'})|${(PIECE_IN_QUOTES[quote] ?? /\S/).source}`, 'g');
  const all = [...body.matchAll(pattern)].filter(([piece]) => !BLANK_ESCAPE.test(piece));
  const pieces = wildcard ? stretchWildcards(all, value.replace(/\s/g, '')) : all;
  if (!pieces) return undefined;
  const starts = new Int32Array(value.length + 1);
  const ends = new Int32Array(value.length + 1).fill(skipped);
  let next = 0;
  for (let offset = 0; offset < value.length; offset++) {
    starts[offset] = ends[offset + 1] = ends[offset]!;
    if (/\s/.test(value[offset]!)) continue;
    const piece = pieces[next++];
    if (!piece || (piece[0].length === 1 && piece[0] !== value[offset])) return undefined;
    starts[offset] = skipped + piece.index;
    ends[offset + 1] = skipped + piece.index + piece[0].length;
  }
  starts[value.length] = ends[value.length]!;
  if (next < pieces.length) return undefined;
  return ({ start, end }) => ({ start: starts[start]!, end: Math.max(starts[start]!, ends[end]!) });
}

/** One piece for each of the `visible` characters, with a wildcard repeated as often as it takes. */
function stretchWildcards(pieces: readonly RegExpExecArray[], visible: string): RegExpExecArray[] | undefined {
  const stretched: RegExpExecArray[] = [];
  for (const [index, piece] of pieces.entries()) {
    if (piece[1] === undefined) {
      stretched.push(piece);
      continue;
    }
    let [following, next] = ['', index + 1];
    for (; next < pieces.length && pieces[next]![1] === undefined; next++) following += pieces[next]![0].at(-1);
    const end =
      next === pieces.length ? visible.length - following.length : visible.indexOf(following, stretched.length);
    if (end < stretched.length) return undefined;
    while (stretched.length < end) stretched.push(piece);
  }
  return stretched;
}
