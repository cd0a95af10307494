import fs, { type Dirent } from 'node:fs';
import { Readable } from 'node:stream';
import { join, normalize } from 'pathe';
import { decodeText } from '../base/encoding';
import { isWalkedType, WALKED_GLOBS } from '../base/file-types';
import type { Files } from '../base/files';
import type { Host } from '../base/host';
import { LOST_CHARACTER } from './disk';

/** See `Host.walk`. */
export async function walk(disk: Files, run: Host['run'], folder: string): Promise<string[]> {
  const [unignored, tracked] = await Promise.all([
    listUntracked(disk, run, folder).then((untracked) => untracked ?? listUnignored(disk, folder)),
    listTracked(run, folder),
  ]);
  const found = new Set(unignored);
  // The index also has files that were deleted, or that a sparse checkout leaves out.
  for (const file of tracked) if (!found.has(file) && disk.kind(file) === 'file') found.add(file);
  return [...found].sort();
}

/** What git tracks is in every clone, whatever `.gitignore` says. */
async function listTracked(run: Host['run'], folder: string): Promise<string[]> {
  const result = await run('git', ['ls-files', '-z', '--cached', '--recurse-submodules'], folder);
  return result ? toWalkedFiles(folder, decodeText(result.stdout)) : [];
}

/** git is much the fastest. Undefined where it sees less than a walk: other repositories, or folders that are closed. */
async function listUntracked(disk: Files, run: Host['run'], folder: string): Promise<string[] | undefined> {
  if (!disk.kind(join(folder, '.git'))) return undefined;
  const ignoring = ['--exclude-per-directory=.gitignore', '--exclude=node_modules/'];
  const [result, top] = await Promise.all([
    run('git', ['ls-files', '-z', '--others', '--stage', ...ignoring], folder),
    run('git', ['rev-parse', '--show-toplevel'], folder),
  ]);
  const isTop = top !== undefined && normalize(decodeText(top.stdout).trim()) === disk.realPath(folder);
  if (!isTop || result?.status !== 0 || result.stderr !== '') return undefined;
  const listed = decodeText(result.stdout);
  // Another repository ends in a slash, or is staged with this mode.
  if (/\/\0|(^|\0)160000 /.test(listed)) return undefined;
  return toWalkedFiles(folder, listed.replace(/(?<=^|\0)\d{6} \w+ \d\t[^\0]*\0/g, ''));
}

function toWalkedFiles(folder: string, listed: string): string[] {
  return listed
    .split('\0')
    .filter((path) => isWalkedType(path) && !/(^|\/)node_modules\//.test(path))
    .map((path) => toAbsolute(folder, path));
}

async function listUnignored(disk: Files, folder: string): Promise<string[]> {
  const { globbyStream, isGitIgnored } = await import('globby');
  const closed = new Set<string>();
  const readdir = (
    path: string,
    options: { withFileTypes: true },
    done: (error: Error | null, entries: Dirent[]) => void,
  ): void =>
    fs.readdir(path, options, (error, entries) => {
      if (disk.kind(normalize(path)) === 'file') closed.add(normalize(path));
      done(error, entries);
    });
  // Unlike `globby`, the stream does not filter all of its results in one go, which would keep an editor waiting.
  const find = (ignoring: { gitignore: true } | { ignoreFiles: string }): Promise<string[]> =>
    Readable.from(
      globbyStream(WALKED_GLOBS, {
        cwd: folder,
        dot: true,
        followSymbolicLinks: false,
        // A linked file is not a plain file to globby.
        onlyFiles: false,
        expandDirectories: false,
        suppressErrors: true,
        fs: { ...fs, readdir: readdir as typeof fs.readdir },
        ignore: ['**/.git/**', '**/node_modules/**'],
        ...ignoring,
      }),
    ).toArray();
  let found = await find({ gitignore: true });
  // The folder itself may be ignored from above, as rendered output often is. Whoever names it wants it checked.
  if (found.length === 0) found = await find({ ignoreFiles: '**/.gitignore' });
  // A closed folder is given too, so that it does not pass as clean.
  const isIgnored = closed.size > 0 ? await isGitIgnored({ cwd: folder, suppressErrors: true }) : undefined;
  const unlisted = [...closed].filter((path) => path !== folder && !isIgnored?.(`${path}/`) && !isIgnored?.(path));
  return [...found.map((path) => toAbsolute(folder, path)), ...unlisted];
}

function toAbsolute(folder: string, path: string): string {
  return join(folder, path.replaceAll('\\', LOST_CHARACTER));
}
