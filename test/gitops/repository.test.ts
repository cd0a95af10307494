import { expect, test } from 'vitest';
import { check, project } from '../support/project';

const CHART = `
-- api/Chart.yaml --
{ apiVersion: v2, name: api, version: 1.0.0 }
-- api/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: { name: api }
spec:
  containers:
    - name: app
      image: {{ required "Name the image." .Values.image }}
      env:
        - name: MODE
          value: fast
        {{- with .Values.env }}{{ toYaml . | nindent 8 }}{{ end }}
`;

const APPLICATION = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: api }
spec:
  syncPolicy: { syncOptions: [ServerSideApply=true] }
  source:
    path: api
    helm:
      parameters: [{ name: image, value: api }]`;

test("a finding lands inside an Application's block string, with the method that it states", () =>
  check(`${CHART}-- app.yaml --
${APPLICATION}
      values: |
        env:
          - name: MODE #@ duplicate-env MODE error
            value: safe
`));

test('an app of apps is followed to the values that it passes on', async () => {
  const [finding] = await check(`${CHART}-- apps/Chart.yaml --
{ apiVersion: v2, name: apps, version: 1.0.0 }
-- apps/templates/api.yaml --
${APPLICATION}
      values: |
        {{- toYaml .Values.api | nindent 8 }}
-- apps/values.yaml --
api: {}
-- apps/values-prod.yaml --
api:
  env:
    - name: MODE #@ duplicate-env MODE error
`);
  expect(finding!.at.range).toMatchObject({ start: { character: 12 }, end: { character: 16 } });
});

test("a values file that needs its Application's parameters is not reported for lacking them", async () => {
  const files = `${CHART}-- api/values-prod.yaml --\nenv: []\n`;
  expect(await project(files).findings()).toEqual(['api/templates/pod.yaml:7 not-checked']);
  await check(`${files}-- app.yaml --\n${APPLICATION}\n      valueFiles: [values.yaml, values-prod.yaml]\n`);
});

test("a Flux Kustomization's method reaches a base", () =>
  check(`
-- sync.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: api }
spec:
  path: ./prod
-- prod/kustomization.yaml --
resources:
  - ../base
  - ../generated.yaml #@ not-checked info
-- .gitignore --
generated.yaml
-- base/kustomization.yaml --
resources: [pod.yaml]
-- base/pod.yaml --
apiVersion: v1
kind: Pod
metadata: { name: api }
spec:
  containers:
    - name: app
      env:
        - name: MODE
        - name: MODE #@ duplicate-env MODE error
`));

test('no fix removes an entry that another container still needs', async () => {
  const { fixes } = project(`
-- api/Chart.yaml --
{ apiVersion: v2, name: api, version: 1.0.0 }
-- api/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: { name: api }
spec:
  containers:
    - name: app
      env: {{- toYaml .Values.shared | nindent 8 }}
    - name: job
      env: {{- concat .Values.shared .Values.job | toYaml | nindent 8 }}
-- api/values.yaml --
{ shared: [], job: [] }
-- app.yaml --
${APPLICATION}
      valuesObject:
        shared:
          - { name: ZONE, value: north }
          - { name: MODE, value: all }
        job:
          - { name: RETRIES, value: few }
          - { name: MODE, value: one }
`);
  const offered = await fixes();
  expect(offered.length).toBeGreaterThan(0);
  for (const { text } of offered) expect(text).toContain('{ name: MODE, value: all }');
});

test("a shared subchart that needs its parent's values is not reported for lacking them", () =>
  check(`
-- shared/Chart.yaml --
{ apiVersion: v2, name: shared, version: 1.0.0 }
-- shared/templates/account.yaml --
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ .Values.global.site.name }} }
-- app/Chart.yaml --
{ apiVersion: v2, name: app, version: 1.0.0, dependencies: [{ name: shared, version: 1.0.0, repository: file://../shared }] }
-- app/values-prod.yaml --
global: { site: { name: north } }
`));

test('a wrapper does not stand in for the chart whose name it has', async () => {
  const wrapper = '{ apiVersion: v2, name: redis, version: 1.0.0, dependencies: [{ name: redis, version: 9.0.0 }] }';
  const { skipped } = await project({ 'dev/Chart.yaml': wrapper, 'prod/Chart.yaml': wrapper }).check();
  expect(skipped.map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining('checked without it')));
});
