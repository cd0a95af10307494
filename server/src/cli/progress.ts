import { basename, dirname } from 'pathe';
import type { OnProgress } from '../workspace/worklist';
import { printable } from '../base/quote';
import type { Terminal } from './terminal';

const QUIET_START_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001B[K';

/** One line on standard error that is drawn again and again. It does nothing where that is not a terminal. */
export interface StatusLine {
  show(text: string): void;
  clear(): void;
}

export function createStatusLine({ statusWidth: width, warn }: Terminal): StatusLine {
  if (width === undefined) return { show: () => undefined, clear: () => undefined };
  return { show: (text) => warn(CLEAR_LINE + printable(text).slice(0, width - 1)), clear: () => warn(CLEAR_LINE) };
}

/** Shows how far a long run over files is. */
export function withProgress<Result>(
  terminal: Terminal,
  verb: string,
  work: (onProgress?: OnProgress) => Promise<Result>,
): Promise<Result> {
  return withSteps(terminal, (show) =>
    work(
      show &&
        ((done, total, file) => {
          const step = total > 0 ? `${verb} ${done + 1} of ${total}` : 'Finding deployments';
          show(`${step}: ${basename(dirname(file))}/${basename(file)}`);
        }),
    ),
  );
}

/** Shows one line of progress during a long run on a terminal, and takes it away afterwards. */
export async function withSteps<Result>(
  terminal: Terminal,
  work: (show?: (step: string) => void) => Promise<Result>,
): Promise<Result> {
  if (terminal.statusWidth === undefined) return work();
  const status = createStatusLine(terminal);
  let due = performance.now() + QUIET_START_MS;
  let isShown = false;
  try {
    return await work((step) => {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      isShown = true;
      status.show(step);
    });
  } finally {
    // Requests that are still under way after a failure draw nothing more.
    due = Infinity;
    if (isShown) status.clear();
  }
}
