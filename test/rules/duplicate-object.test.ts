import { expect, test } from 'vitest';
import { CHART } from '../support/manifests';
import { check, project } from '../support/project';

const object = (metadata, rest = '', type = 'v1 ConfigMap') =>
  `---\napiVersion: ${type.replace(' ', '\nkind: ')}\nmetadata:\n  ${metadata.replaceAll('; ', '\n  ')}\n${rest}\n`;
const twice = (severity) => `name: a #@ duplicate-object a ${severity}`;
const chart = (template, values = '') => `${CHART}-- templates/a.yaml --\n${template}-- values.yaml --\n${values}\n`;
const hook = (event) => object(`name: a; annotations: { helm.sh/hook: ${event} }`);
const ROLE = 'rbac.authorization.k8s.io/v1 ClusterRole';
const ACCOUNTS = `{{- range append .Values.namespaces .Release.Namespace }}\n${object('name: a; namespace: {{ . }}')}{{- end }}\n`;
const release = (values) => `-- release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: api, namespace: shop }
spec:
  chart: { spec: { chart: ./, sourceRef: { kind: GitRepository, name: repo } } }
  values: ${values}
`;
const APPLICATION = `-- application.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: app }
spec: { source: { repoURL: https://git.example/repo, path: app }, destination: { namespace: shop } }
`;
const FLUX = `-- sync.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: app }
spec: { path: ./app, sourceRef: { kind: GitRepository, name: repo } }
`;

test('a file that holds an object twice has one finding, which links to the other copy', async () => {
  const [finding] = await check(object('name: a', 'data: { a: b }') + object(twice('warning')));
  expect(finding.message).toContain('keeps only the last copy');
  expect(finding.related.map(({ at }) => at.range.start.line + 1)).toEqual([5]);
});

test.each([
  ['two versions of an API', object('name: a', '', 'a.example/v1 A') + object(twice('warning'), '', 'a.example/v2 A')],
  ['a kind that has no namespace', object('name: a', '', ROLE) + object(`${twice('warning')}; namespace: b`, '', ROLE)],
  ["the release's namespace", chart(object('name: a; namespace: {{ .Release.Namespace }}') + object(twice('warning')))],
  [
    "two files of Argo CD's",
    `${APPLICATION}-- app/a.yaml --\n${object('name: a')}-- app/b.yaml --\n${object(twice('warning'))}`,
  ],
  ["two files of Flux's", `${FLUX}-- app/a.yaml --\n${object('name: a')}-- app/b.yaml --\n${object(twice('error'))}`],
  ['a hook under Argo CD', `${APPLICATION}-- app/a.yaml --\n${hook('pre-install')}${object(twice('warning'))}`],
  ['a list of values', chart(ACCOUNTS, 'namespaces:\n  - b\n  - b #@ duplicate-object a warning')],
  [
    "a release's values",
    chart(ACCOUNTS, 'namespaces: []') + release('{ namespaces: [shop] } #@ duplicate-object a error'),
  ],
])('%s', (_, files) => check(files));

test.each([
  ['other namespaces', object('name: a; namespace: b') + object('name: a; namespace: c') + object('name: a')],
  [
    'other kinds and groups',
    object('name: a') + object('name: a', '', 'v1 Secret') + object('name: a', '', 'a.b/v1 Secret'),
  ],
  ['generated names', object('generateName: a') + object('generateName: a')],
  ['names that are still to be filled in', object('name: ${NAME}') + object('name: ${NAME}')],
  ['plain files', `-- a.yaml --\n${object('name: a')}-- b.yaml --\n${object('name: a')}`],
  ['a live object beside its manifest', object('name: a') + object('name: a; uid: b')],
  ['hooks', chart(hook('pre-install') + hook('pre-upgrade') + object('name: a'))],
  ['a namespace that is only assumed', chart(ACCOUNTS, 'namespaces: [default]')],
  [
    'a release name that is only assumed',
    chart(['b', 'c'].map((end) => object(`name: {{ print .Release.Name "-${end}" | trunc 12 }}`)).join('')),
  ],
])('not %s', (_, files) => check(files));

test.each([
  ['', 'data: {}', 'warning', "Helm 3's install fails, and Helm 4's install keeps either"],
  ['client-side', '', 'error', 'install fails'],
  ['server-side', 'data: {}', 'warning', 'at random'],
  ['server-side', '', 'info', 'equal'],
])('a chart deployed %j, with %j in one copy, is %s', async (method, rest, severity, words) => {
  const settings = `-- .mergelint.yaml --\n${method && `deploy: ${method}`}\n`;
  const [finding] = await check(chart(object('name: a', rest) + object(twice(severity))) + settings);
  expect(finding.message).toContain(words);
});

test("it sits on the chart's own copy, and not on its subchart's or on a helper", async () => {
  const { check, place } = project(`${chart(object('name: {{ include "name" . }}'))}
-- templates/_helpers.tpl --
{{ define "name" }}a{{ end }}
-- charts/sub/Chart.yaml --
apiVersion: v2
name: sub
version: 1.0.0
-- charts/sub/templates/z.yaml --
${object('name: a')}`);
  const { findings } = await check();
  expect(findings.map(({ at, related }) => [place(at), place(related[0].at)])).toEqual([
    ['templates/a.yaml:3', 'charts/sub/templates/z.yaml:5'],
  ]);
});
