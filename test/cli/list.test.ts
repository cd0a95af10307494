import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  envChart,
  fluxKustomization,
  helmRelease,
  named,
  remoteRelease,
  REPEATED,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { mergelint, project } from './run';

const FILES = {
  '.git/HEAD': '',
  ...envChart(),
  'sync.yaml': fluxKustomization('apps', 'apps'),
  'apps/api.yaml': helmRelease('api', 'api', { values: WITH_A, valuesFrom: [{ kind: 'Secret', name: 'db' }] }),
  'apps/cache.yaml': `# The cache.\n${remoteRelease('cache', 'redis')}`,
  'apps/web.yaml': named(SINGLE, 'web'),
  'plain.yaml': REPEATED,
};

const listed = async (files, command = 'list') =>
  (await project(files).run(`${command} --format json`)).json().deployments;
const idsOf = async (files, command?) => (await listed(files, command)).map(({ id }) => id).sort();

test('the text is a tree, with what to do for each that is not checked', async () => {
  const { stdout, status } = await project(FILES).run('list');
  expect(stdout.split('\n')).toEqual([
    'apps  flux  sync.yaml:2  checked',
    '├─ api  flux  apps/api.yaml:2  partial',
    expect.stringMatching(/^│ +The values in Secret `db`/),
    '└─ cache  flux  apps/cache.yaml:3  not-checked',
    expect.stringMatching(/^ +Chart `redis` .* Download it/),
    '',
    expect.stringMatching(/^Checked 1 of 3 deployments\. /),
    '',
  ]);
  expect(status).toBe(0);
});

test('the JSON has the fields of the contract, and is the same in `check`', async () => {
  const { version, deployments } = (await project(FILES).run('list --format json')).json();
  const [id, reason, parent] = [expect.any(String), expect.any(String), deployments[0].id];
  expect([version, ...deployments]).toEqual([
    1,
    { id, name: 'apps', tool: 'flux', file: 'sync.yaml', line: 2, state: 'checked' },
    { id, name: 'api', tool: 'flux', parent, file: 'apps/api.yaml', line: 2, state: 'partial', reason },
    { id, name: 'cache', tool: 'flux', parent, file: 'apps/cache.yaml', line: 3, state: 'not-checked', reason },
  ]);
  expect(await listed(FILES, 'check')).toEqual(deployments);
});

test('a finding names the deployments in which it shows, and one of a plain file names none', async () => {
  const { findings, deployments } = (await project(FILES).run('check --format json')).json();
  const duplicates = findings.filter(({ code }) => code === 'duplicate-env');
  expect(duplicates.map((finding) => [finding.file, finding.deployments])).toEqual([
    ['apps/api.yaml', [deployments[1].id]],
    ['plain.yaml', []],
  ]);
});

test('`line` is where the declaration starts, in a file or in a template', async () => {
  const block = 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: api\nspec: {}\n';
  const files = {
    'all.yaml': `${SINGLE}---\n# Ours.\n${block}`,
    ...chart('apps', { 'api.yaml': `{{- if true }}\n${block}{{- end }}` }),
  };
  const places = (await listed(files))
    .filter(({ tool }) => tool === 'argocd')
    .map(({ file, line }) => `${file}:${line}`);
  expect(places.sort()).toEqual(['all.yaml:16', 'apps/templates/api.yaml:2']);
});

test('plain files are not listed', async () => {
  expect(await listed({ 'app.yaml': REPEATED })).toEqual([]);
  expect(await project({ 'app.yaml': REPEATED }).run('list')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('no deployments'),
  });
});

test("each of a chart's values files, and each stack, is a deployment", async () => {
  const files = {
    ...envChart(),
    'api/values-prod.yaml': 'env: []',
    ...envChart('web'),
    '.mergelint.yaml': 'stacks: [{ chart: web, release: blue }, { chart: web, release: green }]',
  };
  const deployments = await listed(files);
  expect(deployments.map(({ tool, name }) => `${tool} ${name}`).sort()).toEqual([
    'helm api',
    'helm api',
    'helm blue',
    'helm green',
  ]);
  expect(new Set(deployments.map(({ id }) => id)).size).toBe(4);
});

