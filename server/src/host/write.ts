import { constants } from 'node:fs';
import { access, readFile } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from '../base/encoding';
import { UnreadableFile } from '../base/files';

/** Writes through a temporary file, so that the file is never left half-written. Its mode and links survive. */
export async function writeText(file: string, text: string): Promise<void> {
  const old = await readFile(file).catch(() => undefined);
  const encoding = old ? getBOMEncoding(old) : null;
  if (old && !encode(decodeText(old), encoding).equals(old)) {
    throw new UnreadableFile(file, 'The file is not valid UTF-8 or UTF-16, so writing it would change other bytes.');
  }
  try {
    // Renaming over a read-only file would succeed.
    if (old) await access(file, constants.W_OK);
    const { writeFile } = await import('atomically');
    await writeFile(file, encode(text, encoding));
  } catch (error) {
    throw new UnreadableFile(file, `The file cannot be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function encode(text: string, markedAs: ReturnType<typeof getBOMEncoding>): Buffer {
  if (markedAs === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, markedAs === 'utf-8' ? 'utf8' : 'utf16le');
  return markedAs === 'utf-16be' ? bytes.swap16() : bytes;
}
