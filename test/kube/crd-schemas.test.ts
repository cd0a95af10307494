import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CRD_SCHEMAS } from '../../server/src/kube/crd-schemas';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { parseWithLibrary } from '../../server/src/syntax/yaml/parse';
import { fieldOf, itemsAt } from '../../server/src/syntax/yaml/tree';
import { longCrd, SET_OF_PARTS, THING } from '../support/crds';
import { check, project } from '../support/project';
import { runs } from '../support/seed';

const parse = (text) => new DocumentCache(CRD_SCHEMAS).parse(text);
const isDeferred = ({ root }) =>
  !!fieldOf(itemsAt(root, 'spec', 'versions')[0], 'schema', 'openAPIV3Schema')?.isDeferred;
const asData = ({ root, faults }) =>
  JSON.parse(
    JSON.stringify({ root, faults }, (name, value) => (/^(isDeferred|pairs)$/.test(name) ? undefined : value)),
  );

test('a sound schema is deferred, and still gives the keys of its lists', async () => {
  expect(isDeferred(parse(longCrd(SET_OF_PARTS)))).toBe(true);
  await check({
    'crd.yaml': longCrd(SET_OF_PARTS),
    'thing.yaml': THING.replace('a]', '$& #@ duplicate-entry a error'),
  });
});

const RULES = 'a:\n  type: string\n  x-kubernetes-validations:\n  - rule: self\n  - rule: self';

test.each([
  'a:\n  type: string\n  type: integer #@ duplicate-mapping-key type warning\n',
  'a:\n  type: string\n  descripton: text #@ unknown-field descripton error\n',
  `${RULES} #@ duplicate-entry self warning\n`,
  'a:\n  type: string: text #@ not-checked info\n',
])('a fault in a long schema is found: %j', (fields) => check(longCrd(fields)));

test('a fix may make a schema sound', async () => {
  const { fix, read } = project(longCrd(`${RULES}\n`));
  await fix('unsafe');
  expect(read()).toBe(longCrd(RULES.replace(/ {2}- rule: self$/, '')));
});

test.each(['yes', '0x10', '1.0', '2020-01-01', 'null', '|+\n    text\n'])(
  'a schema with %j, which kustomize may print otherwise, is not deferred',
  (value) => expect(isDeferred(parse(longCrd(`a:\n  default: ${value}\n`)))).toBe(false),
);

test('whatever is typed in a CRD, its tree is the one that the library gives', () => {
  const text = longCrd(SET_OF_PARTS);
  const [start, end] = [text.indexOf('    schema:'), text.indexOf('    served:')];
  const offset = fc.oneof(
    fc.nat(text.length),
    fc.integer({ min: start, max: start + 60 }),
    fc.integer({ min: end - 30, max: end + 10 }),
  );
  const typed = fc.constantFrom(
    '',
    ' ',
    '\n',
    '\n# a\n',
    ' # a',
    '"',
    '- ',
    '&a ',
    ' |',
    ': ',
    '\t',
    '\n      openAPIV3Schema:\n',
  );
  let deferred = 0;
  const property = fc.property(fc.array(fc.tuple(offset, fc.nat(3), typed), { maxLength: 2 }), (edits) => {
    const edited = edits.reduce((all, [at, length, each]) => all.slice(0, at) + each + all.slice(at + length), text);
    const document = parse(edited);
    deferred += Number(isDeferred(document));
    expect(asData(document)).toEqual(asData(parseWithLibrary(edited)));
  });
  fc.assert(property, runs(300));
  expect(deferred).toBeGreaterThan(50);
});
