import { NO_FILES, overlayFiles } from '../../server/src/text/files';

/** A `Files` view that holds only the given files, by absolute path. */
export function memoryFiles(contents: Record<string, string | Uint8Array>) {
  return overlayFiles(NO_FILES, new Map(Object.entries(contents)));
}
