import { describe, expect, test } from 'vitest';
import { chartInRepository, ociChart } from '../../server/src/remote/source';
import { eventually, startEditor } from '../lsp/editor';
import { setUp } from '../remote/set-up';
import { chart, envChart, repository } from '../support/declarations';
import { chartFiles, packArchive } from '../support/archives';
import { container, env } from '../support/manifests';
import { project } from '../support/project';
import { COLLIDING, HARMLESS, listed, reasons } from './support';

const stacks = (...all) => ({ '.mergelint.yaml': JSON.stringify({ stacks: all }, null, 1) });
const EACH = stacks({ each: 'envs/*/*.yaml', chart: 'charts/api', values: ['{file}'] });

describe('each', () => {
  test('stands for a stack for each match, with its parts filled in', async () => {
    const files = project({
      ...envChart('charts/api'),
      ...stacks({
        each: './envs/*/t-*.yaml',
        chart: 'charts/api',
        values: ['{dir}/common.yaml', '{file}'],
        release: '{name}',
        namespace: '{dirName}',
        set: ['list={x,y}'],
      }),
      'envs/north/common.yaml': COLLIDING,
      'envs/north/t-blue.yaml': HARMLESS,
      'envs/south/common.yaml': COLLIDING,
      'envs/south/t-green.yaml': 'global: {}\n',
    });
    expect(await listed(files)).toEqual([
      'helm:.mergelint.yaml:north/t-blue/envs/north/t-blue.yaml checked',
      'helm:.mergelint.yaml:south/t-green/envs/south/t-green.yaml checked',
    ]);
    expect(await files.findings()).toEqual(['envs/south/common.yaml:3 duplicate-env A']);
  });

  test.each([
    ['../envs/{a,b}.yaml', ['a', 'b']],
    ['../envs/!(a).yaml', ['b']],
    ['..\\envs\\*.yaml', ['a', 'b']],
    ['../envs/**/*.yaml', ['a', 'b', 'c']],
    ['../envs/a.yaml', ['a']],
  ])('takes %s as a shell does', async (each, names) => {
    const files = project({
      ...envChart('team/api'),
      'team/.mergelint.yaml': stacks({ each, chart: 'api', values: ['{file}'], release: '{name}' })['.mergelint.yaml'],
      ...Object.fromEntries(['a', 'b', 'deep/c'].map((name) => [`envs/${name}.yaml`, HARMLESS])),
    });
    expect((await files.check()).deployments.map(({ name }) => name)).toEqual(names);
  });

  test('says where it matches nothing', async () => {
    const files = project({ ...envChart('charts/api'), ...EACH });
    expect(await reasons(files)).toEqual([expect.stringContaining('No YAML or JSON file matches `envs/*/*.yaml`')]);
    expect(await files.findings()).toEqual(['.mergelint.yaml:4 not-checked']);
  });

  test.each([
    ['values: [{file}]', 'Put it in quotes, as in `"{file}"`'],
    ['release: {name}', 'Put it in quotes, as in `"{name}"`'],
    ['values: [{dir}/common.yaml]', 'holds `{dir}` in quotes'],
    ['values: [envs/{name}.yaml]', 'holds `{name}` in quotes'],
    ['values:\n      - {dir}/common.yaml', 'holds `{dir}` in quotes'],
    ['each: */values.yaml', 'Put the glob in quotes'],
    ['repo: https://charts.example.invalid', 'Write `repository`'],
    ['repository: stable', 'must be a URL'],
  ])('explains %s', async (line, advice) => {
    await expect(project({ '.mergelint.yaml': `stacks:\n  - chart: api\n    ${line}\n` }).check()).rejects.toThrow(
      advice,
    );
  });

  test('is compared with its former self, and fixed', async () => {
    const twice = 'env:\n  - { name: B }\n  - { name: B }\n';
    const committed = { ...envChart('charts/api'), ...EACH, 'envs/a/x.yaml': COLLIDING };
    const files = repository(committed, { 'envs/a/x.yaml': HARMLESS, 'envs/b/new.yaml': twice });
    expect(await files.findings({ since: 'HEAD', paths: ['envs/a'] })).toEqual([
      expect.stringContaining('deploy-diverges A'),
    ]);
    await files.fix('safe', { since: 'HEAD', paths: ['envs/b'] });
    expect(files.read('envs/b/new.yaml')).toBe(HARMLESS);
  });

  test('takes in a new file in the editor', async () => {
    const editor = await startEditor({ ...envChart('charts/api'), ...EACH, 'envs/a/x.yaml': HARMLESS });
    await editor.open('envs/a/x.yaml');
    await editor.open('envs/b/new.yaml', COLLIDING);
    editor.save('envs/b/new.yaml');
    editor.changedOnDisk('envs/b/new.yaml');
    await eventually(() => editor.marks('envs/b/new.yaml')).toEqual(['duplicate-env:3']);
  });
});

