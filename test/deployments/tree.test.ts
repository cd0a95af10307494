import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  ELSEWHERE,
  envChart,
  fluxKustomization,
  helmRelease,
  HERE,
  named,
  object,
  remoteRelease,
  REPEATED,
  repository,
  SINGLE,
  WITH_A,
} from '../support/declarations';

/** Each deployment as `root > child state`. */
async function treeOf(files, selection = {}) {
  const { deployments } = await repository(files).check(selection);
  const pathOf = ({ name, parent }) =>
    parent ? `${pathOf(deployments.find(({ id }) => id === parent))} > ${name}` : name;
  return deployments.map((each) => `${pathOf(each)} ${each.state}`).sort();
}

const duplicatesIn = async (files, selection = {}) =>
  (await repository(files).check(selection)).findings.filter(({ code }) => code === 'duplicate-env');

describe('children', () => {
  const deep = {
    'root.yaml': fluxKustomization('root', 'one'),
    'one/two.yaml': application('two', { path: 'two' }),
    ...chart('two', { 'three.yaml': fluxKustomization('three', 'three') }),
    'three/api.yaml': helmRelease('api', 'api', { values: WITH_A }),
    ...envChart(),
  };

  test.each(['.', 'root.yaml'])('are followed through folders, charts and both tools from %s', async (path) => {
    expect(await treeOf(deep, { paths: [path] })).toEqual([
      'root > two > three > api checked',
      'root > two > three checked',
      'root > two checked',
      'root checked',
    ]);
    expect(await repository(deep).findings({ paths: [path] })).toEqual(['three/api.yaml:2 duplicate-env A']);
  });

  test('are followed twelve levels down', async () => {
    const levels = Array.from({ length: 12 }, (_, at) => [
      `l${at}/app.yaml`,
      application(`a${at}`, { path: `l${at + 1}` }),
    ]);
    const files = { ...Object.fromEntries(levels), 'l12/app.yaml': REPEATED };
    expect(await repository(files).findings({ paths: ['l0'] })).toEqual(['l12/app.yaml:14 duplicate-env A']);
  });

  test.each([
    [
      'a List',
      'apps.yaml',
      `{ "apiVersion": "v1", "kind": "List", "items": [${application('api', { path: 'app' }).slice(4)}] }`,
    ],
    ['a JSON file', 'apps.json', application('api', { path: 'app' }).slice(4)],
    ['a file with a broken document', 'apps.yaml', `kind: [\n${application('api', { path: 'app' })}`],
  ])('are found in %s', async (_, name, text) => {
    expect(await treeOf({ [name]: text, 'app/app.yaml': SINGLE })).toEqual(['api checked']);
  });

  test('are found where a template computes their kind', async () => {
    const template = application('api', { path: 'app' }).replace('"Application"', '"{{ .Values.kind }}"');
    const files = { ...chart('apps', { 'api.yaml': template }, 'kind: Application'), 'app/app.yaml': SINGLE };
    expect(await treeOf(files)).toEqual(['apps > api checked', 'apps checked']);
  });

  test('are found where the values of a release hold them', async () => {
    const child = JSON.parse(application('api', { path: 'app' }).slice(4));
    const files = {
      ...chart('raw', { 'all.yaml': '{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}' }),
      'release.yaml': helmRelease('extras', 'raw', { values: { objects: [child] } }),
      'app/app.yaml': SINGLE,
    };
    expect(await treeOf(files)).toEqual(['extras > api checked', 'extras checked']);
  });

  test('are not taken from another group of the same kind', async () => {
    expect(await treeOf({ 'app.yaml': object('app.k8s.io/v1beta1', 'Application', 'api', { spec: {} }) })).toEqual([]);
  });

  test('a chart that a release deploys is not also listed alone', async () => {
    expect(await treeOf({ ...envChart(), 'release.yaml': helmRelease('shop', 'api') })).toEqual(['shop checked']);
  });
});

