import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadSubstitution, envsubst } from '../../server/src/deployment/substitution/envsubst';
import { envChart, fluxKustomization, helmRelease, object, repository } from '../support/declarations';
import {
  configMap,
  EXPANSIONS,
  from,
  FROM_SECRET,
  hazardsIn,
  printedObjects,
  statesIn,
  VARIABLES,
} from '../support/flux';
import { container } from '../support/manifests';

const known = (name) => ({ text: VARIABLES[name] ?? '', unknowns: [] });
const inline = (substitute) => ({ postBuild: { substitute } });
const fromObjects = (...substituteFrom) => ({ postBuild: { substituteFrom } });
/** The second name is on line 15. */
const names = (first, second) =>
  container(`env:\n  - name: ${first}\n    value: x\n  - name: ${second}\n    value: x\n  - name: Z\n    value: \${Z}`);
const synced = (spec, text, more = {}) =>
  repository({ 'sync.yaml': fluxKustomization('app', 'app', spec), 'app/app.yaml': text, ...more });
const REPEAT = ['app/app.yaml:15 duplicate-env A'];

describe('envsubst', () => {
  test.each(EXPANSIONS)('%s', (text, expected) => {
    if (expected === undefined) expect(() => envsubst(text, known)).toThrow(BadSubstitution);
    else expect(envsubst(text, known).text).toBe(expected);
  });

  test('what needs an unknown variable stays as it is written', () => {
    const lookUp = (name) => (name === 'X' ? undefined : known(name));
    expect(envsubst('${X:=a} ${L:=${X}} ${E:=a${X}} ${L/a/${X}}', lookUp)).toEqual({
      text: '${X:=a} abc a${X} ${L/a/${X}}',
      unknowns: ['${X:=a}', '${X}', '${L/a/${X}}'],
    });
  });

  test.each([`${'${X:='.repeat(9000)}`, `${'${V//l/'.repeat(40)}x${'}'.repeat(40)}`])('a bomb is refused', (text) => {
    expect(() => envsubst(text, known)).toThrow(BadSubstitution);
  });

  test('a text comes back as it was once its dollars are doubled', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'${}:=L\\/') }), (text) => {
        expect(envsubst(text.replaceAll('$', '$$$$'), known).text).toBe(text);
      }),
    );
  });
});

