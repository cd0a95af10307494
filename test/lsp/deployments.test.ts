import { expect, test } from 'vitest';
import { application, fluxKustomization, object, remoteRelease } from '../support/declarations';
import { commitAll, makeFolder } from '../support/folder';
import { eventually, FULL_CLIENT, startEditor } from './editor';
import { CHART, DUPLICATE } from './samples';

const extraEnv = [{ name: 'LOG_LEVEL', value: 'debug' }];
const FILES = {
  ...CHART,
  'sync.yaml': fluxKustomization('apps', 'apps'),
  'apps/app.yaml': DUPLICATE,
  'apps/far.yaml':
    remoteRelease('far') +
    object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', {
      spec: { url: 'https://charts.example.invalid' },
    }),
  'argo.yaml':
    application('first', { path: 'chart' }) +
    application('second', { path: 'chart', helm: { valuesObject: { extraEnv } } }),
};

async function start(options = {}) {
  const root = makeFolder(FILES);
  commitAll(root);
  const editor = await startEditor({}, { root, ...options });
  const rows = () => editor.request('mergelint/deployments');
  await eventually(
    async () => (await rows()).filter(({ state, hasBaseline }) => state !== 'pending' && hasBaseline).length,
  ).toBe(5);
  const run = async (command, name) => {
    const { id, label, location } = (await rows()).find((row) => row.label === name);
    return editor.run({ command, arguments: [{ uri: location.uri, deployment: id, label }] });
  };
  return { editor, rows, run };
}

test('the rows are those of `list`, with their findings', async () => {
  const { editor, rows } = await start();
  const byLabel = Object.fromEntries((await rows()).map((row) => [row.label, row]));
  expect(byLabel).toMatchObject({
    apps: { state: 'checked', tool: 'flux', findings: { error: 1, warning: 0, info: 0 } },
    far: { state: 'not-checked', parent: byLabel.apps.id, needsFetch: true, reason: expect.stringContaining('fetch') },
    first: { state: 'checked', needsFetch: false, findings: { warning: 0 } },
    second: { findings: { warning: 1 } },
    'chart (values-prod.yaml)': { tool: 'helm' },
  });
  expect(editor.describe(byLabel.second.location)).toBe('argo.yaml:4');
});

test('the status names the deployments that read a file', async () => {
  const { editor } = await start();
  const readersOf = async (name) => {
    await editor.open(name);
    return (await editor.status(name)).deployments.map(({ label }) => label).sort();
  };
  expect(await readersOf('apps/app.yaml')).toEqual(['apps']);
  expect(await readersOf('chart/values-prod.yaml')).toEqual(['chart (values-prod.yaml)']);
  expect(await readersOf('chart/values.yaml')).toEqual(['chart (values-prod.yaml)', 'first', 'second']);
});

test('a row shows its render, also where that is no chart', async () => {
  const { editor, run } = await start();
  const { uri } = await run('mergelint.openRender', 'apps');
  expect(await editor.preview(uri)).toMatch(
    /^# mergelint render --deployment \S+apps\n[^]*# Source: apps\/app.yaml\n[^]*MODE/,
  );
});

test("the render of a finding is its own deployment's, and its message counts the preview's lines", async () => {
  const { editor } = await start();
  await editor.open('argo.yaml');
  const { uri } = await editor.run((await editor.action('argo.yaml', 'LOG_|LEVEL', 'Show the rendered chart')).command);
  expect(await editor.preview(uri)).toMatch(/^# mergelint render --deployment \S+second\n[^]*value: debug/);
  await eventually(() => editor.diagnostics(uri).length).toBe(1);
  const [{ message, range }] = editor.diagnostics(uri);
  expect(message).toContain(`line ${range.start.line + 1} wins`);
});

test('a row shows what changed since the baseline, as one diff where the client has no view for two', async () => {
  const { editor, run } = await start({ capabilities: { ...FULL_CLIENT, experimental: {} } });
  await editor.open('chart/values.yaml');
  await editor.replace('chart/values.yaml', 'info', 'trace');
  const { uri } = await run('mergelint.openChanges', 'first');
  expect((await editor.preview(uri)).match(/^[-+] .*/gm).map((line) => line.replace(/ +/, ' '))).toEqual([
    '- value: info',
    '+ value: trace',
  ]);
});

test('a row asks before it downloads, for its own source alone', async () => {
  const { editor, run } = await start();
  await run('mergelint.fetch', 'first');
  expect(editor.received('window/showMessage')).toMatchObject([{ message: 'There is nothing to download.' }]);
  await run('mergelint.fetch', 'far');
  expect(editor.received('window/showMessageRequest').map(({ message }) => message)).toContain(
    'Download 1 chart from charts.example.invalid?',
  );
});

test('a render says that the schema refuses its values', async () => {
  const editor = await startEditor({
    ...CHART,
    'chart/values.schema.json': '{ "properties": { "logLevel": { "type": "number" } } }',
  });
  await editor.open('chart/values.yaml');
  const { uri } = await editor.run({
    command: 'mergelint.openRender',
    arguments: [{ uri: editor.uri('chart/values.yaml') }],
  });
  expect(await editor.preview(uri)).toMatch(/\n# Helm refuses these values.*chart\/values.yaml:1: .*`logLevel`/);
});
