const SHORTEST_WITH_TYPO = 4;
const SHORTEST_WITH_TWO_MORE = 10;

/** Whether two names differ only in capitals, `-` and `_`. */
export function isSameWord(written: string, real: string): boolean {
  return plain(written) === plain(real);
}

/** Whether two names are one slip apart: a letter, a swap, a plural, or two letters inside a long name. */
export function isNearMiss(written: string, real: string): boolean {
  const [a, b] = [plain(written), plain(real)];
  const shortest = Math.min(a.length, b.length);
  if (shortest < SHORTEST_WITH_TYPO - 1 || real.length < SHORTEST_WITH_TYPO) return isPlural(a, b);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [left, right] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const isSwap = left.length === 2 && right === `${left[1]}${left[0]}`;
  const isTwoInside = left.length + right.length === 2 && head > 0 && tail > 0 && shortest >= SHORTEST_WITH_TWO_MORE;
  return (left.length <= 1 && right.length <= 1) || isSwap || isTwoInside || isPlural(a, b) || isPlural(b, a);
}

export function isPlural(plural: string, singular: string): boolean {
  return [`${singular}s`, `${singular}es`, singular.replace(/y$/, 'ies')].includes(plural) && plural !== singular;
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}
