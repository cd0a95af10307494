import { describe, expect, test } from 'vitest';
import { chart, fluxKustomization, helmRelease, repository } from '../support/declarations';
import { configMap, from, printedObjects, statesIn } from '../support/flux';

const ECHO = chart(
  'api',
  { 'a.yaml': 'apiVersion: v1\nkind: Echo\nmetadata: { name: {{ .Release.Name }} }\nvalues: {{ toJson .Values }}' },
  'default: 1',
);
const MAP = configMap('map', {
  'values.yaml': 'm: { a: map, b: map }',
  x: 'x',
  n: '1',
  q: '"1"',
  list: '{a,b}',
  text: '{a,\\b}',
});
const target = (targetPath, valuesKey = 'x', more = {}) => from('ConfigMap', 'map', { targetPath, valuesKey, ...more });
const release = (spec, more = {}) =>
  repository({ ...ECHO, 'sync.yaml': helmRelease('api', 'api', spec) + MAP, ...more });
const valuesOf = async (spec, more = {}) => (await printedObjects(release(spec, more), 'api'))[0].values;

describe('values', () => {
  const whole = from('ConfigMap', 'map');

  test.each([
    ['inline ones go over a ConfigMap', [whole], { m: { a: 'own' } }, { m: { a: 'own', b: 'map' } }],
    ['a target wins inside an inline mapping', [target('m.a')], { m: { a: 'own' } }, { m: { a: 'x' } }],
    [
      'but not once a ConfigMap has that mapping',
      [whole, target('m.a')],
      { m: { a: 'own' } },
      { m: { a: 'own', b: 'map' } },
    ],
    ['nor after another target', [target('o'), target('m.a')], { m: { a: 'own' } }, { o: 'x', m: { a: 'own' } }],
    [
      'it wins inside an inline entry',
      [target('o'), target('l[0].a')],
      { l: [{ a: 'own' }] },
      { o: 'x', l: [{ a: 'x' }] },
    ],
    ['but cannot add one', [target('l[1]')], { l: ['own'] }, { l: ['own'] }],
    ['it loses to an inline scalar at the top', [target('a')], { a: 'own' }, { a: 'own' }],
    ['and to a later ConfigMap', [target('m.a'), whole], {}, { m: { a: 'map', b: 'map' } }],
    [
      'it is typed as by --set',
      [target('a', 'n'), target('b', 'q'), target('c', 'list')],
      {},
      { a: 1, b: '1', c: ['a', 'b'] },
    ],
    [
      'unless it is literal',
      [target('a', 'n', { literal: true }), target('b', 'text', { literal: true })],
      {},
      { a: '1', b: '{a,\\b}' },
    ],
  ])('%s', async (_, valuesFrom, values, expected) => {
    expect(await valuesOf({ valuesFrom, values })).toEqual({ default: 1, ...expected });
  });

  test.each([
    [['api/values.yaml', 'prod.yaml'], { default: 1, prod: 2 }],
    [['prod.yaml'], { prod: 2 }],
  ])('the files %s take the place of the defaults', async (valuesFiles, expected) => {
    const spec = { chart: 'api', valuesFiles, sourceRef: { kind: 'GitRepository' } };
    expect(await valuesOf({ chart: { spec } }, { 'prod.yaml': 'prod: 2' })).toEqual(expected);
  });

  test.each([
    [from('Secret', 'hidden'), 'partial'],
    [from('ConfigMap', 'gone'), 'partial'],
    [from('ConfigMap', 'gone', { optional: true }), 'checked'],
    [from('ConfigMap', 'map', { valuesKey: 'gone' }), 'partial'],
    [from('ConfigMap', 'map', { valuesKey: 'gone', optional: true }), 'checked'],
    [from('ConfigMap', 'two'), 'partial'],
  ])('with %o the release is %s', async (reference, state) => {
    const two = {
      'a/a.yaml': configMap('two', { 'values.yaml': 'a: 1' }),
      'b/b.yaml': configMap('two', { 'values.yaml': 'a: 2' }),
    };
    expect((await statesIn(release({ valuesFrom: [reference] }, two))).api).toBe(state);
  });
});

test.each([
  [{}, 'api'],
  [{ targetNamespace: 'shop' }, 'shop-api'],
  [{ targetNamespace: 'shop', releaseName: 'own' }, 'own'],
  [{ releaseName: 'a'.repeat(53) }, 'a'.repeat(53)],
  [{ targetNamespace: 'a'.repeat(50) }, `${'a'.repeat(40)}-ec93efc411df`],
])('with %o the release is named %s', async (spec, name) => {
  expect((await printedObjects(release(spec), 'api'))[0].metadata.name).toBe(name);
});

test.each([
  [{ sourceRef: { kind: 'ExternalArtifact' } }, 'ExternalArtifact'],
  [{ path: 'app/${ENV}' }, 'A variable in this path'],
  [{ patchesJson6902: [{}] }, 'Move these to `patches`'],
])('a Kustomization with %o says what it lacks', async (spec, words) => {
  const { findings } = await repository({
    'sync.yaml': fluxKustomization('app', 'app', spec),
    'app/a.yaml': MAP,
  }).check();
  expect(findings).toMatchObject([{ message: expect.stringContaining(words) }]);
});

test('a release with no chart is taken for a patch that nothing uses', async () => {
  const { findings } = await release({ chart: undefined }).check();
  expect(findings).toMatchObject([{ message: expect.stringContaining('names no chart') }]);
});
