import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  ELSEWHERE,
  envChart,
  fluxKustomization,
  helmRelease,
  remoteRelease,
  REPEATED,
  repository,
  WITH_A,
} from '../support/declarations';
import { mergelint, project, TEMPLATE } from './run';

const SECRET = { valuesFrom: [{ kind: 'Secret', name: 'db' }] };
const MIXED = {
  ...envChart(),
  'whole.yaml': helmRelease('whole', 'api'),
  'partial.yaml': helmRelease('partial', 'api', SECRET),
  'remote.yaml': remoteRelease('one') + remoteRelease('two'),
};
const ACCOUNT =
  'Checked 1 of 4 deployments: no findings. 2 need a chart that is not here. 1 needs values that are not here.';
const IGNORE = '# mergelint: ignore not-checked';
const lastLine = ({ stdout }) => stdout.trimEnd().split('\n').at(-1);

describe('the last line', () => {
  test.each(['check', 'check --format github', 'fix'])('of `%s` counts what was not checked', async (command) => {
    const result = await project(MIXED).run(command);
    expect([lastLine(result).replace('Changed nothing. ', ''), result.status]).toEqual([ACCOUNT, 0]);
  });

  test('counts findings too', async () => {
    expect(lastLine(await project({ ...MIXED, 'app.yaml': REPEATED }).run('check'))).toMatch(
      /^Checked 1 of 4 deployments: 1 warning\. 2 need/,
    );
  });

  test.each([
    [
      'a deployment is silenced',
      { ...MIXED, '.mergelint.yaml': 'rules: { not-checked: off }' },
      /^Checked 1 of 4 .* 3 are accepted/,
    ],
    ['none could be checked', { 'a.yaml': remoteRelease('a') }, /^Checked 0 of 1 deployment: .* 1 needs/],
    ['a chart is broken', chart('api', { 'a.yaml': '{{ nope }}' }), /^Checked 0 of 1 deployment: .* 1 is broken/],
    ['a plain file is not available', { ...envChart(), 'a.yaml': TEMPLATE }, /Not checked: 1 /],
    ['both are so', { ...MIXED, 'a.yaml': TEMPLATE }, /2 need .* Not checked: 1 /],
  ])('does not read as clean where %s', async (_, files, line) => {
    expect(lastLine(await project(files).run('check'))).toMatch(line);
  });

  test('has no caveat where all was checked', async () => {
    expect(lastLine(await project(envChart()).run('check --strict'))).toMatch(/^Checked [^.]*: no findings\.$/);
  });
});

test.each([
  ['charts', (name) => remoteRelease(name, `chart-${name}`)],
  ['Secrets', (name) => helmRelease(name, 'api', { valuesFrom: [{ kind: 'Secret', name }] })],
  ['repositories', (name) => application(name, { path: name, repoURL: ELSEWHERE })],
  ['plugins', (name) => application(name, { path: 'api', plugin: { name } })],
])('forty that lack their %s take a few lines, and are all in the JSON', async (_, declare) => {
  const many = Array.from({ length: 40 }, (_, index) => [`apps/r${index}.yaml`, declare(`r${index}`)]);
  const { root } = repository({ ...envChart(), ...Object.fromEntries(many) });
  const { stdout } = await mergelint(root, ['check', 'apps']);
  expect(stdout.split('\n').length).toBeLessThan(10);
  expect(stdout).toMatch(/Checked 0 of 40 deployments: no findings\. 40 need/);
  const { deployments } = (await mergelint(root, ['check', 'apps', '--format=json'])).json();
  expect(deployments.filter(({ reason }) => reason)).toHaveLength(40);
});

