import { availableParallelism } from 'node:os';

const MOST_AT_ONCE = 8;

/** Does the work for each item in order. Those that wait for another program are started a few turns early. */
export async function forEachAhead<Item>(
  items: readonly Item[],
  waits: (item: Item) => boolean,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const width = Math.min(availableParallelism() + 1, MOST_AT_ONCE);
  const started = new Map<Item, Promise<unknown>>();
  for (const [index, item] of items.entries()) {
    const own = started.get(item) ?? work(item);
    started.delete(item);
    for (const next of items.slice(index + 1, index + width).filter((each) => waits(each) && !started.has(each))) {
      const early = work(next);
      // Its failure is thrown when its turn comes.
      early.catch(() => undefined);
      started.set(next, early);
    }
    await own;
  }
}
