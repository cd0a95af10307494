import { expect, test } from 'vitest';
import { chart, envChart, fluxKustomization, helmRelease, repository } from '../support/declarations';
import { check, project } from '../support/project';

const DEFAULTS =
  'env: []\nimage: { tag: "1" }\nlabels: {}\nconfig: { a: 1 }\njob: { enabled: false }\n# legacy: true\n';
const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: map }\ndata:\n';
const api = (data = '', more = {}) => ({ ...envChart('api', DEFAULTS), 'api/templates/map.yaml': MAP + data, ...more });
const withValues = (values, data = '', more = {}) => api(data, { 'api/values-prod.yaml': values, ...more });
const WHOLE_JOB = '{{- if .Values.job.enabled }}{{ toYaml .Values.job | nindent 2 }}{{ end }}';

test('a key that nothing mentions is reported, with the name that is near', async () => {
  const findings = await check(
    withValues(`
envs: [{ name: B }] #@ unread-value envs info
image:
  tags: "2" #@ unread-value image.tags info
other: { a: 1 } #@ unread-value other info`),
  );
  expect(findings.map(({ message }) => message)).toEqual([
    'Chart `api` never reads `envs`, so it has no effect. Did you mean `env`?',
    'Chart `api` never reads `image.tags`, so it has no effect. Did you mean `tag`?',
    'Chart `api` never reads `other`, so it has no effect. Correct or remove it.',
  ]);
});

test('the rename is offered although it brings a repeat to light, and is never automatic', async () => {
  const [fix] = await project(withValues('envs: [{ name: A, value: b }]\n')).fixes();
  expect(fix).toMatchObject({ title: 'Rename to `env`', text: 'env: [{ name: A, value: b }]\n', isAutomatic: false });
});

test('a near name that is written too is named, and not offered', async () => {
  const files = project(withValues('env: []\nenvs: []\n'));
  expect([(await files.check()).findings[0].message, await files.fixes()]).toEqual([
    expect.stringContaining('`env`?'),
    [],
  ]);
});

test.each([
  ['a template names it', 'extra: 1', '  {{- if false }}{{ .Values.extra }}{{ end }}'],
  ['a comment of the defaults names it', 'legacy: true', ''],
  ['its parent is empty by default', 'labels: { team: a }', ''],
  ['its parent is printed', 'config: { b: 2 }', '{{- toYaml .Values.config | nindent 2 }}'],
  ['its parent is hashed', 'config: { b: 2 }', '  sum: {{ toJson .Values.config | sha256sum }}'],
  ['its parent is counted', 'config: { b: 2 }', '  count: "{{ len .Values.config }}"'],
  ['a branch that is off prints its parent', 'job: { extra: 2 }', WHOLE_JOB],
  [
    'a branch that is off loops over all values',
    'extra: 2',
    '{{ if false }}{{ range $k, $v := .Values }}{{ $k }}{{ end }}{{ end }}',
  ],
  ['its name is computed', 'extra: 2', '{{ if false }}{{ index .Values (printf "ex%s" "tra") }}{{ end }}'],
  ['a value chooses among its siblings', 'config: { b: 2 }', '  a: "{{ index .Values.config .Values.image.tag }}"'],
  ['the namespace does', 'config: { b: 2 }', '  a: "{{ get .Values.config .Release.Namespace }}"'],
  ['a string for tpl names it', 'extra: 2\nlabels: { a: "{{ .Values.extra }}" }', ''],
  ['it is global', 'global: { extra: 1 }', ''],
  ['it holds an anchor', 'shared: { inner: &tag "2" }\nimage: { tag: *tag }', ''],
  ['its parent is an anchor', 'image: &image { extra: 1 }\nlabels: *image', ''],
])('it is silent where %s', (_, values, data) => check(withValues(values, data)));

test('it is silent where the schema names it, or the file is also for another chart', async () => {
  await check(withValues('extra: 1', '', { 'api/values.schema.json': '{ "properties": { "extra": {} } }' }));
  const stacks = 'stacks: [{ chart: api, values: [all.yaml] }, { chart: web, values: [all.yaml] }]';
  await check(api('', { ...chart('web', {}, 'extra: 1'), 'all.yaml': 'extra: 2', '.mergelint.yaml': stacks }));
});

test("it is silent in a common layer, where another deployment's string for tpl may name it", async () => {
  const stacks = 'stacks: [{ chart: api, values: [all.yaml] }, { chart: api, values: [all.yaml, prod/own.yaml] }]';
  const files = {
    'all.yaml': 'extra: 2',
    'prod/own.yaml': 'labels: { a: "{{ .Values.extra }}" }',
    '.mergelint.yaml': stacks,
  };
  await check(api('{{- tpl (toYaml .Values.labels) . | nindent 2 }}', files));
});

test("a wrapper's values are held to its subchart, on or off, and not to one that is missing", async () => {
  const needs = 'dependencies: [{ name: api, version: 1.0.0, condition: api.on }]\n';
  const values = 'api:\n  on: false\n  envs: [] #@ unread-value api.envs info\n  job: { extra: 1 }\n';
  const inner = { ...envChart('top/charts/api', DEFAULTS), 'top/charts/api/templates/map.yaml': MAP + WHOLE_JOB };
  await check({ ...chart('top', { 'map.yaml': MAP }, values.replace('on:', '"on":'), needs), ...inner });
  const missing = project(chart('top', { 'map.yaml': MAP }, 'api: { envs: [] }', needs));
  expect((await missing.findings()).join()).not.toContain('unread-value');
});

test('inline values are reported where they are for one release, and not in a patch for all', async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/values/forOthers', value: 1 }]);
  const files = repository({
    ...api(),
    'apps/shop.yaml': helmRelease('shop', 'api', { values: { envs: [] } }),
    'sync.yaml': fluxKustomization('apps', 'apps', { patches: [{ target: { kind: 'HelmRelease' }, patch }] }),
  });
  const findings = (await files.findings()).filter((each) => each.includes('unread-value'));
  expect(findings).toEqual(['apps/shop.yaml:2 unread-value envs']);
});
