import { join, resolve } from 'pathe';
import picomatch from 'picomatch';
import { isToolSource } from '../../base/file-types';
import type { Files } from '../../base/files';
import { isInside } from '../../base/paths';
import { globMatcher } from '../../helm/go/regexp';
import type { Context } from '../context';

/** The repository's YAML and JSON files that match a glob as in a shell, which counts from `folder`. */
export function listMatchingFiles(context: Context, folder: string, glob: string): string[] {
  const parts = picomatch.scan(glob.replaceAll('\\', '/'), { nonegate: true });
  const base = resolve(folder, parts.base);
  const below = context.inventory.listFiles(context).filter((file) => isInside(base, file) && !isToolSource(file));
  if (parts.glob === '') return below.filter((file) => file === base);
  const isMatch = picomatch(parts.glob, { nonegate: true });
  return below.filter((file) => isMatch(file.slice(base.length).replace(/^\//, '')));
}

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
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
