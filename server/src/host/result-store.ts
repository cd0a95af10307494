import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, normalize } from 'pathe';
import type { ResultStore } from '../base/host';
import { CACHE_LIMITS } from '../base/limits';
import type { Disk } from './disk';
import { findProgram } from './process';
import { findVersionLine } from './tool-versions';

const CHECKSUM_BYTES = 20;

/** Each file is a checksum and its content. The checksum also covers this program, so another build finds them all damaged. */
export function openResultStore(disk: Disk, cacheFolder: string): ResultStore {
  const folder = join(cacheFolder, 'results');
  const build = createHash('sha1').update(process.version).update(readFileSync(__filename));
  const checksumOf = (parts: readonly Uint8Array[]): Buffer =>
    parts.reduce((hash, part) => hash.update(part), build.copy()).digest();
  const installed = new Map<string, string>();
  return {
    read: (name) =>
      unlessFailing(() => {
        const bytes = readFileSync(join(folder, name));
        const content = bytes.subarray(CHECKSUM_BYTES);
        return checksumOf([content]).equals(bytes.subarray(0, CHECKSUM_BYTES)) ? content : undefined;
      }),
    write(name, parts) {
      const [bytes, temporary] = [Buffer.concat([checksumOf(parts), ...parts]), join(folder, randomUUID())];
      if (disk.isUnsteady() || bytes.length > CACHE_LIMITS.fileBytes) return;
      unlessFailing(() => {
        mkdirSync(folder, { recursive: true });
        writeFileSync(temporary, bytes, { mode: 0o600 });
        renameSync(temporary, join(folder, name));
      });
      unlessFailing(() => removeOldest(folder));
    },
    stampOf: disk.stampOf,
    identify(program, { root, folder: versioned }) {
      const key = `${program} ${root}`;
      if (!installed.has(key)) installed.set(key, describeInstalled(disk, program, root));
      return `${installed.get(key)} ${findVersionLine(disk, versioned, program)}`;
    },
  };
}

/** The file may be a version manager's shim, which also goes by the user's own settings. */
function describeInstalled(disk: Disk, program: string, root: string): string {
  const { file } = findProgram(program, root);
  const stats = file === undefined ? undefined : unlessFailing(() => statSync(file));
  const variables = ['ASDF', 'MISE'].map((manager) => process.env[`${manager}_${program.toUpperCase()}_VERSION`]);
  return [file, stats?.size, stats?.mtimeMs, findVersionLine(disk, normalize(homedir()), program), variables].join();
}

/** This also clears away what a run that was stopped has left. */
function removeOldest(folder: string): void {
  const files = readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats ? { name, stats } : [];
  });
  let bytes = 0;
  for (const [index, { name, stats }] of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).entries()) {
    bytes += stats.size;
    if (bytes > CACHE_LIMITS.bytes || index >= CACHE_LIMITS.files) rmSync(join(folder, name), { force: true });
  }
}

/** A folder that is missing, full or read-only only makes the next run slower. */
function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
