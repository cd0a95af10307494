import { spawnSync } from 'node:child_process';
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

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The wall time of a whole command. Exit status 1 is a finding, and no failure. */
function timeCommand(program: string, args: string[]): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

/** The median time of each command. They take turns, so that a busy moment hits them alike. */
export function race(rounds: number, ...commands: [string, ...string[]][]): number[] {
  const times = Array.from({ length: rounds }, () => commands.map(([program, ...args]) => timeCommand(program, args)));
  return commands.map((_, index) => median(times.map((round) => round[index])));
}

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mergelint-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder(files: Record<string, string> = {}): string {
  const folder = fs.mkdtempSync(path.join(scratch, 'input-'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}
