import { expect, test } from 'vitest';
import { eventually, startEditor } from './editor';
import { CHART, CLEAN } from './samples';

test('the status says where the deploy method comes from', async () => {
  const annotation = '  annotations: { argocd.argoproj.io/sync-options: Replace=true }\nspec:';
  const files = {
    'a.yaml': CLEAN,
    'set/.mergelint.yaml': 'deploy: server-side\n',
    'set/b.yaml': CLEAN,
    'set/c.yaml': CLEAN.replace('spec:', annotation),
  };
  const editor = await startEditor(files, { settings: { deploy: 'client-side' } });
  const deployOf = async (name) => (await editor.open(name), (await editor.status(name)).deploy);
  expect(await deployOf('a.yaml')).toEqual({ method: 'client-side', source: 'editor' });
  expect(await deployOf('set/b.yaml')).toEqual({ method: 'server-side', source: 'settings-file' });
  expect(await deployOf('set/c.yaml')).toEqual({ method: 'replace', source: 'gitops' });
  expect(editor.received('mergelint/statusChanged')).not.toEqual([]);
});

test('the status names the values in force, which a setting can choose', async () => {
  const editor = await startEditor(CHART);
  const name = 'chart/templates/deployment.yaml';
  await editor.open(name);
  const available = ['chart/values-prod.yaml'];
  expect((await editor.status(name)).chart).toEqual({
    path: 'chart',
    renders: [[], available],
    isChosen: false,
    available,
  });
  editor.configure({ values: { chart: [] } });
  await eventually(async () => (await editor.status(name)).chart).toMatchObject({ renders: [[]], isChosen: true });
  expect(editor.marks('chart/values-prod.yaml')).toEqual(['duplicate-env:2']);
});

test('the status says why a file is not checked, and passes over other YAML', async () => {
  const files = { 'compose.yaml': 'services: {}\n', 'old/app.yaml': CLEAN };
  const editor = await startEditor(files, { settings: { exclude: ['old'] } });
  for (const name of Object.keys(files)) await editor.open(name);
  expect((await editor.status('compose.yaml')).isRelevant).toBe(false);
  expect((await editor.status('old/app.yaml')).notChecked).toEqual(['The `exclude` setting leaves this file out.']);
});

test('a pasted error is explained', async () => {
  const editor = await startEditor();
  const explain = (text) => editor.request('mergelint/explain', { text });
  expect((await explain('.env: duplicate entries for key [name="MODE"]')).codes).toContain('duplicate-env');
  expect(await explain('connection refused')).toBeNull();
});
