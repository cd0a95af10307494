import { describe, expect, test, vi } from 'vitest';
import { chartInRepository } from '../../server/src/remote/source';
import { eventually, startEditor } from '../lsp/editor';
import { packArchive } from '../support/archives';
import { chart, envChart, REPEATED, repository, SINGLE } from '../support/declarations';
import { container } from '../support/manifests';
import { check, project } from '../support/project';
import { COLLIDING, HARMLESS, listed, reasons } from './support';

const HEAD = 'apiVersion: skaffold/v4beta11\nkind: Config\n';
const config = (fields) =>
  `${HEAD}${Object.entries(fields)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join('')}`;
const helm = (release) => ({ helm: { releases: [{ name: 'api', chartPath: 'api', ...release }] } });
const FILES = { ...envChart(), 'envs/bad.yaml': COLLIDING, 'envs/good.yaml': HARMLESS };
const withRelease = (release, rest = {}) =>
  project({ ...FILES, 'skaffold.yaml': config({ manifests: helm(release), ...rest }) });
const BAD = ['envs/bad.yaml:3 duplicate-env A'];
const RELEASE = '/manifests/helm/releases/0';

describe('a release', () => {
  test('has a finding on the line to edit, and takes the place of its chart', () =>
    check({
      ...FILES,
      'skaffold.yaml': `${HEAD}deploy:
  helm:
    releases:
      - name: a
        chartPath: api
        valuesFiles: [envs/bad.yaml]
        overrides:
          env:
            - name: A #@ duplicate-env A warning
      - name: b
        chartPath: ./api
        overrides: { env: [{ name: B }] }
        setValues:
          env[1].name: A #@ duplicate-env A warning
      - name: c
        chartPath: api
        setValues: { "env[0]": { name: B } }
        setValueTemplates:
          env[0].name: A #@ duplicate-env A warning
`,
    }));

  test('reads setFiles as text', async () => {
    const files = project({
      ...chart('api', { 'app.yaml': container('env: {{ .Values.text }}') }),
      'env.txt': '[{ name: A }, { name: A }]',
      'skaffold.yaml': config({ manifests: helm({ setFiles: { text: 'env.txt' } }) }),
    });
    expect(await files.findings({ paths: ['env.txt'] })).toEqual([expect.stringContaining('duplicate-env A')]);
  });

  test('may have a remote chart', async () => {
    const repo = 'https://charts.example.invalid';
    const files = withRelease({
      chartPath: undefined,
      remoteChart: 'web',
      repo,
      version: '1.0.0',
      valuesFiles: ['envs/bad.yaml'],
    });
    expect(await reasons(files)).toEqual([expect.stringContaining('mergelint fetch')]);
    files.fetched(
      chartInRepository(repo, 'web', '1.0.0'),
      { 'c.tgz': packArchive(envChart('web')) },
      { file: 'c.tgz' },
    );
    expect(await files.findings()).toEqual(BAD);
  });

  test.each([
    [{ setValueTemplates: { 'image.tag': '{{.IMAGE_TAG_api}}@{{.IMAGE_DIGEST_api}}' } }, 'checked'],
    [{ artifactOverrides: { image: 'api' }, imageStrategy: { helm: {} } }, 'checked'],
    [{ setValueTemplates: { 'env[0].name': '{{.MERGELINT_NAME}}' } }, 'partial'],
    [{ setValueTemplates: { 'env[0].name': '{{cmd "echo" "A"}}' } }, 'partial'],
    [{ name: '{{.USER}}-api' }, 'partial'],
    [{ valuesFiles: ['envs/{{.STAGE}}.yaml'] }, 'partial'],
    [{ valuesFiles: ['missing.yaml'] }, 'partial'],
    [{ valuesFiles: 'envs/good.yaml' }, 'partial'],
    [{ setFiles: { a: '../outside.txt' } }, 'partial'],
    [{ setValues: { a: [1] } }, 'partial'],
    [{ chartPath: '{{.CHART}}' }, 'not-checked'],
    [{ chartPath: '..' }, 'not-checked'],
    [{ chartPath: undefined }, 'not-checked'],
  ])('with %j is %s, and reads no variable', async (release, state) => {
    vi.stubEnv('MERGELINT_NAME', 'A');
    const { deployments, findings } = await withRelease(release).check();
    expect(deployments.filter(({ tool }) => tool === 'skaffold').map((each) => each.state)).toEqual([state]);
    expect(findings.filter(({ problem }) => !problem)).toEqual([]);
  });

  test('counts its paths from a folder above, where only that makes sense', async () => {
    const files = project({ ...FILES, 'ci/dev.yaml': config({ manifests: helm({ valuesFiles: ['envs/bad.yaml'] }) }) });
    expect(await files.findings()).toEqual(BAD);
  });
});

