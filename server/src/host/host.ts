import { watch } from 'node:fs';
import { homedir } from 'node:os';
import { join, normalize } from 'pathe';
import type { HelmCacheFolder, Host } from '../base/host';
import { createDisk } from './disk';
import { run, runOnCopy } from './programs';
import { walk } from './walk';
import { writeText } from './write';

export function createHost(): Host {
  const disk = createDisk();
  return {
    workingFolder: normalize(process.cwd()),
    helmCacheFolder: findHelmCache(),
    disk,
    forget: disk.forget,
    walk(folder) {
      return walk(disk, this.run, folder);
    },
    watch: watchFolder,
    write: (file, text, guard) => writeText(file, text, guard).finally(() => disk.forget(file)),
    run,
    runOnCopy,
  };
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

function findHelmCache(): HelmCacheFolder {
  const { HELM_REPOSITORY_CACHE, HELM_CONTENT_CACHE, HELM_CACHE_HOME, XDG_CACHE_HOME, TEMP } = process.env;
  const bySystem: Partial<Record<NodeJS.Platform, string>> = { darwin: join(homedir(), 'Library/Caches'), win32: TEMP };
  const caches = XDG_CACHE_HOME || (bySystem[process.platform] ?? join(homedir(), '.cache'));
  const home = HELM_CACHE_HOME || join(caches, 'helm');
  return {
    repository: normalize(HELM_REPOSITORY_CACHE || join(home, 'repository')),
    content: normalize(HELM_CONTENT_CACHE || join(home, 'content')),
  };
}
