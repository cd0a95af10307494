import { expect, test } from 'vitest';
import { project } from './run';

const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: api\nversion: 1.0.0\n',
  'chart/templates/facts.yaml': `kind: Facts
release: {{ .Release.Name }} in {{ .Release.Namespace }}
cluster: {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "b/v1" }}
size: {{ required "size is needed" .Values.size }} {{ .Values.colour }}
`,
  'values.yaml': 'size: 1\ncolour: red\n',
};

test('flags win over the settings, and --set over -f', async () => {
  const { run } = project({ ...CHART, '.mergelint.yaml': 'helm: { release: one, namespace: shop }' });
  const flags = '-f values.yaml --set size=2 --release two --kube-version 1.29.0 --api-versions a/v1,b/v1';
  expect(await run(`render chart ${flags}`)).toMatchObject({
    status: 0,
    stdout:
      '---\n# Source: api/templates/facts.yaml\nkind: Facts\nrelease: two in shop\ncluster: 29 true\nsize: 2 red\n',
  });
});

test.each([
  ['render chart', /^mergelint: chart\/templates\/facts.yaml:4: .*\n$/],
  ['render values.yaml', /^mergelint: values.yaml: this is not a chart.*\n$/],
  ['render chart -f missing.yaml', /^mergelint: missing.yaml: .*\n$/],
])('`%s` gets one clear line', async (command, message) => {
  expect(await project(CHART).run(command)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
