import { join } from 'pathe';
import type { Files } from '../../../base/files';
import { globMatcher } from '../../../helm/go/regexp';

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
}

/** A test for whole paths in which `*` crosses folders. */
export function crossingMatcher(glob: string): (path: string) => boolean {
  return globMatcher(glob.replace(/\*+/g, '**'));
}

/**
 * The paths below a folder that match the parts of a glob, by name. A part `**` stands for any number of folders, and
 * takes a folder's own entries before those of its subfolders. It follows no link, since links can make a loop.
 */
export function expandGlob(files: Files, folder: string, parts: readonly string[]): string[] {
  let paths = [folder];
  for (const [index, part] of parts.entries()) {
    if (part === '**') paths = listFolders(files, paths);
    if (part === '**' && index < parts.length - 1) continue;
    const matches = globMatcher(part);
    paths = paths.flatMap((parent) => files.list(parent).flatMap((name) => (matches(name) ? join(parent, name) : [])));
  }
  return paths;
}

function listFolders(files: Files, tops: readonly string[]): string[] {
  const found = new Set<string>();
  const visit = (folder: string): void => {
    if (found.has(folder) || files.kind(folder) !== 'folder') return;
    found.add(folder);
    for (const name of files.list(folder)) {
      const path = join(folder, name);
      if (name !== '.git' && files.realPath(path) === join(files.realPath(folder), name)) visit(path);
    }
  };
  tops.forEach(visit);
  return [...found];
}
