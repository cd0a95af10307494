import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import { startEditor } from '../lsp/editor';
import { chart, entriesFrom, envChart, repository } from '../support/declarations';
import { makeFolder } from '../support/folder';
import { container, env } from '../support/manifests';

const configMap = (name, metadata = '', data = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }}-${name}${metadata} }\n${data}`;
const hook = (event) => configMap(event, `, annotations: { helm.sh/hook: ${event} }`);
const FACTS = `data:
  values: {{ toJson .Values | quote }}
  namespace: {{ .Release.Namespace }}
  api: "{{ .Capabilities.APIVersions.Has "example.invalid/v1" }} {{ eq .Capabilities.KubeVersion.Minor "21" }}"`;
const PROBE = {
  ...chart(
    'app/charts/probe',
    { 'facts.yaml': configMap('facts', '', FACTS), 'hook.yaml': hook('pre-install'), 'test.yaml': hook('test') },
    'a: default\ngone: default\nmap: { p: default, q: default }\nlist: [{ name: default }]\nempty: []\n',
  ),
  'app/charts/probe/crds/a.yaml':
    'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: a }\n',
  'app/file.yaml': 'a: file\ngone: file\nempty: null\nmap: { p: file, q: file }\nlist: [{ name: file }]\n',
  'app/more.yaml': 'a: more\nmap: { r: more }\n',
};
const valuesInline = { a: 'inline', gone: null, map: { q: null, r: 'inline' }, list: [{ name: 'inline' }], empty: [1] };
const entries = (...all) => all.map((fields, index) => ({ name: 'probe', releaseName: `r${index}`, ...fields }));
const generator = { apiVersion: 'builtin', kind: 'HelmChartInflationGenerator', metadata: { name: 'a' } };

test.each([
  [
    'values',
    {
      helmCharts: entries(
        ...[undefined, 'merge', 'replace'].flatMap((valuesMerge) => [
          { valuesMerge, valuesInline },
          { valuesMerge, valuesInline, valuesFile: 'file.yaml' },
        ]),
        { valuesMerge: 'replace', valuesFile: 'file.yaml' },
        { valuesInline, additionalValuesFiles: ['file.yaml', 'more.yaml'] },
      ),
    },
  ],
  [
    'flags',
    {
      namespace: 'outer',
      helmCharts: entries(
        { namespace: 'inner', includeCRDs: true, skipHooks: true },
        { skipTests: true, apiVersions: ['example.invalid/v1'], kubeVersion: '1.21.0' },
        { releaseName: undefined, nameTemplate: 'x-{{ lower "AB" }}' },
      ),
    },
  ],
  [
    'older forms',
    {
      helmChartInflationGenerator: [
        { chartName: 'probe', chartHome: '../app/charts', values: 'file.yaml', valuesLocal: valuesInline },
      ],
      generators: ['generator.yaml'],
    },
  ],
])('a chart comes out as from `kustomize build --enable-helm`: %s', async (_, kustomization) => {
  const root = makeFolder({
    ...PROBE,
    'app/generator.yaml': JSON.stringify({ ...generator, name: 'probe', releaseName: 'plugin', valuesInline }),
    'app/kustomization.yaml': JSON.stringify(kustomization),
  });
  const real = execFileSync('kustomize', ['build', '--enable-helm', `${root}/app`], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  expect(await mergelint(root, ['render', '--deployment', 'app'])).toMatchObject({
    stdout: `---\n${real}`,
    stderr: '',
  });
});

const listing = (fields = '', rest = '') => ({
  'app/kustomization.yaml': `helmCharts:\n  - name: api\n${fields}${rest}`,
});
const inline = (...pairs) =>
  `    valuesInline:\n      env:\n${pairs.map(([name, value]) => `        - name: ${name}\n          value: "${value}"\n`).join('')}`;

test('a patch that was written for the namespaces of kustomize 5.7 still finds its object', async () => {
  const app = container(env('A=1')).replace('name: demo', 'name: demo, namespace: {{ .Release.Namespace }}');
  const patches = `namespace: shop\npatches: [{ path: patch.yaml }]`;
  const files = repository({
    ...chart('app/charts/api', { 'a.yaml': app }),
    ...listing('', patches),
    'app/patch.yaml': container(env('B=1')),
  });
  expect(await files.findings()).toEqual([]);
});

test("naming a chart's template builds the overlay that lists it", async () => {
  const files = repository({ ...envChart('app/charts/api'), ...listing(inline(['A', 2])) });
  expect(await files.findings({ paths: ['app/charts/api/templates/app.yaml'] })).toEqual([
    'app/kustomization.yaml:5 duplicate-env A',
  ]);
});

describe('a remote chart', () => {
  const url = 'https://charts.example.invalid';
  const pinned = (version, rest = '') => listing(`    repo: ${url}\n    version: ${version}\n${rest}`);
  const download = (files, version, contents) =>
    files.fetched({ kind: 'helm-repository', url, chart: 'api', version }, contents, { version, file: 'api' });

  test('has its inline values checked as written until it is downloaded', async () => {
    const files = repository(pinned('1.0.0', inline(['A', 2], ['B', 1], ['B', 2])));
    const [missing, repeat] = (await files.check()).findings;
    expect([files.place(missing.at), missing.message, repeat.key]).toEqual([
      'app/kustomization.yaml:4',
      expect.stringContaining('Run `mergelint fetch`'),
      'B',
    ]);
    download(files, '1.0.0', envChart());
    expect(await files.findings()).toEqual([
      'app/kustomization.yaml:7 duplicate-env A',
      'app/kustomization.yaml:11 duplicate-env B',
    ]);
  });

  test('may hold its own values file, and a repeat in it is shown at the version', async () => {
    const files = repository(pinned('1.0.0', '    valuesFile: charts/api-1.0.0/api/prod.yaml'));
    download(files, '1.0.0', { ...envChart(), 'api/prod.yaml': 'env: [{ name: A, value: "2" }]' });
    expect(await files.findings()).toEqual(['app/kustomization.yaml:4 duplicate-env A']);
  });

  test('is compared with its former version', async () => {
    const files = repository(pinned('1.0.0', inline(['A', 2])), pinned('2.0.0', inline(['A', 2])));
    download(files, '1.0.0', envChart());
    download(files, '2.0.0', chart('api', { 'app.yaml': container(env('B=1') + entriesFrom('env')) }));
    expect(await files.findings({ since: 'HEAD' })).toEqual(['app/kustomization.yaml:7 deploy-diverges A']);
  });
});

test('a name in the inline values is renamed with its use in a patch', async () => {
  const patches = `patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/env/-, value: { name: B, value: $(OLD) } }`;
  const [[file, text]] = Object.entries(listing(inline(['OLD', 1]), patches));
  const editor = await startEditor({ ...envChart('app/charts/api'), [file]: text });
  await editor.open(file);
  const renamed = editor.request('textDocument/rename', { ...editor.at(file, 'name: O|LD'), newName: 'NEW' });
  await editor.apply(await renamed);
  expect(editor.text(file)).toBe(text.replaceAll('OLD', 'NEW'));
});

describe('a fix', () => {
  const fixed = async (templates, values) =>
    (await repository({ ...chart('app/charts/api', templates), ...listing(values, 'namePrefix: x-') }).fix('unsafe'))
      .changes;
  const app = { 'app.yaml': container(env('A=1') + entriesFrom('env')) };

  test('edits the inline values', async () => {
    expect(await fixed(app, inline(['B', 1], ['B', 1]))).toMatchObject([
      { after: listing(inline(['B', 1]), 'namePrefix: x-')['app/kustomization.yaml'] },
    ]);
  });

  test('keeps a value that a workload needs which is switched off', async () => {
    const job = `{{ if .Values.job }}\n${container(env('C=1') + entriesFrom('env'))}\n{{ end }}`;
    expect(await fixed(app, inline(['A', 1]))).toHaveLength(1);
    expect(await fixed({ ...app, 'job.yaml': job }, inline(['A', 1]))).toEqual([]);
  });
});
