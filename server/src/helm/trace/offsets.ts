import { countWhile } from '../../base/order';
import type { Span } from '../../base/span';
import type { ScalarGoValue, Text } from '../go/value';
import type { IndentedSource, Part } from './source';

// A long list asks about every one of its entries, so nothing here may read a whole text twice.
const lineStarts = new WeakMap<IndentedSource, readonly number[]>();
const occurrences = new WeakMap<ScalarGoValue, WeakMap<Text, Map<string, ReadonlyMap<number, number>>>>();

/** The parts of a joined text that overlap a span of it. */
export function partsBetween(parts: readonly Part[], start: number, end: number): readonly Part[] {
  return parts.slice(
    countWhile(parts, ({ at, length }) => at + length <= start),
    countWhile(parts, ({ at }) => at < end),
  );
}

/** Where an offset of an indented text lies in the text before it was indented. */
export function unindent(source: IndentedSource, offset: number): number {
  const { base, width, lead } = source;
  const starts = lineStarts.get(source) ?? [0, ...offsetsOf('\n', base.value).map((lineBreak) => lineBreak + 1)];
  lineStarts.set(source, starts);
  const lines = Math.max(
    1,
    countWhile(starts, (start, line) => lead + start + line * width <= offset),
  );
  return Math.max(starts[lines - 1] ?? 0, offset - lead - lines * width);
}

/** Finds a span of `made` in the span of `base` that it was made from, if both hold its text equally often. */
export function sameOccurrence(
  made: ScalarGoValue,
  start: number,
  end: number,
  base: Text,
  within: Span,
): number | undefined {
  const text = String(made.value);
  const needle = text.slice(start, end);
  const byBase = occurrences.get(made) ?? new WeakMap<Text, Map<string, ReadonlyMap<number, number>>>();
  const byNeedle = byBase.get(base) ?? new Map<string, ReadonlyMap<number, number>>();
  occurrences.set(made, byBase.set(base, byNeedle));
  if (!byNeedle.has(needle)) {
    const [here, there] = [offsetsOf(needle, text), offsetsOf(needle, base.value.slice(within.start, within.end))];
    const paired = here.length === there.length ? here : [];
    byNeedle.set(needle, new Map(paired.map((offset, index) => [offset, within.start + (there[index] ?? 0)])));
  }
  return byNeedle.get(needle)?.get(start);
}

function offsetsOf(needle: string, text: string): number[] {
  const offsets: number[] = [];
  for (let next = 0; needle !== '' && (next = text.indexOf(needle, next) + 1) > 0;) offsets.push(next - 1);
  return offsets;
}
