import { resolve } from 'pathe';
import picomatch from 'picomatch';
import { isToolSource } from '../../base/file-types';
import { isInside } from '../../base/paths';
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