describe('two with one name', () => {
  const [clean, colliding] = [{ path: 'api' }, { path: 'api', helm: { valuesObject: WITH_A } }];
  const to = (name) => ({ destination: { name } });

  test.each([
    ['in two files', { 'dev.yaml': application('api', clean), 'prod.yaml': application('api', colliding) }],
    ['in two namespaces', { 'all.yaml': application('dev/api', clean) + application('prod/api', colliding) }],
    ['in one file', { 'all.yaml': application('api', clean, to('dev')) + application('api', colliding, to('prod')) }],
    ['of two tools', { 'all.yaml': application('api', clean) + helmRelease('api', 'api', { values: WITH_A }) }],
  ])('%s stay two', async (_, declared) => {
    const { deployments, findings } = await repository({ ...envChart(), ...declared }).check();
    expect(new Set(deployments.map(({ id }) => id)).size).toBe(2);
    const repeats = findings.filter(({ code }) => code === 'duplicate-env');
    expect(repeats.map((finding) => finding.deployments.length)).toEqual([1]);
  });

  test('from one template stay two, each with its own values', async () => {
    const child = application('api', { path: 'api', helm: { valuesObject: 'VALUES' } });
    const root = (name, api) => application(name, { path: 'apps', helm: { valuesObject: { api } } });
    const files = {
      ...envChart(),
      ...chart('apps', { 'api.yaml': child.replace('"VALUES"', ' {{ toJson .Values.api }} ') }),
      'roots.yaml': root('dev', {}) + root('prod', WITH_A),
    };
    expect(await treeOf(files)).toEqual(['dev > api checked', 'dev checked', 'prod > api checked', 'prod checked']);
    expect(await repository(files).findings()).toEqual(['roots.yaml:4 duplicate-env A']);
  });

  test('from one folder stay two, and share their finding', async () => {
    const files = {
      ...envChart(),
      'apps/api.yaml': helmRelease('api', 'api', { values: WITH_A }),
      'clusters/dev.yaml': fluxKustomization('apps', 'apps'),
      'clusters/prod.yaml': fluxKustomization('apps', 'apps'),
    };
    expect((await treeOf(files)).filter((line) => line.includes('>'))).toHaveLength(2);
    expect((await duplicatesIn(files)).map(({ deployments }) => new Set(deployments).size)).toEqual([2]);
  });

  test('a child may have the name of its parent', async () => {
    const files = {
      ...envChart(),
      'root.yaml': application('api', { path: 'apps' }),
      'apps/api.yaml': application('api', colliding),
    };
    expect(await treeOf(files)).toEqual(['api > api checked', 'api checked']);
  });

  test('each source of an Application is checked', async () => {
    const sources = [
      { repoURL: HERE, path: 'one' },
      { repoURL: HERE, path: 'two' },
    ];
    const files = {
      'app.yaml': application('api', {}, { source: undefined, sources }),
      'one/app.yaml': SINGLE,
      'two/app.yaml': REPEATED,
    };
    expect(await repository(files).findings({ paths: ['app.yaml'] })).toEqual(['two/app.yaml:14 duplicate-env A']);
  });
});

describe('a cycle ends, and each of its deployments is listed once', () => {
  const names = async (files) => (await repository(files).check()).deployments.map(({ name }) => name).sort();

  test.each([
    ['one that syncs itself', { 'a/a.yaml': application('a', { path: 'a' }) }, ['a']],
    [
      'one that syncs itself and a sibling',
      { 'a/a.yaml': fluxKustomization('a', 'a'), 'a/b.yaml': fluxKustomization('b', 'b'), 'b/app.yaml': SINGLE },
      ['a', 'b'],
    ],
    ['two', { 'a/b.yaml': application('b', { path: 'b' }), 'b/a.yaml': application('a', { path: 'a' }) }, ['a', 'b']],
    [
      'three, of two tools',
      {
        'a/b.yaml': application('b', { path: 'b' }),
        'b/c.yaml': fluxKustomization('c', 'c'),
        'c/a.yaml': application('a', { path: 'a' }),
      },
      ['a', 'b', 'c'],
    ],
    ['a chart that deploys itself', chart('a', { 'self.yaml': application('self', { path: 'a' }) }), ['self']],
    [
      'two that sync the root',
      { 'a.yaml': fluxKustomization('a', '.'), 'b.yaml': fluxKustomization('b', '.') },
      ['a', 'b'],
    ],
  ])('%s', async (_, files, expected) => {
    expect(await names(files)).toEqual(expected);
    expect(await duplicatesIn({ ...files, 'a/templates/app.yaml': REPEATED })).toHaveLength(1);
  });

  test('a chart that invents a new child at each level is stopped, and does not pass', async () => {
    const helm = { releaseName: '{{ .Release.Name }}x' };
    const { deployments } = await repository(
      chart('a', { 'self.yaml': application('{{ .Release.Name }}x', { path: 'a', helm }) }),
    ).check();
    expect(deployments.filter(({ state }) => state !== 'checked')).toHaveLength(1);
  });
});

