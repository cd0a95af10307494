import { join } from 'pathe';
import { expect, test } from 'vitest';
import { write } from '../support/folder';
import { eventually, startEditor } from './editor';
import { CHART, deployment, SERVICE } from './samples';

const PORTS = 'ports:\n  - name: http\n    containerPort: 8080\n  - name: admin\n    containerPort: 9090';
const APP = deployment(`${PORTS}\nlivenessProbe: { httpGet: { port: http } }`);
const FILES = { 'app.yaml': APP, 'net/service.yaml': SERVICE, 'other.yaml': deployment(PORTS, 'other') };

const rename = (editor, name, marked, newName) =>
  editor.request('textDocument/rename', { ...editor.at(name, marked), newName });

test.each(['workspace', 'openFiles'])("a rename reaches unopened files, and no other app's (%s)", async (scope) => {
  const editor = await startEditor(FILES, { settings: { scope } });
  await editor.open('app.yaml');
  expect(await editor.request('textDocument/prepareRename', editor.at('app.yaml', 'name: ht|tp'))).toEqual({
    placeholder: 'http',
    range: { start: { line: 13, character: 20 }, end: { line: 13, character: 24 } },
  });
  const edit = await rename(editor, 'app.yaml', 'name: ht|tp', 'web');
  expect(edit.documentChanges.map(({ textDocument }) => textDocument)).toEqual([
    { uri: editor.uri('app.yaml'), version: 1 },
    { uri: editor.uri('net/service.yaml'), version: null },
  ]);
  await editor.apply(edit);
  expect(editor.text('app.yaml')).toBe(APP.replaceAll(': http', ': web'));
  expect(editor.text('net/service.yaml')).toBe(SERVICE.replace('http', 'web'));
});

test('a quoted name can be renamed from its opening quote, where its finding starts', async () => {
  const editor = await startEditor({ 'app.yaml': APP.replace('name: http', 'name: "http"') });
  await editor.open('app.yaml');
  await editor.apply(await rename(editor, 'app.yaml', 'name: |"http"', 'web'));
  expect(editor.text('app.yaml')).toBe(APP.replace('name: http', 'name: "web"').replace(': http', ': web'));
});

test('a refusal is an error with the reason', async () => {
  const editor = await startEditor(FILES);
  await editor.open('app.yaml');
  await expect(rename(editor, 'app.yaml', 'name: ht|tp', 'admin')).rejects.toThrow(/`admin`.*app\.yaml:16/);
  expect(await editor.request('textDocument/prepareRename', editor.at('app.yaml', '|image'))).toBeNull();
});

test('definition and references cross files, and highlights stay in one', async () => {
  const editor = await startEditor(FILES);
  await editor.open('net/service.yaml');
  await editor.open('app.yaml');
  const places = async (method, params) => (await editor.request(method, params)).map((each) => editor.describe(each));
  expect(await places('textDocument/definition', editor.at('net/service.yaml', '|http'))).toEqual(['app.yaml:14']);
  const onName = editor.at('app.yaml', 'name: |http');
  expect(await places('textDocument/references', { ...onName, context: { includeDeclaration: false } })).toEqual([
    'app.yaml:18',
    'net/service.yaml:9',
  ]);
  expect(await editor.request('textDocument/documentHighlight', onName)).toMatchObject([
    { kind: 3, range: { start: { line: 13 } } },
    { kind: 2, range: { start: { line: 17 } } },
  ]);
});

test('a rename reaches a kustomize patch', async () => {
  const editor = await startEditor({
    'base/app.yaml': APP,
    'base/kustomization.yaml': 'resources: [app.yaml]\n',
    'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: probe.yaml }]\n',
    'prod/probe.yaml': deployment('readinessProbe: { httpGet: { port: http } }').replace(/.*(image|selector).*\n/g, ''),
  });
  await editor.open('prod/probe.yaml');
  await editor.apply(await rename(editor, 'prod/probe.yaml', 'port: |http', 'web'));
  expect(editor.text('prod/probe.yaml')).toContain('port: web');
  expect(editor.text('base/app.yaml')).toContain('name: web');
});

test('in a chart a rename edits the origins, and no plain manifest', async () => {
  const editor = await startEditor({ ...CHART, ...FILES });
  await editor.open('chart/values.yaml');
  await editor.apply(await rename(editor, 'chart/values.yaml', 'portName: |http', 'web'));
  expect(editor.text('chart/values.yaml')).toContain('portName: web');
  expect(editor.text('chart/templates/service.yaml')).toContain('targetPort: web');
  expect(editor.text('net/service.yaml')).toBe(SERVICE);
});

test('an untitled copy of a manifest is renamed on its own', async () => {
  const editor = await startEditor(FILES);
  await editor.open('untitled:Untitled-1', APP);
  await editor.open('app.yaml');
  const urisOf = async (name) =>
    (await rename(editor, name, 'name: |http', 'web')).documentChanges.map(({ textDocument }) => textDocument.uri);
  expect(await urisOf('untitled:Untitled-1')).toEqual(['untitled:Untitled-1']);
  expect(await urisOf('app.yaml')).toEqual([editor.uri('app.yaml'), editor.uri('net/service.yaml')]);
});

test('with no file watching, a rename still reads what is on disk now', async () => {
  const editor = await startEditor(FILES, { capabilities: {} });
  await editor.open('app.yaml');
  await rename(editor, 'app.yaml', 'name: |http', 'web');
  write(join(editor.root, 'net/service.yaml'), `# A new first line.\n${SERVICE}`);
  await editor.apply(await rename(editor, 'app.yaml', 'name: |http', 'web'));
  expect(editor.text('net/service.yaml')).toBe(`# A new first line.\n${SERVICE.replace('http', 'web')}`);
});

test('a name that only another file defines is found from an Ingress', async () => {
  const editor = await startEditor({
    'service.yaml': SERVICE.replace('- port', '- name: web\n      port'),
    'ingress.yaml': `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: api }
spec:
  defaultBackend: { service: { name: api, port: { name: web } } }
`,
  });
  await editor.open('ingress.yaml');
  const [definition] = await editor.request('textDocument/definition', editor.at('ingress.yaml', '|web'));
  expect(editor.describe(definition)).toBe('service.yaml:8');
});

test.each([
  [
    { 'app.yaml': deployment('command: [sh, -c, "ping $DB_HOST ${DB_HOST} $DB_HOSTS"]\nenv:\n  - name: DB_HOST') },
    'DB_|HOST\n',
    ['app.yaml:13', 'app.yaml:13'],
  ],
  [
    {
      'app.yaml': deployment('ports:\n  - { name: http, containerPort: 80 }'),
      'service.yaml': SERVICE.replace('spec:', 'spec'),
    },
    'ht|tp',
    ['service.yaml:9'],
  ],
])('what a rename has to leave is named, and can be opened', async (files, place, lines) => {
  const editor = await startEditor(files);
  editor.answers['window/showMessageRequest'] = ({ actions }) => actions[0];
  await editor.open('app.yaml');
  await editor.request('textDocument/rename', { ...editor.at('app.yaml', place), newName: 'web' });
  await eventually(() =>
    editor.received('mergelint/showPlaces')[0]?.locations.map((each) => editor.describe(each)),
  ).toEqual(lines);
  expect(editor.received('window/showMessageRequest')[0].message).toContain(
    `left there: ${editor.root.split('/').at(-1)}/${lines[0]}.`,
  );
});
