import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { fromBase32, toBase32 } from '@exodus/bytes/base32.js';
import { fromBytes, toBytes } from '../go/bytes';
import type { Value } from '../go/value';
import { fixed, string, type FunctionTable, type TemplateFunction } from './signature';

export const encodingFunctions: FunctionTable = {
  b64enc: fixed([bytes], (data) => data.toString('base64')),
  b64dec: fixed([string], (encoded) => {
    const digits = encoded.replace(/[\r\n]/g, '');
    const stray = digits.replace(/={1,2}$/, '').search(/[^A-Za-z\d+/]/);
    if (stray < 0 && digits.length % 4 === 0) return fromBytes(Buffer.from(digits, 'base64'));
    return `illegal base64 data at input byte ${stray < 0 ? digits.length - (digits.length % 4) : stray}`;
  }),
  b32enc: fixed([bytes], (data) => toBase32(new Uint8Array(data), { padding: true })),
  b32dec: fixed([string], (encoded) => {
    try {
      return fromBytes(fromBase32(encoded, { padding: true }));
    } catch {
      return `illegal base32 data at input byte ${Math.max(0, encoded.search(/[^A-Z2-7]/))}`;
    }
  }),
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
  sha512sum: digest('sha512'),
  // A zlib stream ends in the Adler-32 checksum of its content.
  adler32sum: fixed([bytes], (data) => String(deflateSync(data, { level: 0 }).subarray(-4).readUInt32BE())),
};

export function bytes(value: Value): Buffer {
  return toBytes(string(value));
}

function digest(algorithm: string): TemplateFunction {
  return fixed([bytes], (data) => createHash(algorithm).update(data).digest('hex'));
}
