import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readChartIndex } from '../../../server/src/remote/fetch/chart-index';

const read = (text, chart = 'shop') =>
  readChartIndex(Buffer.from(text))?.(chart).map((entry) => ({ version: entry.version, ...entry.readArchive() }));

const prose = fc.string({
  unit: fc.constantFrom('\n', ' ', '- ', 'version: 9.9.9', 'shop:', '"', '\\', '#', '{', '],', 'é😀'),
});
const entry = fc.record({
  annotations: fc.record({ changes: prose, version: fc.constant('8.8.8') }),
  dependencies: fc.array(fc.constant({ name: 'shop', version: '7.7.7' }), { maxLength: 2 }),
  description: prose,
  digest: fc.stringMatching(/^[\da-f]{8}$/),
  urls: fc.array(fc.constantFrom('shop.tgz', 'https://a.example/é b.tgz?a=1&b=2'), { minLength: 1, maxLength: 2 }),
  version: fc.constantFrom('1.0.0', 'v2.0.0-rc.1+b', '1.10'),
});
const yamlStyle = fc.record({
  indent: fc.integer({ min: 2, max: 5 }),
  noArrayIndent: fc.boolean(),
  flowLevel: fc.constantFrom(-1, -1, -1, 0, 1, 2, 3, 4),
  lineWidth: fc.constantFrom(20, -1),
  forceQuotes: fc.boolean(),
});
// Left to itself, the library writes plain text in flow style that it cannot read again.
const inFlow = (style) => (style.flowLevel < 0 ? style : { ...style, noRefs: true, forceQuotes: true });
const printer = fc.oneof(
  { weight: 3, arbitrary: yamlStyle.map((style) => (data) => dump(data, inFlow(style))) },
  fc.constantFrom(0, 2, '\t').map((indent) => (data) => JSON.stringify(data, null, indent)),
);
const saving = fc.constantFrom(
  (text) => text,
  (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
);

test('an index gives the same versions, however it is written', () => {
  const versions = fc.array(entry, { maxLength: 3 });
  fc.assert(
    fc.property(
      fc.record({ 'shop-db': versions, shop: versions, z: versions }),
      printer,
      saving,
      (entries, print, save) => {
        expect(read(save(print({ apiVersion: 'v1', entries, generated: 'today' })))).toEqual(
          entries.shop.map(({ version, digest, urls }) => ({ version, digest, url: urls[0] })),
        );
      },
    ),
  );
});

test('comments, a document marker and quoted keys do not disturb it', () => {
  const text = `# Charts\n---\n"entries": # all\n\n# first\n  'shop':\n    # newest\n    -\n      version: 1.0.0 # so far\n# urls\n      urls:\n        - a.tgz\n...\n`;
  expect(read(text)).toEqual([{ version: '1.0.0', url: 'a.tgz', digest: '' }]);
});

test('an empty index is one, and other text is not', () => {
  expect(['entries: {}\n', 'entries:\n', '{"entries":null}'].map((text) => read(text))).toEqual([[], [], []]);
  expect(['', '<html>', '{"entries":{"shop":[', '{"a":1}'].map((text) => read(text))).toEqual(Array(4).fill(undefined));
});

test('the number of entries has a limit', () => {
  expect(() => read(`entries:\n  shop:\n${'  - {}\n'.repeat(100_001)}`)).toThrow(/limit of 100,000 entries/);
  expect(() => read(`{"entries":{"shop":[${'{},'.repeat(100_001)}{}]}}`)).toThrow(/limit of 100,000 entries/);
});
