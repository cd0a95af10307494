import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const MERGELINT = fileURLToPath(new URL('../../dist/mergelint.js', import.meta.url));

export interface Row {
  work: string;
  ours: number;
  unit: 'ms' | 'MB';
  peer: string;
  theirs: number;
  /** The largest ratio of ours to theirs that meets the target; absent where the row only informs. */
  target?: number;
}

export type Command = [program: string, ...args: string[]];

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The wall time of a whole command. Exit status 1 is a finding, and no failure. */
function timeCommand([program, ...args]: Command, cache = scratchFolder()): number {
  const env = { ...process.env, MERGELINT_CACHE: cache };
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8', env });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

/** The median time of each command, with an empty cache. They take turns, so that a busy moment hits them alike. */
export function race(rounds: number, ...commands: Command[]): number[] {
  return takeTurns(rounds, commands);
}

/** As `race`, for commands that have run before. */
export function raceAgain(rounds: number, ...commands: Command[]): number[] {
  const cache = scratchFolder();
  takeTurns(1, commands, cache);
  return takeTurns(rounds, commands, cache);
}

function takeTurns(rounds: number, commands: Command[], cache?: string): number[] {
  const times = Array.from({ length: rounds }, () => commands.map((command) => timeCommand(command, cache)));
  return commands.map((_, index) => median(times.map((round) => round[index])));
}

/** The wall time of some commands, of which one runs on each core. */
export async function timeOnEveryCore(commands: Command[], { mayFail = false } = {}): Promise<number> {
  const [start, waiting] = [performance.now(), commands.values()];
  const work = async () => {
    for (const [program, ...args] of waiting) {
      const [status] = await once(spawn(program, args, { stdio: 'ignore' }), 'close');
      if (status !== 0 && !mayFail) throw new Error(`${program} ${args.join(' ')} failed.`);
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  return performance.now() - start;
}

const PRINT_PEAK = `import fs from 'node:fs'; process.on('exit', () => fs.writeSync(3, '' + process.resourceUsage().maxRSS));`;

/** The wall time and the peak memory of one `check` in a folder, in which some input may be broken. */
export function measureCheck(folder: string, cache = scratchFolder()): { ms: number; MB: number } {
  const args = ['--import', `data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`, MERGELINT, 'check'];
  const start = performance.now();
  const { output } = spawnSync(process.execPath, args, {
    cwd: folder,
    env: { ...process.env, MERGELINT_CACHE: cache },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const [, report, errors, kilobytes] = output;
  if (!/^Checked \d/m.test(report)) throw new Error(`check failed in ${folder}: ${errors}`);
  return { ms: performance.now() - start, MB: Number(kilobytes) / 1024 };
}

/** The median time of `check` after each of three changes to the replicas in a values file. `cache` is that of a first run. */
export function timeAfterChange(folder: string, file: string, cache: string): number {
  return median(
    [1, 2, 3].map((round) => {
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/(?<=replica\w+: )\d+/, String(100 + round)));
      return measureCheck(folder, cache).ms;
    }),
  );
}

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mergelint-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder(files: Record<string, string> = {}): string {
  const folder = fs.mkdtempSync(path.join(scratch, 'input-'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}
