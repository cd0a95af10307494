import { downloadHolding, relativeTo } from './paths';

/** A path as output shows it. That of a downloaded file is the same on every machine. */
export function displayPath(workingFolder: string, path: string): string {
  const download = downloadHolding(path);
  return download === undefined ? relativeTo(workingFolder, path) || '.' : `<fetched>${path.slice(download.length)}`;
}
