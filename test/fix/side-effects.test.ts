import { describe, expect, test } from 'vitest';
import { application, chart, entriesFrom, fluxKustomization, named, repository } from '../support/declarations';
import { container, deployment, env, service } from '../support/manifests';

async function titlesIn(files, selection = {}) {
  return (await repository(files).fixes(selection)).map(({ title }) => title);
}

const REMOVAL = expect.stringMatching(/^Remove this entry/);
const RENUMBERING = expect.stringMatching(/^Renumber/);
const RENAMING = expect.stringMatching(/^Rename/);
const gated = (text) => `{{- if .Values.enabled }}\n${text}{{- end }}\n`;

describe('the removal of a named port', () => {
  const PORTS = 'ports:\n  - { name: http, containerPort: 80 }\n  - { name: metrics, containerPort: 80 }';
  const pod = container(PORTS);
  const targeting = (app = 'demo') => service(`selector: { app: ${app} }\nports: [{ port: 9, targetPort: metrics }]`);
  const probed = (probe) => ({ 'app.yaml': container(`${PORTS}\n${probe}`) });

  test.each([
    ['a probe', probed('livenessProbe: { httpGet: { port: metrics } }')],
    ['a TCP probe', probed('startupProbe: { tcpSocket: { port: metrics } }')],
    ['a lifecycle hook', probed('lifecycle: { preStop: { httpGet: { port: metrics } } }')],
    ['a Service of the file', { 'app.yaml': `${pod}---\n${targeting()}` }],
    ['a Service of another folder', { 'app.yaml': pod, 'net/service.yaml': targeting() }],
    ['a Service of the chart', chart('api', { 'app.yaml': pod, 'service.yaml': targeting() })],
    ['a Service that is switched off', chart('api', { 'app.yaml': pod, 'service.yaml': gated(targeting()) })],
    [
      'a probe that is switched off',
      chart('api', { 'app.yaml': container(`${PORTS}\n${gated('livenessProbe: { httpGet: { port: metrics } }\n')}`) }),
    ],
    [
      'a Service that one values file turns on',
      {
        ...chart('api', { 'app.yaml': pod, 'service.yaml': gated(targeting()) }),
        'api/values-prod.yaml': 'enabled: true',
      },
    ],
    ['a plain Service beside the chart', { ...chart('api', { 'app.yaml': pod }), 'service.yaml': targeting() }],
    [
      'a Service that the same Kustomization syncs',
      { 'app/app.yaml': pod, 'app/service.yaml': targeting(), 'sync.yaml': fluxKustomization('app', 'app') },
    ],
  ])('is not offered while %s names it', async (_, files) => {
    const titles = await titlesIn(files);
    expect(titles).toContainEqual(RENUMBERING);
    expect(titles).not.toContainEqual(REMOVAL);
  });

  test.each([
    ['nothing names it', { 'app.yaml': pod }],
    ['a probe names the other', probed('livenessProbe: { httpGet: { port: http } }')],
    ['the Service selects other pods', { 'app.yaml': pod, 'service.yaml': targeting('other') }],
  ])('is offered where %s', async (_, files) => {
    expect(await titlesIn(files)).toContainEqual(REMOVAL);
  });

  test('is not offered while an Ingress names that port of the Service', async () => {
    const ports = service('ports:\n  - { name: http, port: 80 }\n  - { name: web, port: 80 }');
    const ingress = `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: demo }
spec: { defaultBackend: { service: { name: demo, port: { name: web } } } }
`;
    expect(await titlesIn({ 'app.yaml': ports })).toContainEqual(REMOVAL);
    expect(await titlesIn({ 'app.yaml': ports, 'ingress.yaml': ingress })).not.toContainEqual(REMOVAL);
  });
});

test.each([
  ['a probe', (text) => ({ 'app.yaml': container(`${text}\nlivenessProbe: { httpGet: { port: web } }`) })],
  [
    'a Service',
    (text) => ({
      'app.yaml': container(text),
      'service.yaml': service('selector: { app: demo }\nports: [{ port: 9, targetPort: web }]'),
    }),
  ],
])('of two ports with one name, every fix leaves the name that %s uses', async (_, filesWith) => {
  const ports = 'ports:\n  - { name: web, containerPort: 80 }\n  - { name: web, containerPort: 81 }';
  const fixes = await repository(filesWith(ports)).fixes();
  expect(fixes.length).toBeGreaterThan(0);
  for (const { text } of fixes) expect(text).toContain('{ name: web, containerPort: 80 }');
});

