type Extent = 'shortest' | 'longest';

const PATTERN_PART = /\[\^?(?:\\.|[^\\\]])+\]|\\.|./gsu;
const RANGE = /\\?(.)(?:-\\?(.))?/gsu;

/** `${NAME#pattern}`. Unlike a shell, Flux never takes the empty start for a match. */
export function trimStart(text: string, pattern: string, extent: Extent): string {
  const characters = [...text];
  // The lengths of the starts that the pattern so far matches. A regular expression could take exponential time.
  let lengths = [0];
  for (const part of pattern.match(PATTERN_PART) ?? []) {
    const [least] = lengths;
    if (least === undefined) break;
    lengths =
      part === '*'
        ? Array.from({ length: characters.length - least + 1 }, (_, more) => least + more)
        : lengths.flatMap((length) => (matches(part, characters[length]) ? length + 1 : []));
  }
  const found = lengths.filter((length) => length > 0).at(extent === 'shortest' ? 0 : -1);
  return characters.slice(found).join('');
}

/** `${NAME%pattern}`. Flux reads the whole pattern backwards, so brackets and backslashes do not work in it. */
export function trimEnd(text: string, pattern: string, extent: Extent): string {
  const reverse = (forwards: string): string => [...forwards].reverse().join('');
  return reverse(trimStart(reverse(text), reverse(pattern), extent));
}

function matches(part: string, character: string | undefined): boolean {
  if (character === undefined || part === '[' || part === '\\') return false;
  if (!part.startsWith('[')) return part === '?' || part.replace(/^\\/, '') === character;
  const isNegated = part.startsWith('[^');
  const ranges = [...part.slice(isNegated ? 2 : 1, -1).matchAll(RANGE)];
  return ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== isNegated;
}
