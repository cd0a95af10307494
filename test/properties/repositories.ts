// Small repositories whose files bear on each other in every way that the worklist has to follow.
import fc from 'fast-check';
import { container, env } from '../support/manifests';

const object = (apiVersion, kind) => (name, spec) =>
  `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: ${name} }\nspec: ${spec}\n`;
const application = object('argoproj.io/v1alpha1', 'Application');
const helmRelease = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease');
const fluxKustomization = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization');

const FROM_GIT = 'chart: { spec: { chart: chart, sourceRef: { kind: GitRepository, name: self } } }';
const SERVER_SIDE = 'syncPolicy: { syncOptions: [ServerSideApply=true] }';
const workloads = (name) =>
  [env('A=1', 'A=2'), env('A=2'), env('A=1', 'B=1'), 'env: [', 'image: twice'].map((fields) =>
    container(fields).replace('name: demo', `name: ${name}`),
  );
const values = ['extraEnv: []\n', 'extraEnv: [{ name: A }]\n', 'extraEnv: [{ name: B }, { name: B }]\n', 'on: true\n'];
const template = (own) =>
  container(`env:\n${own}\n  {{- range .Values.extraEnv }}\n  - name: {{ .name }}\n  {{- end }}`);
const configMap = (text) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shared }\ndata:\n  values.yaml: |\n    ${text}`;
const crd = (listType) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: things.example.com }
spec:
  group: example.com
  names: { kind: Thing, plural: things }
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec: { properties: { parts: { type: array, x-kubernetes-list-type: ${listType}, items: { type: string } } } }
`;

/** What each file may hold. */
export const VERSIONS = {
  'apps/api.yaml': workloads('api'),
  'apps/more/web.yaml': workloads('web'),
  'base/app.yaml': workloads('api'),
  'base/kustomization.yaml': ['resources: [app.yaml]\n', 'resources: [app.yaml, ../deploy/flux.yaml]\n'],
  'prod/kustomization.yaml': ['resources: [../base]\n', 'resources: [../base]\npatches: [{ path: patch.yaml }]\n'],
  'prod/patch.yaml': workloads('api').slice(0, 3),
  'chart/Chart.yaml': ['', 'dependencies: [{ name: part, version: 1.0.0 }]\n'].map(
    (more) => `apiVersion: v2\nname: shop\nversion: 1.0.0\n${more}`,
  ),
  'chart/values.yaml': values,
  'chart/values-prod.yaml': values,
  'chart/templates/app.yaml': [
    '  - name: A',
    '  - name: C',
    '  - name: A\n  {{- if .Values.debug }}\n  - name: A\n  {{- end }}',
    '  - name: {{ fail "no" }}',
  ].map(template),
  'chart/templates/child.yaml': [application('child', '{ source: { path: apps/more } }'), '# Nothing.\n'],
  'part/Chart.yaml': ['1.0.0', '2.0.0'].map((version) => `apiVersion: v2\nname: part\nversion: ${version}\n`),
  'part/templates/app.yaml': workloads('part').slice(0, 2),
  'deploy/argo.yaml': [
    application('apps', '{ source: { path: apps } }'),
    application('apps', `{ source: { path: apps, directory: { recurse: true } }, ${SERVER_SIDE} }`),
    application('shop', '{ source: { path: chart, helm: { valueFiles: [values-prod.yaml] } } }'),
    application('shop', '{ source: { path: chart, helm: { valuesObject: { extraEnv: [{ name: A }] } } } }'),
    application('root', '{ source: { path: deploy } }') + application('prod', '{ source: { path: prod } }'),
  ],
  'deploy/flux.yaml': [
    fluxKustomization('apps', '{ path: ./apps }'),
    fluxKustomization('prod', '{ path: ./prod }'),
    helmRelease('shop', `{ ${FROM_GIT}, valuesFrom: [{ kind: ConfigMap, name: shared }] }`),
    helmRelease('far', '{ chart: { spec: { chart: far } }, values: { env: [{ name: A }, { name: A }] } }'),
  ],
  'helmfile.yaml': [
    'values: [chart/values-prod.yaml]',
    'values: [{ extraEnv: [{ name: A }] }]',
    'set: [{ name: debug, value: true }]',
    'values: [chart/values-prod.yaml, more.yaml.gotmpl], missingFileHandler: Warn',
  ].map((fields) => `releases:\n  - { name: shop, chart: ./chart, ${fields} }\n`),
  'more.yaml.gotmpl': ['extraEnv: [{ name: {{ "a" | upper }} }]\n', 'extraEnv: []\n'],
  'deploy/shared.yaml': values.map(configMap),
  'crds/thing.yaml': ['set', 'atomic'].map(crd),
  'apps/thing.yaml': [object('example.com/v1', 'Thing')('thing', '{ parts: [a, a] }')],
  '.mergelint.yaml': [
    'deploy: server-side\n',
    'exclude: [apps/more, chart/templates]\n',
    'charts: { far: chart }\n',
    'stacks: [{ chart: chart, values: [chart/values-prod.yaml] }]\n',
  ],
};

export const fileName = fc.constantFrom(...Object.keys(VERSIONS));

/** A file with one of its versions. */
export const fileVersion = fileName.chain((name) => fc.tuple(fc.constant(name), fc.constantFrom(...VERSIONS[name])));

export const repository = fc
  .tuple(...Object.values(VERSIONS).map((versions) => fc.option(fc.constantFrom(...versions), { freq: 4 })))
  .map((texts) =>
    Object.fromEntries(Object.keys(VERSIONS).flatMap((name, at) => (texts[at] ? [[name, texts[at]]] : []))),
  );
