import { getLanguageService } from 'yaml-language-server';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { describe, expect, test } from 'vitest';
import { dropRepeatedSchemaErrors } from '../../client/src/yaml-extension';
import { eventually, startEditor } from '../lsp/editor';
import { CHART, container, deployment, service } from '../support/manifests';
import { check, project } from '../support/project';

const APP = 'containers:\n  - name: app\n    image: a';
const chart = (template, values = '') => `${CHART}-- templates/app.yaml --\n${template}-- values.yaml --\n${values}`;

describe('what is reported', () => {
  test.each([
    [container('resources:\nlimits: { cpu: 1 } #@ unknown-field limits error'), 'one level down, in `resources`'],
    [container('runAsUser: 1 #@ unknown-field runAsUser error'), 'one level down, in `securityContext`'],
    [container('volumes: [] #@ unknown-field volumes error'), 'one level up, beside `containers`'],
    [deployment(`${APP}\nenv: [] #@ unknown-field env error`), 'in an entry of `containers`'],
    [container('securityContext:\n  fsGroup: 1 #@ unknown-field fsGroup error'), 'the `securityContext` of PodSpec'],
    [
      deployment(`${APP}\nsecurityContext:\n  privileged: true #@ unknown-field privileged error`),
      'the `securityContext` of an entry of `containers`',
    ],
    [container('ImagePullPolicy: Never #@ unknown-field ImagePullPolicy error'), 'the name is `imagePullPolicy`'],
    [container('livelinessProbe: {} #@ unknown-field livelinessProbe error'), 'the name is `livenessProbe`'],
    [container('comamnd: [a] #@ unknown-field comamnd error'), 'the name is `command`'],
    [container('envs: [] #@ unknown-field envs error'), 'the name is `env`'],
    [service('ports:\n  - { port: 1, target_port: 2 } #@ unknown-field target_port error'), 'the name is `targetPort`'],
    [container('resources:\n  resources: {} #@ unknown-field resources error'), 'nested in another of that name'],
    [container('ports:\n  - ports: [] #@ unknown-field ports error'), 'nested in another of that name'],
    [
      'apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: { name: a }\n' +
        'spec: { rules: [{ http: { paths: [{ paths: null }] } }] } #@ unknown-field paths warning\n',
      'the name is `path`',
    ],
    [container('limits: #@ unknown-field limits warning'), 'while it is empty'],
  ])('%#', async (text, words) => expect((await check(text))[0].message).toContain(words));

  test.each([
    ['a name like no other', container('somethingNew: 1')],
    ['a field of only some versions', deployment(`${APP}\nresources: { limits: { cpu: 1 } }`)],
    ['a free key', deployment(`${APP}\nnodeSelector: { hostname: a, containers: b }`)],
    ['a name that has another form there', container('nodeName: { a: b }')],
    ['a status', `${service('type: ClusterIP')}status: { ports: [] }\n`],
    ['a custom resource', 'apiVersion: a.example/v1\nkind: A\nmetadata: { name: a }\nlabels: {}\n'],
    ['a kind named like a property', 'apiVersion: v1\nkind: constructor\nmetadata: { name: a }\nlabels: {}\n'],
  ])('not %s', (_, text) => check(text));
});

test.each([
  ['', 'warning', 'Helm 4 refuses'],
  ['deploy: client-side', 'warning', 'drops it'],
  ['deploy: server-side', 'error', 'refuses the object'],
  ['deploy: server-side\nhelm: { kubeVersion: v1.30.2 }', 'error', 'refuses the object'],
  ['deploy: server-side\nhelm: { kubeVersion: 1.99.0 }', 'info', 'yours is newer'],
])('in a chart with the settings %j it is %s', async (settings, severity, words) => {
  const template = container(`limits: {} #@ unknown-field limits ${severity}`);
  const [finding] = await check(`${chart(template)}-- .mergelint.yaml --\n${settings}\n`);
  expect(finding.message).toContain(words);
});

test('a value that the chart passes on is reported where it is written', () =>
  check(
    chart(
      container('securityContext:\n  {{- toYaml .Values.security | nindent 12 }}'),
      'security:\n  runAsUser: 1\n  fsGroup: 1 #@ unknown-field fsGroup warning\n',
    ),
  ));

