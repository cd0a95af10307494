import { isUtf8 } from 'node:buffer';

/** Go's strings are bytes. Where they are not UTF-8, each high byte is held as a lone surrogate, so none is lost. */
const RAW_BYTE = /([\uDC80-\uDCFF]+)/u;

export function fromBytes(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  return buffer.toString('latin1').replace(/[\x80-\xFF]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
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
