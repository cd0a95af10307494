import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'pathe';
import type { ProgramResult } from '../base/host';

const TIME_LIMIT_MS = 120_000;
const OUTPUT_LIMIT_BYTES = 1024 ** 3;

export function run(
  program: string,
  args: readonly string[],
  folder: string,
  input = '',
): Promise<ProgramResult | undefined> {
  // Windows would otherwise prefer a program of that name inside the checked folder. It asks the caller's environment.
  process.env.NoDefaultCurrentDirectoryInExePath = '1';
  const env = {
    ...process.env,
    // A partial clone would fetch what it lacks, and `git diff` would take the index lock from the user's own git.
    GIT_NO_LAZY_FETCH: '1',
    GIT_OPTIONAL_LOCKS: '0',
  };
  const options = { cwd: folder, env, timeout: TIME_LIMIT_MS, maxBuffer: OUTPUT_LIMIT_BYTES, windowsHide: true };
  return new Promise((resolve) => {
    const child = execFile(program, args, { ...options, encoding: 'buffer' }, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT' || error?.code === 'EACCES') return resolve(undefined);
      const status = typeof error?.code === 'number' ? error.code : Number(error !== null);
      if (!error?.killed) return resolve({ status, stdout, stderr: stderr.toString() });
      resolve({
        status,
        stdout,
        stderr: `${program} ran past the limit of ${TIME_LIMIT_MS / 1000} seconds`,
        isOverdue: true,
      });
    });
    // A program may end without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export async function runOnCopy(
  program: string,
  args: readonly string[],
  files: ReadonlyMap<string, Uint8Array>,
): Promise<ProgramResult | undefined> {
  const folder = await mkdtemp(join(tmpdir(), 'mergelint-'));
  try {
    for (const [path, bytes] of files) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), bytes);
    }
    return await run(program, args, folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
