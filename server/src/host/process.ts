import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { ProgramResult } from '../base/host';
import { trustedPathEntries } from './search-path';

const TIME_LIMIT_SECONDS = 120;
const OUTPUT_LIMIT_BYTES = 1024 ** 3;

/** With these a shell, or a version manager's shim, says that it has no program to run. */
const NOTHING_TO_RUN = [126, 127];

interface ProcessOptions {
  /** The folder whose files are not trusted. */
  readonly checked?: string;
  /** By default the program's own folder. */
  readonly workingFolder?: string;
  /** Laid over this process's own. Undefined takes a variable away. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  readonly input?: string;
  readonly signal?: AbortSignal;
  readonly timeLimitSeconds?: number;
  readonly outputLimit?: number;
  onStderr?(text: string): void;
}

/** Runs a program from `PATH`, by its absolute path. Undefined if it is not installed. */
export async function runProcess(
  program: string,
  args: readonly string[],
  {
    checked,
    workingFolder,
    environment,
    input = '',
    signal,
    timeLimitSeconds = TIME_LIMIT_SECONDS,
    outputLimit = OUTPUT_LIMIT_BYTES,
    onStderr,
  }: ProcessOptions,
): Promise<ProgramResult | undefined> {
  const { file, folders } = findProgram(program, checked);
  if (file === undefined) return undefined;
  const options = {
    cwd: workingFolder ?? dirname(file),
    // What the program starts in turn is looked up by the same rule.
    env: { ...process.env, ...environment, PATH: folders.join(delimiter), NoDefaultCurrentDirectoryInExePath: '1' },
    signal,
    timeout: timeLimitSeconds * 1000,
    maxBuffer: outputLimit,
    windowsHide: true,
  };
  return new Promise((resolve) => {
    const child = execFile(file, args, { ...options, encoding: 'buffer' }, (error, stdout, stderr) => {
      const status = typeof error?.code === 'number' ? error.code : Number(error !== null);
      if (error?.code === 'ENOENT' || error?.code === 'EACCES' || NOTHING_TO_RUN.includes(status)) resolve(undefined);
      else if (!error?.killed) resolve({ status, stdout, stderr: stderr.toString() });
      else {
        const overdue = `${program} ran past the limit of ${timeLimitSeconds} seconds`;
        resolve({ status, stdout, stderr: overdue, isOverdue: true });
      }
    });
    if (onStderr) child.stderr?.on('data', (chunk: Buffer) => onStderr(chunk.toString()));
    // A program may end without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** `folders` are those that it was looked for in. */
export function findProgram(program: string, checked?: string): { file: string | undefined; folders: string[] } {
  const folders = trustedPathEntries(process.platform, process.env.PATH ?? '', checked);
  const name = process.platform === 'win32' ? `${program}.exe` : program;
  return { file: folders.map((folder) => join(folder, name)).find(isExecutable), folders };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
