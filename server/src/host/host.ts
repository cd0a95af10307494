import { watch } from 'node:fs';
import { normalize } from 'pathe';
import type { Host } from '../base/host';
import { createDisk } from './disk';
import { run, runOnCopy } from './programs';
import { openResultStore } from './result-store';
import { findCacheFolder, findHelmFolders } from './user-folders';
import { walk } from './walk';
import { writeText } from './write';

export function createHost(): Host {
  const disk = createDisk();
  return {
    workingFolder: normalize(process.cwd()),
    helmFolders: findHelmFolders(),
    cacheFolder: findCacheFolder(),
    disk,
    forget: disk.forget,
    shrink: disk.shrink,
    walk(folder) {
      return walk(disk, this.run, folder);
    },
    watch: watchFolder,
    write: (file, text, guard) => writeText(file, text, guard).finally(() => disk.forget(file)),
    run,
    runOnCopy,
    openResultStore() {
      return openResultStore(disk, this.cacheFolder);
    },
    async openNetwork() {
      return (await import('./network/network')).createNetwork(this.cacheFolder);
    },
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
