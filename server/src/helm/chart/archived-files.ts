import { UnreadableFile, type Files } from '../../base/files';
import { archiveHolding } from '../../base/paths';
import type { HelmCache } from '../cache';
import { Stop } from '../stop';

/** The text of a file that an origin names as `ARCHIVE.tgz/inner/path`. */
export function archivedText(cache: HelmCache, files: Files, path: string): string | undefined {
  try {
    for (const { index } of path.matchAll(/(?<=.)\//g)) {
      const holder = path.slice(0, index);
      const bytes = files.kind(holder) === 'file' ? files.bytes(holder) : undefined;
      if (!bytes) continue;
      const inside = cache.archive(holder, bytes).files;
      return inside.text(path) ?? archivedText(cache, inside, path);
    }
  } catch (error) {
    if (!(error instanceof Stop || error instanceof UnreadableFile)) throw error;
  }
  return undefined;
}

/** For `ARCHIVE.tgz/values-prod.yaml`, that file below the chart's own folder in the archive, if it is there. */
export function findInArchivedChart(cache: HelmCache, files: Files, path: string): string | undefined {
  const holder = archiveHolding(path);
  try {
    const bytes = holder !== undefined && files.kind(holder) === 'file' ? files.bytes(holder) : undefined;
    if (!holder || !bytes) return undefined;
    const archive = cache.archive(holder, bytes);
    const file = archive.root + path.slice(holder.length);
    return archive.files.kind(file) === 'file' ? file : undefined;
  } catch (error) {
    if (error instanceof Stop || error instanceof UnreadableFile) return undefined;
    throw error;
  }
}
