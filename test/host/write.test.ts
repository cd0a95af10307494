import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join, resolve } from 'pathe';
import { expect, test } from 'vitest';
import { createHost } from '../../server/src/host/host';
import { DUPLICATE, project } from '../cli/run';
import { makeFolder } from '../support/folder';

const isWindows = process.platform === 'win32';
const read = (...path) => fs.readFileSync(join(...path), 'utf8');
const { write } = createHost();

// A limit on the size of files makes the system write short, as a full disk does.
test.skipIf(isWindows)('a short write leaves the old file and no other, and exits 2', () => {
  const text = `${DUPLICATE}${'# filler\n'.repeat(5000)}`.replace('fast', 'safe');
  const folder = makeFolder({ 'a.yaml': text });
  const args = [
    '-c',
    'ulimit -f 16; exec "$@"',
    '-',
    process.execPath,
    resolve('dist/mergelint.js'),
    'fix',
    '--unsafe',
  ];
  const { status, stderr } = spawnSync('bash', args, { cwd: folder, encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, 'mergelint: a.yaml: The file cannot be written (EFBIG).\n']);
  expect([fs.readdirSync(folder), read(folder, 'a.yaml')]).toEqual([['a.yaml'], text]);
});

test.skipIf(isWindows)('the mode, the owner, the encoding and a link to the file are kept', async () => {
  const root = makeFolder({ 'a.yaml': Buffer.from('\uFEFFold', 'utf16le') });
  const file = join(root, 'a.yaml');
  fs.symlinkSync('a.yaml', join(root, 'link.yaml'));
  if (process.getuid() === 0) fs.chownSync(file, 1234, 4321);
  fs.chmodSync(file, 0o776);
  const { mode, uid, gid } = fs.statSync(file);
  await write(join(root, 'link.yaml'), 'new', { was: 'old', within: root });
  expect(fs.statSync(file)).toMatchObject({ mode, uid, gid });
  expect(fs.readFileSync(file, 'utf16le')).toBe('\uFEFFnew');
});

test.each([
  ['changed', { 'a.yaml': 'saved' }, 'old'],
  ['made', { 'a.yaml': 'saved' }, undefined],
  ['deleted', {}, 'old'],
])('a file that was %s since it was read is left alone', async (_, files, was) => {
  const within = makeFolder(files);
  await expect(write(join(within, 'a.yaml'), 'new', { was, within })).rejects.toThrow('changed after it was read');
  expect(Object.fromEntries(fs.readdirSync(within).map((name) => [name, read(within, name)]))).toEqual(files);
});

test('fix names a file that was saved while it worked, and exits 2', async () => {
  const files = project({ 'a.yaml': DUPLICATE });
  const host = createHost();
  host.write = (...args) => {
    files.write('a.yaml', `${DUPLICATE}# saved\n`);
    return write(...args);
  };
  const { status, stderr } = await files.run('fix --unsafe', { host });
  expect([status, files.read('a.yaml')]).toEqual([2, `${DUPLICATE}# saved\n`]);
  expect(stderr).toContain('a.yaml: The file changed after it was read');
});

test.skipIf(isWindows).each([
  ['a linked file', 'link.yaml', 'a.yaml', 'old'],
  ['a linked folder', 'folder/a.yaml', 'a.yaml', 'old'],
  ['a new file in a linked folder', 'folder/new/b.yaml', 'new/b.yaml', undefined],
])('nothing outside is written through %s', async (_, path, target, was) => {
  const [within, outside] = [makeFolder(), makeFolder({ 'a.yaml': 'old' })];
  fs.symlinkSync(join(outside, 'a.yaml'), join(within, 'link.yaml'));
  fs.symlinkSync(outside, join(within, 'folder'));
  await expect(write(join(within, path), 'new', { was, within })).rejects.toThrow(join(outside, target));
  expect([fs.readdirSync(outside), read(outside, 'a.yaml')]).toEqual([['a.yaml'], 'old']);
});

test('a repository may be reached through a link, and a new file gets its folders', async () => {
  const [root, within] = [makeFolder(), join(makeFolder(), 'link')];
  fs.symlinkSync(root, within, 'junction');
  await write(join(within, 'new/a.yaml'), 'new', { was: undefined, within });
  expect(read(root, 'new/a.yaml')).toBe('new');
});
