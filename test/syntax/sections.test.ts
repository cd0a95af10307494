import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { parseSections } from '../../server/src/syntax/yaml/sections';
import { toData } from '../../server/src/syntax/yaml/tree';

const PADDING = `# ${'-'.repeat(2000)}\n`;
const PIECES = [
  'a: 1\n',
  'a:\n  x: 1\n',
  'b:\n- 1\n- 2\n',
  'c: |+\n  text\n\n',
  'd: "open\n',
  'e: closed"\n',
  'f: [1,\n',
  'g: 2]\n',
  '"h": &h { x: 1 }\n',
  'i: *h\n',
  '<<: { a: 2 }\n',
  '  j: 3\r\n',
  'on: 1\n',
  'yes: 2\n',
  '# comment\n',
  '---\n',
];

const meaningOf = (parts) =>
  parts.some(({ document }) => document.faults.length > 0)
    ? 'broken'
    : parts.flatMap(({ document: { root }, start }) =>
        (root?.pairs ?? []).map(({ name, key, value }) => [name, start + key.start, toData(value)]),
      );

test('sections give the same keys, places and values as the whole text', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }), (pieces) => {
      const text = PADDING + pieces.join('');
      const cache = new DocumentCache();
      expect(meaningOf(parseSections(cache, text))).toEqual(meaningOf(cache.parseStream(text)));
    }),
    { numRuns: 2000 },
  );
});

test('an edit leaves the other sections parsed', () => {
  const cache = new DocumentCache();
  const [before, after] = ['1', '22'].map((value) => parseSections(cache, `${PADDING}a: ${value}\nb: 2\n`));
  expect(after[1].document).toBe(before[1].document);
  expect(after[1].start).toBe(before[1].start + 1);
});
