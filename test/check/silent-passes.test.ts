import { describe, expect, test } from 'vitest';
import { project } from '../cli/run';
import {
  application,
  chart,
  entriesFrom,
  envChart,
  fluxKustomization,
  named,
  REPEATED,
  SINGLE,
} from '../support/declarations';
import { container, env } from '../support/manifests';

/** The exit status without and with `--strict`. */
async function statuses(files, path = '.') {
  const { run } = project(files);
  return [(await run(`check ${path}`)).status, (await run(`check ${path} --strict`)).status];
}

describe('a file that git-crypt has locked', () => {
  const LOCKED = Buffer.from('\0GITCRYPT\0\x91\x07\xE3\xFF\0', 'latin1');

  test.each([
    ['a manifest', { 'app.yaml': SINGLE, 'secret.yaml': LOCKED }],
    [
      'a file of a synced folder',
      { 'sync.yaml': fluxKustomization('a', 'a'), 'a/app.yaml': SINGLE, 'a/secret.yaml': LOCKED },
    ],
    ["a chart's values", { ...envChart(), 'api/values-prod.yaml': LOCKED }],
    ['a template', { ...envChart(), 'api/templates/secret.yaml': LOCKED }],
    [
      "an Application's values",
      {
        ...envChart(),
        'keys.yaml': LOCKED,
        'a.yaml': application('a', { path: 'api', helm: { valueFiles: ['../keys.yaml'] } }),
      },
    ],
  ])('fails only --strict: %s', async (_, files) => {
    expect(await statuses(files)).toEqual([0, 2]);
  });
});

test.each([
  ['a space', ` ${SINGLE}`],
  ['a space, below a comment', `# Ours.\n ${SINGLE}`],
  ['a space, in a later document', `${SINGLE}---\n ${named(SINGLE, 'web')}`],
  ['a tab', `\t${SINGLE}`],
])('a manifest whose first line starts with %s does not pass', async (_, text) => {
  expect(await statuses({ 'app.yaml': text }, 'app.yaml')).toEqual([2, 2]);
  expect(await statuses({ 'app.yaml': text })).toEqual([2, 2]);
});

test.each(['AsConfig', 'AsSecrets'])('a chart may pass a binary file through `%s`', async (method) => {
  const template = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata:\n  {{- (.Files.Glob "files/*").${method} | nindent 2 }}\n`;
  const files = {
    ...chart('api', { 'map.yaml': template }),
    'api/files/a.png': Buffer.from([0x89, 0x50, 0, 1, 0xff, 0xfe]),
  };
  expect(await statuses(files)).toEqual([0, 0]);
});

test.each([
  ['the same value passes', 'shop', 0],
  ['another value fails', 'billing', 1],
])('a label that a helper repeats with %s', async (_, team, status) => {
  const files = chart('api', {
    '_labels.tpl': `{{- define "labels" }}team: ${team}{{ end }}`,
    'map.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    {{ include "labels" . }}\n    team: shop\n',
  });
  expect(await statuses(files)).toEqual([status, status]);
});

describe('`exclude` of a vendored chart', () => {
  const vendored = chart(
    'vendor/api',
    { 'app.yaml': container(`${env('A=1')}\n  {{- if .Values.debug }}\n  - { name: A }\n  {{- end }}`) },
    'debug: true',
  );
  const settings = (more = '') => ({ '.mergelint.yaml': `exclude: [vendor]\n${more}` });

  test('hides the chart', async () => {
    expect(await statuses({ ...vendored, ...settings() })).toEqual([0, 0]);
  });

  test.each([
    ['a stack', { ...settings('stacks: [{ chart: vendor/api, values: [prod.yaml] }]'), 'prod.yaml': 'debug: true' }],
    ['an Application', { ...settings(), 'a.yaml': application('a', { path: 'vendor/api' }) }],
  ])('does not hide %s of it', async (_, files) => {
    const { findings } = (await project({ ...vendored, ...files }).run('check --format json')).json();
    expect(findings).toMatchObject([{ code: 'duplicate-env', file: expect.not.stringContaining('vendor') }]);
  });
});

describe('a key that is repeated in values', () => {
  const VALUES = 'env: [{ name: HOST }]\nenv: [{ name: MODE }]\n';
  const api = chart('api', { 'app.yaml': container(`env:${entriesFrom('env')}`) });

  test.each([
    ["the chart's own", { 'api/values.yaml': VALUES }],
    ["a subchart's", chart('api/charts/db', {}, VALUES)],
    ["a stack's", { 'prod.yaml': VALUES, '.mergelint.yaml': 'stacks: [{ chart: api, values: [prod.yaml] }]' }],
    [
      "an Application's file",
      { 'prod.yaml': VALUES, 'a.yaml': application('a', { path: 'api', helm: { valueFiles: ['../prod.yaml'] } }) },
    ],
    ["an Application's string", { 'a.yaml': application('a', { path: 'api', helm: { values: VALUES } }) }],
    ['the string for a remote chart', { 'a.yaml': application('a', { chart: 'db', helm: { values: VALUES } }) }],
  ])('is reported in %s', async (_, files) => {
    const { findings } = (await project({ ...api, ...files }).run('check --format json')).json();
    expect(findings.filter(({ code }) => code === 'duplicate-mapping-key')).toMatchObject([{ key: 'env' }]);
  });
});

test.each(['', '\n', ' \n\n'])('standard input %j exits 2', async (input) => {
  expect((await project({}).run('check -', { input })).status).toBe(2);
});

test('a finding in piped live objects names the object and its namespace', async () => {
  const input = named(REPEATED, 'billing, namespace: finance, resourceVersion: "1", uid: a');
  expect((await project({}).run('check -', { input })).stdout).toMatch(/billing[^]*finance|finance[^]*billing/);
});

test('the advice to check a release names its hooks', async () => {
  expect((await project({}).run('check --help')).stdout).toMatch(/helm get (hooks|all)/);
});

test('values that a template prints one after another into an Application override, and are not a repeat', async () => {
  const app = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: api }
spec:
  source:
    path: api
    helm:
      values: |
        replicas: 1
        {{- toYaml .Values.common | nindent 8 }}
        {{- toYaml .Values.own | nindent 8 }}
`;
  const values = 'common: { replicas: 2, mode: a }\nown: { mode: b }\n';
  const files = {
    ...chart('api', { 'app.yaml': container('args: [a]') }, 'replicas: 0\nmode: c\n'),
    ...chart('apps', { 'api.yaml': app }, values),
  };
  const { findings, deployments } = (await project(files).run('check --format json')).json();
  expect([findings, deployments.map(({ tool }) => tool)]).toEqual([[], ['helm', 'argocd']]);
});
