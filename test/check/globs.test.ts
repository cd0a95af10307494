import { expect, test } from 'vitest';
import { NO_FILES } from '../../server/src/base/files';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { settingsFor } from '../../server/src/settings/settings-in-force';

test.each([
  [['a'], 'x/a/b.yaml', 'ab/c.yaml'],
  [['a/'], 'x/a', 'A/b.yaml'],
  [['./a'], 'a/b.yaml', 'x/a/b.yaml'],
  [['.\\a\\b'], 'a/b/c.yaml', 'ab/c.yaml'],
  [['a/**'], 'a', 'x/a/b.yaml'],
  [['*.{yaml,yml}'], 'x/.a.yml', 'a.json'],
  [['{a,b/c}'], 'a/d.yaml', 'x/a/d.yaml'],
  [['@(a|b)/*'], 'b/c.yaml', 'c/c.yaml'],
  [['*(a|b)'], 'b/c.yaml', 'web/c.yaml'],
  [['[id]'], '[id]/a.yaml', 'id/a.yaml'],
  [['#a', '', '/'], '#a', 'a/b.yaml'],
  [['a', '!a/b/keep.yaml'], 'a/b/other.yaml', 'a/b/keep.yaml'],
])('%j matches %s, and not %s', (exclude, ...paths) => {
  const editorSettings = { folder: '/repo', settings: { exclude } };
  const sources = { documents: new DocumentCache(), files: NO_FILES, editorSettings };
  expect(paths.map((path) => settingsFor(sources, `/repo/${path}`).isExcluded)).toEqual([true, false]);
});
