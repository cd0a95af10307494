import fs, { watch, type Dirent } from 'node:fs';
import { homedir } from 'node:os';
import { Readable } from 'node:stream';
import { join, normalize } from 'pathe';
import type { Files } from '../base/files';
import type { HelmCacheFolder, Host } from '../base/host';
import { createDisk, LOST_CHARACTER } from './disk';
import { run, runOnCopy } from './programs';
import { writeText } from './write';

export function createHost(): Host {
  const disk = createDisk();
  return {
    workingFolder: normalize(process.cwd()),
    helmCacheFolder: helmCacheFolder(),
    disk,
    forget: disk.forget,
    walk: (folder) => walk(disk, folder),
    watch: watchFolder,
    async write(file, text) {
      await writeText(file, text);
      disk.forget(file);
    },
    run,
    runOnCopy,
  };
}

async function walk(disk: Files, folder: string): Promise<string[]> {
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
      globbyStream(['**/*.{yaml,yml,json,kyaml}', '**/Kustomization'], {
        cwd: folder,
        dot: true,
        followSymbolicLinks: false,
        // A linked file is no plain file to globby.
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
  return [...found.map((path) => join(folder, path.replaceAll('\\', LOST_CHARACTER))), ...unlisted].sort();
}

function watchFolder(folder: string, onChange: () => void): () => void {
  try {
    const watcher = watch(folder, { persistent: false }, onChange).on('error', () => watcher.close());
    return () => watcher.close();
  } catch {
    // The system may be out of watchers. Changes are then seen at the next save.
    return () => undefined;
  }
}

function helmCacheFolder(): HelmCacheFolder {
  const { HELM_REPOSITORY_CACHE, HELM_CONTENT_CACHE, HELM_CACHE_HOME, XDG_CACHE_HOME, TEMP } = process.env;
  const bySystem: Partial<Record<NodeJS.Platform, string>> = { darwin: join(homedir(), 'Library/Caches'), win32: TEMP };
  const caches = XDG_CACHE_HOME || (bySystem[process.platform] ?? join(homedir(), '.cache'));
  const home = HELM_CACHE_HOME || join(caches, 'helm');
  return {
    repository: normalize(HELM_REPOSITORY_CACHE || join(home, 'repository')),
    content: normalize(HELM_CONTENT_CACHE || join(home, 'content')),
  };
}
