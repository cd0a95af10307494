import { createHmac, scryptSync } from 'node:crypto';
import { spend } from '../go/budget';
import type { Engine } from './signature';

/** The templates and character classes of the Master Password algorithm. */
const PASSWORD_TEMPLATES = new Map([
  ['maximum', 'anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno'],
  [
    'long',
    'CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno',
  ],
  ['medium', 'CvcnoCvc CvcCvcno'],
  ['short', 'Cvcn'],
  ['basic', 'aaanaaan aannaaan aaannaaa'],
  ['pin', 'nnnn'],
]);
const CHARACTER_CLASSES: Record<string, string> = {
  C: 'BCDFGHJKLMNPQRSTVWXYZ',
  v: 'aeiou',
  c: 'bcdfghjklmnpqrstvwxyz',
  a: 'AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz',
  n: '0123456789',
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: 'AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()',
};
const STEPS_PER_SCRYPT = 300_000;
const STEPS_PER_HMAC = 50;

/** A chart derives many passwords from one key, and a render pays for that once. */
const masterKeys = new WeakMap<Engine, Map<string, Buffer>>();

export function derivePassword(
  counter: number,
  type: string,
  password: Buffer,
  user: Buffer,
  site: Buffer,
  engine: Engine,
): string {
  const templates = PASSWORD_TEMPLATES.get(type)?.split(' ');
  if (!templates) return `cannot find password template ${type}`;
  const key = masterKey(engine, password, user);
  const seed = createHmac('sha256', key).update(scoped(site)).update(word(counter)).digest();
  const choose = (options: ArrayLike<string>, index: number): string =>
    options[seed.readUInt8(index) % options.length] ?? '';
  return choose(templates, 0).replace(/./g, (kind, index: number) => choose(CHARACTER_CLASSES[kind] ?? '', index + 1));
}

function masterKey(engine: Engine, password: Buffer, user: Buffer): Buffer {
  const known = masterKeys.get(engine) ?? new Map<string, Buffer>();
  const id = `${password.toString('hex')} ${user.toString('hex')}`;
  let key = known.get(id);
  spend(key ? STEPS_PER_HMAC : STEPS_PER_SCRYPT);
  key ??= scryptSync(password, scoped(user), 64, { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 });
  masterKeys.set(engine, known.set(id, key));
  return key;
}

function scoped(name: Buffer): Buffer {
  return Buffer.concat([Buffer.from('com.lyndir.masterpassword'), word(name.length), name]);
}

function word(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer).reverse();
}
