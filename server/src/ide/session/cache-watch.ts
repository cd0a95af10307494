import { join } from 'pathe';
import type { Host } from '../../base/host';
import { foldersUpFrom } from '../../base/paths';

/** A run of `fetch` writes many records in a row. */
const QUIET_MS = 200;

/** Sees what `mergelint fetch` downloads in a terminal. No editor reports changes outside the workspace. */
export class CacheWatch {
  private watched: { readonly folder: string; stop(): void } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {}

  /** Until the cache exists, it watches the nearest folder above. */
  start(): void {
    const { disk, cacheFolder } = this.host;
    const folder = foldersUpFrom(join(cacheFolder, 'sources')).find((each) => disk.kind(each) === 'folder');
    if (folder === undefined || folder === this.watched?.folder) return;
    this.stop();
    this.watched = { folder, stop: this.host.watch(folder, () => this.changed()) };
  }

  stop(): void {
    clearTimeout(this.timer);
    this.watched?.stop();
    this.watched = undefined;
  }

  private changed(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.host.forget(this.host.cacheFolder);
      // The folder may have been deleted and made again.
      this.stop();
      this.start();
      this.onChange();
    }, QUIET_MS).unref();
  }
}
