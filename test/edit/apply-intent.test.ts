import { describe, expect, test } from 'vitest';
import { editsFor } from '../../server/src/edit/apply-intent';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { fieldOf, pairOf } from '../../server/src/syntax/yaml/tree';
import { applyEdits } from '../../server/src/base/span';

/** A node by a path such as `env.0.name`. */
const at = (root, path) =>
  path.split('.').reduce((node, step) => (!step ? node : (node.items?.[step] ?? fieldOf(node, step))), root);

const set = (path, value, isInvented) => (root) => ({ do: 'set', scalar: at(root, path), value, isInvented });
const insert = (path, name, value, isInvented) => (root) => ({
  do: 'insert-pair',
  mapping: at(root, path),
  name,
  value,
  isInvented,
});
const removeItem = (path, index) => (root) => ({
  do: 'remove-item',
  sequence: at(root, path),
  item: at(root, path).items[index],
});
const removePair = (path, name) => (root) => ({
  do: 'remove-pair',
  mapping: at(root, path),
  pair: pairOf(at(root, path), name),
});
const moveFirstDown = (path) => (root) => {
  const mapping = at(root, path);
  return { do: 'move-pair', mapping, pair: mapping.written[0], below: mapping.written.find((pair) => pair.isMerge) };
};
const joinEnv = (root) => {
  const [first, second] = root.written.filter((pair) => pair.name === 'env');
  return [
    { do: 'copy-items', from: first.value, to: second.value, at: 'front' },
    { do: 'remove-pair', mapping: root, pair: first },
  ];
};

/** The edited text, with each placeholder between « and ». */
function edit(text, ...steps) {
  const document = parseDocument(text);
  const edits = editsFor(
    document,
    steps.flatMap((step) => step(document.root)),
  );
  const marked = ({ text, placeholder: { start, end } }) =>
    `${text.slice(0, start)}«${text.slice(start, end)}»${text.slice(end)}`;
  return (
    edits &&
    applyEdits(
      text,
      edits.map((one) => (one.placeholder ? { ...one, text: marked(one) } : one)),
    )
  );
}

const cases = (name, rows) =>
  describe(name, () =>
    test.each(rows)('%s', (_, before, steps, after) => expect(edit(before, ...[steps].flat())).toBe(after)),
  );

cases('set', [
  ['keeps the comment', 'a: x # why\n', set('a', 'z'), 'a: z # why\n'],
  ['keeps single quotes', "a: 'x'\n", set('a', "it's"), "a: 'it''s'\n"],
  ['quotes a boolean', 'a: x\n', set('a', 'y'), 'a: "y"\n'],
  ['quotes a number', 'a: x\n', set('a', '8080'), 'a: "8080"\n'],
  ['quotes a comma only in brackets', 'a: x\nb: [x]\n', [set('a', 'p,q'), set('b.0', 'p,q')], 'a: p,q\nb: ["p,q"]\n'],
  ['marks an invented value inside its quotes', 'a: "x"', set('a', 'x-2', true), 'a: "«x-2»"'],
  [
    'fills an absent value',
    'a:\nb: # why\nc: {d}\n',
    [set('a', 1), set('b', 2), set('c.d', 3)],
    'a: 1\nb: 2 # why\nc: {d: 3}\n',
  ],
  ['replaces a block scalar', 'a: | # why\n  x\n\nb: 1\n', set('a', 'z'), 'a: z # why\n\nb: 1\n'],
  ['keeps an unused anchor', 'a: &p 80\n', set('a', 81), 'a: &p 81\n'],
  ['replaces an alias', 'a: &p 80\nb: *p\n', set('b', 81), 'a: &p 80\nb: 81\n'],
  ['serves every use of a shared list', 'a: &l [{p: 1}]\nb: *l\n', set('a.0.p', 2), 'a: &l [{p: 2}]\nb: *l\n'],
]);

cases('insert-pair', [
  [
    'puts a name on the dash line',
    '- port: 80 # web\n',
    insert('0', 'name', 'http', true),
    '- name: «http»\n  port: 80 # web\n',
  ],
  ['follows a lone dash', '-\n    port: 80\n', insert('0', 'name', 'http'), '-\n    name: http\n    port: 80\n'],
  [
    'puts other keys last',
    '- port: 80\r\n# next\r\n- port: 81',
    [insert('0', 'p', 'UDP'), insert('1', 'p', 'UDP', true)],
    '- port: 80\r\n  p: UDP\r\n# next\r\n- port: 81\r\n  p: «UDP»',
  ],
  [
    'copies quotes that were chosen',
    "- a: 'x'\n- a: '1'\n",
    [insert('0', 'b', 'z'), insert('1', 'b', 'z')],
    "- a: 'x'\n  b: 'z'\n- a: '1'\n  b: z\n",
  ],
  [
    'goes below a << that brings the key',
    '- &a {name: x}\n- <<: *a\n',
    insert('1', 'name', 'z'),
    '- &a {name: x}\n- <<: *a\n  name: z\n',
  ],
  ['leaves kept blank lines to their scalar', 'a: |+\n  x\n\n', insert('', 'b', 1), 'a: |+\n  x\n\nb: 1\n'],
  ['indents as the file does', 'a:\n    b: 1\n', insert('a', 'c', { d: 1 }), 'a:\n    b: 1\n    c:\n        d: 1\n'],
  [
    'flow',
    '- { port: 80 }\n',
    [insert('0', 'name', 'a'), insert('0', 'p', 'UDP')],
    '- { name: a, port: 80, p: UDP }\n',
  ],
  ['empty braces', 'a: {}\n', insert('a', 'b', 1), 'a: {b: 1}\n'],
  [
    'KYAML',
    '{\n  l: [{\n    port: 80,\n  }],\n}\n',
    insert('l.0', 'p', 'UDP'),
    '{\n  l: [{\n    port: 80,\n    p: "UDP",\n  }],\n}\n',
  ],
  ['JSON', '{\n\t"port": 80\n}', insert('', 'p', 'UDP', true), '{\n\t"port": 80,\n\t"p": "«UDP»"\n}'],
  ['compact JSON', '{"port":80}', insert('', 'name', 'a'), '{"name":"a","port":80}'],
]);

