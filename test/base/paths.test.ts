import { expect, test } from 'vitest';
import { foldersUpFrom, nearestTo } from '../../server/src/base/paths';

test.each([
  ['/a/b', ['/a/b', '/a', '/']],
  ['D:/a/b', ['D:/a/b', 'D:/a', 'D:/']],
  ['//server/share/a', ['//server/share/a', '//server/share']],
])('the folders above %s end at its own root', (folder, expected) => {
  expect(foldersUpFrom(folder)).toEqual(expected);
});

test('a path on another drive is the farthest', () => {
  expect(nearestTo('D:/a/b', ['C:/a', 'D:/x/y/z'], (path) => path)).toBe('D:/x/y/z');
});
