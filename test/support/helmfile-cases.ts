import { chart, envChart, SINGLE } from './declarations';

/** Prints all that it is given, and the types that JSON does not show. */
const ECHO = `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name | quote }} }
data:
  namespace: {{ .Release.Namespace | quote }}
  values: {{ toJson .Values | quote }}
  types: "{{ range $value := .Values }}{{ kindOf $value }} {{ end }}"
  {{- if .Values.capabilities }}
  cluster: {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "a.example/v1" }} {{ .Capabilities.APIVersions.Has "b.example/v1" }}
  {{- end }}
`;

export const HELMFILE_CHARTS = { ...chart('echo', { 'echo.yaml': ECHO }, 'own: default\n'), ...envChart() };

const ENV = '/spec/template/spec/containers/0/env';

/** Each is a folder beside the charts. Real helmfile renders all their releases. */
export const HELMFILE_CASES: Record<string, Record<string, string>> = {
  values: {
    'helmfile.yaml': `
releases:
  - name: order
    namespace: shop
    chart: ../echo
    set: [{ name: d, value: set }]
    values: [first.yaml, { b: inline, c: inline, d: inline, list: [3], own: null }, '{{ .Release.Name }}.yaml.gotmpl']
    valuesTemplate: [{ a: template, z: '{{ .Release.Namespace }}', '{{ .Release.Name }}': key }]
  - name: scalars
    chart: ../echo
    values:
      - { a: yes, b: 'no', c: 010, d: 0x10, e: 1.0, f: 1e3, g: 12345678901, h: 2024-01-02, i: ~, j: '1', k: on, on: 1 }
      - { m: 1_000, n: '{{ .Release.Name }}', o: '', p: {}, q: [], r: 0o17, s: 1.10, t: '1:20', u: "a\\nb\\n" }
  - name: set
    chart: ../echo
    setTemplate: [{ name: 'a.{{ .Release.Name }}', value: '{{ .Environment.Name }}' }, { name: b, value: template }]
    set:
      - { name: b, value: 1 }
      - { name: c, value: 'x,y{z}' }
      - { name: d, values: [1, two, 'x,y'] }
      - { name: 'e[1].f', value: true }
      - { name: 'g\\.h', value: 1.10 }
      - { name: i, file: text.txt }
      - { name: own, value: 'null' }
      - { name: j, value: '' }
      - { name: k, value: 'a=b' }
    setString: [{ name: l, value: 2 }, { name: m, values: [3] }]
  - { name: missing, chart: ../echo, missingFileHandler: Warn, values: [gone.yaml, 'fir*.yaml', empty.yaml, two.yaml] }
  - { name: prefixed, chart: ../echo, valuesPathPrefix: sub/, values: [first.yaml] }
`,
    'first.yaml': 'a: first\nb: first\nlist: [1, 2]\nmap: { x: 1 }\nflag: yes\n',
    'order.yaml.gotmpl': 'c: {{ .Release.Name }}\nmap: { y: {{ .Release.Chart }} }\nother: yes\n',
    'sub/first.yaml': 'a: sub\n',
    'empty.yaml': '# nothing\n',
    'two.yaml': 'x: 1\nz: 1\n---\nz: 2\n',
    'text.txt': 'one, two\n{three} \\ 4\n',
  },
  environments: {
    'helmfile.yaml.gotmpl': `
values: [{ a: default, map: { x: 1, y: 1 }, list: [1, 2], gone: 1, web: { enabled: true } }, common.yaml]
environments:
  default:
  prod:
    values: [{ a: prod, map: { y: 2 }, list: [3], gone: null }, 'env/*.yaml', prod.yaml.gotmpl]
  test:
    kubeContext: lab
    missingFileHandler: Warn
    values: [gone.yaml, { web: { enabled: false }, a: 0, list: [] }]
---
releases:
  - name: all-{{ .Environment.Name }}
    chart: ../echo
    values: [all.yaml.gotmpl, { seen: {{ toJson .Values }} }]
  - { name: web, chart: ../echo, condition: web.enabled }
  - { name: only-prod, chart: ../echo, installed: {{ eq .Environment.Name "prod" }} }
  - { name: not-prod, chart: ../echo, installedTemplate: '{{ \`{{ ne .Environment.Name "prod" }}\` }}' }
`,
    'common.yaml': 'common: yes\nnumber: 1000000\nfraction: 1.0\n',
    'env/1.yaml': 'glob: 1\nmap: { z: [1, 2] }\n',
    'env/2.yaml': 'glob: 2\nmap: { z: [3] }\n',
    'prod.yaml.gotmpl': 'name: {{ .Environment.Name }}\n',
    'all.yaml.gotmpl': `state: {{ toJson .StateValues }}
environment: {{ toJson .Environment.Values }}
printed: "{{ .Values.number }} {{ .Values.fraction }} {{ .Values.common }} {{ .Environment.KubeContext }}"
`,
  },
  parts: {
    'helmfile.yaml.gotmpl': `
bases: [base/environments.yaml]
---
values: [{ second: {{ .Values.first }}-2 }]
---
bases: [base/releases.yaml.gotmpl]
namespace: everywhere
commonLabels: { team: a }
releases:
  - { name: last, namespace: own, chart: ../echo, labels: { tier: b }, values: [labels.yaml.gotmpl] }
`,
    'base/environments.yaml': 'environments: { default: { values: [state.yaml] } }\n',
    'base/releases.yaml.gotmpl':
      'releases: [{ name: {{ .Values.second }}, chart: ../echo, values: [labels.yaml.gotmpl] }]\n',
    'state.yaml': 'first: one\n',
    'labels.yaml.gotmpl': 'labels: {{ toJson .Release.Labels }}\nin: {{ .Release.Namespace }}/{{ .Namespace }}\n',
  },
  replaced: {
    'helmfile.yaml': 'releases: [{ name: one, chart: ../echo }]\n---\nreleases: [{ name: two, chart: ../echo }]\n',
  },
  templates: {
    'helmfile.yaml': `
kubeVersion: 1.29.0
apiVersions: [a.example/v1]
templates:
  base: &base { chart: ../echo, namespace: base, values: [{ a: base, b: base }], set: [{ name: s, value: base }] }
  more: { inherit: [{ template: base }], namespace: more, values: [{ b: more, c: more }] }
  other: { namespace: other, values: [{ c: other }] }
releases:
  - { name: inherits, inherit: [{ template: more }], values: [{ c: own }] }
  - { name: both, inherit: [{ template: more }, { template: other }] }
  - { name: except, inherit: [{ template: base, except: [values] }], namespace: '{{ .Release.Name }}-ns' }
  - { name: merged, namespace: before, <<: *base, values: [{ capabilities: true }] }
  - { name: own, <<: *base, kubeVersion: 1.27.0, apiVersions: [b.example/v1], values: [{ capabilities: true }] }
`,
  },
  defaults: {
    'helmfile.yaml': `
defaultInherit: base
templates:
  base: { chart: ../echo, namespace: base, values: [{ a: base }] }
releases:
  - { name: one, values: [{ b: own }] }
  - { name: two, inherit: [{ template: base, except: [values] }] }
`,
  },
  nested: {
    'helmfile.yaml.gotmpl': `
environments: { prod: { values: [{ hidden: parent, given: parent }] } }
---
helmfiles:
  - path: apps/*/helmfile.yaml.gotmpl
    values: [{ given: {{ .Values.given }} }, given.yaml]
  - { path: chosen.yaml, selectors: ['tier=a,name!=no', name=also], values: [{ a: 1 }] }
`,
    'given.yaml': 'map: { x: parent }\n',
    'apps/a/helmfile.yaml.gotmpl': `
environments: { prod: { values: [{ given: child, map: { x: child, y: child } }] } }
---
releases: [{ name: a, chart: ../../../echo, values: [{{ toJson .Values }}] }]
`,
    'apps/b/helmfile.yaml.gotmpl': 'releases: [{ name: b, chart: ../../../echo, values: [{{ toJson .Values }}] }]\n',
    'chosen.yaml': `
environments: { prod: {} }
---
releases:
  - { name: chosen, chart: ../echo, labels: { tier: a } }
  - { name: 'no', chart: ../echo, labels: { tier: a } }
  - { name: also, chart: ../echo }
  - { name: other, chart: ../echo }
`,
  },
  folder: {
    'helmfile.d/1.yaml': 'releases: [{ name: one, chart: ../../echo }]\n',
    'helmfile.d/2.yaml.gotmpl': 'releases: [{ name: {{ "two" }}, chart: ../../echo }]\n',
  },
  functions: {
    'helmfile.yaml': `
values: [{ map: { a: { b: 1 }, none: null, list: [x, { y: z }] }, text: "a: {{ .Release.Name }}" }]
releases: [{ name: functions, chart: ../echo, values: [values/all.yaml.gotmpl] }]
`,
    'values/_helpers.tpl': '{{ define "greet" }}hello {{ . }}{{ end }}',
    'values/data/a.yaml': 'a: [1, yes, 1.5]\n',
    'values/data/sub/b.txt': 'b',
    'values/all.yaml.gotmpl': `
get: [{{ get "map.a.b" .Values }}, {{ .Values | get "map.x.y" 2 }}, {{ get "Release.Name" . }}]
none: "{{ getOrNil "map.x" .Values }} {{ .Values.map.none }} {{ get "map.none" 3 .Values }}"
sprigGet: {{ sprigGet .Values.map.a "b" }}
yaml: {{ toYaml .Values.map | quote }}
nested: {{- toYaml .Values.map | nindent 2 }}
file: {{ readFile "data/a.yaml" | fromYaml | toJson }}
changed: {{ readFile "data/a.yaml" | fromYaml | setValueAtPath "b" "c" | toJson }}
exists: [{{ isFile "data/a.yaml" }}, {{ isFile "data" }}, {{ isDir "data" }}, {{ isDir "gone" }}]
listed: {{ readDir "data" | toJson }}
entries: "{{ range readDirEntries "data" }}{{ .Name }} {{ .IsDir }} {{ end }}"
tpl: { {{ tpl .Values.text . }} }
include: {{ include "greet" "you" }}
required: {{ required "needed" .Values.map.a.b }}
default: {{ .Values.map.none | default "d" }}
sprig: {{ merge (dict "k" 1) .Values.map.a | toJson }}
compare: [{{ eq .Values.map.a.b 1 }}, {{ semverCompare ">1.24" "1.31" }}, {{ has "x" .Values.map.list }}]
`,
  },
  patches: {
    'helmfile.yaml': `
releases:
  - name: inline
    chart: ../api
    jsonPatches:
      - target: { group: apps, version: v1, kind: Deployment, name: demo }
        patch: [{ op: add, path: ${ENV}/-, value: { name: JSON, value: '1' } }]
    strategicMergePatches:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: demo }
        spec: { template: { spec: { containers: [{ name: app, env: [{ name: JSON, value: '2' }, { name: S }] }] } } }
  - name: files
    namespace: shop
    chart: ../api
    jsonPatches: [json.yaml.gotmpl]
    strategicMergePatches: [strategic.yaml]
    transformers:
      - { apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: { name: p }, prefix: p-, fieldSpecs: [{ path: metadata/name }] }
`,
    'json.yaml.gotmpl': `target: { version: v1, kind: Deployment, name: demo }
patch: [{ op: add, path: ${ENV}/0, value: { name: {{ upper .Release.Name }} } }]
`,
    'strategic.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: demo }\nspec: { replicas: 2 }\n',
  },
  manifests: {
    'helmfile.yaml': 'releases:\n  - { name: plain, chart: ./plain }\n  - { name: overlay, chart: ./overlay }\n',
    'plain/app.yaml': SINGLE,
    'overlay/kustomization.yaml': 'resources: [app.yaml]\nnamePrefix: o-\n',
    'overlay/app.yaml': SINGLE,
  },
};

