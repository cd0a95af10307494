import { expect, test } from 'vitest';
import { application, chart, helmRelease, object, REPEATED } from '../support/declarations';
import { container, env } from '../support/manifests';
import { project } from './run';

const API = chart('api', { 'app.yaml': REPEATED });
const SWITCHED = chart(
  'api',
  { 'app.yaml': container(`${env('A=1')}\n  {{- if .Values.debug }}\n  - { name: A }\n  {{- end }}`) },
  'debug: false',
);

test.each([
  ['one value', 'password=planted', ['password']],
  ['several', 'user=planted,db.password=planted', ['user', 'db.password']],
  ['a list', 'hosts={planted,planted}', ['hosts']],
  ['an escaped comma', 'password=planted\\,planted=planted', ['password']],
  ['an equals sign', 'password=planted=planted', ['password']],
  ['an index', 'users[0].password=planted', ['users[0].password']],
])('`when.set` keeps the key of %s, and no format prints the value', async (_, argument, keys) => {
  const { run } = project(API);
  const [{ when }] = (await run(`check api --set ${argument} --format json`)).json().findings;
  for (const key of keys) expect(when.set.join()).toContain(key);
  for (const format of ['text', 'json', 'sarif', 'junit', 'github']) {
    const { stdout, stderr } = await run(`check api --set ${argument} --format ${format}`);
    expect(stdout + stderr).not.toContain('planted');
  }
});

test.each([
  ['a stack', { '.mergelint.yaml': 'stacks: [{ chart: api, set: [password=planted] }]' }],
  [
    'an Application',
    { 'a.yaml': application('a', { path: 'api', helm: { parameters: [{ name: 'password', value: 'planted' }] } }) },
  ],
  [
    'a HelmRelease',
    {
      'a.yaml':
        helmRelease('a', 'api', {
          valuesFrom: [{ kind: 'ConfigMap', name: 'db', valuesKey: 'key', targetPath: 'password' }],
        }) + object('v1', 'ConfigMap', 'db', { data: { key: 'planted' } }),
    },
  ],
])('the value that %s sets is in no finding and no id', async (_, files) => {
  const { stdout, json } = await project({ ...API, ...files }).run('check --format json');
  expect(json().findings).toHaveLength(1);
  expect(stdout).not.toContain('planted');
});

test('what the search made up stays, beside the key that the user gave', async () => {
  const { stdout, json } = await project(SWITCHED).run('check api --set password=planted --format json');
  expect(json().findings[0].when.set).toEqual([expect.stringMatching(/^password/), 'debug=true']);
  expect(stdout).not.toContain('planted');
});

test('an argument that cannot be read is not echoed', async () => {
  const { status, stdout, stderr } = await project(API).run('check api --set password=first,planted');
  expect([status, (stdout + stderr).includes('planted')]).toEqual([2, false]);
});
