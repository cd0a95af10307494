import { createHash, randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'pathe';

/** Lends an empty folder that only this user can read, from which a rename reaches the rest of the cache. */
type WithScratch = <Result>(work: (scratch: string) => Promise<Result>) => Promise<Result>;

const ABANDONED_AFTER_MS = 60 * 60 * 1000;
const MACHINE = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
const SCRATCH_NAME = /^([\da-f]{8})-(\d+)-[\da-f]{8}$/;

/** The first use clears away what killed runs have left. */
export function openScratch(cacheFolder: string): WithScratch {
  const parent = join(cacheFolder, 'partial');
  let cleared: Promise<unknown> | undefined;
  return async (work) => {
    await mkdir(parent, { recursive: true });
    await (cleared ??= clearLeftovers(parent));
    const scratch = nameScratch(parent);
    await mkdir(scratch, { mode: 0o700 });
    try {
      return await work(scratch);
    } finally {
      // A git that was just stopped may still hold a file. The next run clears that away.
      await remove(scratch).catch(() => undefined);
    }
  };
}

function nameScratch(parent: string): string {
  return join(parent, `${MACHINE}-${process.pid}-${randomBytes(4).toString('hex')}`);
}

/** Another run may be clearing the same folders, so a failure means nothing. */
async function clearLeftovers(parent: string): Promise<unknown> {
  const clear = async (name: string): Promise<void> => {
    const [, machine, pid] = SCRATCH_NAME.exec(name) ?? [];
    const isOld = Date.now() - (await stat(join(parent, name))).mtimeMs > ABANDONED_AFTER_MS;
    if (!machine || !(isOld || (machine === MACHINE && hasEnded(Number(pid))))) return;
    // Should its owner live after all, it loses the whole folder at once, and cannot store a part of it.
    const taken = nameScratch(parent);
    await rename(join(parent, name), taken);
    await remove(taken);
  };
  return Promise.allSettled((await readdir(parent)).map(clear));
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
