import { describe, expect, test } from 'vitest';
import { CHART, container, deployment, service } from '../support/manifests';
import { check, project } from '../support/project';

const found = (key, severity = 'error') => `#@ exclusive-fields ${key} ${severity}`;
const workload = (kind, spec) =>
  container('')
    .replace('Deployment', kind)
    .replace('spec:\n', `spec:\n  ${spec.replaceAll('\n', '\n  ')}\n`);
const HTTP = 'httpGet: { port: 80 }';
const EXEC = 'exec: { command: [check] }';
const probe = (...lines) => `livenessProbe:\n  ${lines.join('\n  ')}\n`;
const TEMPLATE = container('livenessProbe: {{- toYaml .Values.livenessProbe | nindent 12 }}');
const chart = (values, defaults = probe(HTTP), template = TEMPLATE) =>
  `${CHART}-- templates/app.yaml --\n${template}-- values.yaml --\n${defaults}\n-- values-prod.yaml --\n${values}\n`;
const umbrella = (values, defaults = probe(HTTP), template = TEMPLATE) => `${CHART}-- values.yaml --
api:
  ${values.replaceAll('\n', '\n  ')}
-- charts/api/Chart.yaml --
apiVersion: v2
name: api
version: 1.0.0
-- charts/api/values.yaml --
${defaults}
-- charts/api/templates/app.yaml --
${template}`;
const VARIABLES = container(
  'env:\n{{- range $name, $body := .Values.env }}\n  - name: {{ $name }}\n    {{- toYaml $body | nindent 14 }}\n{{- end }}',
);
const FROM_SECRET = 'valueFrom: { secretKeyRef: { name: a, key: b } }';

test.each([
  ['two handlers', container(probe(HTTP, `${EXEC} ${found('livenessProbe')}`))],
  ['an empty handler', container(probe(HTTP, `tcpSocket: {} ${found('livenessProbe')}`))],
  ['a value and its source', container(`env:\n  - name: A\n    value: a\n    ${FROM_SECRET} ${found('A')}`)],
  ['two sources of a volume', deployment(`volumes:\n  - name: a\n    emptyDir: {}\n    secret: {} ${found('a')}`)],
  ['Recreate', workload('Deployment', `strategy:\n  type: Recreate\n  rollingUpdate: {} ${found('strategy')}`)],
  ['a default', workload('DaemonSet', `updateStrategy: { rollingUpdate: { maxSurge: 1 } } ${found('rollingUpdate')}`)],
  ['a node port with no type', service(`selector: { a: b }\nports: [{ port: 1, nodePort: 30000 }] ${found('spec')}`)],
])('%s', (_, files) => check(files));

test.each([
  ['a handler in each probe', container(`${probe(HTTP)}readinessProbe: { ${EXEC} }`)],
  ['a null', container(probe('httpGet: null', EXEC))],
  ['an empty value', container(`env: [{ name: A, value: "", ${FROM_SECRET} }]`)],
  ['a value that is still to be filled in', container(`env: [{ name: A, value: "\${A}", ${FROM_SECRET} }]`)],
  ['a DaemonSet with OnDelete', workload('DaemonSet', 'updateStrategy: { type: OnDelete, rollingUpdate: {} }')],
  ['a custom resource', container(probe(HTTP, EXEC)).replace('apps/v1', 'example.com/v1')],
  ['what may be a patch for a NodePort', service('ports: [{ port: 1, nodePort: 30000 }]')],
  ['external addresses', service('selector: { a: b }\nexternalIPs: [192.0.2.1]\nexternalTrafficPolicy: Local')],
  ['a null in the values', chart(probe('httpGet: null', EXEC))],
  [
    'a volume that a claim replaces',
    deployment('volumes: [{ name: a, emptyDir: {}, secret: {} }]')
      .replace('Deployment', 'StatefulSet')
      .concat('  volumeClaimTemplates: [{ metadata: { name: a } }]\n'),
  ],
])('not %s', (_, files) => check(files));

