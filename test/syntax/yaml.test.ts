import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { printYaml } from '../../server/src/syntax/yaml/print';
import { fieldOf, itemsAt, stringAt, toData, writtenChildren } from '../../server/src/syntax/yaml/tree';
import { ACCEPTED, REFUSED, TOLERATED } from './yaml-samples';

const documentsOf = (stream) => new DocumentCache().parseStream(stream).map(({ document }) => document);
const faultsOf = (stream) => documentsOf(stream).flatMap(({ faults }) => faults);
const valuesOf = (stream) => documentsOf(stream).flatMap(({ root }) => (root ? [toData(root).x] : []));
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

describe('as kubectl reads it', () => {
  test.each(ACCEPTED)('accepts %j', (stream, values) => {
    expect(faultsOf(stream)).toEqual([]);
    expect(valuesOf(stream)).toEqual(values);
  });

  test.each(REFUSED)('refuses %j', (stream, words) => expect(faultsOf(stream)[0]?.message).toContain(words));
  test.each(TOLERATED)('tolerates %j', (stream) => expect(faultsOf(stream)).toEqual([]));

  test('text after the end of a document, which kubectl drops in silence, is checked or reported', () => {
    expect(valuesOf('x: 1\n...\nx: 2\n')).toEqual([1, 2]);
    expect(faultsOf('  x: 1\ny: 2\n')).not.toEqual([]);
  });

  test('known difference: kubectl keeps the colon of `{a:}` in the key', () => {
    expect(valuesOf('x: {a:}')).toEqual([{ a: null }]);
  });
});

describe('the tree', () => {
  test('spans leave out anchors, comments and the blank lines after a block scalar', () => {
    const text = 'a: &x "b" # c\nd:\n|\n  e\n\nf: |\ng: [\n1]\n';
    const spans = parseDocument(text).root.written.map(({ value }) => text.slice(value.start, value.end));
    expect(spans).toEqual(['"b"', '|\n  e', '|', '[\n1]']);
  });

  test.each(['"open', '[open', '{open'])('a half-typed %s does not swallow the lines below', (typed) => {
    const { root, faults } = parseDocument(`env:\n- value: ${typed}\n- name: "B"\n`);
    expect(faults).not.toEqual([]);
    expect(stringAt(itemsAt(root, 'env')[1], 'name')).toBe('B');
  });

  test('__proto__ is a key like any other', () => {
    expect(Object.keys(toData(parseDocument('__proto__: {a: 1}').root))).toEqual(['__proto__']);
  });

  test('an unchanged document is not parsed again', () => {
    const cache = new DocumentCache();
    expect(cache.parseStream('a: 22\n---\nb: 1\n')[1].document).toBe(
      cache.parseStream('a: 1\n---\nb: 1\n')[1].document,
    );
  });
});

describe('limits', () => {
  test.each([
    ['brackets', '['.repeat(100_000), '500 levels'],
    ['dashes', '- '.repeat(100_000), '500 levels'],
    ['indentation', lines(600, (index) => `${' '.repeat(index)}a:`), '500 levels'],
    [
      'a chain of aliases',
      `a0: &a0 []\n${lines(600, (index) => `a${index + 1}: &a${index + 1} [*a${index}]`)}`,
      '500 levels',
    ],
    [
      'aliases of aliases',
      `a0: &a0 []\n${lines(30, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`)}`,
      '1,000,000 nodes',
    ],
    ['aliases of a long string', `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(1000)}]`, '1,000,000 nodes'],
    ['tokens', ' \n'.repeat(1_600_000), '3 million tokens'],
  ])('%s', (_, text, words) => {
    expect(parseDocument(text)).toMatchObject({
      root: undefined,
      faults: [{ isLimit: true, message: expect.stringContaining(words) }],
    });
  });

  test('500 levels, 20,000 entries and a long line are ordinary', () => {
    expect(faultsOf(`${'- '.repeat(500)}a\n---\n${'['.repeat(500)}1${']'.repeat(500)}`)).toEqual([]);
    expect(parseDocument(lines(20_000, () => '- name: a')).root.items).toHaveLength(20_000);
    expect(parseDocument(lines(20_000, (index) => `k${index}: a`)).root.pairs).toHaveLength(20_000);
    expect(fieldOf(parseDocument(`a: ${'x '.repeat(500_000)}`).root, 'a').value).toHaveLength(999_999);
  });
});

describe('any text', () => {
  function expectSoundSpans(stream) {
    let covered = 0;
    for (const { document, start } of new DocumentCache().parseStream(stream)) {
      expect(start).toBeGreaterThanOrEqual(covered);
      covered = start + document.text.length;
      expect(stream.slice(start, covered)).toBe(document.text);
      const within = (node) => [node, ...writtenChildren(node).flatMap(within)];
      const spans = [...(document.root ? within(document.root) : []), ...document.faults];
      const isSound = (span) => span.start >= 0 && span.start <= span.end && span.end <= document.text.length;
      expect(
        spans.filter((span) => !isSound(span)),
        stream,
      ).toEqual([]);
    }
  }

  test('every prefix of the samples gives spans inside its text', () => {
    for (const [stream] of [...ACCEPTED, ...REFUSED]) {
      for (let length = 50; length < stream.length; length++) expectSoundSpans(stream.slice(0, length));
    }
  });

  test('so does any mix of tokens', () => {
    const tokens = [
      ...'\n\n  \t\r-:?,[]{}#|>"\'\\%@\uFEFF\u0002\u0018\u001F',
      '- ',
      ': ',
      'a',
      '&a ',
      '*a',
      '!!int ',
      '<<',
      '---',
      '...',
      '|2',
    ];
    const stream = fc.array(fc.constantFrom(...tokens), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));
    fc.assert(fc.property(stream, expectSoundSpans), { numRuns: 30 * fc.readConfigureGlobal().numRuns });
  });
});

test('printYaml lays data out as kubectl does', () => {
  const long = 'word '.repeat(30).trim();
  expect(printYaml({ env: [{ name: 'on', value: long }], script: 'a\nb\n', at: '1:30', none: [] })).toBe(
    `env:\n- name: "on"\n  value: ${long}\nscript: |\n  a\n  b\nat: "1:30"\nnone: []\n`,
  );
});
