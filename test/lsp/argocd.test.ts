import { rmSync } from 'node:fs';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { chart, envChart } from '../support/declarations';
import { write } from '../support/folder';
import { container } from '../support/manifests';
import { eventually, startEditor } from './editor';

const set = (generator, helm) => `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: shop }
spec:
  goTemplate: true
  generators:
    - ${generator}
  template:
    metadata: { name: 'shop-{{ .name | default .path.basename }}' }
    spec:
      source:
        path: api
        helm:
          ${helm}
`;

test('a folder that a git generator matches is followed as it comes and goes', async () => {
  const editor = await startEditor({
    ...envChart(),
    'set.yaml': set(
      'git: { directories: [{ path: envs/* }] }',
      "valuesObject: { env: [{ name: '{{ .path.basename }}' }] }",
    ),
    'envs/B/notes.yaml': '',
  });
  await editor.open('set.yaml');
  expect(editor.marks('set.yaml')).toEqual([]);
  write(join(editor.root, 'envs/A/notes.yaml'), '');
  editor.changedOnDisk('envs/A/notes.yaml');
  await eventually(() => editor.marks('set.yaml')).toEqual(['duplicate-env:14']);
  rmSync(join(editor.root, 'envs/A'), { recursive: true });
  editor.changedOnDisk('envs/A');
  await eventually(() => editor.marks('set.yaml')).toEqual([]);
});

test('a file that a git generator matches is followed as it is made and changed', async () => {
  const editor = await startEditor({
    ...envChart(),
    'set.yaml': set("git: { files: [{ path: 'envs/*.json' }] }", "valuesObject: { env: [{ name: '{{ .key }}' }] }"),
  });
  await editor.open('set.yaml');
  for (const [key, marks] of [
    ['A', ['duplicate-env:1']],
    ['B', []],
  ]) {
    write(join(editor.root, 'envs/a.json'), JSON.stringify({ name: 'a', key }));
    editor.changedOnDisk('envs/a.json');
    await eventually(() => editor.marks('envs/a.json')).toEqual(marks);
  }
});

test("a rename goes from a generator's element to the template's values", async () => {
  const template = container(`ports: [{ name: {{ .Values.port }}, containerPort: 80 }]
livenessProbe: { httpGet: { port: {{ .Values.probe }} } }`);
  const text = set(
    'list: { elements: [{ name: a, port: http }] }',
    'values: |\n            port: {{ .port }}\n            probe: http',
  );
  const editor = await startEditor({ ...chart('api', { 'app.yaml': template }), 'set.yaml': text });
  await editor.open('set.yaml');
  await editor.apply(
    await editor.request('textDocument/rename', { ...editor.at('set.yaml', 'port: ht|tp'), newName: 'web' }),
  );
  expect(editor.text('set.yaml')).toBe(text.replaceAll('http', 'web'));
});

test('a rename is refused where it would leave another Application behind', async () => {
  const template = container(`ports: [{ name: {{ .Values.port }}, containerPort: 80 }]
livenessProbe: { httpGet: { port: {{ .Values.probe }} } }`);
  const elements = '[{ name: a, port: http }, { name: b, port: HTTP }]';
  const text = set(`list: { elements: ${elements} }`, "valuesObject: { port: '{{ lower .port }}', probe: http }");
  const editor = await startEditor({ ...chart('api', { 'app.yaml': template }), 'set.yaml': text });
  await editor.open('set.yaml');
  const rename = editor.request('textDocument/rename', { ...editor.at('set.yaml', 'probe: ht|tp'), newName: 'web' });
  await expect(rename).rejects.toThrow(/set\.yaml:7/);
});