describe('the rename of a port whose name is a value', () => {
  const pod = container(
    'ports:\n  - { name: web, containerPort: 80 }\n  - name: {{ .Values.name }}\n    containerPort: 81',
  );
  const namesake = (name) => named(service('ports: [{ port: 80 }]'), `"${name}"`);
  const titlesWith = (other) => titlesIn(chart('api', { 'app.yaml': pod, 'other.yaml': other }, 'name: web\n'));

  test('is offered where the value names nothing else', async () => {
    expect(await titlesWith(namesake('demo'))).toContainEqual(RENAMING);
  });

  test.each([
    ['an object', namesake('{{ .Values.name }}')],
    ['a part of its name', namesake('api-{{ .Values.name }}')],
    ['an object that is switched off', gated(namesake('{{ .Values.name }}'))],
  ])('is not offered where the value also names %s', async (_, other) => {
    expect(await titlesWith(other)).not.toContainEqual(RENAMING);
  });

  test('is not offered where it names an object of another release', async () => {
    const helm = { valueFiles: ['../common.yaml'] };
    const titles = await titlesIn({
      ...chart('api', { 'app.yaml': pod }),
      ...chart('edge', { 'service.yaml': namesake('{{ .Values.name }}') }),
      'common.yaml': 'name: web\n',
      'apps.yaml': application('api', { path: 'api', helm }) + application('edge', { path: 'edge', helm }),
    });
    expect(titles).not.toContainEqual(RENAMING);
  });
});

test('a rename does not reach the name of the object through an anchor', async () => {
  const text = named(
    container('ports:\n  - { name: web, containerPort: 80 }\n  - { name: *name, containerPort: 81 }'),
    '&name web',
  );
  const fixes = await repository({ 'app.yaml': text }).fixes();
  expect(fixes.length).toBeGreaterThan(0);
  for (const fix of fixes) expect(fix.text).toContain('metadata: { name: &name web }');
});

describe('a title says what else changes', () => {
  const pod = container(
    'ports:\n  - { name: a, containerPort: 80 }\n  - name: b\n    containerPort: {{ .Values.port }}',
  );
  const exposing = service('ports:\n  - port: {{ .Values.port }}');
  const renumbering = async (files) => (await titlesIn(files)).filter((title) => title.startsWith('Renumber'));

  test('nothing, where nothing does', async () => {
    expect(await renumbering(chart('api', { 'app.yaml': pod }, 'port: 80\n'))).toEqual(['Renumber to 81']);
  });

  test('another object of the chart', async () => {
    expect(await renumbering(chart('api', { 'app.yaml': pod, 'service.yaml': exposing }, 'port: 80\n'))).toEqual([
      'Renumber to 81 (also changes `Service/demo`)',
    ]);
  });

  test('an object that is switched off', async () => {
    expect(await renumbering(chart('api', { 'app.yaml': pod, 'service.yaml': gated(exposing) }, 'port: 80\n'))).toEqual(
      ['Renumber to 81 (also changes a part of the chart that is switched off)'],
    );
  });

  test('an object of another release', async () => {
    const helm = { valueFiles: ['../common.yaml'] };
    const titles = await renumbering({
      ...chart('api', { 'app.yaml': pod }),
      ...chart('edge', { 'service.yaml': exposing }),
      'common.yaml': 'port: 80\n',
      'apps.yaml': application('api', { path: 'api', helm }) + application('edge', { path: 'edge', helm }),
    });
    expect(titles).toEqual(['Renumber to 81 (also changes `Service/demo`)']);
  });

  test('another workload of the same template', async () => {
    const own = '\n  {{- if eq . "api" }}\n  - { name: A, value: own }\n  {{- end }}';
    const each = named(container(`env:${own}${entriesFrom('env').replace('.Values', '$.Values')}`), '"{{ . }}"');
    const template = `{{- range list "api" "worker" }}\n---\n${each}{{- end }}\n`;
    const titles = await titlesIn(chart('api', { 'app.yaml': template }, `${env('A=1')}\n`));
    expect(titles.length).toBeGreaterThan(0);
    for (const title of titles) expect(title).toContain('`Deployment/worker`');
  });

  test('another container that reads the same value', async () => {
    const template = deployment(`containers:
  - name: app
    env:\n      - { name: A, value: own }${entriesFrom('env')}
  - name: proxy
    env:${entriesFrom('env')}`);
    const titles = await titlesIn(chart('api', { 'app.yaml': template }, `${env('A=1')}\n`));
    expect(titles.filter((title) => !title.includes('also changes'))).toEqual([]);
  });

  test('another object of a List that has the anchor', async () => {
    const text = `apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: { name: api }
    spec:
      containers:
        - name: app
          env:
            - { name: A, value: one }
            - &shared { name: A, value: two }
  - { apiVersion: v1, kind: Pod, metadata: { name: worker }, spec: { containers: [{ name: app, env: [*shared] }] } }
`;
    const fixes = await repository({ 'app.yaml': text }).fixes();
    const silent = fixes.filter((fix) => !fix.title.includes('also changes'));
    expect(silent.length).toBeGreaterThan(0);
    for (const fix of silent) expect(fix.text).toContain('{ name: A, value: two }');
  });
});
