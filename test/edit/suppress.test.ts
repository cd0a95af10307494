import { expect, test } from 'vitest';
import { suppressionEdit } from '../../server/src/edit/suppress';
import { applyEdits } from '../../server/src/base/span';

function suppress(text) {
  const edit = suppressionEdit(text, text.indexOf('HERE'), 'b');
  return edit && applyEdits(text, [edit]);
}

test.each([
  ['above the line', 'l:\r\n  - name: HERE\r\n', 'l:\r\n  # mergelint: ignore b\r\n  - name: HERE\r\n'],
  ['on the first line', 'HERE: 1', '# mergelint: ignore b\nHERE: 1'],
  ['in KYAML', '---\n{\n  a: "HERE",\n}\n', '---\n{\n  # mergelint: ignore b\n  a: "HERE",\n}\n'],
  ['in the comment above', '# mergelint: ignore a (why)\n- HERE\n', '# mergelint: ignore a, b (why)\n- HERE\n'],
  ['in the comment after', '- HERE # mergelint: ignore a\n', '- HERE # mergelint: ignore a, b\n'],
  [
    'not in the comment of a neighbour',
    '- x # mergelint: ignore a\n- HERE',
    '- x # mergelint: ignore a\n# mergelint: ignore b\n- HERE',
  ],
  [
    'not in ignore-file',
    '# mergelint: ignore-file a\n- HERE',
    '# mergelint: ignore-file a\n# mergelint: ignore b\n- HERE',
  ],
  [
    'not in text that looks like a comment',
    '- |\n  # mergelint: ignore a\n- HERE',
    '- |\n  # mergelint: ignore a\n# mergelint: ignore b\n- HERE',
  ],
  [
    'in a template',
    'l:\n  {{- if .a }}\n  - name: {{ .HERE }}\n  {{- end }}\n',
    'l:\n  {{- if .a }}\n  # mergelint: ignore b\n  - name: {{ .HERE }}\n  {{- end }}\n',
  ],
])('a suppression goes %s', (_, before, after) => expect(suppress(before)).toBe(after));

test.each(['{\n  "a": "HERE"\n}', 'a: 1\n---\nb: |\n  - HERE\n', 'a: "x\n  HERE"', 'a: x\n  HERE', '--- {a: HERE}'])(
  'no comment can stand in %j',
  (text) => expect(suppress(text)).toBeUndefined(),
);
