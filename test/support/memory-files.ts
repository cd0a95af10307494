import { NO_FILES, overlayFiles } from '../../server/src/base/files';

/** A `Files` view that holds only the given files, by absolute path. */
export function memoryFiles(contents: Record<string, string | Uint8Array>) {
  return overlayFiles(NO_FILES, new Map(Object.entries(contents)));
}
