import { expect, test } from 'vitest';
import { commitAll, makeFolder } from '../support/folder';
import { eventually, FULL_CLIENT, startEditor } from './editor';
import { CHART, CLEAN, deployment, DUPLICATE, SERVICE } from './samples';

const ON_KEY = 'name: |MODE';

async function opened(text, options) {
  const editor = await startEditor({ 'app.yaml': text }, options);
  await editor.open('app.yaml');
  return editor;
}

test('an unsafe fix says so, and once it is saved offers its rollout command for copying', async () => {
  const editor = await opened(DUPLICATE);
  const actions = await editor.actions('app.yaml', ON_KEY);
  expect(actions.map(({ title, isPreferred }) => [title, isPreferred])).toEqual([
    ['Remove the earlier entry, which has no effect (unsafe unless you apply server-side)', true],
    [expect.stringMatching(/^Rename .*MODE_2.* \(unsafe unless/), undefined],
    [expect.stringMatching(/^Remove this entry.* \(unsafe unless/), undefined],
    ['Suppress duplicate-env here', undefined],
  ]);
  const [{ edit, command }] = actions;
  expect(edit.documentChanges[0].textDocument.version).toBe(1);
  await editor.apply(edit);
  expect(editor.text('app.yaml')).toBe(CLEAN);

  editor.answers['window/showMessageRequest'] = ({ actions: [copy] }) => copy;
  await editor.run(command);
  // Until the fix is saved, the command would deploy the old text.
  await eventually(() => editor.received('window/showMessage')[0]?.message).toContain('Save the file');
  expect(JSON.stringify(editor.messages)).not.toContain('--force-conflicts');
  editor.save('app.yaml');
  const text = 'kubectl apply --server-side --force-conflicts -f app.yaml';
  await eventually(() => editor.received('mergelint/copy')).toEqual([{ text }]);
  await eventually(() => editor.received('window/showMessage').at(-1).message).toContain(text);
  // Equal words make the editor replace the notice.
  const [first, second] = editor.received('window/showMessageRequest');
  expect(second).toEqual(first);
});

test('a client with no clipboard is told the step', async () => {
  const editor = await opened(DUPLICATE, { capabilities: {} });
  await editor.run((await editor.action('app.yaml', ON_KEY, 'Remove the earlier')).command);
  expect(editor.received('window/showMessage')[0].message).toContain('--server-side --force-conflicts');
});

test('a fix is safe where the deploy is server-side', async () => {
  const editor = await opened(DUPLICATE, { settings: { deploy: 'server-side' } });
  const { title, command } = await editor.action('app.yaml', ON_KEY, 'Remove the earlier');
  expect([title, command]).toEqual(['Remove the earlier entry, which has no effect', undefined]);
});

test('an invented name is a placeholder only for a client that takes snippets', async () => {
  const workspace = { workspaceEdit: { documentChanges: true, snippetEditSupport: true } };
  const editsFor = async (capabilities) => {
    const editor = await opened(DUPLICATE.replaceAll('MODE', '$MODE'), { capabilities });
    return (await editor.action('app.yaml', 'name: |$MODE', 'Rename')).edit.documentChanges[0].edits;
  };
  expect(await editsFor({ workspace })).toMatchObject([{ snippet: { value: '            - name: ${1:\\$MODE_2}' } }]);
  expect(await editsFor(FULL_CLIENT)).toMatchObject([{ newText: '$MODE_2' }]);
});

test('suppressing clears the finding', async () => {
  const editor = await opened(DUPLICATE);
  await editor.apply((await editor.action('app.yaml', ON_KEY, 'Suppress')).edit);
  expect(editor.text('app.yaml')).toContain('# mergelint: ignore duplicate-env');
  expect(editor.diagnostics('app.yaml')).toEqual([]);
});

test('fixes are offered on the line of a finding and on the faded entry, and nowhere else', async () => {
  const editor = await opened(DUPLICATE);
  expect(await editor.actions('app.yaml', '|- name: MODE')).toHaveLength(4);
  expect(await editor.actions('app.yaml', 'value: |fast')).toHaveLength(4);
  expect(await editor.actions('app.yaml', '|image')).toEqual([]);
  expect(await editor.actions('app.yaml', ON_KEY, ['refactor'])).toEqual([]);
});

test.each(['source', 'source.fixAll', 'source.fixAll.mergelint'])('%s makes one small edit a fix', async (kind) => {
  const editor = await opened(`${DUPLICATE}---\n${SERVICE}---\n${DUPLICATE}`, { settings: { deploy: 'replace' } });
  const [{ edit, ...action }, ...others] = await editor.actions('app.yaml', ON_KEY, [kind]);
  expect([action.kind, others]).toEqual(['source.fixAll.mergelint', []]);
  expect(edit.documentChanges[0].edits.map(({ newText }) => newText)).toEqual(['', '']);
  await editor.apply(edit);
  expect(editor.text('app.yaml')).toBe(`${CLEAN}---\n${SERVICE}---\n${CLEAN}`);
});

test('fixing all leaves unsafe fixes, and other files, alone', async () => {
  const editor = await opened(DUPLICATE);
  expect(await editor.actions('app.yaml', ON_KEY, ['source.fixAll'])).toEqual([]);

  const twice = (name) => `extraEnv:\n  - { name: ${name} }\n  - { name: ${name} }\n`;
  const files = { ...CHART, 'chart/values-prod.yaml': twice('A'), 'chart/values-test.yaml': twice('B') };
  const charts = await startEditor(files, { settings: { deploy: 'server-side' } });
  await charts.open('chart/values-prod.yaml');
  await charts.apply((await charts.actions('chart/values-prod.yaml', '|A', ['source.fixAll']))[0].edit);
  expect(charts.text('chart/values-prod.yaml')).toBe('extraEnv:\n  - { name: A }\n');
  expect(charts.marks('chart/values-test.yaml')).toEqual(['duplicate-env:3']);
});

test('a fix in a values file clears the finding of the render', async () => {
  const editor = await startEditor(CHART);
  await editor.open('chart/values-prod.yaml');
  await editor.apply((await editor.action('chart/values-prod.yaml', '|LOG_LEVEL', 'Rename')).edit);
  expect(editor.text('chart/values-prod.yaml')).toBe('extraEnv:\n  - name: LOG_LEVEL_2\n    value: debug\n');
  expect(editor.marks('chart/values-prod.yaml')).toEqual([]);
});

test('fixing a committed duplicate leaves a warning with a command to copy and a deploy preview', async () => {
  const root = makeFolder({ 'app.yaml': DUPLICATE });
  commitAll(root);
  const editor = await startEditor({}, { root });
  await editor.open('app.yaml');
  await editor.apply((await editor.action('app.yaml', ON_KEY, 'Remove the earlier')).edit);
  await eventually(() => editor.marks('app.yaml')).toEqual(['deploy-diverges:14']);

  expect(JSON.stringify(await editor.actions('app.yaml', ON_KEY))).not.toContain('--force-conflicts');
  editor.save('app.yaml');
  await editor.run((await editor.action('app.yaml', ON_KEY, 'Copy the rollout')).command);
  expect(editor.received('mergelint/copy')[0].text).toMatch(/^kubectl apply --server-side/);

  await editor.run((await editor.action('app.yaml', ON_KEY, 'Compare what is written')).command);
  const [{ left, right, title }] = editor.received('mergelint/showDiff');
  expect(title).toContain('Deployment/api');
  expect(await editor.preview(left)).toContain('name: MODE');
  expect(await editor.preview(right)).toContain('image: app:1');
  expect(editor.text(right)).not.toContain('MODE');

  commitAll(root);
  await eventually(() => editor.marks('app.yaml')).toEqual([]);
});

test('a client with no diff view gets the deploy preview as one document', async () => {
  const root = makeFolder({ 'app.yaml': DUPLICATE });
  commitAll(root);
  const editor = await startEditor({}, { root, capabilities: { ...FULL_CLIENT, experimental: {} } });
  await editor.open('app.yaml', CLEAN);
  await eventually(() => editor.marks('app.yaml')).toEqual(['deploy-diverges:14']);
  await editor.run((await editor.action('app.yaml', ON_KEY, 'Compare')).command);
  expect(await editor.preview(editor.received('window/showDocument')[0].uri)).toMatch(/^- +- name: MODE$/m);
});

test('a repeat behind switches can be previewed, and its values saved without overwriting any', async () => {
  const name = 'chart/templates/deployment.yaml';
  const guarded = (guard) => `  {{- if .Values.${guard} }}\n  - name: MODE\n  {{- end }}`;
  const editor = await startEditor({
    'chart/Chart.yaml': CHART['chart/Chart.yaml'],
    'chart/values.yaml': 'fast: false\nsafe: false\n',
    'chart/ci/duplicate-mode-values.yaml': 'fast: true\n',
    [name]: deployment(`env:\n${guarded('fast')}\n${guarded('safe')}`),
  });
  await editor.open(name);
  await eventually(() => editor.marks(name)).toEqual(['duplicate-when-enabled:18']);

  const { uri } = await editor.run((await editor.action(name, ON_KEY, 'with these values')).command);
  expect((await editor.preview(uri)).match(/name: MODE/g)).toHaveLength(2);

  const [create, fill] = (await editor.action(name, ON_KEY, 'Save these values')).edit.documentChanges;
  expect(create).toEqual({ kind: 'create', uri: editor.uri('chart/ci/duplicate-mode-2-values.yaml') });
  await editor.open(create.uri, fill.edits[0].newText);
  await eventually(() => editor.marks(name)).toEqual(['duplicate-env:18']);
});

test('a name cannot make a link in a notice', async () => {
  const editor = await startEditor();
  const pod = `apiVersion: v1\nkind: Pod\nmetadata: { name: "[a](command:quit)" }\nspec:\n  containers:
    - { name: app, env: [{ name: A }, { name: A }] }\n`;
  editor.answers['window/showMessageRequest'] = ({ actions: [copy] }) => copy;
  await editor.open('pod.yaml', pod);
  editor.save('pod.yaml');
  await editor.run((await editor.action('pod.yaml', 'name: |A', 'Remove this copy')).command);
  await eventually(() => editor.received('window/showMessage')[0]?.message).toContain('[a] (command:quit)');
});

test('a command with a wrong argument is refused', async () => {
  const editor = await opened(deployment('args: []'));
  await expect(editor.run({ command: 'mergelint.openRender', arguments: [1] })).rejects.toThrow('argument is wrong');
});

test('among very many findings, only the best fix is confirmed, and a hover waits for none', async () => {
  const editor = await startEditor({ 'app.yaml': deployment(`env:${'\n  - name: A'.repeat(600)}\n  - name: "A"`) });
  await editor.open('app.yaml');
  const place = editor.at('app.yaml', '"|A"');
  const { contents } = await editor.request('textDocument/hover', place);
  expect([contents.value.includes('Refuses the object'), contents.value.includes('Already deployed')]).toEqual([
    true,
    false,
  ]);
  const range = { start: place.position, end: place.position };
  const actions = await editor.request('textDocument/codeAction', { ...place, range, context: { diagnostics: [] } });
  expect(actions.map(({ title }) => title.split(' ')[0])).toEqual(['Remove', 'Suppress']);
});
