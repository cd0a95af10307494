import { expect, test } from 'vitest';
import { chart, envChart, WITH_A } from '../support/declarations';
import { container, env } from '../support/manifests';
import { project } from '../support/project';

const VALUES =
  'resources:\n  limits:\n    cpu: 1\n  requests:\n    cpu: 1\ntext: |\n  a: 1\n  b: c: d\nword: "a: b"\nlist: [{ a: b, c: d }]\n';
const HELPER = '{{- define "labels" -}}\na: b\nc: d\n{{- end }}';

test.each([
  ['`indent` for `nindent`', 'resources:\n  {{- toYaml .Values.resources | indent 12 }}', 'templates/app.yaml:13'],
  ['the same for a list', 'args:\n  - "a"\n  {{- toYaml .Values.list | indent 12 }}', 'templates/app.yaml:14'],
  ['the same around a helper', 'labels:\n  {{- include "labels" . | indent 12 }}', 'templates/app.yaml:13'],
  ['a wrong width', 'resources:\n  {{- toYaml .Values.resources | nindent 9 }}', 'templates/app.yaml:13'],
  ['a value that needs quotes', 'workingDir: {{ .Values.word }}', 'templates/app.yaml:12'],
  ['a quote that is not closed', 'workingDir: "{{ .Release.Name }}\nstdin: true\ntty: true', 'templates/app.yaml:12'],
  ['one that the next string closes', 'workingDir: "a\nargs:\n  - "b"', 'templates/app.yaml:12'],
  ['a fault inside a string of the values', 'resources:\n  {{- .Values.text | nindent 12 }}', 'values.yaml:8'],
])('%s is shown on the line to edit', async (_, lines, place) => {
  const files = project(chart('api', { 'app.yaml': container(lines), '_helpers.tpl': HELPER }, VALUES));
  expect(await files.findings()).toEqual([`api/${place} not-checked`]);
});

test('a change of values that deploys wrongly is shown where it was made', async () => {
  const files = project({ ...envChart(), 'api/values-prod.yaml': '# Production\nenv:\n  - name: A\n    value: "2"\n' });
  files.commit();
  const placesAfter = (values) => {
    files.write({ 'api/values-prod.yaml': values });
    return files.findings({ since: 'HEAD', method: 'client-side' });
  };
  expect(await placesAfter('# Production\nenv: []\n')).toEqual(['api/values-prod.yaml:2 deploy-diverges A']);
  expect(await placesAfter('# Production\n')).toEqual(['api/values-prod.yaml:1 deploy-diverges A']);
});

test('saved values that the chart has come to refuse are to be deleted', async () => {
  const { findings } = await project({
    ...envChart(),
    'api/templates/check.yaml': '{{ if .Values.env }}{{ fail "not both" }}{{ end }}',
    'api/ci/duplicate-a-values.yaml': JSON.stringify(WITH_A),
  }).check();
  expect(findings.find(({ problem }) => problem)).toMatchObject({
    at: { file: expect.stringContaining('duplicate-a-values.yaml') },
    message: expect.stringContaining('delete this file'),
  });
});

test('one fix removes all the copies that have no effect', async () => {
  const [fix] = await project(container(env('A=1', 'A=2', 'A=3'))).fixes();
  expect(fix).toMatchObject({ title: 'Remove the 2 copies of `A` that have no effect', text: container(env('A=3')) });
});
