import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseWithLibrary } from '../../server/src/syntax/yaml/parse';
import { readSimpleYaml } from '../../server/src/syntax/yaml/simple';
import { runs } from '../support/seed';

/** Whether the shortcut took the text. If so, the library must read the same. */
function agrees(text: string) {
  const simple = readSimpleYaml(text);
  if (!simple) return false;
  const { root, faults } = parseWithLibrary(text);
  expect({ root: simple.root, faults: [] }).toEqual({ root, faults });
  return true;
}

test.each([
  'a: 1\nb:\n- x\n-   y: 1\n    z:   # none\n- - 2\nc:',
  '# head\n\na:\n  b: one\n    two\n\n    three # end\n  b: http://x/#y\n',
  `"a": 'it''s\n  long'\nb: "\\u00e9\\n\\\n  c"\n`,
  'a: |\n  one\n\n  \ttwo\n# comment\nb: >-\n  one\n  two\n\nc: |+\n  one\n\n',
  'a: { b: [1, "c", {}], d: -1 }\nk:{"name":"x"}:\n  .: {}\n',
  '{\n  "a":[\n    1,\n    null\n  ]\n}\n',
])('the shortcut takes %j', (text) => expect(agrees(text)).toBe(true));

test.each([
  'a: &x 1\n',
  'a: !!str 1\n',
  '<<: { a: 1 }\n',
  'a: b: c\n',
  'a:\n\tb: 1\n',
  'a: .inf\n',
  '~: 1\n',
  'a: "b\n',
])('the shortcut leaves %j to the library', (text) => expect(readSimpleYaml(text)).toBeUndefined());

const SIGNS = [
  ...'-:#"\'[]{},|>+?&*!\\<%.~\t\r\u00A0\u2028',
  ': ',
  '- ',
  ' #',
  '---',
  '\\n',
  '\\/',
  '<<',
  '.inf',
  '0x1F',
];
const piece = fc.oneof(fc.constantFrom('a', 'b', 'one two', '1', ' ', '  ', '\n', '\n  '), fc.constantFrom(...SIGNS));
const word = fc.oneof(
  fc.constantFrom('a', 'b', 'c', 'no', 'long words go here and on'),
  fc.string({ unit: piece, maxLength: 5 }),
);
const { data } = fc.letrec((tie) => ({
  data: fc.dictionary(word, tie('value'), { minKeys: 1, maxKeys: 3 }),
  value: fc.oneof(
    { maxDepth: 3 },
    word,
    fc.constantFrom(null, 1),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('data'),
  ),
}));
const style = fc.record({
  indent: fc.constantFrom(1, 2, 4),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(15, 80),
  minContentWidth: fc.constant(0),
  nullStr: fc.constantFrom('', 'null'),
  collectionStyle: fc.constantFrom('any', 'any', 'any', 'flow'),
  defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED', 'BLOCK_LITERAL'),
  defaultKeyType: fc.constant('PLAIN'),
});
const slips = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.oneof(piece, fc.constant(''))), { maxLength: 3 });
const printed = fc.tuple(data, style, slips).map(([value, options, edits]) =>
  edits.reduce(
    (text, [at, length, typed]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + typed + text.slice(start + length);
    },
    stringify(value, options as object),
  ),
);

const VALUES = ['', '', '', ' ', ' x', ' x # c', ' # c', ' |', ' >-', ' |+', ' "x', " 'x'", ' [x,', ' {}', '  x '];
const line = fc.tuple(
  fc.constantFrom('', '', '', ' ', '  ', '  ', '    '),
  fc.constantFrom('a:', 'a:', 'b:', '- a:', '-', '- -', '', '', '# c', 'y"', 'y]', '"k":', '\t'),
  fc.constantFrom(...VALUES),
);
const written = fc
  .tuple(fc.array(line, { maxLength: 5 }), fc.constantFrom('', '\n'))
  .map(([lines, end]) => `k:${lines.map((parts) => `\n${parts.join('')}`).join('')}${end}`);

test.each([
  ['printed, with slips', printed],
  ['written line by line', written],
])('whatever the shortcut takes, the library reads alike: %s', (_, texts) => {
  let taken = 0;
  fc.assert(
    fc.property(texts, (text) => void (taken += Number(agrees(text)))),
    { ...runs(3000), endOnFailure: false },
  );
  expect(taken).toBeGreaterThan(300);
});
