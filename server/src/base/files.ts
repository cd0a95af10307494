import { basename, dirname, join } from 'pathe';
import { decodeText } from './encoding';
import { inMegabytes, LIMITS } from './limits';
import type { Problem } from './problem';
import { startOfFile } from './span';

export type EntryKind = 'file' | 'folder';

/**
 * All that the core reads: the disk under open buffers, a git revision, or either one under a proposed fix.
 * Paths are absolute, with forward slashes on every system. Use `pathe` on them.
 */
export interface Files {
  kind(path: string): EntryKind | undefined;
  /** The names in a folder, sorted; none if it is no folder. */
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

/** The content that a file has in a view; `undefined` hides the file. */
export type Replacement = string | Uint8Array | undefined;

export const NO_FILES: Files = {
  kind: () => undefined,
  list: () => [],
  realPath: (path) => path,
  bytes: () => undefined,
  text: () => undefined,
};

/** A view of `base` with some files replaced, added or hidden. */
export function overlayFiles(base: Files, replaced: ReadonlyMap<string, Replacement>): Files {
  const added = new Map<string, Set<string>>();
  for (const [file, content] of replaced) {
    if (content === undefined) continue;
    for (let [path, folder] = [file, dirname(file)]; folder !== path; [path, folder] = [folder, dirname(folder)]) {
      const siblings = added.get(folder);
      added.set(folder, (siblings ?? new Set<string>()).add(basename(path)));
      if (siblings) break;
    }
  }
  const isHidden = (path: string): boolean => replaced.has(path) && replaced.get(path) === undefined;
  return {
    kind(path) {
      if (replaced.has(path)) return isHidden(path) ? undefined : 'file';
      return added.has(path) ? 'folder' : base.kind(path);
    },
    list(folder) {
      const names = new Set([...base.list(folder), ...(added.get(folder) ?? [])]);
      return [...names].filter((name) => !isHidden(`${folder.replace(/\/$/, '')}/${name}`)).sort();
    },
    realPath: (path) => base.realPath(path),
    bytes(file) {
      if (!replaced.has(file)) return base.bytes(file);
      const content = replaced.get(file);
      return typeof content === 'string' ? Buffer.from(content) : content;
    },
    text(file) {
      if (!replaced.has(file)) return base.text(file);
      const content = replaced.get(file);
      return content instanceof Uint8Array ? decodeText(content) : content;
    },
  };
}

/** A view that adds to `reads` every path that is asked for, present or not. */
export function recordingFiles(base: Files, reads: Set<string>): Files {
  const recorded =
    <Result>(read: (path: string) => Result) =>
    (path: string): Result => {
      reads.add(path);
      return read(path);
    };
  return {
    kind: recorded((path) => base.kind(path)),
    list: recorded((path) => base.list(path)),
    realPath: (path) => base.realPath(path),
    bytes: recorded((path) => base.bytes(path)),
    text: recorded((path) => base.text(path)),
  };
}

/** Links can make a loop of folders. */
const DEEPEST_FOLDER = 8;

/** The files in a folder and its subfolders; for a file, itself. */
export function filesBelow(files: Files, path: string, levels = DEEPEST_FOLDER): string[] {
  if (files.kind(path) === 'file') return [path];
  return levels > 0 ? files.list(path).flatMap((name) => filesBelow(files, join(path, name), levels - 1)) : [];
}