describe('a profile', () => {
  const withProfile = (profile) =>
    withRelease({ valuesFiles: ['envs/good.yaml'] }, { profiles: [{ name: 'prod', ...profile }] });

  test.each([
    { manifests: helm({ valuesFiles: ['envs/bad.yaml'] }) },
    { patches: [{ op: 'add', path: `${RELEASE}/valuesFiles/-`, value: 'envs/bad.yaml' }] },
    {
      patches: [
        { path: '/build/x', value: 1 },
        { path: `${RELEASE}/valuesFiles/0`, value: 'envs/bad.yaml' },
      ],
    },
    {
      manifests: helm({ valuesFiles: ['envs/bad.yaml', 'envs/good.yaml'] }),
      patches: [{ op: 'remove', path: `${RELEASE}/valuesFiles/1` }],
    },
    {
      manifests: helm({ valuesFiles: ['envs/bad.yaml', 'envs/good.yaml'] }),
      patches: [{ op: 'move', from: `${RELEASE}/valuesFiles/0`, path: `${RELEASE}/valuesFiles/1` }],
    },
  ])('is a deployment of its own with %j', async (profile) => {
    const files = withProfile(profile);
    expect(await listed(files)).toEqual([
      'skaffold:skaffold.yaml:helm/api checked',
      'skaffold:skaffold.yaml:helm/api/prod checked',
    ]);
    expect((await files.check()).findings.map(({ at, deployments }) => [files.place(at), deployments])).toEqual([
      ['envs/bad.yaml:3', ['skaffold:skaffold.yaml:helm/api/prod']],
    ]);
  });

  test.each([{ build: { local: {} } }, { deploy: { kubeContext: 'prod' } }, { manifests: { rawYaml: [] } }])(
    'is none with %j',
    async (profile) => {
      expect(await listed(withProfile(profile))).toEqual(['skaffold:skaffold.yaml:helm/api checked']);
    },
  );

  test('says which patch does not apply', async () => {
    const files = withProfile({ patches: [{ op: 'add', path: '/manifests/helm/releases/3/name', value: 'x' }] });
    expect(await reasons(files)).toEqual([expect.stringContaining('This patch does not apply')]);
  });

  test('has a finding in its patch', () =>
    check({
      ...FILES,
      'skaffold.yaml': `${config({ manifests: helm({ overrides: { env: [{ name: 'B' }] } }) })}profiles:
  - name: prod
    patches:
      - op: add
        path: ${RELEASE}/overrides/env/0
        value: { name: A } #@ duplicate-env A warning
`,
    }));

  test('is combined with those that `requires` turns on', async () => {
    const adding = (name, value) => ({ name, patches: [{ op: 'add', path: `${RELEASE}/overrides/env/-`, value }] });
    const profiles = [adding('a', { name: 'B' }), adding('b', { name: 'B' })];
    const requires = [
      { path: 'app', activeProfiles: [{ name: 'a' }, { name: 'b', activatedBy: ['prod'] }] },
      { git: { repo: 'x' } },
    ];
    const files = project({
      ...envChart('app/api'),
      'app/skaffold.yaml': config({ manifests: helm({ overrides: { env: [] } }), profiles }),
      'skaffold.yaml': config({ metadata: { name: 'all' }, requires, profiles: [{ name: 'prod' }] }),
    });
    const { findings } = await files.check();
    expect(findings.map(({ code, deployments }) => [code, ...deployments])).toEqual([
      ['duplicate-env', 'skaffold:app/skaffold.yaml:helm/api/a,b'],
      ['not-checked', 'skaffold:skaffold.yaml:all/requires'],
    ]);
  });
});

