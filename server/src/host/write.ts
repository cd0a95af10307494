import { randomUUID } from 'node:crypto';
import { constants, existsSync, type Stats } from 'node:fs';
import { access, mkdir, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { basename, dirname, join, normalize } from 'pathe';
import { decodeText } from '../base/encoding';
import { UnreadableFile } from '../base/files';
import type { WriteGuard } from '../base/host';
import { isInside } from '../base/paths';
import { asCode } from '../base/quote';

const CHANGED = 'The file changed after it was read, so it was left alone. Run the command again.';
const NOT_TEXT = 'The file is not valid UTF-8 or UTF-16, so writing it would change other bytes.';

/** See `Host.write`. */
export async function writeText(file: string, text: string, guard?: WriteGuard): Promise<void> {
  try {
    const target = await resolveLinks(file);
    if (guard && isInside(guard.within, file) && !isInside(await resolveLinks(guard.within), target)) {
      const reason = `A link leads out of the repository, to ${asCode(target)}, so that file was left alone.`;
      throw new UnreadableFile(file, reason);
    }
    const stats = existsSync(target) ? await stat(target) : undefined;
    if (stats && !stats.isFile()) throw new UnreadableFile(file, 'This is not a regular file.');
    const old = stats && (await readFile(target));
    if (guard && guard.was !== (old && decodeText(old))) throw new UnreadableFile(file, CHANGED);
    const encoding = old ? getBOMEncoding(old) : null;
    if (old && !encode(decodeText(old), encoding).equals(old)) throw new UnreadableFile(file, NOT_TEXT);
    // Renaming over a read-only file would succeed.
    await (stats ? access(target, constants.W_OK) : mkdir(dirname(target), { recursive: true }));
    await replaceFile(target, encode(text, encoding), stats);
  } catch (error) {
    if (error instanceof UnreadableFile) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new UnreadableFile(file, `The file cannot be written (${code === 'ENOSPC' ? 'the disk is full' : code}).`);
  }
}

/** Also for a file that does not exist yet, whose folder may be a link. */
async function resolveLinks(path: string): Promise<string> {
  if (existsSync(path) || dirname(path) === path) return normalize(await realpath(path));
  return join(await resolveLinks(dirname(path)), basename(path));
}

/** `atomically` and `write-file-atomic` take a short write for a whole one. Node's `writeFile` does not. */
async function replaceFile(target: string, bytes: Uint8Array, old: Stats | undefined): Promise<void> {
  const temporary = join(dirname(target), `.mergelint-${randomUUID()}.tmp`);
  const handle = await open(temporary, 'wx', old?.mode);
  try {
    await handle.writeFile(bytes);
    if (old) {
      // Only root may give a file away, and some file systems have no owners or modes.
      await handle.chown(-1, old.gid).catch(() => undefined);
      await handle.chown(old.uid, -1).catch(() => undefined);
      await handle.chmod(old.mode).catch(() => undefined);
    }
    await handle.sync();
    await handle.close();
    await rename(temporary, target);
  } finally {
    await handle.close();
    await rm(temporary, { force: true });
  }
}

function encode(text: string, markedAs: ReturnType<typeof getBOMEncoding>): Buffer {
  if (markedAs === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, markedAs === 'utf-8' ? 'utf8' : 'utf16le');
  return markedAs === 'utf-16be' ? bytes.swap16() : bytes;
}
