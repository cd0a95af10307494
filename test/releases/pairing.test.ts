import { describe, expect, test } from 'vitest';
import { project as commandLine } from '../cli/run';
import { eventually, startEditor } from '../lsp/editor';
import { chart, entriesFrom, envChart, repository } from '../support/declarations';
import { container, env } from '../support/manifests';
import { project } from '../support/project';
import { COLLIDING, HARMLESS, inferredValues, listed } from './support';

const CHART = envChart('deploy/api', 'env: []\nimage: app\ntests: {}\nservices: {}\nname: api\n');

describe('a values file under any name', () => {
  test.each(['api/prod.yaml', 'api/my-values.yml', 'api/env/prod.yaml', 'values-prod.yaml', 'prod.yaml'])(
    'is rendered with its chart as %s, and checked once',
    async (name) => {
      const files = project({ ...CHART, [`deploy/${name}`]: `${COLLIDING}  - { name: B }\n` });
      const expected = [`deploy/${name}:3 duplicate-env A`, `deploy/${name}:4 duplicate-env B`];
      expect(await files.findings()).toEqual(expected);
      expect(await files.findings({ paths: [`deploy/${name}`] })).toEqual(expected);
    },
  );

  test.each([
    ['with a BOM and CRLF', 'prod.yaml', `\uFEFF${COLLIDING.replaceAll('\n', '\r\n')}`],
    ['indented, after a comment', 'prod.yaml', `# Production\n---\n${COLLIDING.replace(/^(?=.)/gm, '  ')}`],
    ['with anchors and a quoted key', 'prod.yaml', `x-a: &a 1\n.b: &b 2\n${COLLIDING.replace('env', '"env"')}`],
    ['with a key that the chart has dropped', 'prod.yaml', `${COLLIDING}image: x\nold: 1\n`],
    ['with objects inside', 'prod.yaml', `${COLLIDING}services:\n  apiVersion: v1\n  kind: Service\n`],
    ['as JSON', 'prod.values.json', '{ "env": [{ "name": "A" }] }'],
  ])('may be written %s', async (_, name, text) => {
    expect(await inferredValues(project({ ...CHART, [`deploy/${name}`]: text }))).toEqual([`deploy/${name}`]);
  });

  test('may have keys that only a template, a helper or an alias knows', async () => {
    const templates = { 'a.yaml': '{{ if .Values.a }}{{ end }}', '_b.tpl': '{{ index .Values "b" }}' };
    const files = project({
      ...chart('api', templates, '', 'dependencies: [{ name: db, alias: c, version: 1.0.0 }]\n'),
      ...Object.fromEntries([...'abcd'].map((key) => [`api/${key}.yaml`, `${key}: {}\n`])),
    });
    expect(await inferredValues(files)).toEqual(['api/a.yaml', 'api/b.yaml', 'api/c.yaml']);
  });

  test.each([
    ['api/pod.yaml', 'apiVersion: v1\nkind: Pod\nenv: []\nimage: a\nname: b\n'],
    ['.gitlab-ci.yml', 'image: node\n'],
    ['ci.yaml', 'image: node\nenv: []\nsteps: []\n'],
    ['api/.github/workflows/values.yaml', 'env: []\n'],
    ['compose.yaml', 'services: {}\n'],
    ['api/tests/app_test.yaml', 'tests: []\nenv: []\nsuite: app\n'],
    ['api/ct.yaml', 'name: a\nenv: []\n'],
    ['api/artifacthub-pkg.yml', 'name: a\nimage: b\n'],
    ['api/about.yaml', 'name: a\n'],
    ['api/secrets.yaml', 'env: ENC[x]\nimage: ENC[y]\nsops: {}\n'],
    ['redis-values.yaml', 'env: []\nauth: {}\nmaster: {}\n'],
    ['other/prod.yaml', HARMLESS],
  ])('is not %s', async (name, text) => {
    expect(await inferredValues(project({ ...CHART, [`deploy/${name}`]: text }))).toEqual([]);
  });

  test.each([
    ['.Files.Get "conf/app.yaml"', ''],
    ['.Files.Glob "conf/*"', ''],
    ['.Files.Get (printf "conf/%s.yaml" .Values.app)', ''],
    ['.Files.Get (print "conf/" .Values.app)', ''],
    ['.Files.Get .Values.app', 'app: conf/app.yaml # see prod.yaml\n'],
  ])('is not data for %s', async (action, values) => {
    const files = project({
      ...chart('api', { '_data.tpl': `{{ define "data" }}{{ ${action} }}{{ end }}` }, `env: []\n${values}`),
      'api/conf/app.yaml': HARMLESS,
      'api/prod.yaml': HARMLESS,
    });
    expect(await inferredValues(files)).toEqual(['api/prod.yaml']);
  });

  test('is not paired beside two charts, or where a deployment or kustomize uses it', async () => {
    const values = { ...CHART, 'deploy/prod.yaml': COLLIDING };
    for (const others of [
      envChart('deploy/web'),
      { '.mergelint.yaml': 'stacks: [{ chart: deploy/api, values: [deploy/prod.yaml] }]' },
      { '.mergelint.yaml': 'exclude: [deploy/api]' },
      { 'kustomization.yaml': 'configMapGenerator: [{ name: a, files: [deploy/prod.yaml] }]' },
    ])
      expect(await inferredValues(project({ ...values, ...others }))).toEqual([]);
  });

  test('is compared with its former self, and fixed', async () => {
    const changes = { 'deploy/prod.yaml': HARMLESS, 'deploy/new.yaml': `${HARMLESS}  - { name: B }\n` };
    const files = repository({ ...CHART, 'deploy/prod.yaml': COLLIDING }, changes);
    const since = { since: 'HEAD' };
    expect(await files.findings({ ...since, paths: ['deploy/prod.yaml'] })).toEqual([
      expect.stringContaining('deploy-diverges A'),
    ]);
    await files.fix('safe', { ...since, paths: ['deploy/new.yaml'] });
    expect(files.read('deploy/new.yaml')).toBe(HARMLESS);
  });

  test('is paired in the editor as its keys are typed', async () => {
    const editor = await startEditor({ ...CHART, 'deploy/prod.yaml': COLLIDING.replace('env', 'en') });
    await editor.open('deploy/prod.yaml');
    expect(editor.marks('deploy/prod.yaml')).toEqual([]);
    await editor.replace('deploy/prod.yaml', 'en:', 'env:');
    await eventually(() => editor.marks('deploy/prod.yaml')).toEqual(['duplicate-env:3']);
    await editor.replace('deploy/prod.yaml', 'env:', 'other:');
    await eventually(() => editor.marks('deploy/prod.yaml')).toEqual([]);
  });
});

