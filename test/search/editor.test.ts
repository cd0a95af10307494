import { expect, test } from 'vitest';
import { eventually, startEditor } from '../lsp/editor';
import { chart, twoGuards } from './charts';

const TEMPLATE = 'templates/pod.yaml';

test('the search follows the ordinary findings, and starts again after an edit', async () => {
  const text = twoGuards('if .Values.a', 'if .Values.b', '- name: X\n- name: X');
  const editor = await startEditor(chart({ 'pod.yaml': text }));
  await editor.open(TEMPLATE);
  await eventually(() => editor.marks(TEMPLATE)).toEqual(['duplicate-when-enabled:12', 'duplicate-env:15']);
  const first = editor.publications(TEMPLATE).find(({ diagnostics }) => diagnostics.length > 0);
  expect(first.diagnostics.flatMap(({ code }) => code ?? [])).toEqual(['duplicate-env']);

  editor.splice(TEMPLATE, 0, 0, '# A comment\n');
  await eventually(() => editor.marks(TEMPLATE)).toEqual(['duplicate-when-enabled:13', 'duplicate-env:16']);
});