describe('an id', () => {
  test('is the same on another machine, and after edits', async () => {
    const edited = {
      ...FILES,
      'sync.yaml': `# Moved down.\n\n${fluxKustomization('apps', './apps/', { prune: true })}`,
      'apps/api.yaml': named(SINGLE, 'first') + helmRelease('api', 'api'),
      'apps/cache.yaml': remoteRelease('cache', 'redis', '2.0.0'),
    };
    expect(await idsOf(edited)).toEqual(await idsOf(FILES));
  });

  test('is the same from another folder, and for one file', async () => {
    const { folder } = project(FILES);
    const from = async (working, ...paths) =>
      (await mergelint(working, ['list', '--format=json', ...paths]))
        .json()
        .deployments.find(({ name }) => name === 'cache').id;
    const id = await from(folder);
    expect([await from(`${folder}/apps`), await from(folder, 'apps/cache.yaml')]).toEqual([id, id]);
  });

  test.each([
    ['an Application', 'all.yaml', (...names) => names.map((name) => application(name, { path: 'api' })).join('')],
    [
      'a stack',
      '.mergelint.yaml',
      (...names) => `stacks: [${names.map((name) => `{ chart: api, release: ${name} }`)}]`,
    ],
    [
      'a stack with no release name',
      '.mergelint.yaml',
      (...names) => `stacks: [${names.map((name) => `{ chart: api, values: [${name}.yaml] }`)}]`,
    ],
  ])('of %s stays when another is put before it', async (_, file, declare) => {
    const idsWith = async (...names) =>
      (await listed({ ...envChart(), 'dev.yaml': '', 'prod.yaml': '', [file]: declare(...names) })).map(({ id }) => id);
    const [id] = await idsWith('prod');
    const [both, reversed] = [await idsWith('dev', 'prod'), await idsWith('prod', 'dev')];
    expect([both.length, both.includes(id), both.sort()]).toEqual([2, true, reversed.sort()]);
    expect(id).toContain('prod');
  });
});

describe('render --deployment', () => {
  const files = {
    ...envChart(),
    'apps/web.yaml': named(SINGLE, 'web'),
    'dev.yaml': application('api', { path: 'api' }),
    'prod.yaml': application('api', { path: 'api', helm: { valuesObject: { env: [{ name: 'PROD' }] } } }),
    'sync.yaml': fluxKustomization('apps', 'apps', { targetNamespace: 'shop' }) + remoteRelease('cache'),
  };
  async function rendered(isWanted, own = files) {
    const { id } = (await listed(own)).find(isWanted);
    return mergelint(project(own).folder, ['render', '--deployment', id]);
  }

  test('prints the one with that id, with its values', async () => {
    const [dev, prod] = [
      await rendered(({ file }) => file === 'dev.yaml'),
      await rendered(({ file }) => file === 'prod.yaml'),
    ];
    expect([dev.status, prod.status]).toEqual([0, 0]);
    expect(dev.stdout).toMatch(/kind: Deployment/);
    expect([dev.stdout.includes('PROD'), prod.stdout.includes('PROD')]).toEqual([false, true]);
  });

  test("prints a folder's objects", async () => {
    const { stdout } = await rendered(({ name }) => name === 'apps');
    expect(stdout).toContain('name: web');
  });

  test('prints a partial child, and says what it lacks', async () => {
    const { stdout, stderr } = await rendered(({ name }) => name === 'api', FILES);
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('kind: Deployment'),
      expect.stringContaining('Secret `db`'),
    ]);
  });

  test('fails for one that cannot be rendered', async () => {
    expect(await rendered(({ name }) => name === 'cache')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('not in this repository'),
    });
  });

  test.each([
    ['absent', 'mergelint list'],
    ['api', '`argocd:dev.yaml:Application/api` or'],
  ])('fails for `%s`, which names none or two', async (id, advice) => {
    expect(await project(files).run(`render --deployment ${id}`)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(advice),
    });
  });
});
