import { basename, dirname } from 'pathe';
import type { OnProgress } from '../workspace/worklist';
import { printable } from '../base/quote';
import type { Terminal } from './terminal';

const QUIET_START_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001B[K';

/** Shows one line of progress during a long run on a terminal, and takes it away afterwards. */
export async function withProgress<Result>(
  terminal: Terminal,
  verb: string,
  work: (onProgress?: OnProgress) => Promise<Result>,
): Promise<Result> {
  const width = terminal.statusWidth;
  if (width === undefined) return work();
  let due = performance.now() + QUIET_START_MS;
  let isShown = false;
  try {
    return await work((done, total, file) => {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      isShown = true;
      const line = `${total > 0 ? `${verb} ${done + 1} of ${total}` : 'Finding deployments'}: ${printable(`${basename(dirname(file))}/${basename(file)}`)}`;
      terminal.warn(CLEAR_LINE + line.slice(0, width - 1));
    });
  } finally {
    if (isShown) terminal.warn(CLEAR_LINE);
  }
}
