import { rmSync } from 'node:fs';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { envChart } from '../support/declarations';
import { write } from '../support/folder';
import { eventually, startEditor } from './editor';

const HELMFILE = `environments:
  prod: { values: ['env/*.yaml'] }
---
releases:
  - { name: api, chart: ./api, missingFileHandler: Warn, values: [values.yaml.gotmpl, local.yaml] }
`;
const FILES = {
  ...envChart(),
  'helmfile.yaml': HELMFILE,
  'env/1.yaml': 'key: B\n',
  'values.yaml.gotmpl': 'env:\n  - name: {{ .Values.key }}\n  - name: C\n',
};

test('a template, the values that it reads and the helmfile are checked as they are typed', async () => {
  const editor = await startEditor(FILES);
  for (const [name, old, text] of [
    ['values.yaml.gotmpl', 'name: C', 'name: A'],
    ['env/1.yaml', 'key: B', 'key: A'],
  ]) {
    await editor.open(name);
    await editor.replace(name, old, text);
    await eventually(() => editor.marks(name)).toEqual([expect.stringContaining('duplicate-env')]);
    await editor.replace(name, text, old);
    await eventually(() => editor.marks(name)).toEqual([]);
  }
  await editor.open('helmfile.yaml');
  await editor.replace('helmfile.yaml', 'local.yaml', '{ env: [{ name: A }] }');
  await eventually(() => editor.marks('helmfile.yaml')).toEqual(['duplicate-env:5']);
});

test.each([
  ['env/2.yaml', 'key: A\n'],
  ['local.yaml', 'env: [{ name: A }]\n'],
  ['more/helmfile.yaml.gotmpl', 'releases: [{ name: b, chart: ../api, values: [{ env: [{ name: A }] }] }]\n'],
])('%s is followed as it comes and goes', async (name, text) => {
  const editor = await startEditor(FILES);
  await editor.open('helmfile.yaml');
  write(join(editor.root, name), text);
  editor.changedOnDisk(name);
  await eventually(() => editor.marks(name)).toEqual(['duplicate-env:1']);
  rmSync(join(editor.root, name));
  editor.changedOnDisk(name);
  await eventually(() => editor.marks(name)).toEqual([]);
});

test('a `ref+` that is typed into a plain values file hides its value', async () => {
  const editor = await startEditor({ ...FILES, 'local.yaml': 'env: [{ name: ref-x://a }, { name: ref-x://a }]\n' });
  await editor.open('local.yaml');
  await eventually(() => editor.marks('local.yaml')).toEqual(['duplicate-env:1']);
  await editor.replace('local.yaml', 'ref-x://a }, { name: ref-x', 'ref+x://a }, { name: ref+x');
  await eventually(() => editor.marks('local.yaml')).toEqual(['not-checked:1', 'not-checked:1']);
});
