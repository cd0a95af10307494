import { EditedFiles } from '../../server/src/base/edited-files';
import { NO_FILES } from '../../server/src/base/files';

/** A `Files` view that holds only the given files, by absolute path. */
export function memoryFiles(contents: Record<string, string | Uint8Array>) {
  return new EditedFiles(NO_FILES, new Map(Object.entries(contents)));
}