describe('fixes', () => {
  const fixed = async (text) => (await project(text).fixes()).map((fix) => fix.text);
  test.each([
    ['comand: [a]', 'command: [a]'],
    [
      'resources: # small\nlimits:\n  cpu: 1 # one\nrequests: { cpu: 1 }\ntty: true',
      'resources: # small\n  limits:\n    cpu: 1 # one\n  requests: { cpu: 1 }\ntty: true',
    ],
    ['resources:\n  requests: {}\nlimits: {}', 'resources:\n  requests: {}\n  limits: {}'],
    ['runAsUser: 1\ntty: true', 'securityContext:\n  runAsUser: 1\ntty: true'],
    ['ports: [{ containerPort: 1, containerport: 2 }]', undefined],
  ])('%j', async (before, after) => expect(await fixed(container(before))).toEqual(after ? [container(after)] : []));

  test.each([
    [`${APP}\n    volumes:\n      - name: a`, `${APP}\nvolumes:\n  - name: a`],
    [`${APP}\nargs:\n  - a`, `${APP}\n    args:\n      - a`],
    [`${APP}\n  - name: b\nargs: [a]`, undefined],
    [
      `${APP}\n    securityContext:\n      runAsUser: 1\n      fsGroup: 1`,
      `${APP}\n    securityContext:\n      runAsUser: 1\nsecurityContext:\n  fsGroup: 1`,
    ],
    ['containers: [{ name: a, limits: {} }]', 'containers: [{ name: a, resources: {limits: {}} }]'],
  ])('%j', async (before, after) => expect(await fixed(deployment(before))).toEqual(after ? [deployment(after)] : []));

  test('a move keeps the line ends, and is never automatic', async () => {
    const crlf = (fields) => container(fields).replaceAll('\n', '\r\n');
    const [fix] = await project(crlf('resources:\nlimits:\n  cpu: 1')).fixes();
    expect(fix).toMatchObject({ text: crlf('resources:\n  limits:\n    cpu: 1'), isAutomatic: false });
  });

  test('an action that indents too little is at fault, and not the value', async () => {
    const template = (width) => container(`resources:\n{{- toYaml .Values.resources | nindent ${width} }}`);
    const { findings, fixes } = project(chart(template(10), 'resources:\n  limits: { cpu: 1 }\n'));
    expect(await findings()).toEqual(['templates/app.yaml:12 unknown-field limits']);
    expect((await fixes()).map(({ text }) => text)).toEqual([template(12)]);
  });

  test('a move in a template keeps its actions', async () => {
    const [fix] = await project(chart(container('runAsUser: {{ .Values.user }}'), 'user: 1\n')).fixes();
    expect(fix.text).toBe(container('securityContext:\n  runAsUser: {{ .Values.user }}'));
  });
});

describe('beside the YAML extension', () => {
  const strict = {
    type: 'object',
    properties: { apiVersion: {}, kind: {}, metadata: {} },
    additionalProperties: false,
  };
  async function validate(text, fileMatch) {
    const yaml = getLanguageService({ schemaRequestService: async () => JSON.stringify(strict), workspaceContext: {} });
    yaml.configure({ validate: true, schemas: [{ uri: 'file:///strict.json', fileMatch }] });
    return yaml.doValidation(TextDocument.create('file:///app.yaml', 'yaml', text.length, text), false);
  }
  async function diagnose(files, name) {
    const editor = await startEditor(files);
    await editor.open(name);
    await eventually(() => editor.diagnostics(name)).toHaveLength(1);
    return editor.diagnostics(name);
  }

  test('a field is left to it only where it has a schema for the file', async () => {
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\nlabels: {}\n';
    const own = await diagnose({ 'app.yaml': text }, 'app.yaml');
    expect(dropRepeatedSchemaErrors(own, await validate(text, ['app.yaml']))).toEqual([]);
    expect(dropRepeatedSchemaErrors(own, await validate(text, ['other.yaml']))).toEqual(own);
  });

  test("a chart's value is never left to it", async () => {
    const values = 'labels: {}\n';
    const files = {
      'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
      'templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n{{ toYaml .Values }}\n',
      'values.yaml': values,
    };
    const [own, theirs] = [await diagnose(files, 'values.yaml'), await validate(values, ['app.yaml'])];
    expect(theirs[0].range).toEqual(own[0].range);
    expect(dropRepeatedSchemaErrors(own, theirs)).toEqual(own);
  });
});