describe('a remote chart', () => {
  const URL = 'https://charts.example.invalid';
  const OCI = 'oci://registry.example.invalid:5000/team';
  const DIGEST = `sha256:${'0'.repeat(64)}`;

  test.each([
    [{ chart: 'api', repository: URL, version: '1.x' }, chartInRepository(URL, 'api', '1.x')],
    [{ chart: 'api', repository: OCI, version: '1.0.0' }, ociChart(`${OCI}/api`, '1.0.0')],
    [{ chart: `${OCI}/api`, version: '1.0.0' }, ociChart(`${OCI}/api`, '1.0.0')],
    [{ chart: `${OCI}/api:1.0.0` }, ociChart(`${OCI}/api`, '1.0.0')],
    [{ chart: `${OCI}/api@${DIGEST}` }, ociChart(`${OCI}/api`, DIGEST)],
    [{ chart: `${URL}/api-1.0.0.tgz?token=hidden` }, { kind: 'file', url: `${URL}/api-1.0.0.tgz?token=hidden` }],
  ])('may be %j', async (stack, source) => {
    const files = project({ ...stacks({ ...stack, values: ['prod.yaml'] }), 'prod.yaml': COLLIDING });
    const { deployments } = await files.check();
    expect(deployments.map(({ gap }) => gap.need)).toEqual(['fetch']);
    expect(JSON.stringify(deployments.map(({ id, name, gap }) => [id, name, gap]))).not.toContain('hidden');
    files.fetched(source, { 'chart.tgz': packArchive(envChart()) }, { file: 'chart.tgz' });
    expect(await files.findings()).toEqual(['prod.yaml:3 duplicate-env A']);
  });

  test('is brought by fetch, but from no host that only the repository names', async () => {
    const template = { 'templates/app.yaml': envChart()['api/templates/app.yaml'] };
    const { run, fetch, server } = await setUp({ charts: [chartFiles('api', '1.0.0', template)] }, ({ helm }) => ({
      ...stacks({ each: 'envs/*.yaml', chart: 'api', repository: helm, version: '1.x', values: ['{file}'] }),
      'envs/prod.yaml': COLLIDING,
    }));
    expect([(await run('fetch')).status, server.requests]).toEqual([2, []]);
    expect((await fetch()).status).toBe(0);
    expect(await run('check --strict')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('envs/prod.yaml:3'),
    });
  });

  test('has a repeat of its own reported on the version', async () => {
    const files = project({ '.mergelint.yaml': `stacks:\n  - chart: ${OCI}/api\n    version: 1.0.0\n` });
    const archive = packArchive(chart('api', { 'app.yaml': container(env('A=1', 'A=2')) }));
    files.fetched(ociChart(`${OCI}/api`, '1.0.0'), { 'chart.tgz': archive }, { file: 'chart.tgz' });
    expect(await files.findings()).toEqual(['.mergelint.yaml:3 duplicate-env A']);
  });

  test.each([
    [{ chart: 'team/api' }, 'checked'],
    [{ chart: `${OCI}/api` }, 'partial'],
    [{ chart: 'api', repository: URL }, 'not-checked'],
  ])("as %j is %s with only a namesake in Helm's cache", async (stack, state) => {
    const files = project({ ...stacks(stack), '.cache/repository/api-1.0.0.tgz': packArchive(envChart()) });
    expect(await listed(files)).toEqual([`helm:.mergelint.yaml:api ${state}`]);
  });
});
