import { expect, test } from 'vitest';
import { eventually, startEditor } from './editor';
import { CHART, DUPLICATE } from './samples';

const [PROD, TEMPLATE] = ['chart/values-prod.yaml', 'chart/templates/deployment.yaml'];

async function openRender(editor, name, values) {
  await editor.open(name);
  await editor.run({ command: 'mergelint.openRender', arguments: [{ uri: editor.uri(name), ...values }] });
  const { uri } = editor.received('window/showDocument').at(-1);
  await editor.preview(uri);
  return uri;
}

test('beside a values file is the whole render with those values, its findings and its origins', async () => {
  const editor = await startEditor(CHART);
  const uri = await openRender(editor, PROD);
  const lines = editor.text(uri).split('\n');
  expect(lines[0]).toBe('# helm template chart -f chart/values-prod.yaml');
  expect(lines).toEqual(expect.arrayContaining(['kind: Service', 'kind: Deployment']));
  await eventually(() => editor.marks(uri)).toEqual([
    `duplicate-env:${lines.lastIndexOf('            - name: LOG_LEVEL') + 1}`,
  ]);

  const originOf = async (marked) =>
    editor.describe((await editor.request('textDocument/definition', editor.at(uri, marked)))[0]);
  expect(await originOf('value: de|bug')).toBe(`${PROD}:3`);
  expect(await originOf('|            - name: LOG_LEVEL')).toBe(`${PROD}:2`);
  expect(await originOf('value: |info')).toBe('chart/values.yaml:1');
  expect(await originOf('ima|ge')).toBe(`${TEMPLATE}:12`);
});

test('the preview follows unsaved text, and its findings go when it closes', async () => {
  const editor = await startEditor(CHART);
  const uri = await openRender(editor, PROD);
  await editor.replace(PROD, 'debug', 'trace');
  await eventually(() => editor.received('workspace/textDocumentContent/refresh')).toContainEqual({ uri });
  expect(await editor.preview(uri)).toContain('value: trace');
  await eventually(() => editor.marks(uri)).toHaveLength(1);
  editor.close(uri);
  await eventually(() => editor.marks(uri)).toEqual([]);
});

test('beside a template is only what it prints, with any values that are given', async () => {
  const editor = await startEditor(CHART);
  const text = editor.text(await openRender(editor, TEMPLATE, { set: ['logLevel=loud'] }));
  expect(text).toContain('value: loud');
  expect(text).not.toContain('kind: Service');
});

test('a finding opens the render that has it', async () => {
  const editor = await startEditor(CHART);
  await editor.open(PROD);
  const { uri } = await editor.run((await editor.action(PROD, '|LOG_LEVEL', 'Show the rendered chart')).command);
  const lines = (await editor.preview(uri)).split('\n');
  expect(lines[editor.received('window/showDocument')[0].selection.start.line + 1]).toContain('value: debug');
});

test('while a template is half typed, the preview keeps its last render and says so', async () => {
  const editor = await startEditor(CHART);
  const uri = await openRender(editor, TEMPLATE);
  await editor.replace(TEMPLATE, '{{- end }}', '{{- en');
  expect(await editor.preview(uri)).toMatch(/deployment\.yaml:\d+: .*\n# Below is the last render[^]*value: info/);
});

test('a preview says why it has nothing to show', async () => {
  const editor = await startEditor({ ...CHART, [TEMPLATE]: '{{ if }}', 'app.yaml': DUPLICATE });
  expect(editor.text(await openRender(editor, TEMPLATE))).toContain(`# ${TEMPLATE}:1: `);
  expect(editor.text(await openRender(editor, 'app.yaml'))).toContain('# No chart that is here renders this file');
  expect(editor.text(await openRender(editor, PROD, { set: ['x'] }))).toContain('malformed');
});
