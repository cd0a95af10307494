import { expect, test } from 'vitest';
import { editsFor } from '../../server/src/edit/apply-intent';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { fieldOf } from '../../server/src/syntax/yaml/tree';
import { applyEdits } from '../../server/src/base/span';

/** Splits the first item of `list` above its second pair. */
function split(text) {
  const document = parseDocument(text);
  const sequence = fieldOf(document.root, 'list');
  const [mapping] = sequence.items;
  const edits = editsFor(document, [{ do: 'split-item', sequence, mapping, pair: mapping.written[1] }]);
  return edits && applyEdits(text, edits);
}

test.each([
  ['list:\n- a: 1\n  # Next\n  a: 2', 'list:\n- a: 1\n  # Next\n- a: 2'],
  ['list:\n  -   a: 1\n      a: 2\n', 'list:\n  -   a: 1\n  -   a: 2\n'],
  ['list:\n-\n a: 1\n a: 2\n', 'list:\n-\n a: 1\n-\n a: 2\n'],
  ['list:\n  - { a: 1, a: 2 } # Last\n', 'list:\n  - { a: 1 }\n  - { a: 2 } # Last\n'],
  ['{"list":[{"a":1,"a":2}]}', '{"list":[{"a":1},{"a":2}]}'],
  ['list: [{ a: 1, # First\n  a: 2 }]\n', 'list: [{ a: 1}, { # First\n  a: 2 }]\n'],
])('splits %j', (before, after) => {
  expect(split(before)).toBe(after);
});

test('does not split an item that an alias repeats', () => {
  expect(split('list:\n- &item\n  a: 1\n  a: 2\nother: *item\n')).toBeUndefined();
});