describe('one that does not render alone', () => {
  const needing = (action) => ({
    ...chart('api', {
      'app.yaml': container(env('A=1') + entriesFrom('env')),
      'tls.yaml': `{{ if .Values.tls }}{{ ${action} }}{{ end }}`,
    }),
    'api/tls.yaml': 'tls: true\n',
  });

  test.each(['fail "no key"', '$_ := required "no key" .Values.key'])(
    'fails no run with %s, unless it is named',
    async (action) => {
      const { run } = commandLine(needing(action));
      expect((await run('check --strict')).status).toBe(0);
      expect((await run('list')).stdout).toContain('api/tls.yaml  does not render alone with chart api');
      expect((await run('check api/tls.yaml')).status).toBe(0);
      expect(await run('check --strict api/tls.yaml')).toMatchObject({
        status: 2,
        stdout: expect.stringContaining('these values alone'),
      });
    },
  );

  test('still has its collisions reported', async () => {
    const files = project({ ...needing('fail "no key"'), 'api/tls.yaml': `${COLLIDING}tls: true\n` });
    expect([await files.findings(), await listed(files)]).toEqual([
      ['api/tls.yaml:3 duplicate-env A'],
      ['helm:api/Chart.yaml checked'],
    ]);
  });

  test('is broken if it is not YAML, but not if it is a template', async () => {
    const status = async (text) =>
      (await commandLine({ ...CHART, 'deploy/prod.yaml': text }).run('check --strict')).status;
    expect([await status('env: [\n'), await status('env:\n{% if a %}\n  - { name: B }\n{% endif %}\n')]).toEqual([
      2, 0,
    ]);
  });
});

describe('values with no chart', () => {
  const files = {
    ...CHART,
    'envs/prod.yaml': `${HARMLESS}image: a\n`,
    'other/values.yaml': 'a: 1\n',
    'other/redis.yaml': 'replicaCount: 2\n',
    'other/notes.yaml': 'title: a\n',
  };

  test('are named by list, with how to pair them', async () => {
    const { run } = commandLine(files);
    expect((await run('list')).stdout).toMatch(
      /3 files look like Helm values.*\n {2}envs\/prod.yaml {2}has the keys of chart deploy\/api\n[^]*`?stacks/,
    );
    expect((await run('list --format json')).json()).toMatchObject({
      deployments: [{ name: 'api' }],
      unpairedValues: [
        { file: 'envs/prod.yaml', chart: 'deploy/api' },
        { file: 'other/redis.yaml' },
        { file: 'other/values.yaml' },
      ],
    });
  });

  test.each([
    ['check --strict', 0],
    ['check --strict other', 0],
    ['check other/values.yaml', 0],
    ['check --strict other/values.yaml', 2],
    ['check --strict other/notes.yaml', 0],
    ['check --strict deploy/api -f envs/prod.yaml envs/prod.yaml', 0],
  ])('make %s exit with %d', async (command, status) => {
    expect((await commandLine(files).run(command)).status).toBe(status);
  });

  test('are not those of a release whose chart is missing', async () => {
    const stack = 'stacks: [{ chart: gone, values: [values.yaml] }]';
    const { run } = commandLine({ '.mergelint.yaml': stack, 'values.yaml': 'a: 1\n' });
    expect((await run('list')).stdout).not.toContain('like Helm values');
  });
});
