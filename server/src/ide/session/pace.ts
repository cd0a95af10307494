import { setImmediate } from 'node:timers/promises';

/** Long enough to get work done, short enough that nobody feels it. */
const SLICE_MS = 5;

/** Reading, handling and answering a message each take a turn of the event loop, and editors send several at once. */
const TURNS = 16;

/** Lets the next few messages through, if any have arrived. */
export async function passMessages(): Promise<void> {
  for (let turn = 0; turn < TURNS; turn++) await setImmediate();
}

/** A pause that lets waiting messages through, but only once the work has had its slice of time. */
export function createPace(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await passMessages();
    since = performance.now();
  };
}
