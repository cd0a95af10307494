import { gunzipSync } from 'node:zlib';
import { isAbsolute, normalize } from 'pathe';

import { decodeText } from '../../base/encoding';
import { EditedFiles } from '../../base/edited-files';
import { NO_FILES, tooLarge, type Files } from '../../base/files';
import { inMegabytes, LIMITS } from '../../base/limits';
import { startOfFile } from '../../base/span';
import { broken, type Stop } from '../stop';
import { readTar } from './tar';

/** An archive's files, at paths below the archive's own: `/charts/db.tgz/db/values.yaml`. */
export interface Archive {
  readonly files: Files;
  /** The folder that holds `Chart.yaml`. */
  readonly root: string;
  readonly size: number;
}

const DAMAGED = 'The file is not a chart archive, or it is damaged. Download or package it again.';
const MOST_FOLDERS = 100;

/** Links in an archive are left out. Throws `Stop`. */
export function unpackArchive(file: string, bytes: Uint8Array): Archive {
  const tar = gunzip(file, bytes);
  const contents = new Map<string, Uint8Array>();
  let top: string | undefined;
  for (const { path, content, link } of readTar(tar) ?? []) {
    if (link !== undefined) continue;
    const [folder = '', ...inner] = path.split(/[\\/]/);
    const relative = normalize(inner.join('/'));
    if (isAbsolute(relative) || /^\.\.?(\/|$)/.test(relative) || inner.length > MOST_FOLDERS) {
      throw broken(
        startOfFile(file),
        'The archive holds a path outside its chart. Package it again with `helm package`.',
      );
    }
    // Helm drops the first folder of each path, whatever its name.
    top ??= /^\.*$/.test(folder) ? 'chart' : folder;
    contents.set(`${file}/${top}/${relative}`, content);
  }
  if (top === undefined) throw broken(startOfFile(file), DAMAGED);
  return { files: viewOf(contents), root: `${file}/${top}`, size: tar.length };
}

export function unpacksTooLarge(file: string): Stop {
  return broken(
    startOfFile(file),
    `The chart's archives unpack to more than the limit of ${inMegabytes(LIMITS.unpackedArchiveBytes)}.`,
  );
}

function gunzip(file: string, bytes: Uint8Array): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedArchiveBytes });
  } catch (error) {
    throw error instanceof RangeError ? unpacksTooLarge(file) : broken(startOfFile(file), DAMAGED);
  }
}

/** An unchanged file gives the very same string, which makes cache lookups cheap. */
function viewOf(contents: ReadonlyMap<string, Uint8Array>): Files {
  const texts = new Map<string, string>();
  const files = new EditedFiles(NO_FILES, contents);
  return {
    ...NO_FILES,
    kind: (path) => files.kind(path),
    list: (folder) => files.list(folder),
    bytes: (file) => contents.get(file),
    text(file) {
      const bytes = contents.get(file);
      if (bytes && bytes.length > LIMITS.fileBytes) throw tooLarge(file);
      if (bytes && !texts.has(file)) texts.set(file, decodeText(bytes));
      return texts.get(file);
    },
  };
}
