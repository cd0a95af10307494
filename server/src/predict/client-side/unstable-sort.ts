/**
 * Pattern-defeating quicksort (Orson Peters, 2021), with the thresholds and choices under which Go programs run it.
 *
 * kubectl and Helm sort a list by key before they pair off its entries, and count equal keys as out of order. Up to 12
 * entries that simply reverses twins. In a longer list, which twin comes first depends on every swap that the sort
 * makes, so no other sort gives the same patch.
 */
export function unstableSort<T>(items: T[], precedes: (one: T, other: T) => boolean): void {
  const list: Sortable = {
    precedes: (one, other) => precedes(items[one]!, items[other]!),
    swap: (one, other) => void ([items[one], items[other]] = [items[other]!, items[one]!]),
  };
  sortRange(list, { start: 0, end: items.length }, bitLength(items.length));
}

interface Sortable {
  precedes(one: number, other: number): boolean;
  swap(one: number, other: number): void;
}

interface Range {
  readonly start: number;
  readonly end: number;
}

const INSERTION_SORT_UP_TO = 12;
const LONG_FROM = 50;
const REPAIR_ATTEMPTS = 5;

/** `patience` is how many lopsided partitions are put up with before heapsort takes over. */
function sortRange(list: Sortable, range: Range, patience: number): void {
  let last = { wasBalanced: true, movedNothing: true };
  while (sizeOf(range) > INSERTION_SORT_UP_TO) {
    const { start, end } = range;
    if (patience === 0) return heapSort(list, range);
    if (!last.wasBalanced) {
      scatter(list, range);
      patience--;
    }
    const { pivot, looksSorted } = pickPivot(list, range);
    if (looksSorted && last.wasBalanced && last.movedNothing && repair(list, range)) return;

    const equalsPredecessor = start > 0 && !list.precedes(start - 1, pivot);
    list.swap(start, pivot);
    if (equalsPredecessor) {
      range = { start: partition(list, range, (index) => !list.precedes(start, index)).boundary, end };
      continue;
    }
    const { boundary, movedNothing } = partition(list, range, (index) => list.precedes(index, start));
    list.swap(boundary - 1, start);
    const [low, high] = [
      { start, end: boundary - 1 },
      { start: boundary, end },
    ];
    const [smaller, larger] = sizeOf(low) <= sizeOf(high) ? [low, high] : [high, low];
    const weight = smaller === low ? sizeOf(low) : sizeOf(high) + 1;
    last = { wasBalanced: weight >= sizeOf(range) >> 3, movedNothing };
    sortRange(list, smaller, patience);
    range = larger;
  }
  for (let index = range.start + 1; index < range.end; index++) sink(list, index, range.start);
}

/** Moves an item towards `floor` until it is in place. */
function sink(list: Sortable, index: number, floor: number): void {
  for (; index > floor && list.precedes(index, index - 1); index--) list.swap(index, index - 1);
}

/** A median of three, or of three medians in a long range. A range that looks descending is reversed first. */
function pickPivot(list: Sortable, range: Range): { pivot: number; looksSorted: boolean } {
  let inversions = 0;
  const median = (indexes: number[]): number => {
    for (const at of [0, 1, 0]) {
      if (!list.precedes(indexes[at + 1]!, indexes[at]!)) continue;
      indexes.splice(at, 2, indexes[at + 1]!, indexes[at]!);
      inversions++;
    }
    return indexes[1]!;
  };
  const quartiles = [1, 2, 3].map((quarter) => range.start + (sizeOf(range) >> 2) * quarter);
  const pivot = median(sizeOf(range) < LONG_FROM ? quartiles : quartiles.map((at) => median([at - 1, at, at + 1])));
  // Four medians of three comparisons each: every one found an inversion.
  if (inversions < 12) return { pivot, looksSorted: inversions === 0 };
  const mirror = (index: number): number => range.start + range.end - 1 - index;
  for (let index = range.start; index < mirror(index); index++) list.swap(index, mirror(index));
  return { pivot: mirror(pivot), looksSorted: true };
}

/** Whether the range is sorted, after moving a few stray items if it is long. */
function repair(list: Sortable, range: Range): boolean {
  let stray = range.start + 1;
  for (let attempt = 0; attempt < REPAIR_ATTEMPTS; attempt++) {
    while (stray < range.end && !list.precedes(stray, stray - 1)) stray++;
    if (stray === range.end) return true;
    if (sizeOf(range) < LONG_FROM) return false;
    list.swap(stray, stray - 1);
    if (stray - range.start >= 2) sink(list, stray - 1, 0);
    for (let at = stray + 1; at < range.end && list.precedes(at, at - 1); at++) list.swap(at, at - 1);
  }
  return false;
}

/** Splits what follows the pivot, which stands first. `boundary` is where the high side begins. */
function partition(
  list: Sortable,
  range: Range,
  isLow: (index: number) => boolean,
): { boundary: number; movedNothing: boolean } {
  let [low, high] = [range.start + 1, range.end - 1];
  for (let movedNothing = true; ; movedNothing = false) {
    while (low <= high && isLow(low)) low++;
    while (low <= high && !isLow(high)) high--;
    if (low > high) return { boundary: low, movedNothing };
    list.swap(low++, high--);
  }
}

/** Swaps the three middle items with others, drawn by a xorshift generator that the size seeds. */
function scatter(list: Sortable, range: Range): void {
  const size = sizeOf(range);
  let state = BigInt(size);
  for (const offset of [-1, 0, 1]) {
    state ^= BigInt.asUintN(64, state << 13n);
    state ^= state >> 7n;
    state ^= BigInt.asUintN(64, state << 17n);
    const drawn = Number(BigInt.asUintN(bitLength(size), state)) % size;
    list.swap(range.start + (size >> 2) * 2 + offset, range.start + drawn);
  }
}

function heapSort(list: Sortable, range: Range): void {
  const { start } = range;
  const settle = (parent: number, size: number): void => {
    const left = 2 * parent + 1;
    const child = left + 1 < size && list.precedes(start + left, start + left + 1) ? left + 1 : left;
    if (child >= size || !list.precedes(start + parent, start + child)) return;
    list.swap(start + parent, start + child);
    settle(child, size);
  };
  for (let parent = (sizeOf(range) - 1) >> 1; parent >= 0; parent--) settle(parent, sizeOf(range));
  for (let size = sizeOf(range) - 1; size >= 0; size--) {
    list.swap(start, start + size);
    settle(0, size);
  }
}

function sizeOf({ start, end }: Range): number {
  return end - start;
}

function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}
