import { test } from 'vitest';
import { eventually, startEditor } from '../lsp/editor';
import { write } from '../support/folder';
import { DUPLICATE, mergelint } from './run';

test('the editor follows the file of accepted findings', async () => {
  const editor = await startEditor({ 'api.yaml': DUPLICATE });
  const marks = () => eventually(() => editor.marks('api.yaml').length);
  await editor.open('api.yaml');
  await marks().toBe(1);

  await mergelint(editor.root, ['check', '--write-accepted', 'accepted.json']);
  editor.changedOnDisk('accepted.json', '.mergelint.yaml');
  await marks().toBe(0);

  write(`${editor.root}/accepted.json`, '{ "version": 1, "accepted": [] }');
  editor.changedOnDisk('accepted.json');
  await marks().toBe(1);
});