describe('one missing piece', () => {
  const release = (spec) => helmRelease('api', 'api', { values: WITH_A, ...spec });
  const app = (helm) => application('api', { path: 'api', helm: { valuesObject: WITH_A, ...helm } });
  const patches = [{ patch: '[]', target: { kind: 'Deployment' } }];

  test.each([
    ['a Secret', release({ valuesFrom: [{ kind: 'Secret', name: 'db' }] }), /Secret `db`/],
    ['a ConfigMap', release({ valuesFrom: [{ kind: 'ConfigMap', name: 'db' }] }), /ConfigMap `db`/],
    [
      'an outdated post-renderer',
      release({ postRenderers: [{ kustomize: { patchesJson6902: patches } }] }),
      /not applied/,
    ],
    ['a remote values file', app({ valueFiles: ['https://example.invalid/values.yaml'] }), /not downloaded/],
    ['an absent values file', app({ valueFiles: ['absent.yaml'] }), /absent\.yaml/],
  ])('makes it partial, and the rest is checked: %s', async (_, declared, reason) => {
    const files = { ...envChart(), 'release.yaml': declared };
    expect((await repository(files).check()).deployments).toMatchObject([
      { state: 'partial', gap: { reason: expect.stringMatching(reason) } },
    ]);
    expect(await duplicatesIn(files)).toHaveLength(1);
  });

  test.each([
    ['an optional ConfigMap', release({ valuesFrom: [{ kind: 'ConfigMap', name: 'db', optional: true }] })],
    ['an optional values file', app({ valueFiles: ['absent.yaml'], ignoreMissingValueFiles: true })],
    ['an empty list of post-renderers', release({ postRenderers: [] })],
  ])('is not %s', async (_, declared) => {
    expect(await treeOf({ ...envChart(), 'release.yaml': declared })).toEqual(['api checked']);
  });

  test("may be another repository's values, for which a file of this one does not stand in", async () => {
    const sources = [
      { repoURL: HERE, path: 'api', helm: { valueFiles: ['$other/env/prod.yaml'] } },
      { repoURL: ELSEWHERE, ref: 'other' },
    ];
    const declared = application('api', {}, { source: undefined, sources });
    const files = { ...envChart(), 'env/prod.yaml': JSON.stringify(WITH_A), 'app.yaml': declared };
    expect([await treeOf(files), await duplicatesIn(files)]).toEqual([['api partial'], []]);
  });

  test('may be a dependency, or one broken file of a folder', async () => {
    const dependency = 'dependencies: [{ name: db, version: 1.0.0, repository: "https://example.invalid" }]\n';
    const files = {
      ...chart('api', { 'app.yaml': REPEATED }, '', dependency),
      'sync.yaml': fluxKustomization('apps', 'apps'),
      'apps/a.yaml': REPEATED,
      'apps/b.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: [\n',
    };
    expect(await treeOf(files)).toEqual(['api partial', 'apps partial']);
    expect(await duplicatesIn(files)).toHaveLength(2);
  });

  test('of a child leaves its parent checked', async () => {
    const files = { 'sync.yaml': fluxKustomization('apps', 'apps'), 'apps/api.yaml': remoteRelease('api') };
    expect(await treeOf(files)).toEqual(['apps > api not-checked', 'apps checked']);
  });
});

