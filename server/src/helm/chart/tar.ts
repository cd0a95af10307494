import { posix } from 'node:path';
import { loadTar } from '../libraries';

interface TarEntry {
  readonly path: string;
  readonly content: Uint8Array;
  /** For a link, its target from the link's own folder. */
  readonly link?: string;
}

/** The files and links of a tar archive that is not compressed; undefined if it is damaged. */
export function readTar(tar: Buffer): TarEntry[] | undefined {
  // The parser would unpack a second layer, past any limit.
  if (['1f8b', '28b5'].includes(tar.toString('hex', 0, 2))) return undefined;
  const entries: TarEntry[] = [];
  let isDamaged = false;
  const { Parser } = loadTar();
  const parser = new Parser({
    onwarn: () => (isDamaged = true),
    filter: (_, entry) => 'type' in entry && /^(\w*File|Link|SymbolicLink)$/.test(entry.type),
    onReadEntry(entry) {
      const { path, type, linkpath } = entry;
      // A hard link names its target from the top.
      const link = type === 'Link' ? posix.relative(posix.dirname(`/${path}`), `/${linkpath}`) : linkpath || undefined;
      const chunks: Buffer[] = [];
      entry.on('end', () => entries.push({ path, link, content: Buffer.concat(chunks) }));
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });
  parser.on('error', () => (isDamaged = true));
  // The parser is a stream, but one that does all its work within `end` if every entry is read at once.
  parser.end(tar);
  return isDamaged ? undefined : entries;
}
