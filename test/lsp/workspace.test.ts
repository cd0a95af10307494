import { renameSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { expect, test, vi } from 'vitest';
import { createHost } from '../../server/src/host/host';
import { commitAll, git, makeFolder, write } from '../support/folder';
import { eventually, startEditor } from './editor';
import { CHART, CLEAN, DUPLICATE } from './samples';

const FOUND = ['duplicate-env:16'];

test('unopened files are followed as they are made, changed, moved and deleted', async () => {
  const editor = await startEditor({ 'a/app.yaml': DUPLICATE });
  const path = (name) => join(editor.root, name);
  await eventually(() => editor.marks('a/app.yaml')).toEqual(FOUND);
  expect(editor.received('client/registerCapability')[0].registrations[0].method).toBe(
    'workspace/didChangeWatchedFiles',
  );

  write(path('a/new.yaml'), DUPLICATE);
  write(path('a/app.yaml'), CLEAN);
  editor.changedOnDisk('a/new.yaml', 'a/app.yaml');
  await eventually(() => [editor.marks('a/new.yaml'), editor.marks('a/app.yaml')]).toEqual([FOUND, []]);

  renameSync(path('a'), path('b'));
  editor.changedOnDisk('a', 'b');
  await eventually(() => [editor.marks('a/new.yaml'), editor.marks('b/new.yaml')]).toEqual([[], FOUND]);

  for (const [text, marks] of [
    ['b/\n', []],
    ['c/\n', FOUND],
  ]) {
    write(path('.gitignore'), text);
    editor.changedOnDisk('.gitignore');
    await eventually(() => editor.marks('b/new.yaml')).toEqual(marks);
  }

  rmSync(path('b'), { recursive: true });
  editor.changedOnDisk('b');
  await eventually(() => editor.marks('b/new.yaml')).toEqual([]);
});

test("a chart's new values file and changed helper are noticed", async () => {
  const editor = await startEditor({
    ...CHART,
    'chart/templates/_name.tpl': '{{ define "name" }}LOG_LEVEL{{ end }}',
    'chart/templates/deployment.yaml': CHART['chart/templates/deployment.yaml'].replace(
      'LOG_LEVEL',
      '{{ include "name" . }}',
    ),
  });
  await eventually(() => editor.marks('chart/values-prod.yaml')).toEqual(['duplicate-env:2']);
  write(join(editor.root, 'chart/ci/more-values.yaml'), 'extraEnv: [{ name: OTHER }]\n');
  write(join(editor.root, 'chart/templates/_name.tpl'), '{{ define "name" }}OTHER{{ end }}');
  editor.changedOnDisk('chart/ci', 'chart/templates/_name.tpl');
  await eventually(() => editor.marks('chart/ci/more-values.yaml')).toEqual(['duplicate-env:1']);
  await eventually(() => editor.marks('chart/values-prod.yaml')).toEqual([]);
});

test('an open values file is checked with its chart once a new Application names it', async () => {
  const { 'chart/values-prod.yaml': values, ...chart } = CHART;
  const editor = await startEditor({ ...chart, 'env/prod.yaml': values }, { settings: { scope: 'openFiles' } });
  await editor.open('env/prod.yaml');
  // Finding references waits for the walk of the workspace.
  await editor.open('plain.yaml', 'apiVersion: v1\nkind: Pod\nspec: { containers: [{ env: [{ name: MODE }] }] }\n');
  await editor.request('textDocument/references', { ...editor.at('plain.yaml', 'MO|DE'), context: {} });
  write(
    join(editor.root, 'app.yaml'),
    'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: shop }\n' +
      'spec: { source: { path: chart, helm: { valueFiles: [/env/prod.yaml] } } }\n',
  );
  editor.changedOnDisk('app.yaml');
  await eventually(() => editor.marks('env/prod.yaml')).toEqual(['duplicate-env:2']);
});

test('slow background work shows progress, and does not delay an open file', async () => {
  const real = createHost();
  let finishWalk;
  const walked = new Promise((resolve) => (finishWalk = resolve));
  const host = { ...real, walk: (folder) => walked.then(() => real.walk(folder)) };
  const editor = await startEditor({ 'a.yaml': DUPLICATE, 'b.yaml': DUPLICATE }, { host });
  await editor.open('a.yaml');
  expect([editor.marks('a.yaml'), editor.marks('b.yaml')]).toEqual([FOUND, []]);
  const kinds = () => editor.received('$/progress').map(({ value }) => value.kind);
  await eventually(kinds).toContain('begin');
  finishWalk();
  await eventually(() => editor.marks('b.yaml')).toEqual(FOUND);
  await eventually(() => kinds().at(-1)).toBe('end');
});

test('each folder has its own settings, and folders come and go', async () => {
  const editor = await startEditor({ 'app.yaml': DUPLICATE });
  const second = { uri: editor.uri(`../${makeFolder({ 'app.yaml': DUPLICATE }).split('/').at(-1)}`), name: 'second' };
  editor.answers['workspace/configuration'] = ({ items }) =>
    items.map(({ scopeUri }) => (scopeUri === second.uri ? { deploy: 'server-side' } : {}));
  const severities = () => ['app.yaml', `${second.uri}/app.yaml`].map((name) => editor.diagnostics(name)[0]?.severity);
  editor.notify('workspace/didChangeWorkspaceFolders', { event: { added: [second], removed: [] } });
  await eventually(severities).toEqual([2, 1]);
  editor.notify('workspace/didChangeWorkspaceFolders', { event: { added: [], removed: [second] } });
  await eventually(severities).toEqual([2, undefined]);
});

test('settings apply without a restart', async () => {
  const editor = await startEditor({ 'open.yaml': DUPLICATE, 'closed.yaml': DUPLICATE });
  await editor.open('open.yaml');
  const severities = () => ['open.yaml', 'closed.yaml'].map((name) => editor.diagnostics(name)[0]?.severity);
  for (const [settings, expected] of [
    [{ deploy: 'server-side' }, [1, 1]],
    [{ scope: 'openFiles' }, [2, undefined]],
    [{ rules: { 'duplicate-env': 'info' }, deploy: '' }, [3, 3]],
    [{ exclude: ['open.yaml'] }, [undefined, 2]],
  ]) {
    editor.configure(settings);
    await eventually(severities).toEqual(expected);
  }
});

test('a finding that the settings turn off never shows', async () => {
  const prepare = (editor) => {
    editor.answers['workspace/configuration'] = async ({ items }) => {
      // A round trip lets the server see the open file before it has the settings.
      await editor.request('mergelint/unknown').catch(() => {});
      return items.map(() => ({ rules: { 'duplicate-env': 'off' } }));
    };
  };
  const editor = await startEditor({ 'app.yaml': DUPLICATE }, { prepare });
  await editor.open('app.yaml');
  expect(editor.publications('app.yaml').flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
});

test.each([
  ['cannot be asked', { capabilities: {} }],
  ['never answers', { prepare: (editor) => (editor.answers['workspace/configuration'] = () => new Promise(() => {})) }],
  ['answers null', { prepare: (editor) => (editor.answers['workspace/configuration'] = () => [null, null]) }],
])('a client that %s can still give settings', async (_, options) => {
  const initialize = { initializationOptions: { deploy: 'server-side' } };
  const editor = await startEditor({ 'app.yaml': DUPLICATE }, { ...options, initialize });
  await editor.open('app.yaml');
  expect(editor.diagnostics('app.yaml')[0].severity).toBe(1);
  editor.notify('workspace/didChangeConfiguration', { settings: { mergelint: { deploy: 'replace' } } });
  await eventually(() => editor.diagnostics('app.yaml')[0].severity).toBe(2);
});

test('a bad editor setting is reported once, and the others hold', async () => {
  const editor = await startEditor({ 'app.yaml': DUPLICATE }, { settings: { deploy: 'ftp' } });
  await editor.open('app.yaml');
  editor.configure({ deploy: 'ftp', rules: { 'duplicate-env': 'off' } });
  await eventually(() => editor.marks('app.yaml')).toEqual([]);
  expect(editor.received('window/showMessage')).toEqual([
    { type: 2, message: expect.stringContaining('`mergelint.deploy`') },
  ]);
});

test('.mergelint.yaml applies as it is typed, and a fault in it is shown there', async () => {
  const editor = await startEditor({ 'app.yaml': DUPLICATE, '.mergelint.yaml': 'deploy: ftp\n' });
  await editor.open('app.yaml');
  await editor.open('.mergelint.yaml');
  expect(editor.marks('.mergelint.yaml')).toEqual(['not-checked:1']);
  expect((await editor.status('app.yaml')).notChecked).toEqual([expect.stringContaining('.mergelint.yaml: `deploy`')]);
  await editor.replace('.mergelint.yaml', 'ftp', 'server-side');
  expect(editor.marks('.mergelint.yaml')).toEqual([]);
  expect(editor.diagnostics('app.yaml')[0].severity).toBe(1);
});

test('the baseline follows checkouts and its setting', async () => {
  const root = makeFolder({ 'app.yaml': DUPLICATE });
  commitAll(root);
  git(root, 'tag', 'deployed');
  write(join(root, 'app.yaml'), CLEAN);
  commitAll(root);
  const editor = await startEditor({}, { root });
  await editor.open('app.yaml');
  await eventually(async () => (await editor.status('app.yaml')).baseline).toBe('HEAD');
  expect(editor.marks('app.yaml')).toEqual([]);

  git(root, 'checkout', '--quiet', 'deployed');
  editor.changedOnDisk('app.yaml');
  await eventually(() => editor.marks('app.yaml')).toEqual(['deploy-diverges:14']);
  editor.configure({ baseline: '' });
  await eventually(() => editor.marks('app.yaml')).toEqual([]);
  editor.configure({ baseline: 'absent' });
  await eventually(async () => (await editor.status('app.yaml')).notes).toEqual([
    expect.stringContaining('`absent` is not a commit'),
  ]);
});

test('a repository inside the folder has its own baseline', async () => {
  const root = makeFolder({ 'shop/app.yaml': DUPLICATE });
  commitAll(join(root, 'shop'));
  write(join(root, 'shop/app.yaml'), CLEAN);
  const editor = await startEditor({}, { root });
  await eventually(() => editor.marks('shop/app.yaml')).toEqual(['deploy-diverges:14']);
});

test("a build's output starts no work", async () => {
  const root = makeFolder({ 'app.yaml': DUPLICATE });
  commitAll(root);
  const real = createHost();
  const host = { ...real, run: vi.fn(real.run), walk: vi.fn(real.walk), watch: () => () => {} };
  const editor = await startEditor({}, { root, host });
  await editor.open('app.yaml');
  // Fixing all waits for any walk, and for git.
  const fixAll = () => editor.actions('app.yaml', '|MODE', ['source.fixAll']);
  await fixAll();
  expect(host.walk).toHaveBeenCalled();
  vi.clearAllMocks();
  write(join(root, 'out/main.o'), '');
  editor.changedOnDisk('out/main.o');
  await fixAll();
  expect([host.run.mock.calls, host.walk.mock.calls]).toEqual([[], []]);
});

test('an untrusted workspace runs no program, and says what is off', async () => {
  const root = makeFolder({ 'app.yaml': DUPLICATE, 'kustomization.yaml': 'resources: [app.yaml]\n' });
  commitAll(root);
  const host = { ...createHost(), run: vi.fn(), runOnCopy: vi.fn() };
  const editor = await startEditor({}, { root, host, initialize: { initializationOptions: { untrusted: true } } });
  await editor.open('app.yaml');
  await eventually(() => editor.marks('kustomization.yaml')).toEqual(['not-checked:1']);
  expect(editor.marks('app.yaml')).toEqual(FOUND);
  const status = await editor.status('app.yaml');
  expect([status.baselineFault, status.notes]).toEqual(['untrusted', [expect.stringContaining('not trusted')]]);
  expect(JSON.stringify([status, editor.messages])).not.toContain('installed');
  expect([host.run.mock.calls, host.runOnCopy.mock.calls]).toEqual([[], []]);
});

test('an edit to a CRD reaches other files, and an edit beside it does not', async () => {
  const crd = (listType) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: { kind: Widget }
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            tags: { type: array, x-kubernetes-list-type: ${listType}, items: { type: string } }
`;
  const install = (listType, comment) => `${crd(listType)}---\n${CLEAN}# ${comment}\n`;
  const widget = 'apiVersion: example.com/v1\nkind: Widget\ntags: [a, a]\n';
  const editor = await startEditor({
    'install.yaml': install('atomic', 0),
    'widget.yaml': widget,
    'app.yaml': DUPLICATE,
  });
  for (const name of ['install.yaml', 'widget.yaml', 'app.yaml']) await editor.open(name);
  const retype = async (text) => {
    editor.splice('install.yaml', 0, editor.text('install.yaml').length, text);
    await editor.status('install.yaml');
  };

  await retype(install('set', 1));
  await eventually(() => editor.marks('widget.yaml')).toEqual(['duplicate-entry:3']);
  await retype(install('set', 2));
  const { length } = editor.publications('app.yaml');
  await retype(install('set', 3));
  expect(editor.publications('app.yaml')).toHaveLength(length);
  await retype(install('atomic', 3));
  await eventually(() => editor.marks('widget.yaml')).toEqual([]);
});
