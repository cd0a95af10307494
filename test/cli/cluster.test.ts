import { expect, test } from 'vitest';
import { commitAll } from '../support/folder';
import { applied, FORBIDDEN, release, standInKubectl, stored } from '../support/kubectl';
import { chart, CLEAN, deployment, DUPLICATE, project, VALUES_WITH_MODE } from './run';

function setUp(files: Record<string, string>, objects: unknown[], refuse = undefined) {
  const { host, commands } = standInKubectl(objects, refuse);
  const folder = project(files);
  const run = (command: string) => folder.run(command, { host });
  const check = async (flags = '') => (await run(`check --cluster --format json${flags}`)).json();
  const marks = async (flags = '') =>
    (await check(flags)).findings.map(({ file, line, code }) => `${file}:${line} ${code}`);
  return { ...folder, run, check, marks, commands };
}

const named = (name: string, env: string[]) => deployment(env, `name: ${name}`);
const PROD = { ...chart('api'), 'api/values-prod.yaml': VALUES_WITH_MODE };
const PROD_VALUES = { env: [{ name: 'MODE', value: 'safe' }] };

test('a change is predicted over what runs, on the lines of the repository', async () => {
  const { run } = setUp({ 'api.yaml': CLEAN }, [applied(DUPLICATE)]);
  const { stdout, stderr, status } = await run('check --cluster --context stage');
  expect([status, stderr]).toEqual([1, 'Reading context `stage`.\nFound 1 of 1 object in context `stage`.\n']);
  expect(stdout).toMatch(/^api\.yaml:11:\d+: \w+\[deploy-diverges\].*--force-conflicts --context=stage -f api\.yaml/);
});

test('an entry that is lost already is reported, and one that is new is not', async () => {
  const live = applied(deployment(['A=a', 'B=b']), deployment(['A=a']));
  expect(await setUp({ 'api.yaml': deployment(['A=a', 'B=b', 'C=c']) }, [live]).marks()).toEqual([
    'api.yaml:13 entry-missing',
  ]);
});

test('the method is the one that the object was deployed with, unless one is stated', async () => {
  const { check } = setUp({ 'api.yaml': DUPLICATE }, [stored(CLEAN, 'kubectl', { operation: 'Apply' })]);
  expect((await check()).findings).toMatchObject([{ code: 'duplicate-env', severity: 'error' }]);
  expect((await check(' --deploy replace')).findings).toMatchObject([{ severity: expect.not.stringMatching('error') }]);
});

test.each([
  ['never got there', [applied(CLEAN)], undefined, CLEAN],
  ['is in an object that is not there', [], undefined, CLEAN],
  ['runs', [applied(DUPLICATE)], undefined, DUPLICATE],
  [
    'runs in another namespace',
    [applied(deployment(['MODE=fast', 'MODE=safe'], 'name: api, namespace: shop'))],
    undefined,
    DUPLICATE,
  ],
  [
    'may run where the user cannot look',
    [],
    (command) => (command.includes('v1/deployments') ? FORBIDDEN : undefined),
    DUPLICATE,
  ],
])('`fix` is graded against the cluster, where the duplicate %s', async (_, objects, refuse, expected) => {
  const { run, read } = setUp({ 'api.yaml': DUPLICATE }, objects, refuse);
  await run('fix --cluster');
  expect(read('api.yaml')).toBe(expected);
});

test('what is forbidden is named, and fails `--strict`', async () => {
  const { run } = setUp({ 'api.yaml': CLEAN }, [], (command) =>
    command.includes('deployments') ? FORBIDDEN : undefined,
  );
  const { stdout, status } = await run('check --cluster --strict');
  expect([status, stdout]).toEqual([
    2,
    expect.stringContaining('the live `Deployment` was not read, since your role forbids it'),
  ]);
});

test('a values file is paired with the release whose values are most like it, and gets its name', async () => {
  const files = { ...PROD, 'api/values-stage.yaml': 'env: [{ name: STAGE, value: a }]\n' };
  const { check, marks } = setUp(files, [
    ...release(named('live', ['MODE=fast', 'MODE=safe']), { name: 'live', namespace: 'shop', config: PROD_VALUES }),
    ...release(named('try', ['MODE=fast', 'STAGE=a']), {
      name: 'try',
      config: { env: [{ name: 'STAGE', value: 'a' }] },
    }),
  ]);
  expect(await marks()).toEqual(['api/values-prod.yaml:2 duplicate-env']);
  const [{ fixes }] = (await check()).findings;
  expect(fixes[0].rollout.command).toBe(
    'helm upgrade live ./api --namespace=shop -f api/values-prod.yaml --server-side=true',
  );
});

test("Helm's record shows a duplicate that the live object does not", async () => {
  const running = release(named('api', ['MODE=fast', 'MODE=fast']), { held: named('api', ['MODE=fast']) });
  const { findings } = await setUp(chart('api'), running).check();
  expect(findings).toMatchObject([{ code: 'deploy-diverges', file: 'api/templates/api.yaml' }]);
});

test.each([
  ['runs under no release that is known', [], 'no release there could be paired'],
  ['runs as two releases', ['a', 'b'].flatMap((name) => release(named(name, ['MODE=fast']), { name })), 'also runs as'],
])('a chart that %s is not called checked', async (_, objects, reason) => {
  const { deployments } = await setUp(chart('api'), objects).check();
  expect(deployments).toMatchObject([{ state: 'partial', reason: expect.stringContaining(reason) }]);
});

test('a declared release is found by its name and namespace', async () => {
  const stacks = 'stacks:\n  - { chart: api, values: [api/values-prod.yaml], release: live, namespace: shop }\n';
  const running = (namespace: string) =>
    release(named('live', ['MODE=fast', 'B=a', 'B=b']), { name: 'live', namespace });
  const files = { ...PROD, '.mergelint.yaml': stacks, 'api/values-prod.yaml': 'env: [{ name: B, value: b }]\n' };
  expect(await setUp(files, running('shop')).marks()).toEqual(['api/values-prod.yaml:1 deploy-diverges']);
  expect(await setUp(files, running('other')).marks()).toEqual([]);
});

test('no live value is printed', async () => {
  const { run } = setUp({ 'api.yaml': CLEAN }, [applied(deployment(['MODE=hunter2', 'MODE=safe']))]);
  for (const command of ['check --cluster', 'check --cluster --format json', 'fix --cluster --unsafe --diff'])
    expect(JSON.stringify(await run(command))).toMatch(/^(?!.*hunter2).*Found 1 of 1/);
});

test('nothing else reads a cluster', async () => {
  const { run, commands, folder } = setUp({ 'api.yaml': DUPLICATE }, [applied(DUPLICATE)]);
  commitAll(folder);
  for (const command of ['check', 'check --since HEAD', 'fix', 'list']) await run(command);
  for (const command of ['check --context prod', 'fix --context prod', 'check --cluster --since HEAD'])
    expect(await run(command)).toMatchObject({ status: 2, stderr: expect.stringContaining('--cluster') });
  expect(commands).toEqual([]);
});

test('a login that expires midway ends the run, and nothing is written', async () => {
  const refuse = (command) =>
    command.includes('deployments') ? 'error: You must be logged in to the server' : undefined;
  const { run, read } = setUp({ 'api.yaml': DUPLICATE }, [], refuse);
  expect(await run('fix --cluster --unsafe')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('has expired'),
  });
  expect(read('api.yaml')).toBe(DUPLICATE);
});