describe('manifests', () => {
  test.each([
    [{ manifests: { rawYaml: ['k8s/*.yaml'] } }, 'warning'],
    [{ manifests: { rawYaml: ['./k8s/'] } }, 'warning'],
    [{ build: {} }, 'warning'],
    [{ deploy: { kubectl: { manifests: ['k8s/app.yaml'], flags: { apply: ['--server-side'] } } } }, 'error'],
  ])('are deployed by %j', async (fields, severity) => {
    const { findings } = await project({ 'skaffold.yaml': config(fields), 'k8s/app.yaml': REPEATED }).check();
    expect(findings).toMatchObject([{ severity, deployments: ['skaffold:skaffold.yaml:manifests'] }]);
  });

  test('are listed for each config and kustomize path, old and new, in place of the overlay', async () => {
    const files = project({
      'skaffold.yaml': [
        config({ metadata: { name: 'a' }, manifests: { kustomize: { paths: ['base', 'gone'] } } }),
        config({ metadata: { name: 'b' }, deploy: { kustomize: { path: 'base' } } }).replace('v4beta11', 'v1'),
      ].join('---\n'),
      'base/kustomization.yaml': 'resources: [app.yaml]\n',
      'base/app.yaml': SINGLE,
    });
    expect((await files.check()).deployments.map(({ id }) => id)).toEqual(
      ['a/kustomize/base', 'a/kustomize/gone', 'b/kustomize/base'].map((id) => `skaffold:skaffold.yaml:${id}`),
    );
  });

  test.each([
    [{ manifests: { rawYaml: ['gone/*.yaml'] } }, 'No manifest'],
    [{ manifests: { kpt: ['.'] } }, 'no kpt function'],
    [{ manifests: { helm: [] } }, 'not a mapping'],
  ])('are not passed as clean with %j', async (fields, reason) => {
    expect(await reasons(project({ 'skaffold.yaml': config(fields) }))).toEqual([expect.stringContaining(reason)]);
  });
});

describe('overrides', () => {
  const withEnv = (...names) =>
    `${HEAD}deploy:\n  helm:\n    releases:\n      - name: api\n        chartPath: api\n        overrides:\n          env:\n` +
    names.map((name) => `            - name: ${name}\n`).join('');

  test('are compared with their former self', async () => {
    const files = repository({ ...FILES, 'skaffold.yaml': withEnv('B', 'A') }, { 'skaffold.yaml': withEnv('B') });
    expect(await files.findings({ since: 'HEAD' })).toEqual([expect.stringContaining('deploy-diverges A')]);
  });

  test('are fixed in place', async () => {
    const files = repository(FILES, { 'skaffold.yaml': withEnv('B', 'B') });
    await files.fix('safe', { since: 'HEAD' });
    expect(files.read('skaffold.yaml')).toBe(withEnv('B'));
  });

  test('are checked as they are typed', async () => {
    const editor = await startEditor({ ...FILES, 'skaffold.yaml': withEnv('B') });
    await editor.open('skaffold.yaml');
    await editor.replace('skaffold.yaml', 'name: B', 'name: A');
    await eventually(() => editor.marks('skaffold.yaml')).toEqual(['duplicate-env:10']);
  });
});