test.each([
  ['a remote chart', remoteRelease('api')],
  ['a chart of a Helm repository', application('api', { chart: 'api', repoURL: 'https://charts.example.invalid' })],
  ['another repository', application('api', { path: 'api', repoURL: ELSEWHERE })],
  ['a folder that is not there', fluxKustomization('api', 'absent')],
  ['a path out of the repository', fluxKustomization('api', '../..')],
  ['a plugin', application('api', { path: '.', plugin: {} })],
  [
    'generators',
    object('argoproj.io/v1alpha1', 'ApplicationSet', 'api', {
      spec: { template: { spec: { source: { path: '{{path}}' } } } },
    }),
  ],
  ['an old API version', remoteRelease('api').replace('/v2', '/v2beta1')],
  ['no source', object('argoproj.io/v1alpha1', 'Application', 'api', {})],
  ['no chart', object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'api', {})],
])('one with %s is listed as not checked, with a reason', async (_, declared) => {
  expect((await repository({ 'app.yaml': declared }).check()).deployments).toMatchObject([
    { name: 'api', state: 'not-checked', gap: { reason: expect.stringMatching(/\.$/) } },
  ]);
});

describe('a local copy of version 1.0.0', () => {
  const mapped = (declared) => ({
    ...envChart(),
    '.mergelint.yaml': 'charts: { api: ./api }',
    'release.yaml': declared,
  });
  const stateOf = async (declared) => {
    const { deployments } = await repository(mapped(declared)).check({ paths: ['release.yaml'] });
    return deployments.map(({ state, gap }) => (gap?.reason.includes('`1.0.0`') ? 'mismatch' : state)).join();
  };
  const byReference = (ref) =>
    helmRelease('shop', '', { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'shop-source' } }) +
    object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'shop-source', {
      spec: { url: 'oci://registry.example.invalid/charts/api', ref },
    });

  test.each([
    ['1.0.0', 'checked'],
    ['v1.0.0', 'checked'],
    ['1.x', 'checked'],
    ['*', 'checked'],
    ['>=0.9.0 <2.0.0', 'checked'],
    ['2.0.0', 'mismatch'],
    ['1.0.1', 'mismatch'],
    ['^1.1', 'mismatch'],
    ['1.0.0-rc.1', 'mismatch'],
  ])('for %s is %s', async (version, state) => {
    const declared = [
      remoteRelease('shop', 'api', version),
      application('shop', { chart: 'api', repoURL: 'https://charts.example.invalid', targetRevision: version }),
      byReference({ semver: version }),
    ];
    for (const each of declared) expect(await stateOf(each)).toBe(state);
  });

  test('is held against the tag of an artifact', async () => {
    expect(await stateOf(byReference({ tag: '1.0.0' }))).toBe('checked');
    expect(await stateOf(byReference({ tag: '2.0.0' }))).toBe('mismatch');
  });

  test('cannot stand in for a digest', async () => {
    expect(await stateOf(byReference({ digest: `sha256:${'0'.repeat(64)}` }))).not.toBe('checked');
  });

  test('is held against the version of a stack', async () => {
    const files = { ...envChart(), '.mergelint.yaml': 'stacks: [{ chart: ./api, version: 2.0.0 }]' };
    const { deployments } = await repository(files).check();
    expect(deployments.filter(({ state }) => state !== 'checked')).toHaveLength(1);
  });

  test.each([
    ['1.x', [expect.stringContaining('duplicate-env')], 'checked'],
    ['2.0.0', [], 'partial'],
  ])('stands in for a dependency on %s only where that fits', async (version, found, state) => {
    const dependency = `dependencies: [{ name: api, version: ${version}, repository: "https://example.invalid" }]\n`;
    const files = {
      ...envChart(),
      ...chart('shop', { 'web.yaml': named(SINGLE, 'web') }, `api: ${JSON.stringify(WITH_A)}`, dependency),
    };
    expect(await treeOf(files, { paths: ['shop'] })).toEqual([`shop ${state}`]);
    expect((await duplicatesIn(files)).map(({ code }) => code)).toEqual(found);
  });

  test('does not stand in by its name alone', async () => {
    const files = { ...envChart(), 'release.yaml': remoteRelease('shop') };
    expect(await treeOf(files)).toEqual(['api checked', 'shop not-checked']);
  });
});