describe('a variable that makes a repeat', () => {
  const maps = { 'maps.yaml': configMap('a', { N: 'A' }) + configMap('b', { N: 'B' }) };
  const secret = (stringData) => ({ 'secret.yaml': object('v1', 'Secret', 'hidden', { stringData }) });
  const [a, b, hidden] = [from('ConfigMap', 'a'), from('ConfigMap', 'b'), from('Secret', 'hidden')];

  test.each([
    ['is inline', inline({ N: 'A' }), '${N}', {}, REPEAT, 'checked'],
    ['has a default', inline({ M: '' }), '${N:=A}', {}, REPEAT, 'checked'],
    ['has a default, with no variable at all', { postBuild: {} }, '${N:=A}', {}, [], 'checked'],
    ['is always substituted', { postBuild: { substituteStrategy: 'Always' } }, '${N:=A}', {}, REPEAT, 'checked'],
    ['is in the later ConfigMap', fromObjects(b, a), '${N}', maps, REPEAT, 'checked'],
    ['is in the earlier ConfigMap', fromObjects(a, b), '${N}', maps, [], 'checked'],
    [
      'is overridden inline',
      { postBuild: { substituteFrom: [a], substitute: { N: 'B' } } },
      '${N}',
      maps,
      [],
      'checked',
    ],
    ['may be in a Secret, in place of its default', FROM_SECRET, '${N:=A}', {}, [], 'partial'],
    ['may be overridden by a Secret', fromObjects(a, hidden), '${N}', maps, [], 'partial'],
    ['overrides a Secret', fromObjects(hidden, a), '${N}', maps, REPEAT, 'partial'],
    [
      'is not among the keys of a Secret',
      fromObjects(a, hidden),
      '${N}',
      { ...maps, ...secret({ Q: 'A' }) },
      REPEAT,
      'checked',
    ],
    ['is among the keys of a Secret', FROM_SECRET, '${N}', secret({ N: 'A' }), [], 'partial'],
    [
      'is encrypted',
      fromObjects(a),
      '${N:=A}',
      { 'm.yaml': configMap('a', { N: 'ENC[AES256_GCM,data:x]' }) },
      [],
      'partial',
    ],
    ['may be in a ConfigMap of the cluster', fromObjects(a), '${N:=A}', {}, [], 'partial'],
    [
      'has a default for an optional ConfigMap',
      fromObjects({ ...a, optional: true }),
      '${N:=A}',
      {},
      REPEAT,
      'partial',
    ],
  ])('%s', async (_, spec, name, more, findings, state) => {
    const files = synced(spec, names('A', name), more);
    expect([await hazardsIn(files), (await statesIn(files)).app]).toEqual([findings, state]);
  });

  test.each(['labels', 'annotations'])('is left alone where the %s say so', async (field) => {
    const off = `{ name: demo, ${field}: { kustomize.toolkit.fluxcd.io/substitute: disabled } }`;
    expect(await hazardsIn(synced(inline({ N: 'A' }), names('A', '${N}').replace('{ name: demo }', off)))).toEqual([]);
  });

  test('is named in a note, and its file is checked through it', async () => {
    const files = synced(fromObjects(a), names('A', '${N}').replaceAll('\n', '\r\n'), maps);
    const [finding] = (await files.check({ paths: ['maps.yaml'] })).findings;
    expect([finding.at, finding.related.at(-1).at].map(files.place)).toEqual(['app/app.yaml:15', 'maps.yaml:2']);
  });

  test('is found on its line inside a string of values', async () => {
    const values =
      'host: ${HOST}\nenv:\n  - name: ${OTHER}\n    value: ${EMPTY}\n  - name: ${N}\n    value: a-${HOST}\n';
    const map = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: v }\ndata:\n  values.yaml: |\n${values.replace(/^(?=.)/gm, '    ')}`;
    const release = helmRelease('api', 'api', { valuesFrom: [from('ConfigMap', 'v')] });
    const files = synced(
      inline({ HOST: 'example.invalid', OTHER: 'name', N: 'A' }),
      map + release,
      envChart('api', 'host: a'),
    );
    expect(await hazardsIn(files)).toEqual(['app/app.yaml:10 duplicate-env A']);
  });
});

test('a variable takes the type that Flux gives it', async () => {
  const spec = { a: '${N}', b: '${X}', c: '${L}', d: 'x: ${N}', '${N}': 'key', e: '${N}\n$${N}\n' };
  const files = synced(inline({ N: '2', L: '[a, b]' }), object('v1', 'Thing', 'a', { spec }));
  expect((await printedObjects(files, 'app'))[0].spec).toEqual({
    a: 2,
    b: null,
    c: ['a', 'b'],
    d: 'x: 2',
    2: 'key',
    e: '2\n${N}\n',
  });
});

test.each(['${a-b}', '${N}'])('what Flux cannot substitute is broken: %s', async (text) => {
  const { findings } = await synced(inline({ N: 'a: b' }), names('A', text)).check();
  expect(findings).toMatchObject([{ problem: { kind: 'broken' }, at: { range: { start: { line: 14 } } } }]);
});

describe('each cluster has its own', () => {
  const cluster = (name, value) => ({
    [`clusters/${name}/app.yaml`]: fluxKustomization(name, 'app', fromObjects(from('ConfigMap', 'vars'))),
    [`clusters/${name}/infra.yaml`]: value ? fluxKustomization('infra', 'infra', inline({ VALUE: value })) : '',
  });
  const shared = { 'app/app.yaml': names('A', '${N}'), 'infra/vars.yaml': configMap('vars', { N: '${VALUE}' }) };

  test('ConfigMap, as another Kustomization deploys it', async () => {
    const files = repository({ ...shared, ...cluster('prod', 'A'), ...cluster('test', 'B'), ...cluster('new') });
    const { findings } = await files.check();
    expect(findings.find(({ key }) => key === 'A').deployments).toEqual([expect.stringContaining('clusters/prod')]);
    expect(await statesIn(files)).toEqual({ prod: 'checked', test: 'checked', new: 'partial', infra: 'checked' });
  });

  test('variables, also for what its own Kustomization deploys', async () => {
    const files = repository({
      'flux/sync.yaml': fluxKustomization('flux-system', 'flux', inline({ ENV: 'prod' })),
      'flux/app.yaml': fluxKustomization('app', 'envs/${ENV}', inline({ N: '${ENV/prod/A}' })),
      'envs/prod/app.yaml': names('A', '${N}'),
    });
    expect(await files.findings()).toEqual(['envs/prod/app.yaml:15 duplicate-env A']);
  });
});

describe('a change', () => {
  test('of a variable alone is compared with the baseline', async () => {
    const sync = (N) => ({ 'sync.yaml': fluxKustomization('app', 'app', inline({ N })) });
    const release = helmRelease('api', 'api', { values: { env: [{ name: '${N}', value: '2' }] } });
    const files = repository({ ...envChart(), 'app/api.yaml': release, ...sync('A') }, sync('B'));
    expect(await hazardsIn(files, { since: 'HEAD' })).toEqual([expect.stringMatching(/deploy-diverges A$/)]);
  });
});

describe('a fix', () => {
  test('keeps the variables around it', async () => {
    const files = synced(inline({ Z: 'z' }), names('A', 'A'));
    await files.fix('safe');
    expect(files.read('app/app.yaml')).toBe(names('A', 'A').replace(/ +- name: A\n.*\n/, ''));
  });

  test('is left to the user where only a variable makes the keys equal, and never writes over that', async () => {
    const text = container('ports:\n  - containerPort: 80\n  - containerPort: ${PORT}');
    const files = synced(inline({ PORT: '80' }), text);
    expect((await files.fix('unsafe')).applied).toEqual([]);
    const titles = (await files.fixes()).map(({ title }) => title);
    expect([titles.some((title) => /^Remove/.test(title)), titles.some((title) => /^Renumber/.test(title))]).toEqual([
      true,
      false,
    ]);
  });
});