describe('--strict', () => {
  const BLOCK = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
spec:
  chart:
    spec:
      chart: redis
      sourceRef: { kind: HelmRepository, name: charts }
`;
  const override = (path) => `overrides: [{ paths: [${path}], rules: { not-checked: off } }]`;
  const below = (release) => ({ 'sync.yaml': fluxKustomization('apps', 'apps'), 'apps/cache.yaml': release });
  async function strictly(files) {
    const { status, json } = await project(files).run('check --strict --format json');
    return [status, ...json().deployments.flatMap(({ state }) => (state === 'checked' ? [] : state))];
  }

  test.each([
    ['not checked', { 'a.yaml': BLOCK }, 'not-checked'],
    ['partial', { ...envChart(), 'a.yaml': helmRelease('a', 'api', SECRET) }, 'partial'],
  ])('alone fails for one that is %s', async (_, files, state) => {
    expect(await strictly(files)).toEqual([2, state]);
    expect((await project(files).run('check')).status).toBe(0);
    expect((await project(files).run('check --strict --fail-on never')).status).toBe(2);
  });

  test.each([
    ['a comment above it', { 'a.yaml': `${IGNORE}\n${BLOCK}` }],
    ['a comment above its `---`', { 'a.yaml': `${IGNORE}\n---\n${BLOCK}` }],
    ['a comment below its `---`', { 'a.yaml': `---\n${IGNORE}\n${BLOCK}` }],
    ['a comment on its first line', { 'a.yaml': BLOCK.replace('\n', ` ${IGNORE}\n`) }],
    ['a comment on the line of its finding', { 'a.yaml': BLOCK.replace('redis', `redis ${IGNORE}`) }],
    ['a comment for the file', { 'a.yaml': `${BLOCK}# mergelint: ignore-file not-checked\n` }],
    ['a comment in a synced folder', below(`${IGNORE}\n${BLOCK}`)],
    ['a comment in its template', chart('apps', { 'a.yaml': `{{/* mergelint: ignore not-checked */}}\n${BLOCK}` })],
    ['an override', { 'a.yaml': BLOCK, '.mergelint.yaml': override('a.yaml') }],
    ['an override of its folder', { ...below(BLOCK), '.mergelint.yaml': override('apps/**') }],
  ])('accepts one with %s, which stays listed', async (_, files) => {
    expect(await strictly(files)).toEqual([0, 'not-checked']);
  });

  test.each([
    ['its neighbour', { 'a.yaml': `${IGNORE}\n${BLOCK}---\n${BLOCK.replace('cache', 'other')}` }],
    ['another rule', { 'a.yaml': `# mergelint: ignore duplicate-env\n${BLOCK}` }],
    ['another file', { 'a.yaml': BLOCK, '.mergelint.yaml': override('b.yaml') }],
    ['its parent', { ...below(BLOCK), '.mergelint.yaml': override('sync.yaml') }],
    [
      'what is broken',
      { ...chart('api', { 'a.yaml': '{{ nope }}' }), 'a.yaml': `${IGNORE}\n${helmRelease('a', 'api')}` },
    ],
    ['one of its two gaps', { 'a.yaml': `${BLOCK}  valuesFrom:\n    - { kind: Secret, name: db } ${IGNORE}\n` }],
  ])('still fails where the silence is for %s', async (_, files) => {
    expect((await strictly(files))[0]).toBe(2);
  });

  const dependency = 'dependencies: [{ name: db, version: 1.0.0, repository: "https://example.invalid" }]\n';
  const lacking = chart('api', {}, '', dependency);

  test.each([
    ['a chart', { ...lacking, 'api/Chart.yaml': `${IGNORE}\n${lacking['api/Chart.yaml']}` }],
    [
      'a chart, for its values files too',
      { ...lacking, 'api/values-prod.yaml': '', '.mergelint.yaml': override('api/**') },
    ],
    ['a stack', { '.mergelint.yaml': `stacks:\n  ${IGNORE}\n  - chart: absent\n` }],
  ])('accepts %s', async (_, files) => {
    const [status, ...states] = await strictly(files);
    expect([status, states.length > 0]).toEqual([0, true]);
  });

  test('still reports the findings of one that is accepted', async () => {
    const files = { ...envChart(), 'a.yaml': `${IGNORE}\n${helmRelease('a', 'api', { ...SECRET, values: WITH_A })}` };
    expect(await strictly(files)).toEqual([1, 'partial']);
  });

  test('is not satisfied by the file of accepted findings', async () => {
    const { run } = project({ 'a.yaml': BLOCK, 'app.yaml': REPEATED });
    await run('check --write-accepted accepted.json');
    const { status, json } = await run('check --strict --format json');
    expect([status, json().accepted]).toEqual([2, 1]);
  });
});

describe('the same account is in', () => {
  test('SARIF', async () => {
    const { run } = project(MIXED);
    const [{ invocations, properties, results }] = (await run('check --format sarif')).json().runs;
    expect(invocations[0].toolExecutionNotifications).toMatchObject([{ message: { text: ACCOUNT } }]);
    expect(properties.deployments).toEqual((await run('list --format json')).json().deployments);
    expect(results.map(({ ruleId }) => ruleId)).toEqual(Array(3).fill('not-checked'));
  });

  test('SARIF, with paths from the root wherever it is run', async () => {
    const { folder } = project({ '.git/HEAD': '', 'apps/a.yaml': remoteRelease('a') });
    const [{ properties }] = (await mergelint(`${folder}/apps`, ['check', '--format=sarif'])).json().runs;
    expect(properties.deployments).toMatchObject([{ file: 'apps/a.yaml' }]);
  });

  test.each([
    ['', {}, 'tests="4" failures="0" errors="0" skipped="3"'],
    [' --strict', {}, 'tests="4" failures="0" errors="3" skipped="0"'],
    [
      ' --strict',
      { '.mergelint.yaml': 'rules: { not-checked: off }' },
      'tests="4" failures="0" errors="0" skipped="3"',
    ],
  ])('JUnit%s %j', async (flags, settings, totals) => {
    const { stdout } = await project({ ...MIXED, ...settings }).run(`check --format junit${flags}`);
    expect(stdout).toContain(`<testsuite name="deployments" ${totals}>`);
    expect(stdout).toMatch(/message="partial: The values in Secret `db`/);
  });

  test('the GitHub summary', async () => {
    const { run, read } = project(MIXED);
    await run('check --format github', { environment: { GITHUB_STEP_SUMMARY: 'summary.md' } });
    expect(read('summary.md')).toContain(ACCOUNT);
    expect(
      read('summary.md')
        .match(/^\| `\w+` \| flux \| \S+ \| [\w-]+/gm)
        .sort(),
    ).toEqual([
      '| `one` | flux | `remote.yaml:2` | not-checked',
      '| `partial` | flux | `partial.yaml:2` | partial',
      '| `two` | flux | `remote.yaml:4` | not-checked',
    ]);
  });
});
