import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { LongListParser } from '../../server/src/syntax/yaml/long-list';
import { parseWithLibrary } from '../../server/src/syntax/yaml/parse';
import { itemsAt } from '../../server/src/syntax/yaml/tree';
import { runs } from '../support/seed';

const PADDING = 'x'.repeat(20_000);
const LINES = [
  ...[
    '- a: 1\n',
    '- a: 1\n',
    '- b:\n  - 1\n',
    '- { a: 1 }\n',
    '-\n  a: 1\n',
    '- c: |+\n    text\n\n',
    '  a: 2\n',
    '  d:\n',
  ],
  ...['- e: "open\n', '- closed"\n', '- [1,\n', '- 2]\n', '- &x { a: 1 }\n', '- *x\n', '  <<: { a: 3 }\n', '- !t a\n'],
  ...['# comment\n', '\n', '  half\n', ' f: 1\n', '-\n', '- g: |2\n     text\n'],
];
const blockList = fc
  .tuple(
    fc.constantFrom('', 'kind: List\n', 'a: "\n', 'items: []\n'),
    fc.constantFrom('', '  '),
    fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 4 }),
    fc.constantFrom('', 'kind: List\nmetadata:\n  a: 1\n', 'b: *x\n', 'b"\n', 'items: []\n'),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([head, indent, lines, tail, lineBreak]) =>
    `# ${PADDING}\n${head}items:\n${lines.join('').replace(/^(?=.)/gm, indent)}${tail}`.replaceAll('\n', lineBreak),
  );
const item = fc.constantFrom({ a: 1 }, { items: [{}] }, { b: '"}],\\' }, {}, [1], 2);
const jsonList = fc
  .tuple(fc.array(item, { minLength: 1, maxLength: 4 }), fc.constantFrom('', '  ', '\t'))
  .map(([items, indent]) => JSON.stringify({ a: [{ b: PADDING }], items, kind: 'List' }, undefined, indent));

test.each([
  ['YAML', blockList, 600],
  ['JSON', jsonList, 150],
])('a long List in %s gives the tree of one parse, and is broken only where that is', (_, texts, usual) => {
  // It remembers the items of the text before.
  const parser = new LongListParser();
  let taken = 0;
  const property = fc.property(texts, (text) => {
    const document = parser.parse(text);
    if (!document) return;
    taken++;
    const whole = parseWithLibrary(text);
    expect(document.faults.length > 0).toBe(whole.faults.length > 0);
    if (whole.faults.length === 0) expect(document.root).toEqual(whole.root);
  });
  fc.assert(property, runs(usual));
  expect(taken).toBeGreaterThan(40);
});

test('an edit leaves the items above it as they are, and moves those below', () => {
  const cache = new DocumentCache();
  const [before, after] = ['1', '22'].map((value) =>
    itemsAt(cache.parse(`items:\n- a: ${PADDING}\n- b: ${value}\n- c: 3\n`).root, 'items'),
  );
  expect(after[0]).toBe(before[0]);
  expect(after[2].start).toBe(before[2].start + 1);
});

test('a List may be longer than the limit on one document', () => {
  const one = `- a: [${'1, '.repeat(2000)}1]\n`;
  const { root, faults } = new DocumentCache().parse(`kind: List\nitems:\n${one.repeat(700)}`);
  expect([itemsAt(root, 'items').length, faults]).toEqual([700, []]);
});
