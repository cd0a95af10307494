import { join } from 'pathe';
import { decodeText } from './encoding';
import { inMegabytes, LIMITS } from './limits';
import { isInside } from './paths';
import type { Problem } from './problem';
import { startOfFile } from './span';

export type EntryKind = 'file' | 'folder';

/**
 * All that the core reads: the disk under open buffers, a git revision, or either one under a proposed fix.
 * Paths are absolute, with forward slashes on every system. Use `pathe` on them.
 */
export interface Files {
  kind(path: string): EntryKind | undefined;
  /** The names in a folder, sorted; none if it is not a folder. */
  list(folder: string): readonly string[];
  /** The path with its links resolved. */
  realPath(path: string): string;
  /** Undefined if there is no such file. Throws `UnreadableFile`. */
  bytes(file: string): Uint8Array | undefined;
  /** As `bytes`, decoded. */
  text(file: string): string | undefined;
}

export class UnreadableFile extends Error {
  constructor(
    readonly file: string,
    /** A whole sentence. */
    readonly reason: string,
    readonly kind: 'broken' | 'out-of-reach' = 'broken',
  ) {
    super(`${file}: ${reason}`);
  }

  get problem(): Problem {
    return { at: startOfFile(this.file), kind: this.kind, reason: this.reason };
  }
}

export function tooLarge(file: string): UnreadableFile {
  return new UnreadableFile(file, `The file is larger than the limit of ${inMegabytes(LIMITS.fileBytes)}.`);
}

/** The text of a file's bytes. Throws `UnreadableFile`. */
export function decodeFile(file: string, bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (!text.startsWith('\0GITCRYPT\0')) return text;
  const reason = 'The file is encrypted with git-crypt. Run `git-crypt unlock` to have it checked.';
  throw new UnreadableFile(file, reason, 'out-of-reach');
}

/** Undefined also for a file that cannot be read, which its own check reports. */
export function readableText(files: Files, file: string): string | undefined {
  try {
    return files.text(file);
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

/** Whether a path lies in a folder once the links of both are followed. */
export function resolvesInside(files: Files, folder: string, path: string): boolean {
  return isInside(files.realPath(folder), files.realPath(path));
}

export const NO_FILES: Files = {
  kind: () => undefined,
  list: () => [],
  realPath: (path) => path,
  bytes: () => undefined,
  text: () => undefined,
};

/** Links can make a loop of folders. */
const DEEPEST_FOLDER = 8;

/** The files in a folder and its subfolders; for a file, itself. */
export function filesBelow(files: Files, path: string, levels = DEEPEST_FOLDER): string[] {
  if (files.kind(path) === 'file') return [path];
  return levels > 0 ? files.list(path).flatMap((name) => filesBelow(files, join(path, name), levels - 1)) : [];
}
