import { createCipheriv, createDecipheriv } from 'node:crypto';
import { fromBytes } from '../go/bytes';
import { Failure } from '../go/failure';
import { dictOf, Struct } from '../go/value';
import { bytes } from './encodings';
import { derivePassword } from './master-password';
import { passwordHash } from './random';
import { any, fixed, integer, string, type Engine, type FunctionTable } from './signature';

const KEY_LABELS = new Map([
  ['', 'RSA PRIVATE KEY'],
  ['rsa', 'RSA PRIVATE KEY'],
  ['dsa', 'DSA PRIVATE KEY'],
  ['ecdsa', 'EC PRIVATE KEY'],
  ['ed25519', 'PRIVATE KEY'],
]);

/** Keys and certificates are stand-ins: PEM blocks that hold noise. */
export const cryptoFunctions: FunctionTable = {
  bcrypt: fixed([string], (_password, engine) => passwordHash(engine)),
  htpasswd: fixed([string, string], (user, _password, engine) =>
    user.includes(':') ? `invalid username: ${user}` : `${user}:${passwordHash(engine)}`,
  ),
  genPrivateKey: fixed([string], (type, engine) => {
    const label = KEY_LABELS.get(type);
    return label ? pem(engine, label) : `Unknown type ${type}`;
  }),
  genCA: fixed([string, integer], (_name, _days, engine) => certificate(engine)),
  genCAWithKey: fixed([string, integer, string], (_name, _days, key, engine) => certificate(engine, key)),
  genSelfSignedCert: fixed([string, any, any, integer], (_name, _ips, _hosts, _days, engine) => certificate(engine)),
  genSelfSignedCertWithKey: fixed([string, any, any, integer, string], (_name, _ips, _hosts, _days, key, engine) =>
    certificate(engine, key),
  ),
  genSignedCert: fixed([string, any, any, integer, any], (_name, _ips, _hosts, _days, _signer, engine) =>
    certificate(engine),
  ),
  genSignedCertWithKey: fixed(
    [string, any, any, integer, any, string],
    (_name, _ips, _hosts, _days, _signer, key, engine) => certificate(engine, key),
  ),
  buildCustomCert: fixed([string, string], (cert, key, engine) =>
    certificate(engine, Buffer.from(key, 'base64').toString(), Buffer.from(cert, 'base64').toString()),
  ),
  encryptAES: fixed([bytes, bytes], (password, plain, engine) => {
    const vector = engine.randomBytes(16);
    const cipher = createCipheriv('aes-256-cbc', Buffer.concat([password], 32), vector);
    return plain.length === 0 ? '' : Buffer.concat([vector, cipher.update(plain), cipher.final()]).toString('base64');
  }),
  decryptAES: fixed([bytes, string], (password, encoded) =>
    encoded === '' ? '' : decrypt(password, Buffer.from(encoded, 'base64')),
  ),
  derivePassword: fixed([integer, string, bytes, bytes, bytes], derivePassword),
};

function pem(engine: Engine, label: string): string {
  const body = engine.randomBytes(768).toString('base64').replace(/.{64}/g, '$&\n');
  return `-----BEGIN ${label}-----\n${body}-----END ${label}-----\n`;
}

function certificate(engine: Engine, key = pem(engine, 'RSA PRIVATE KEY'), cert = pem(engine, 'CERTIFICATE')): Struct {
  return new Struct({ name: 'sprig.certificate' }, dictOf({ Cert: cert, Key: key }));
}

function decrypt(password: Buffer, sealed: Buffer): string {
  try {
    const decipher = createDecipheriv('aes-256-cbc', Buffer.concat([password], 32), sealed.subarray(0, 16));
    return fromBytes(Buffer.concat([decipher.update(sealed.subarray(16)), decipher.final()]));
  } catch {
    throw new Failure('a text cannot be decrypted');
  }
}
