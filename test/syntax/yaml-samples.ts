/** YAML and what kubectl makes of it. test/lab/yaml.test.ts holds each row against the real program. */

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\n';
const yaml = (value) => `${HEAD}x: ${value}\n`;
const json = (value) => `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME"},"x":${value}}`;
const strings = (...texts) => texts.map((text) => [text, text]);

const VALUES = [
  ...['8080', '0x1F90', '0X1F90', '017620', '0o17620', '8_080', '+8080', '8.08e3', '!!int "8080"'].map((text) => [
    text,
    8080,
  ]),
  ...strings(
    'yEs',
    '1:30',
    '2024-01-01',
    '2024-01-01T10:00:00Z',
    '_1',
    '._5',
    '1e',
    '1e999',
    '0x1p3',
    '=',
    '<<',
    'a#b',
    '-a',
    ':a',
  ),
  ['[y, Off, ~, Null, 0b11, 08, .5_0, 1.]', [true, false, null, null, 3, 8, 0.5, 1]],
  ['[!!str 1, !other 1, ! 1, !!binary aGk=, !!bool yes]', ['1', '1', '1', 'hi', true]],
  ['{0x10: a, y: b, 1.50: c}', { 16: 'a', true: 'b', 1.5: 'c' }],

  ['{<<: {a: 1}, a: 2}', { a: 2 }],
  ['{a: 2, <<: {a: 1}}', { a: 1 }],
  ['{<<: [{a: 1}, {a: 2}]}', { a: 1 }],
  ['{<<: {a: 1}, <<: {a: 2}}', { a: 2 }],
  ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
  ['{!!str <<: {a: 1}}', { '<<': { a: 1 } }],
  ['{!!merge "<<": {a: 1}}', { a: 1 }],
  ['{a: 1, a: 2}', { a: 2 }],
  ['[&a 1, &a 2, *a]', [1, 2, 2]],
  ['\n- &k a\n- *k: 1', ['a', { a: 1 }]],

  // YAML 1.2, or the library, refuses these.
  ['[\na,\n{b:\n1}\n]', ['a', { b: 1 }]],
  ['[a\nb,\n\tc]', ['a b', 'c']],
  ['"a\nb"', 'a b'],
  ["\n  a: 'b\nc'\n  d: 1", { a: 'b c', d: 1 }],
  ['"a\\"\nb"', 'a" b'],
  ['["a"#c\n,#c\n b\n# c\n]#c', ['a', 'b']],
  ['|#c\n a', 'a\n'],
  [String.raw`"it\'s \\'"`, "it's \\'"],
  ['[cat, -]', ['cat', '-']],
  ['\n  a:\n  |\n   b\n  c: 1', { a: 'b\n', c: 1 }],
  ['\n  a:\n# c\n    b\n  c: 1', { a: 'b', c: 1 }],
  ['\n-\n# c\n  a\n- b', ['a', 'b']],

  ['\ta\t#\tc', 'a'],
  ['\n  a: b\n   \t\n  c:\t1', { a: 'b', c: 1 }],
  ['|\n a\n \tb', 'a\n\tb\n'],
  ['|\r a\r b', 'a\nb\n'],
  ['>\r\n a\r\n b\r\n', 'a b\n'],
  ['|2\n   a', ' a\n'],
];

const between = (separator) => [yaml(1) + separator + yaml(2), [1, 2]];

/** A stream, and the `x` of each object in it. */
export const ACCEPTED = [
  ...VALUES.map(([text, value]) => [yaml(text), [value]]),
  ...['---\n', '---\r\n', '--- # c\n', '---# c\n', '---\u00A0\n', '---\n# c\n---\n', '---\n\uFEFF'].map(between),
  ...['...\n---\n', '...\n%YAML 1.1\n---\n'].map(between),
  [`${yaml('|+\n a\n')}---\n${yaml('|\n a').trimEnd()}`, ['a\n\n', 'a\n']],
  [yaml(1).replaceAll('\n', '\r'), [1]],
  [`${json('"}{\\""')}${json(2)}\n${json(3)}`, ['}{"', 2, 3]],
  [`${json(1)}\n# {\n${json(2)}`, [1, 2]],
  [`${json(1)}\n---\n${yaml(2)}`, [1, 2]],
  [`\t${json('\n\t[\n\t\t1\n\t]\n')}\n\t\n`, [[1]]],
  [json('"\\/\\ud83d\\ude00\u007F"'), ['/😀\u007F']],
];

/** A stream, and words from our message. */
export const REFUSED = [
  [yaml('"a'), 'not closed'],
  [yaml('[a'), 'not closed'],
  [yaml('[a,,b]'), 'not expected'],
  [yaml('a: b'), 'needs quotes'],
  [yaml('@a'), 'needs quotes'],
  [yaml('\n  a: 1\n b: 2'), 'indentation'],
  ...['\n\ta: 1', '1\n\t', '"a"\n  \t# c', '\n-\ta', '\n \ta'].map((text) => [yaml(text), 'tab']),
  ...['"\\q"', '"\\/"', '"\\ud83d\\ude00"'].map((text) => [yaml(text), 'escape']),
  [yaml('*a'), 'anchor'],
  [yaml('&a [*a]'), 'anchor'],
  [yaml('{<<: 1}'), 'only mappings'],
  [yaml('[&l [{a: 1}], {<<: *l}]'), 'only mappings'],
  [yaml('{{ a }}'), 'used as a key'],
  [yaml('{null: a}'), 'null'],
  [yaml('.inf'), 'need quotes'],
  [yaml('!!int a'), 'tag'],
  [yaml('a # \u001B[0m'), 'control character U+001B'],
  [yaml('"\u0090"'), 'control character U+0090'],
  [yaml('\0\u0001'), 'binary data'],
  [yaml(1).replace(/[^]/g, '$&\0'), 'UTF-16 with no byte order mark'],
  [yaml(1).replace(/[^]/g, '\0$&'), 'UTF-16 with no byte order mark'],
  [`%YAML 1.1\n---\n${yaml(1)}`, 'missing'],
  [`${json(1)},${json(2)}`, 'not expected'],
];

/** Refused by kubectl but read here, since Helm or kustomize may be what reads the file, and the meaning is plain. */
export const TOLERATED = [`--- ${json(1)}`, `${yaml(1)}\uFEFF---\n${yaml(2)}`, yaml('[a?b]'), yaml('&a.b 1')];
