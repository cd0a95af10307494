import { container, env } from './manifests';

/** The recording puts the URL of its own repository in place of this. */
export const HERE = 'https://git.example.invalid/team/platform.git';

const chart = (folder: string, templates: Record<string, string>) => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder}\nversion: 1.0.0\n`,
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`${folder}/templates/${name}`, text])),
});

const configMap = (name: string) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} } }\n`;

/** A chart that prints what it is given. */
const probe = (folder: string) =>
  chart(folder, {
    'given.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: {{ dict "values" (toJson .Values) "namespace" .Release.Namespace | toJson }}
`,
  });

/** The repository that every case is deployed from. */
export const ARGO_FILES = {
  ...probe('probe'),
  'probe/values.yaml': 'kept: default\nremoved: default\n',
  'probe/own.yaml': 'from: own\nown: 1\n',
  ...probe('overridden'),
  'overridden/.argocd-source.yaml': 'helm: { parameters: [{ name: all, value: x }], valuesObject: { map: { b: 2 } } }',
  'overridden/.argocd-source-override-own.yaml': 'path: probe\nhelm: { releaseName: other, parameters: null }',
  ...chart('tested', {
    'map.yaml': configMap('deployed'),
    'test.yaml': configMap('test, annotations: { helm.sh/hook: test }'),
    'hook.yaml': configMap('hook, annotations: { helm.sh/hook: post-install }'),
  }),
  ...chart('versions', {
    'map.yaml': configMap('v{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "a.example/v1" }}'),
  }),
  ...probe('both'),
  'both/kustomization.yaml': 'resources: [map.yaml]\n',
  'both/map.yaml': configMap('of-kustomize'),
  'envs/a.yaml': 'from: a\n',
  'envs/b.yaml': 'from: b\n',
  'envs/variables.yaml': 'from: variables\n',
  'envs/text.txt': '{one, two}\\\n3\n',
  'plain/a.yaml': configMap('a'),
  'plain/b.yml': configMap('b'),
  'plain/skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('skipped')}`,
  'plain/deep/c.yaml': configMap('c'),
  'plain/deep/er/d.json': '{ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "d" } }',
  'overlay/kustomization.yaml': 'resources: [app.yaml]\nnamePrefix: old-\ncommonAnnotations: { own: a }\n',
  'overlay/app.yaml': container(env('A=1')),
  'component/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [map.yaml]\n',
  'component/map.yaml': configMap('of-component'),
  'teams/Blue_Team/config.json': '{ "name": "blue", "size": 1000000, "tags": ["x", "y"], "db": { "on": true } }',
  'teams/green/config.yaml': '- { name: green }\n- { name: lime, path: own }\n',
  'teams/green/old/config.json': '{ "name": "old" }',
  'teams/red/notes.txt': 'No manifests.',
  'teams/.hidden/notes.txt': 'Hidden.',
};

const application = (source: object) => ({
  kind: 'Application',
  spec: withSources({ source: { repoURL: HERE, ...source } }),
});
const helm = (fields: object, path = 'probe') => application({ path, helm: fields });

function withSources(sources: object) {
  return { project: 'default', destination: { name: 'in-cluster', namespace: 'shop' }, ...sources };
}

/** A set whose Applications give `values` to the probe. */
function set(name: string, generators: object[], values: object, spec: object = {}) {
  const template = { metadata: { name }, spec: helm({ valuesObject: values }).spec };
  return { kind: 'ApplicationSet', spec: { generators, template, ...spec } };
}

const goSet = (name: string, generators: object[], values: object, spec: object = {}) =>
  set(name, generators, values, { goTemplate: true, ...spec });
const list = (...elements: object[]) => ({ list: { elements } });
const git = (fields: object) => ({ git: { repoURL: HERE, revision: 'HEAD', ...fields } });
const matrix = (...generators: object[]) => ({ matrix: { generators } });
const merge = (mergeKeys: string[], ...generators: object[]) => ({ merge: { mergeKeys, generators } });
const TEAMS = { directories: [{ path: 'teams/red', exclude: true }, { path: 'teams/*' }] };
const ALL = { all: '{{ toJson . }}' };

/** By the object's name. `scripts/record-argocd.ts` records what Argo CD renders of each. */
export const ARGO_CASES = {
  precedence: helm({
    valueFiles: ['own.yaml', '/envs/b.yaml', '../envs/a.yaml', 'gone.yaml'],
    ignoreMissingValueFiles: true,
    values: 'ignored: true',
    valuesObject: { own: 2, list: [1, 2], removed: null },
    parameters: [
      { name: 'text', value: '1', forceString: true },
      { name: 'text', value: '2' },
      { name: 'list[1]', value: 'a,b' },
      { name: 'braces', value: '{a,b}' },
      { name: 'file', value: 'lost' },
    ],
    fileParameters: [{ name: 'file', path: '/envs/text.txt' }],
  }),
  variables: helm({
    valueFiles: ['/envs/$ARGOCD_APP_NAME.yaml'],
    values: 'inline: $ARGOCD_APP_NAME',
    parameters: [
      { name: 'known', value: '${ARGOCD_APP_NAMESPACE} $ARGOCD_APP_PROJECT_NAME $ARGOCD_APP_SOURCE_PATH' },
      { name: 'others', value: '[$UNSET] [${UNSET}] [$$A] [$1a] [$KUBE_VERSION] [$ ]' },
    ],
  }),
  release: helm({ releaseName: 'named', namespace: 'elsewhere' }),
  capabilities: helm({ kubeVersion: '1.29.0', apiVersions: ['a.example/v1'] }, 'versions'),
  'with-tests': application({ path: 'tested' }),
  'skip-tests': helm({ skipTests: true, skipCrds: true }, 'tested'),
  'override-all': helm({ parameters: [{ name: 'own', value: 'x' }], valuesObject: { map: { a: 1 } } }, 'overridden'),
  'override-own': application({ path: 'overridden' }),
  lender: {
    kind: 'Application',
    spec: withSources({
      sources: [
        { repoURL: HERE, path: 'probe', helm: { valueFiles: ['$values/envs/b.yaml'] } },
        { repoURL: HERE, ref: 'values' },
        { repoURL: HERE, path: 'plain' },
      ],
    }),
  },
  'empty-block': application({ path: 'probe', directory: { recurse: false } }),
  'two-blocks': application({ path: 'probe', directory: { recurse: true }, helm: { releaseName: 'a' } }),
  flat: application({ path: 'plain' }),
  recurse: application({ path: 'plain', directory: { recurse: true } }),
  filters: application({ path: 'plain', directory: { recurse: true, include: '{*.json,?.y*l}', exclude: '{b.*}' } }),

  'kustomize-before-helm': application({ path: 'both' }),
  'kustomize-block': application({
    path: 'overlay',
    kustomize: {
      namePrefix: 'new-',
      nameSuffix: '-end',
      namespace: 'elsewhere',
      images: ['app=registry.example.invalid:5000/app:$ARGOCD_APP_NAME'],
      replicas: [{ name: 'demo', count: '3' }],
      commonLabels: { app: '$ARGOCD_APP_NAME' },
      forceCommonLabels: true,
      commonAnnotations: { note: '$ARGOCD_APP_NAME' },
      components: ['../component', '../gone'],
      ignoreMissingComponents: true,
      patches: [{ target: { kind: 'Deployment' }, patch: '- { op: add, path: /spec/paused, value: true }' }],
    },
  }),
  'kustomize-labels': application({
    path: 'overlay',
    kustomize: { commonLabels: { team: 'a' }, labelWithoutSelector: true, labelIncludeTemplates: true },
  }),

  tags: set('tags-{{ a }}', [list({ a: 'x', values: { b: '{{a}}' } })], {
    '{{a}}': '{{values.b}} {{ other }} {{}} {{ .a }}',
    removed: null,
  }),
  'tags-folders': set('{{path.basenameNormalized}}-{{path[0]}}', [git({ ...TEAMS, values: { v: '{{path}}' } })], {
    all: '{{path}} {{path.basename}} {{path[1]}} {{path[2]}} {{path.filename}} {{values.v}}',
  }),
  'tags-files': set('file-{{name}}', [git({ files: [{ path: 'teams/*/config.json' }], pathParamPrefix: 'p' })], {
    all: '{{size}} {{tags}} {{tags.1}} {{db.on}} {{p.path}} {{p.path.filenameNormalized}} {{path}}',
  }),
  'tags-conflict': set('{{a}}', [matrix(list({ a: 'x' }), list({ a: 'y' }))], {}),
  'tags-merge': set(
    'merged-{{values.k}}',
    [
      merge(
        ['values.k'],
        list({ a: '1', values: { k: 'x' } }, { a: '1', values: { k: 'y' } }),
        list({ a: '2', values: { k: 'y' } }),
      ),
    ],
    { a: '{{a}}' },
  ),
  folders: goSet(
    'folder-{{ .path.basenameNormalized }}',
    [git({ directories: [{ path: 'teams/**' }, { path: '*/*/old' }] })],
    ALL,
  ),
  files: goSet(
    'go-file-{{ .name }}',
    [git({ files: [{ path: 'teams/**/config.*' }, { path: '*/old/*', exclude: true }], values: { v: '{{ .name }}' } })],
    ALL,
  ),
  'no-files': goSet('none', [git({ files: [{ path: 'envs/**/a.yaml' }] })], {}),
  'missing-key': goSet('missing', [list({ a: 1 })], { text: '{{ .b }} {{ .b.c }} {{ .b | default "d" }}' }),
  'missing-key-error': goSet(
    'missing',
    [list({ a: 1 })],
    { text: '{{ .b }}' },
    { goTemplateOptions: ['missingkey=error'] },
  ),
  'helm-function': goSet('include', [list({ a: 1 })], { text: '{{ required "a" .a }}' }),
  functions: goSet(
    'functions',
    [list({ text: '-Feature/Ünï_code..and--a very long branch name!-', map: { b: [1], a: 'x' } })],
    {
      normalize: '{{ normalize .text }}',
      slugs:
        '{{ slugify .text }} {{ slugify 18 .text }} {{ slugify 5 .text }} {{ slugify 18 false .text }} {{ slugify 8 false .text }}',
      yaml: '{{ toYaml .map }} {{ (fromYaml "a: b").a }} {{ fromYamlArray "[1, 2]" | len }}',
    },
  ),
  matrix: goSet(
    'matrix-{{ .a }}-{{ .path.basenameNormalized }}',
    [
      matrix(
        list({ a: 'x', folder: 'teams', path: { own: '' } }),
        git({ directories: [{ path: '{{ .folder }}/g*' }] }),
      ),
    ],
    ALL,
  ),
  'first-wins': goSet(
    'first-wins',
    [matrix(list({ a: false, b: '', m: { x: 1 }, l: [] }), list({ a: true, b: 'y', m: { x: 2, y: 2 }, l: [1] }))],
    ALL,
  ),
  'elements-yaml': goSet(
    'element-{{ .k }}',
    [
      matrix(git({ files: [{ path: 'teams/Blue_Team/config.json' }] }), {
        list: { elementsYaml: '{{ range .tags }}- k: {{ . }}0\n{{ end }}' },
      }),
    ],
    { name: '{{ .name }}' },
  ),
  merge: goSet(
    'merge-{{ .k }}',
    [
      merge(
        ['k'],
        list({ k: 'a', on: true, m: { x: 1 } }, { k: 'b', on: true }),
        list({ k: 'a', on: false, m: { y: 1 } }, { k: 'c' }),
        list({ k: 'a', last: 1 }),
      ),
    ],
    ALL,
  ),
  'merge-repeated': goSet('{{ .k }}', [merge(['k'], list({ k: 'a' }, { k: 'a' }), list({ k: 'a' }))], {}),
  nested: goSet(
    'nested-{{ .a }}{{ .b }}',
    [matrix(list({ a: 'x' }, { a: 'y' }), merge(['b'], list({ b: 'z' }), list({ b: 'z', c: '{{ .a }}' })))],
    ALL,
  ),
  selector: goSet(
    'selected-{{ .k }}',
    [
      {
        ...list(
          { k: 'a', m: { on: true } },
          { k: 'b', m: { on: false } },
          { k: 'c', m: { on: true } },
          { k: 'd', m: { on: true }, off: 1 },
        ),
        selector: {
          matchLabels: { 'm.on': 'true' },
          matchExpressions: [
            { key: 'k', operator: 'NotIn', values: ['c'] },
            { key: 'off', operator: 'DoesNotExist' },
          ],
        },
      },
    ],
    {},
  ),
  'own-template': goSet(
    'template-{{ .k }}',
    [
      list({ k: 'a' }),
      {
        list: {
          elements: [{ k: 'b' }],
          template: {
            metadata: {},
            spec: {
              project: '',
              destination: { namespace: 'own' },
              source: { repoURL: '', helm: { valuesObject: { own: 1 } } },
            },
          },
        },
      },
    ],
    { shared: 1 },
  ),
  patch: goSet(
    'patch-{{ .k }}',
    [list({ k: 'a', files: ['a', 'b'] }, { k: 'b', files: [] })],
    { shared: 1, gone: 1 },
    {
      templatePatch: `{{ if .files }}
spec:
  source:
    helm:
      valuesObject: { added: 1, gone: null }
      valueFiles:
      {{- range .files }}
        - /envs/{{ . }}.yaml
      {{- end }}
{{ end }}`,
    },
  ),
};

export function argoObject(name: string) {
  return { apiVersion: 'argoproj.io/v1alpha1', metadata: { name, namespace: 'argocd' }, ...ARGO_CASES[name] };
}
