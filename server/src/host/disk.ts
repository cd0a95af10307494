import {
  accessSync,
  constants,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { LRUCache } from 'lru-cache';
import { basename, isAbsolute, join, normalize } from 'pathe';
import { decodeFile, tooLarge, UnreadableFile, type EntryKind, type Files } from '../base/files';
import { LIMITS } from '../base/limits';
import { foldersUpFrom, isInside, parentOf } from '../base/paths';
import { shrinkTo } from '../base/shrink';

export interface Disk extends Files {
  forget(path: string): void;
  shrink(): void;
  /** See `ResultStore.stampOf`. It is taken before the file is first read. */
  stampOf(file: string): string | undefined;
  /** Whether a file has changed between two looks at it, or a read has failed. */
  isUnsteady(): boolean;
}

interface Content {
  readonly size: number;
  bytes?: Uint8Array;
  text?: string;
}

/** Of a larger file, the bytes are let go once it is decoded. */
const MOST_BYTES_BESIDE_TEXT = 100_000;

/** The real file system, read once: an unchanged file gives the very same string, which makes cache lookups cheap. */
export function createDisk(): Disk {
  const kinds = new Map<string, EntryKind | undefined>();
  const listings = new Map<string, readonly string[]>();
  const realPaths = new Map<string, string>();
  /** The part of `realPaths` that leads through a link. */
  const linked = new Map<string, string>();
  /** These cannot be read again. */
  const pipes = new Map<string, Content>();
  const stamps = new Map<string, { stamp: string; isSettled: boolean }>();
  let isUnsteady = false;
  const contents = new LRUCache<string, Content>({
    maxSize: LIMITS.fileBytes + 1,
    sizeCalculation: ({ size }) => size + 1,
  });

  function kind(path: string): EntryKind | undefined {
    if (!kinds.has(path)) {
      const own = isAbsolute(path) ? statIfAny(path, lstatSync) : undefined;
      const stats = own?.isSymbolicLink() ? statIfAny(path) : own;
      const isThere = stats !== undefined || hasLostName(path);
      const kind = stats?.isDirectory() && canRead(path) ? 'folder' : 'file';
      kinds.set(path, isThere ? kind : undefined);
      // So that `forget` knows of the link, when its target changes.
      if (stats) realPath(path, own);
      if (stats?.isFile()) stamps.set(path, { stamp: toStamp(stats), isSettled: isSettled(stats) });
    }
    return kinds.get(path);
  }

  function realPath(path: string, own?: Stats): string {
    let real = realPaths.get(path);
    if (real === undefined) {
      const folder = parentOf(path);
      const realFolder = folder === path ? folder : realPath(folder);
      real = linkTarget(path, own) ?? (realFolder === folder ? path : join(realFolder, basename(path)));
      realPaths.set(path, real);
      if (real !== path) linked.set(path, real);
    }
    return real;
  }

  function forget(path: string): void {
    const caches = [kinds, listings, contents, realPaths, linked, stamps, pipes];
    const below = kinds.get(path) === 'file' ? [] : [...kinds.keys(), ...realPaths.keys()];
    const real = realPath(path);
    const aliases = [...linked].filter(([, target]) => isInside(real, target) || isInside(target, real));
    for (const stale of [path, real, ...below.filter((known) => isInside(path, known)), ...aliases.map(([at]) => at)]) {
      for (const cache of caches) cache.delete(stale);
    }
    for (const folder of [...foldersUpFrom(path), ...foldersUpFrom(real)]) {
      kinds.delete(folder);
      listings.delete(folder);
    }
  }

  function content(file: string): Content | undefined {
    if (kind(file) !== 'file') return undefined;
    let known = contents.get(file) ?? pipes.get(file);
    if (!known) {
      const bytes = read(file);
      (stamps.has(file) ? contents : pipes).set(file, (known = { size: bytes.length, bytes }));
    }
    return known;
  }

  function read(file: string): Uint8Array {
    const stats = statIfAny(file);
    isUnsteady ||= (stats?.isFile() ? toStamp(stats) : undefined) !== stamps.get(file)?.stamp;
    requireReadable(file, stats);
    try {
      return readFileSync(file);
    } catch (error) {
      // It may be readable the next time, with the same stamp.
      isUnsteady = true;
      throw new UnreadableFile(file, `The file cannot be read (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  return {
    kind,
    list(folder) {
      const names = listings.get(folder) ?? (kind(folder) === 'folder' ? listIfReadable(folder) : []);
      listings.set(folder, names);
      return names;
    },
    realPath: (path) => realPath(path),
    bytes(file) {
      const known = content(file);
      return known && (known.bytes ?? read(file));
    },
    text(file) {
      const known = content(file);
      if (!known?.bytes) return known?.text;
      known.text ??= decodeFile(file, known.bytes);
      if (known.size > MOST_BYTES_BESIDE_TEXT && !pipes.has(file)) known.bytes = undefined;
      return known.text;
    },
    forget,
    shrink: () => shrinkTo(contents, 1_000_000),
    stampOf(file) {
      const known = kind(file) && stamps.get(file);
      return known?.isSettled ? known.stamp : undefined;
    },
    isUnsteady: () => isUnsteady,
  };
}

/** No program can set `ctime` back. */
function toStamp({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** A file can change twice within one tick of the file system's clock, which on some is two seconds. */
function isSettled({ mtimeMs, ctimeMs }: Stats): boolean {
  return Date.now() - Math.max(mtimeMs, ctimeMs) > (mtimeMs % 10 === 0 ? 2500 : 100);
}

/** What stands in a listed name for bytes that no path of ours can hold. */
export const LOST_CHARACTER = '\uFFFD';

function hasLostName(path: string): boolean {
  return basename(path).includes(LOST_CHARACTER);
}

/** Undefined for anything but a link that leads somewhere. */
function linkTarget(path: string, own = statIfAny(path, lstatSync)): string | undefined {
  try {
    return own?.isSymbolicLink() ? normalize(realpathSync(path)) : undefined;
  } catch {
    return undefined;
  }
}

/** A broken or looping link is as good as absent. */
function statIfAny(path: string, stat = statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A folder that cannot be listed or entered counts as a file that cannot be read, so that it is reported like one. */
function canRead(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function listIfReadable(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function requireReadable(file: string, stats: Stats | undefined): void {
  if (!stats && hasLostName(file))
    throw new UnreadableFile(file, 'The name is not UTF-8, or holds a backslash. Rename it.');
  if (stats?.isDirectory()) throw new UnreadableFile(file, 'The folder cannot be read.');
  // A named pipe or a device may never end. The pipe of a shell's `<(command)` does.
  if (stats && !stats.isFile() && !/^\/(dev\/stdin$|dev\/fd\/|proc\/self\/fd\/)/.test(file)) {
    throw new UnreadableFile(file, 'This is a pipe or a device, not a file.');
  }
  if ((stats?.size ?? 0) > LIMITS.fileBytes) throw tooLarge(file);
}