describe('in a chart', () => {
  test("it sits on the user's value, links to the default, and is fixed with a null", async () => {
    const files = chart(probe(`${EXEC} ${found('livenessProbe')}`));
    const [{ related }] = await check(files);
    expect(related).toMatchObject([
      { at: { file: expect.stringMatching(/\/values\.yaml$/) }, message: '`httpGet` is a default, set here.' },
    ]);
    const { fix, read, findings } = project(chart(probe(EXEC)));
    await fix();
    expect([read('values-prod.yaml'), await findings()]).toEqual([`${probe(EXEC, 'httpGet: null')}\n`, []]);
  });

  test('no message holds a value', async () => {
    const files = chart(`env:\n  A:\n    ${FROM_SECRET} ${found('A')}`, 'env: { A: { value: zq } }', VARIABLES);
    expect(JSON.stringify(await check(files))).not.toContain('zq');
  });

  test('what `--set` gives is not blamed on the template', async () => {
    const { findings } = await project(chart('')).check({ set: ['livenessProbe.grpc.port=1'] });
    expect(findings).toMatchObject([{ message: expect.stringContaining('set what gives `httpGet` to `null`') }]);
  });

  test.each([
    [`values: |\n${probe(EXEC).replace(/^(?=.)/gm, '  ')}`, 'beside `exec`', ['Add `httpGet: null`']],
    [
      `valuesObject:\n${probe(EXEC).replace(/^(?=.)/gm, '  ')}`,
      'in one of `valueFiles`',
      ['Add `httpGet: null`, for an Application applied server-side'],
    ],
    ['parameters: [{ name: livenessProbe.grpc.port, value: "1" }]', 'set what gives `httpGet`', []],
  ])('an Application with %j', async (helm, words, titles) => {
    const { check, fixes } = project(`${chart('')}-- application.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: app }
spec:
  source:
    repoURL: https://git.example/repo
    path: .
    helm:
${helm.replace(/^(?=.)/gm, '      ')}
`);
    expect((await check()).findings).toMatchObject([{ message: expect.stringContaining(words) }]);
    expect((await fixes()).map(({ title }) => title)).toEqual(titles);
  });

  test('no null is offered for what the template writes', async () => {
    const template = container(probe(HTTP, '{{- with .Values.probe }}{{ toYaml . | nindent 12 }}{{ end }}'));
    const { check, fixes } = project(chart(`probe:\n  ${EXEC}`, '', template));
    expect((await check()).findings).toMatchObject([{ message: expect.stringContaining('The template writes') }]);
    expect((await fixes()).map(({ title }) => title).join()).not.toContain('null');
  });

  test.each([
    ['server-side', []],
    [undefined, []],
    ['client-side', ['Add `httpGet: null`, for Helm 3']],
  ])("deployed %s, a parent's own values get the fixes %j", async (method, titles) => {
    const { check, fixes } = project(umbrella(probe(EXEC)));
    expect((await check({ method })).findings).toMatchObject([{ message: expect.stringContaining('with `-f`') }]);
    expect((await fixes({ method })).map(({ title }) => title)).toEqual(titles);
  });

  test("a parent's own values get an empty value, which both Helms heed", async () => {
    const { fixes } = project(umbrella(`env:\n  A:\n    ${FROM_SECRET}`, 'env: { A: { value: a } }', VARIABLES));
    expect((await fixes()).map(({ title }) => title)).toEqual(['Add `value: ""`']);
  });

  test.each([
    ['server-side', 'error'],
    [undefined, 'warning'],
    ['client-side', 'info'],
  ])('deployed %s, a null that only Helm 3 heeds is %s', (method, severity) =>
    check(umbrella(probe(`${EXEC} ${found('livenessProbe', severity)}`, 'httpGet: null')), { method }),
  );
});

describe('in an overlay', () => {
  const overlay = (base, patch) => ({
    'base/kustomization.yaml': 'resources: [app.yaml]\n',
    'base/app.yaml': container(base),
    'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]\n',
    'prod/patch.yaml': container(patch),
  });

  test('it sits on the patch, and is fixed there', async () => {
    await check(overlay(probe(HTTP), probe(`${EXEC} ${found('livenessProbe')}`)));
    const { fix, read, findings } = project(overlay(probe(HTTP), probe(EXEC)));
    await fix();
    expect([read('prod/patch.yaml'), await findings()]).toEqual([container(probe(EXEC, 'httpGet: null')), []]);
  });

  test('a base that its overlay cures is not reported', () =>
    check(overlay(probe(HTTP, EXEC), probe('httpGet: null'))));
});
