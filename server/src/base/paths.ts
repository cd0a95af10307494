import { LRUCache } from 'lru-cache';
import { dirname, relative } from 'pathe';

/** True also for the folder itself. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** `/`, a Windows drive or a network share. `dirname` would go on from the last two to `/`, which is another drive. */
const ROOT = /^(\/|[a-z]:\/|\/\/[^/]+\/[^/]+)$/i;

/** A folder and those above it, nearest first. */
export function foldersUpFrom(folder: string): readonly string[] {
  let folders = knownFolders.get(folder);
  if (!folders) {
    const parent = parentOf(folder);
    folders = ROOT.test(folder) || parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
    knownFolders.set(folder, folders);
  }
  return folders;
}

const knownFolders = new LRUCache<string, readonly string[]>({ max: 1000 });

/** `dirname` for a path that is normal already, and many times faster. For work that is done for every file. */
export function parentOf(path: string): string {
  const end = path.lastIndexOf('/');
  return end > 2 && end < path.length - 1 ? path.slice(0, end) : dirname(path);
}

/** Likewise for `relative`. */
export function relativeTo(folder: string, path: string): string {
  return path.startsWith(folder) && path[folder.length] === '/'
    ? path.slice(folder.length + 1)
    : relative(folder, path);
}

/** The item whose path shares the most leading folders with `path`; of equals, the least deep, then the first. */
export function nearestTo<Item>(
  path: string,
  items: readonly Item[],
  pathOf: (item: Item) => string,
): Item | undefined {
  return nearestFirst(path, items, pathOf)[0];
}

export function nearestFirst<Item>(path: string, items: readonly Item[], pathOf: (item: Item) => string): Item[] {
  const above = foldersUpFrom(path);
  const distance = (item: Item): number => above.filter((folder) => !isInside(folder, pathOf(item))).length;
  const depth = (item: Item): number => pathOf(item).split('/').length;
  return items.toSorted((a, b) => distance(a) - distance(b) || depth(a) - depth(b));
}

/** The chart archive that a path such as `ARCHIVE.tgz/inner/file` leads into. */
export function archiveHolding(path: string): string | undefined {
  return /^.*?(\.tgz|\.tar\.gz|[\da-f]{64}\.chart)(?=\/)/.exec(path)?.[0];
}

/** The folder of one download that holds a path, in the cache that `fetch` fills. */
export function downloadHolding(path: string): string | undefined {
  return path.includes('.fetched') ? /^.*?\/[\da-f]{32}\.fetched(?=\/|$)/.exec(path)?.[0] : undefined;
}

export function isFetched(path: string): boolean {
  return downloadHolding(path) !== undefined;
}

/** Whether a file is somebody else's: inside a chart archive, or downloaded. No finding or edit goes there. */
export function isReadOnly(file: string): boolean {
  return isFetched(file) || archiveHolding(file) !== undefined;
}

/** Some files and folders, for asking quickly whether another path has a file in common with them. */
export class PathSet {
  private readonly members: ReadonlySet<string>;
  private readonly ancestors: ReadonlySet<string>;
  private readonly answers = new WeakMap<readonly string[], boolean>();

  constructor(readonly paths: readonly string[]) {
    this.members = new Set(paths);
    this.ancestors = new Set(paths.flatMap(foldersUpFrom));
  }

  /** Whether the path is one of these, or lies in one. */
  contains(path: string): boolean {
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (this.members.has(path.slice(0, end))) return true;
    }
    return this.members.has(path.slice(0, path.indexOf('/') + 1));
  }

  /** Whether one of the paths is one of these, lies in one or holds one. The answer is kept for that array. */
  overlaps(paths: readonly string[]): boolean {
    if (this.paths.length === 0) return false;
    const answer = this.answers.get(paths) ?? paths.some((path) => this.ancestors.has(path) || this.contains(path));
    this.answers.set(paths, answer);
    return answer;
  }
}