cases('remove', [
  [
    'takes only its own comments',
    '- a # 1\n# 2\n- b: 1 # 3\n  # 4\n  c: 1 # 5\n# 6\n- d\n',
    removeItem('', 1),
    '- a # 1\n# 2\n# 6\n- d\n',
  ],
  ['leaves blanked lines alone', '- a\n       \n- b\n     \n', removeItem('', 1), '- a\n       \n     \n'],
  ['adds no last newline', '- a\r\n- b', removeItem('', 1), '- a'],
  ['moves the next pair up to the dash', '- a: 1 # gone\n  b: 2\n', removePair('0', 'a'), '- b: 2\n'],
  ['leaves the dash alone above a comment', '- a: 1\n  # why\n  b: 2\n', removePair('0', 'a'), '-\n  # why\n  b: 2\n'],
  [
    'leaves an empty list, not null',
    'l:\n- a\nm: # why\n- b\n',
    [removeItem('l', 0), removeItem('m', 0)],
    'l: []\nm: # why\n  []\n',
  ],
  ['an alias', '- &a {x: 1}\n- *a\n', removeItem('', 1), '- &a {x: 1}\n'],
  ['an unused anchor', '- &a\n  x: 1\n- b\n', removeItem('', 0), '- b\n'],
  ['a block scalar', '- a: |\n    x\n\n    # text\n- b\n', removeItem('', 0), '- b\n'],
  ['an empty block scalar', '- |\n- b\n', removeItem('', 0), '- b\n'],
  ['flow', 'l: [ a, b, c ]\n', [removeItem('l', 0), removeItem('l', 2)], 'l: [ b ]\n'],
  ['cuddled braces', '[{\n  a: 1,\n}, {\n  a: 2,\n}]', removeItem('', 0), '[{\n  a: 2,\n}]'],
  ['the last line of JSON', '[\n  1,\n  2\n]', removeItem('', 1), '[\n  1\n]'],
  ['a trailing comma stays', '[\n  1, # one\n  2, # two\n]', removeItem('', 1), '[\n  1, # one\n]'],
  ['with a set', '- v: a\n- v: b\n', [set('0.v', 'a,b'), removeItem('', 1)], '- v: a,b\n'],
]);

cases('move-pair', [
  [
    'from the dash line',
    '- &m {name: a}\n- name: b # mine\n  <<: *m\n  v: 1\n',
    moveFirstDown('1'),
    '- &m {name: a}\n- <<: *m\n  name: b # mine\n  v: 1\n',
  ],
  ['flow', '- &m {name: a}\n- {name: b, <<: *m}\n', moveFirstDown('1'), '- &m {name: a}\n- {<<: *m, name: b}\n'],
]);

cases('joining two lists', [
  [
    'reindents, with comments',
    'env:\n    # one\n    - a: |\n        x\n    # two\n    - b # 2\nc: 1\nenv:\n# three\n- d\n',
    joinEnv,
    'c: 1\nenv:\n# one\n- a: |\n    x\n# two\n- b # 2\n# three\n- d\n',
  ],
  ['flow into block', 'env: [{a: 1}, b]\nenv:\n  - c\n', joinEnv, 'env:\n  - {a: 1}\n  - b\n  - c\n'],
  ['block into flow', 'env:\n- a: x,z\nenv: [c]\n', joinEnv, 'env: [{a: "x,z"}, c]\n'],
  ['into an empty list', 'env: [a, b]\nenv: []\n', joinEnv, 'env: [a, b]\n'],
  ['from an alias', 'x: &l\n- a\nenv: *l\nenv:\n- b\n', joinEnv, 'x: &l\n- a\nenv:\n- a\n- b\n'],
]);

cases('gives no edit for', [
  ['a scalar that an alias repeats', 'a: &p 80\nb: *p\n', set('a', 81), undefined],
  ['a field of an entry that an alias repeats', '- &a {name: x}\n- *a\n', set('1.name', 'z'), undefined],
  ['a merged field', '- &a {name: x}\n- <<: *a\n', set('1.name', 'z'), undefined],
  ['a merged pair', '- &a {name: x}\n- <<: *a\n', removePair('1', 'name'), undefined],
  ['an insertion into an alias', '- &a {p: 1}\n- *a\n', insert('1', 'name', 'z'), undefined],
  ['a key that is already written', 'name: a\n', insert('', 'name', 'z'), undefined],
  ['an anchor that is used', '- {v: &a 1}\n- *a\n', removeItem('', 0), undefined],
  ['an anchor moved below its alias', 'a: &m {b: 1}\n<<: *m\n', moveFirstDown(''), undefined],
  ['items added to a shared list', 'env: [a]\nenv: &l [b]\nother: *l\n', joinEnv, undefined],
  ['a comment that would be lost', 'env:\n- a # why\nenv: [b]\n', joinEnv, undefined],
  ['a comment that would join a block scalar', '- |\n  x\n- b\n  # why\n', removeItem('', 1), undefined],
  ['a value against its tag', 'a: !!str 80\n', set('a', 81), undefined],
  ['a change inside what is removed', '- a: 1\n- b\n', [set('0.a', 2), removeItem('', 0)], undefined],
  ['a pair with no braces', '[a: 1]', insert('0', 'b', 2), undefined],
]);
