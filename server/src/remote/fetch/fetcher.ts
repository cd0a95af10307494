import { join } from 'pathe';
import type { Host } from '../../base/host';
import { findFetched, recordPath, type Fetched } from '../cache';
import { isPinned, type RemoteSource } from '../source';
import type { Downloader } from './download';
import type { NetworkPolicy } from './policy';

export interface Fetcher {
  /**
   * Puts a source where `findFetched` finds it. `isNew` is false where the cache gave the same content before. Several
   * calls may run at once. It rejects only when aborted.
   */
  fetch(source: RemoteSource): Promise<{ version: string; isNew: boolean } | { failure: string }>;
}

/** One fetcher is one run: it downloads a repository's index once. */
export function createFetcher(host: Host, policy: NetworkPolicy, signal: AbortSignal): Fetcher {
  let downloader: Promise<Downloader> | undefined;
  return {
    async fetch(source) {
      signal.throwIfAborted();
      const before = findAfresh(host, source);
      if (before && isPinned(source)) return { version: before.version, isNew: false };
      downloader ??= import('./download').then(({ createDownloader }) => createDownloader(host, policy, signal));
      const result = await (await downloader)(source);
      if ('failure' in result) return result;
      return { version: result.version, isNew: join(host.cacheFolder, result.path) !== before?.path };
    },
  };
}

/** The editor's view of the disk may be older than another run, or than the day the cache was emptied. */
function findAfresh(host: Host, source: RemoteSource): Fetched | undefined {
  host.forget(join(host.cacheFolder, recordPath(source)));
  const remembered = findFetched(host.disk, host.cacheFolder, source);
  if (remembered) host.forget(remembered.path);
  return findFetched(host.disk, host.cacheFolder, source);
}
