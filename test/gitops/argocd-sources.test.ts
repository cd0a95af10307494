import { describe, expect, test } from 'vitest';
import { packArchive } from '../support/archives';
import {
  application,
  chart,
  ELSEWHERE,
  envChart,
  fluxKustomization,
  HERE,
  object,
  REPEATED,
  repository,
  WITH_A,
} from '../support/declarations';
import { project } from '../support/project';
import { nameChart, nameRepository } from '../../server/src/deployment/tools/argocd/repository';

const REPEATS_A = 'env:\n  - name: A\n';
const withHelm = (helm, files = {}, name = 'api') =>
  repository({ ...envChart(), 'sync.yaml': application(name, { path: 'api', helm }), ...files });
const withSources = (...sources) => object('argoproj.io/v1alpha1', 'Application', 'api', { spec: { sources } });
const inGit = (value) => ({ kind: 'git', url: ELSEWHERE, reference: { kind: 'any', value } });

async function states(files) {
  const { deployments } = await files.check();
  return deployments
    .filter(({ tool }) => tool === 'argocd')
    .map(({ state, gap }) => [state, gap?.reason ?? []].flat().join(': '));
}

describe('remote sources', () => {
  const oci = (kind, value) => ({ kind: 'oci', url: 'oci://r.example.invalid/c/api', reference: { kind, value } });

  test.each([
    [
      nameChart('https://c.example.invalid/', 'api', '1.x'),
      { kind: 'helm-repository', url: 'https://c.example.invalid', chart: 'api', version: '1.x' },
    ],
    [nameChart('r.example.invalid/c', 'api', '1.0.0'), oci('tag', '1.0.0')],
    [nameChart('oci://r.example.invalid/c', 'api', '^1.0'), oci('range', '^1.0')],
    [nameChart('oci://r.example.invalid/c/api', 'api', '1.0.0'), oci('tag', '1.0.0')],
    [nameRepository('oci://r.example.invalid/c/api', 'latest'), oci('tag', 'latest')],
    [nameRepository('oci://r.example.invalid/c/api', 'sha256:ab'), oci('digest', 'sha256:ab')],
    [nameRepository(ELSEWHERE, 'HEAD'), inGit('')],
  ])('are named as Argo CD means them: %#', (named, expected) => expect(named).toEqual(expected));

  test('a chart in another repository is rendered with its own values files and the inline values', async () => {
    const helm = { valueFiles: ['prod.yaml'], valuesObject: WITH_A };
    const files = repository({
      'sync.yaml': application('api', { repoURL: ELSEWHERE, targetRevision: 'v1', path: 'api', helm }),
    });
    expect(await states(files)).toEqual([expect.stringMatching(/^not-checked: .*mergelint fetch/)]);
    files.fetched(inGit('v1'), { ...envChart(), 'api/prod.yaml': 'a: 1' });
    expect(await states(files)).toEqual(['checked']);
    expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
  });

  test('a finding that has no line of ours sits on the revision', async () => {
    const files = repository({
      'sync.yaml': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: api }
spec:
  source:
    repoURL: ${ELSEWHERE}
    path: api
    targetRevision: v1
`,
    });
    files.fetched(inGit('v1'), envChart('api', REPEATS_A));
    expect(await files.findings()).toEqual(['sync.yaml:8 duplicate-env A']);
  });

  test.each(['prod.yaml', '/p*.yaml'])('%s is read from inside a chart archive', async (valueFile) => {
    const source = { repoURL: 'r.example.invalid/c', chart: 'api', targetRevision: '1.0.0' };
    const files = repository({ 'sync.yaml': application('api', { ...source, helm: { valueFiles: [valueFile] } }) });
    const archive = packArchive({ ...envChart(), 'api/prod.yaml': REPEATS_A });
    files.fetched(oci('tag', '1.0.0'), { 'api.tgz': archive }, { file: 'api.tgz' });
    expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
  });

  test('only the downloaded tree tells that a path is a directory, or that it is not there', async () => {
    const sync = ['app', 'gone'].map((path) => application(path, { repoURL: ELSEWHERE, path })).join('');
    const files = repository({ 'sync.yaml': sync });
    files.fetched(inGit(''), { 'app/app.yaml': REPEATED });
    expect(await states(files)).toEqual(['checked', expect.stringMatching(/^not-checked: .*no folder `gone`/)]);
    expect(await files.findings()).toContain('sync.yaml:2 duplicate-env A');
  });

  test('in a checkout with no remotes, a path that is not here is in another repository', async () => {
    const files = project({ 'sync.yaml': application('api', { repoURL: ELSEWHERE, path: 'app' }) });
    expect(await states(files)).toEqual([expect.stringMatching(/mergelint fetch/)]);
  });

  test('values come from another repository and from a URL', async () => {
    const url = 'https://values.example.invalid/prod.yaml';
    const chart = { repoURL: HERE, path: 'api', helm: { valueFiles: [url, '$config/envs/*.yaml'] } };
    const files = repository({ ...envChart(), 'sync.yaml': withSources(chart, { repoURL: ELSEWHERE, ref: 'config' }) });
    files.fetched(inGit(''), { 'envs/prod.yaml': REPEATS_A });
    expect(await states(files)).toEqual([expect.stringMatching(/^partial: .*values.example.invalid.*fetch/)]);
    files.fetched({ kind: 'file', url }, { 'prod.yaml': 'a: 1' }, { file: 'prod.yaml' });
    expect(await states(files)).toEqual(['checked']);
    expect(await files.findings()).toEqual([expect.stringMatching(/duplicate-env A$/)]);
  });
});

describe('values files', () => {
  const ENVS = { 'envs/a.yaml': REPEATS_A, 'envs/z.yaml': 'env: []\n', 'envs/b/c.yaml': REPEATS_A };

  test.each([
    [['/envs/*.yaml'], []],
    [['/envs/**/*.yaml'], ['envs/b/c.yaml:2 duplicate-env A']],
    [['../envs/a.yaml', '/envs/[a-b].yaml', '/envs/z.yaml'], []],
    [['/envs/*.yaml', '/envs/a.yaml'], ['envs/a.yaml:2 duplicate-env A']],
    [['/envs/a.yaml', '/envs/z.yaml', '/envs/a.yaml'], []],
    [['/envs/${ARGOCD_APP_NAME}$UNSET.yaml'], ['envs/a.yaml:2 duplicate-env A']],
  ])('%j', async (valueFiles, expected) => {
    const files = withHelm({ valueFiles }, ENVS, 'a');
    expect(await files.findings()).toEqual(expected);
  });

  test.each([
    [{ valueFiles: ['*.yml'] }, /^partial: No values file matches `\*.yml`/],
    [{ valueFiles: ['*.yml'], ignoreMissingValueFiles: true }, /^checked/],
    [{ valueFiles: ['../../*/*.yaml'] }, /^partial: No values file matches/],
    [{ valueFiles: ['$other/a.yaml'], ignoreMissingValueFiles: true }, /^partial: No source has the `ref` `other`/],
    [{ valueFiles: ['$ARGOCD_APP_REVISION.yaml'], ignoreMissingValueFiles: true }, /^partial: A part of this path/],
    [{ parameters: [{ name: 'tag', value: '$ARGOCD_APP_REVISION' }] }, /^partial: Only Argo CD knows/],
    [{ fileParameters: [{ name: 'a', path: 'gone' }], ignoreMissingValueFiles: true }, /^partial: .*`gone`/],
  ])('the state with %j', async (helm, expected) => {
    expect(await states(withHelm(helm))).toEqual([expect.stringMatching(expected)]);
  });
});

describe('parameters', () => {
  test('have their build variables filled in, unlike inline values', async () => {
    const parameters = [{ name: 'env[0].name', value: '${ARGOCD_APP_NAME}' }];
    expect(await withHelm({ parameters }, {}, 'A').findings()).toEqual(['sync.yaml:2 duplicate-env A']);
    expect(await withHelm({ values: 'env: [{ name: $ARGOCD_APP_NAME }]' }, {}, 'A').findings()).toEqual([]);
  });

  test('keep the variables that Flux could not fill in', async () => {
    const parameters = ['${ONE}', '${TWO}', '${TWO}'].map((value, index) => ({ name: `env[${index}].name`, value }));
    const files = repository({
      ...envChart(),
      'flux.yaml': fluxKustomization('apps', 'apps', {
        postBuild: { substituteFrom: [{ kind: 'Secret', name: 'a' }] },
      }),
      'apps/api.yaml': application('api', { path: 'api', helm: { parameters } }),
    });
    expect((await files.findings()).filter((each) => !each.includes('not-checked'))).toEqual([
      'apps/api.yaml:2 duplicate-env ${TWO}',
    ]);
  });

  test('a forced string beats a later plain one, and a file beats both', async () => {
    const parameters = [
      { name: 'env[0].name', value: 'B', forceString: true },
      { name: 'env[0].name', value: 'A' },
    ];
    const fileParameters = [{ name: 'env[0].name', path: '/name.txt' }];
    expect(await withHelm({ parameters }).findings()).toEqual([]);
    expect(await withHelm({ parameters, fileParameters }, { 'name.txt': 'A' }).findings()).toEqual([
      'name.txt:1 duplicate-env A',
    ]);
  });
});

describe('override files', () => {
  const inBlock = 'helm:\n  values: |\n    env:\n      - name: B\n      - name: A\n';

  test("the folder's file beats the Application, and the Application's own file beats that", async () => {
    const files = withHelm({ values: 'env: []' }, { 'api/.argocd-source.yaml': inBlock });
    expect(await files.findings()).toEqual(['api/.argocd-source.yaml:5 duplicate-env A']);
    files.write({ 'api/.argocd-source-other.yaml': 'helm: { values: "" }' });
    expect(await files.findings()).toHaveLength(1);
    files.write({ 'api/.argocd-source-api.yaml': 'helm: { values: "" }' });
    expect(await files.findings()).toEqual([]);
  });

  test('what they leave alone keeps its line', async () => {
    const files = withHelm({ valuesObject: WITH_A }, { 'api/.argocd-source.yaml': 'helm: { releaseName: b }' });
    expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
  });

  test.each(['- a', 'a: [', 'helm: { values: "\\x7f" }\nhelm: 3'])('%j does not pass as checked', async (text) => {
    expect(await states(withHelm({}, { 'api/.argocd-source.yaml': text }))).toEqual([
      expect.stringMatching(/^(partial|not-checked)/),
    ]);
  });
});

test.each([
  [{ directory: { recurse: false }, helm: { releaseName: 'a' } }, /^checked/],
  [{ directory: { recurse: true }, helm: { releaseName: 'a' } }, /^not-checked: .*both `helm` and `directory`/],
  [{ kustomize: { namePrefix: 'a' } }, /^not-checked: .*no kustomization/],
])('the kind of a source with %j', async (source, expected) => {
  const files = repository({ ...envChart(), 'sync.yaml': application('api', { path: 'api', ...source }) });
  expect(await states(files)).toEqual([expect.stringMatching(expected)]);
});

test("a hydrator's dry source is what is deployed", async () => {
  const sourceHydrator = { drySource: { repoURL: HERE, path: 'api', helm: { valuesObject: WITH_A } } };
  const files = repository({
    ...envChart(),
    'sync.yaml': application('api', {}, { source: undefined, sourceHydrator }),
  });
  expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
});

test("a child that fails on a blank default of its parent's chart lacks values, and is not broken", async () => {
  const child =
    'kind: Application\napiVersion: argoproj.io/v1alpha1\nmetadata: { name: api }\nspec:\n  source:\n    path: api\n    helm: { valuesObject: {{ toJson .Values }} }';
  const kindsWith = async (defaults) => {
    const api = chart('api', { 'a.yaml': '{{ replace "a" .Values.account "b" }}' });
    const files = repository({ ...api, ...chart('apps', { 'api.yaml': child }, defaults) });
    return (await files.check()).skipped.map(({ kind }) => kind);
  };
  expect(await kindsWith('nested: { a: 1 }')).toEqual(['broken']);
  expect(await kindsWith('nested: { a: 1 }\naccount:\n')).toEqual(['out-of-reach']);
});
