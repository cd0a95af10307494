import { readdirSync, realpathSync } from 'node:fs';
import fc from 'fast-check';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { isInside } from '../../../server/src/base/paths';
import { createNetwork } from '../../../server/src/host/network/network';
import { buildTree } from '../../../server/src/remote/fetch/tree';
import { makeFolder } from '../../support/folder';
import { runs } from '../../support/seed';

const content = Buffer.from('a');

test('links are resolved within the tree, and the others are left out', () => {
  const links = {
    'b/copy': '../dir/f',
    dir: 'a/',
    'a/up': '..',
    around: 'a/up/../a/f',
    absolute: '/a/f',
    loop: 'loop',
    gone: 'x',
  };
  const { files, folderLinks } = buildTree([['a/f', content], ...Object.entries(links)]);
  expect([[...files.keys()], [...folderLinks]]).toEqual([['a/f', 'b/copy'], [['dir', 'a']]]);
});

test("git's own folder and names with a backslash are left out", () => {
  const paths = ['.git/config', 'a/.GIT', '..\\a', '.gitignore'];
  expect([...buildTree(paths.map((path) => [path, content])).files.keys()]).toEqual(['.gitignore']);
});

test.each(['../a', '/a', 'a/../../b', 'a/'.repeat(501)])('a path outside the tree is refused: %#', (path) => {
  expect(() => buildTree([[path, content]])).toThrow(/outside it or too long/);
});

test('copies and folders count towards the limits', () => {
  const copies = Array.from({ length: 300 }, (_, index) => [`copy${index}`, 'large']);
  expect(() => buildTree([['large', Buffer.alloc(1 << 20)], ...copies])).toThrow(/limit of 300 MB or 100,000 files/);
  const deep = Array.from({ length: 1000 }, (_, index) => [`${index}/${'a/'.repeat(100)}f`, content]);
  expect(() => buildTree(deep)).toThrow(/limit of 300 MB or 100,000 files/);
});

test('whatever the links are, all that is stored lies in the tree', async () => {
  const path = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const entries = fc.array(fc.tuple(path('a', 'b', 'c'), fc.oneof(fc.constant(content), path('a', 'b', '..', '.'))));
  const below = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? below(join(folder, entry.name)) : join(folder, entry.name),
    );
  await fc.assert(
    fc.asyncProperty(entries, async (given) => {
      const cache = makeFolder();
      await createNetwork(cache).storeTree(join(cache, 'tree'), buildTree(given));
      expect(below(cache).filter((file) => !isInside(join(cache, 'tree'), realpathSync(file)))).toEqual([]);
    }),
    runs(30),
  );
});
