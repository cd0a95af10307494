import { posix, win32 } from 'node:path';

/**
 * The entries of `PATH` in which a program may be looked for. An empty or relative one would count from a folder that a
 * pull request can fill. On Windows, so that no `git.exe` of the repository runs, none inside `checked` counts either.
 */
export function trustedPathEntries(platform: NodeJS.Platform, path: string, checked?: string): string[] {
  if (platform !== 'win32') return path.split(posix.delimiter).filter((entry) => posix.isAbsolute(entry));
  return path
    .split(win32.delimiter)
    .map((entry) => entry.replaceAll('"', ''))
    .filter((entry) => DRIVE_OR_SHARE.test(entry) && (checked === undefined || !isInsideOnWindows(checked, entry)));
}

/** `\tools` and `C:tools` still depend on the working folder. */
const DRIVE_OR_SHARE = /^([a-z]:[\\/]|[\\/]{2})/i;

function isInsideOnWindows(folder: string, path: string): boolean {
  const way = win32.relative(win32.toNamespacedPath(folder), win32.toNamespacedPath(path));
  return way.split(win32.sep)[0] !== '..' && !win32.isAbsolute(way);
}
