import { gunzipSync } from 'node:zlib';
import { isAbsolute, normalize } from 'pathe';

import { decodeText } from '../../base/encoding';
import { EditedFiles } from '../../base/edited-files';
import { NO_FILES, tooLarge, type Files } from '../../base/files';
import { inMegabytes, LIMITS } from '../../base/limits';
import { startOfFile } from '../../base/span';
import { loadTar } from '../libraries';
import { broken, type Stop } from '../stop';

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
  let isDamaged = false;
  for (const { path, content } of readEntries(tar, () => (isDamaged = true))) {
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
  if (isDamaged || top === undefined) throw broken(startOfFile(file), DAMAGED);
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
    const tar = gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedArchiveBytes });
    // The tar parser would unpack a second layer, past the limit.
    if (!['1f8b', '28b5'].includes(tar.toString('hex', 0, 2))) return tar;
  } catch (error) {
    if (error instanceof RangeError) throw unpacksTooLarge(file);
  }
  throw broken(startOfFile(file), DAMAGED);
}

/** The parser is a stream, but one that does all its work within `end` if every entry is read at once. */
function readEntries(tar: Buffer, onDamage: () => void): { path: string; content: Uint8Array }[] {
  const entries: { path: string; content: Uint8Array }[] = [];
  const { Parser } = loadTar();
  const parser = new Parser({
    onwarn: onDamage,
    filter: (_, entry) => 'type' in entry && /File$/.test(entry.type),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on('end', () => entries.push({ path: entry.path, content: Buffer.concat(chunks) }));
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });
  parser.on('error', onDamage);
  parser.end(tar);
  return entries;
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