/** The charts and these cases, as the files of one repository. */
export function helmfileCaseFiles(cases = HELMFILE_CASES): Record<string, string> {
  const files = Object.entries(cases).flatMap(([folder, own]) =>
    Object.entries(own).map(([name, text]) => [`${folder}/${name}`, text]),
  );
  return { ...HELMFILE_CHARTS, ...Object.fromEntries(files) };
}

/** A helmfile with one release of `envChart`, whose `fields` start on line 4. */
export function release(fields = '') {
  return `releases:\n  - name: api\n    chart: ./api\n${fields.replace(/^(?=.)/gm, '    ')}\n`;
}

export const TEMPLATED = { ...envChart(), 'helmfile.yaml': release('values: [values.yaml.gotmpl]') };
const TEMPLATE = 'helmfile.yaml.gotmpl';

/** Files beside `envChart` that helmfile refuses, each with the place of the fault and a part of our message. */
export const BROKEN_HELMFILES: [Record<string, string>, string, string][] = [
  [{ 'helmfile.yaml': release('values: [a') }, 'helmfile.yaml:4', 'cannot read this file as YAML'],
  [{ 'helmfile.yaml': release('values: a.yaml') }, 'helmfile.yaml:4', 'a list under `values`'],
  [{ 'helmfile.yaml': release('chart: ./api') }, 'helmfile.yaml:4', '`chart` is repeated'],
  [{ 'helmfile.yaml': release('installed: maybe') }, 'helmfile.yaml:4', 'neither `true` nor `false`'],
  [{ 'helmfile.yaml': release('condition: web') }, 'helmfile.yaml:4', 'ends in `.enabled`'],
  [{ 'helmfile.yaml': release('inherit: [{ template: a }]') }, 'helmfile.yaml:4', 'no `a` under `templates`'],
  [{ 'helmfile.yaml': release('values: [api]') }, 'helmfile.yaml:4', 'is a folder'],
  [{ 'helmfile.yaml': release('values: [v/*]'), 'v/a.yaml': '', 'v/b.yaml': '' }, 'helmfile.yaml:4', 'several files'],
  [{ 'helmfile.yaml': release('set: [a=1]') }, 'helmfile.yaml:4', 'a `name` and a `value`'],
  [{ 'helmfile.yaml': release().replace('./api', './gone') }, 'helmfile.yaml:3', 'no chart at `./gone`'],
  [{ 'helmfile.yaml': '\nreleases: [{ chart: ./api }]\n' }, 'helmfile.yaml:2', 'no `name`'],
  [{ 'helmfile.yaml': '\nreleases: { api: {} }\n' }, 'helmfile.yaml:2', 'a list under `releases`'],
  [{ 'helmfile.yaml': '\nhelmfiles: [helmfile.yaml]\n' }, 'helmfile.yaml:2', 'leads back'],
  [{ 'helmfile.yaml': '\nhelmfiles: [gone.yaml]\n' }, 'helmfile.yaml:2', '`gone.yaml` is not in this repository'],
  [{ 'helmfile.yaml': '\nbases: [gone.yaml]\n' }, 'helmfile.yaml:2', '`gone.yaml` is not in this repository'],
  [{ 'helmfile.yaml': 'bases: [b.yaml]\n', 'b.yaml': '\nbases: [b.yaml]\n' }, 'b.yaml:2', '`bases` of its own'],
  [{ 'helmfile.yaml': `values: [v.yaml]\n${release()}`, 'v.yaml': 'a: 1\nb: c: d\n' }, 'v.yaml:2', 'as YAML'],
  [{ [TEMPLATE]: release('version: {{ if }}') }, `${TEMPLATE}:4`, 'syntax error'],
  [{ [TEMPLATE]: `values: []\n---\n${release('version: {{ nope }}')}` }, `${TEMPLATE}:6`, '`nope`'],
  [{ [TEMPLATE]: release('version: {{ .Values.a }}') }, `${TEMPLATE}:4`, 'no key `a`'],
  [{ [TEMPLATE]: release('version: {{ "a: b" }}') }, `${TEMPLATE}:4`, 'renders to YAML that helmfile refuses'],
  [
    { [TEMPLATE]: release('version: {{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}') },
    `${TEMPLATE}:4`,
    'stopped',
  ],
  [{ ...TEMPLATED, 'values.yaml.gotmpl': '\na: {{ .Values.a }}\n' }, 'values.yaml.gotmpl:2', 'no key `a`'],
  [{ ...TEMPLATED, 'values.yaml.gotmpl': '\n- a\n' }, 'values.yaml.gotmpl:2', 'must be a mapping'],
];
