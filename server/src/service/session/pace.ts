import { setImmediate } from 'node:timers/promises';

/** Long enough to get work done, short enough that nobody feels it. */
const SLICE_MS = 5;

/** A pause that lets waiting messages in, but only once the work has had its slice of time. */
export function createPace(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
