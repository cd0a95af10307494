import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';

const MOST_AT_ONCE = 8;

/**
 * Does the work for each item. Those that wait for another program run on every core, beside the others. It throws
 * the failure of the first item that has one, whatever the timing.
 */
export async function forEachAhead<Item>(
  items: readonly Item[],
  waits: (item: Item) => boolean,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const [waiting, others]: [number[], number[]] = [[], []];
  for (const [index, item] of items.entries()) (waits(item) ? waiting : others).push(index);
  let failure: { index: number; error: unknown } | undefined;
  const isWanted = (index: number): boolean => !failure || index < failure.index;
  const drain = async (queue: Iterable<number>): Promise<void> => {
    for (const index of queue) {
      if (!isWanted(index)) return;
      try {
        await work(items[index]!);
      } catch (error) {
        if (isWanted(index)) failure = { index, error };
      }
      // Only between turns of the event loop is a program's output read, and what a `WeakRef` holds let go.
      await setImmediate();
    }
  };
  const queue = waiting.values();
  const programs = Array.from({ length: Math.min(availableParallelism(), MOST_AT_ONCE) }, () => drain(queue));
  await Promise.all([...programs, drain(others)]);
  if (failure) throw failure.error;
}
