import { isUtf8 } from 'node:buffer';

/** Go's strings are bytes. Where they are not UTF-8, each high byte is held as a lone surrogate, so none is lost. */
const RAW_BYTE = /([\uDC80-\uDCFF]+)/u;
/** In Latin-1 text: what has the shape of one UTF-8 character, or else one high byte. */
const CHARACTER_OR_BYTE = /[\xC0-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF7][\x80-\xBF]{3}|[\x80-\xFF]/g;

export function fromBytes(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  return buffer.toString('latin1').replace(CHARACTER_OR_BYTE, (run) => {
    const character = Buffer.from(run, 'latin1');
    return isUtf8(character)
      ? character.toString()
      : String.fromCharCode(...[...character].map((byte) => 0xdc00 + byte));
  });
}

/** Puts `replacement` in place of each byte that is not UTF-8. */
export function replaceRawBytes(text: string, replacement: string): string {
  return text.replace(/[\uDC80-\uDCFF]/gu, replacement);
}

export function toBytes(text: string): Buffer {
  if (!RAW_BYTE.test(text)) return Buffer.from(text);
  return Buffer.concat(text.split(RAW_BYTE).map((run, index) => Buffer.from(run, index % 2 ? 'latin1' : 'utf8')));
}

export function byteLength(text: string): number {
  return RAW_BYTE.test(text) ? toBytes(text).length : Buffer.byteLength(text);
}

export function sliceBytes(text: string, start: number, end?: number): string {
  return Buffer.byteLength(text) === text.length
    ? text.slice(start, end)
    : fromBytes(toBytes(text).subarray(start, end));
}
