import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  entriesFrom,
  fluxKustomization,
  helmRelease,
  named,
  object,
  remoteRelease,
  REPEATED,
  repository,
  SINGLE,
} from '../support/declarations';
import { container, deployment, env, service } from '../support/manifests';
import { project } from '../support/project';

/** The files that even `fix --unsafe` changes. */
async function fixedIn(files, selection = {}) {
  const { fix, root } = repository(files);
  return (await fix('unsafe', selection)).changes.map(({ file }) => file.slice(root.length + 1));
}

const map = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: demo }\ndata:\n${data}\n`;
const OVERRIDDEN = 'env:\n  - name: A\n    value: one\n';
const overriding = container(`env:${entriesFrom('env')}\n  - { name: A, value: two }`);
const passing = named(container(`env:${entriesFrom('env')}`), 'worker');

describe('a patch that counts by index', () => {
  const three = container(env('A=1', 'A=2', 'B=3'));
  const patch = JSON.stringify([{ op: 'replace', path: '/spec/template/spec/containers/0/env/2/value', value: 'x' }]);
  const patches = [{ target: { kind: 'Deployment' }, patch }];
  const postRenderers = [{ kustomize: { patches } }];
  const api = chart('api', { 'app.yaml': three });

  test.each([
    ['a Flux Kustomization', { 'app/app.yaml': three, 'sync.yaml': fluxKustomization('app', 'app', { patches }) }],
    ['a post-renderer', { ...api, 'sync.yaml': helmRelease('api', 'api', { postRenderers }) }],
    [
      'one of two releases',
      { ...api, 'sync.yaml': helmRelease('dev', 'api') + helmRelease('prod', 'api', { postRenderers }) },
    ],
    [
      'a post-renderer that a parent adds',
      {
        ...api,
        'releases/api.yaml': helmRelease('api', 'api'),
        'sync.yaml': fluxKustomization('releases', 'releases', {
          patches: [
            {
              target: { kind: 'HelmRelease' },
              patch: JSON.stringify([{ op: 'add', path: '/spec/postRenderers', value: postRenderers }]),
            },
          ],
        }),
      },
    ],
    [
      'an excluded file',
      {
        'app/app.yaml': three,
        'clusters/sync.yaml': fluxKustomization('app', 'app', { patches }),
        '.mergelint.yaml': 'exclude: [clusters]',
      },
    ],
    [
      'a Kustomization whose path has a variable',
      { 'apps/prod/app.yaml': three, 'sync.yaml': fluxKustomization('app', 'apps/${STAGE}', { patches }) },
    ],
  ])('stops the fix from %s', async (_, files) => {
    expect(await fixedIn(files)).toEqual([]);
  });

  test('stops it where only the patched file is named', async () => {
    const files = { 'app/app.yaml': three, 'clusters/sync.yaml': fluxKustomization('app', 'app', { patches }) };
    expect(await fixedIn(files, { paths: ['app/app.yaml'] })).toEqual([]);
  });

  test('does not stop the fix of a folder that it cannot reach', async () => {
    const sync = fluxKustomization('app', 'app') + fluxKustomization('web', 'web', { patches });
    const files = { 'app/app.yaml': three, 'web/app.yaml': named(SINGLE, 'web'), 'sync.yaml': sync };
    expect(await fixedIn(files)).toEqual(['app/app.yaml']);
  });
});

describe('an entry of values that one object overrides', () => {
  const gated = (condition) => `{{- if ${condition} }}\n${passing}{{- end }}\n`;

  test('is removed where nothing else reads it', async () => {
    expect(await fixedIn(chart('api', { 'app.yaml': overriding }, OVERRIDDEN))).toEqual(['api/values.yaml']);
  });

  test.each([
    ['another workload', passing],
    ['a workload that is switched off', gated('.Values.worker')],
    ['a workload that only an upgrade has', gated('.Release.IsUpgrade')],
    ['a workload that needs an API', gated('.Capabilities.APIVersions.Has "example.com/v1"')],
    [
      'a workload of an empty range',
      `{{- range .Values.jobs }}\n---\n${passing.replace('.Values', '$.Values')}{{- end }}\n`,
    ],
    ['a ConfigMap', map('  env: {{ toJson .Values.env | quote }}')],
    ['a checksum', map('  sum: {{ toJson .Values.env | sha256sum }}')],
    ['a switched-off workload, by `index`', gated('.Values.worker').replace('.Values.env', '(index .Values "env")')],
    [
      'a switched-off dump of all values',
      `{{- if .Values.dump }}\n${map('  all: {{ toJson .Values | quote }}')}{{- end }}\n`,
    ],
  ])('stays for %s', async (_, other) => {
    expect(await fixedIn(chart('api', { 'app.yaml': overriding, 'other.yaml': other }, OVERRIDDEN))).toEqual([]);
  });

  test('stays for a switched-off workload that reads it through a helper', async () => {
    const templates = {
      '_env.tpl': '{{- define "env" }}{{ toYaml .Values.env }}{{ end }}',
      'app.yaml': container('env:\n  {{- include "env" . | nindent 12 }}\n  - { name: A, value: two }'),
      'other.yaml': `{{- if .Values.worker }}\n${named(container('env: {{- include "env" . | nindent 12 }}'), 'worker')}{{- end }}\n`,
    };
    expect(await fixedIn(chart('api', templates, OVERRIDDEN))).toEqual([]);
  });

  test('stays for a switched-off container of the same template', async () => {
    const sidecar =
      '        {{- if .Values.proxy }}\n        - name: proxy\n          env: {{ toJson .Values.env }}\n        {{- end }}\n';
    expect(await fixedIn(chart('api', { 'app.yaml': overriding + sidecar }, OVERRIDDEN))).toEqual([]);
  });

  test('stays where the override is itself behind a switch', async () => {
    const template = container(
      `env:${entriesFrom('env')}\n  {{- if .Values.pinned }}\n  - { name: A, value: two }\n  {{- end }}`,
    );
    expect(await fixedIn(chart('api', { 'app.yaml': template }, `pinned: true\n${OVERRIDDEN}`))).toEqual([]);
  });

  test('stays for a subchart that is switched off', async () => {
    const global = (text) => text.replace('.Values.env', '.Values.global.env');
    const files = {
      ...chart(
        'api',
        { 'app.yaml': global(overriding) },
        'worker: { enabled: false }\nglobal:\n  env:\n    - name: A\n      value: one\n',
        'dependencies: [{ name: worker, version: 1.0.0, condition: worker.enabled }]\n',
      ),
      ...chart('api/charts/worker', { 'app.yaml': global(passing) }),
    };
    expect(await fixedIn(files)).toEqual([]);
  });

  test('stays for a subchart that is not downloaded', async () => {
    const files = chart(
      'api',
      { 'app.yaml': overriding.replace('.Values.env', '.Values.global.env') },
      'global:\n  env:\n    - name: A\n      value: one\n',
      'dependencies: [{ name: worker, version: 1.0.0, repository: "https://charts.example.invalid" }]\n',
    );
    expect(await fixedIn(files)).toEqual([]);
  });

  test('stays where an alias passes it on', async () => {
    const values = 'env: &shared\n  - name: A\n    value: one\nworkerEnv: *shared\n';
    const other = passing.replace('.Values.env', '.Values.workerEnv');
    expect(await fixedIn(chart('api', { 'app.yaml': overriding, 'other.yaml': other }, values))).toEqual([]);
    const gatedOther = `{{- if .Values.worker }}\n${other}{{- end }}\n`;
    expect(await fixedIn(chart('api', { 'app.yaml': overriding, 'other.yaml': gatedOther }, values))).toEqual([]);
  });

  const charts = {
    ...chart('api', { 'app.yaml': overriding }),
    ...chart('worker', { 'app.yaml': passing }),
    'env/common.yaml': OVERRIDDEN,
  };
  const helm = { valueFiles: ['../env/common.yaml'] };
  const api = application('api', { path: 'api', helm });
  const sources = [
    { repoURL: 'https://charts.example.invalid', chart: 'worker', helm: { valueFiles: ['$own/env/common.yaml'] } },
    { repoURL: 'https://git.example.invalid/team/platform.git', ref: 'own' },
  ];

  test.each([
    ['another Application', { 'worker.yaml': application('worker', { path: 'worker', helm }) }],
    ['a stack', { '.mergelint.yaml': 'stacks: [{ chart: worker, values: [env/common.yaml] }]' }],
    ['a chart that is not here', { 'worker.yaml': application('worker', {}, { source: undefined, sources }) }],
    [
      'an excluded Application',
      { 'old/worker.yaml': application('worker', { path: 'worker', helm }), '.mergelint.yaml': 'exclude: [old]' },
    ],
    [
      'the template of an ApplicationSet',
      {
        'worker.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'workers', {
          spec: {
            generators: [{ list: { elements: [{ app: 'worker' }] } }],
            template: { spec: { source: { path: '{{app}}', helm } } },
          },
        }),
      },
    ],
  ])('stays in a file that is shared with %s', async (_, other) => {
    expect(await fixedIn({ ...charts, 'api.yaml': api, ...other })).toEqual([]);
  });

  test.each([
    ['a local chart', (spec) => helmRelease('worker', 'worker', spec)],
    ['a remote chart', (spec) => remoteRelease('worker', 'worker', '1.0.0', spec)],
  ])('stays in a ConfigMap that is shared with a release of %s', async (_, release) => {
    const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'demo' }] };
    const shared = map(`  values.yaml: |\n${OVERRIDDEN.replace(/^(?=.)/gm, '    ')}`);
    const files = { ...charts, 'map.yaml': shared, 'api.yaml': helmRelease('api', 'api', spec) };
    expect(await fixedIn({ ...files, 'worker.yaml': release(spec) })).toEqual([]);
  });

  test('is removed from a file that only its release reads', async () => {
    expect(await fixedIn({ ...charts, 'api.yaml': api })).toEqual(['env/common.yaml']);
  });
});

test('a label of the values stays for the selector that has it only from there', async () => {
  const labels = map('  tier: web\n  {{- toYaml .Values.labels | nindent 2 }}');
  const values = 'labels:\n  team: shop\n  tier: web\n';
  const selecting = service('selector: {{ toJson .Values.labels }}');
  const files = project(chart('api', { 'map.yaml': labels, 'service.yaml': selecting }, values));
  await files.fix('unsafe');
  expect(files.read('api/values.yaml')).toBe(values);
});

test.each([
  ['another object', (text) => text],
  ['an object that is switched off', (text) => `{{- if .Values.enabled }}\n${text}{{- end }}\n`],
])('a line of a helper stays for %s, which has it only from there', async (_, wrap) => {
  const helper = '{{- define "labels" -}}\nteam: shop\ntier: web\n{{- end }}\n';
  const included = '  {{- include "labels" . | nindent 2 }}';
  const templates = {
    '_labels.tpl': helper,
    'a.yaml': map(`  tier: web\n${included}`),
    'b.yaml': wrap(named(map(included), 'b')),
  };
  expect(await fixedIn(chart('api', templates))).not.toContain('api/templates/_labels.tpl');
});

describe('an anchor', () => {
  test('keeps the entry that another container takes from it', async () => {
    const text = deployment(`containers:
  - name: app
    env:
      - &first { name: A, value: one }
      - { name: A, value: two }
  - name: proxy
    env: [*first]`);
    const files = project(text);
    await files.fix('unsafe');
    expect(files.read()).toMatch(/name: A, value: one/);
    expect((await files.check()).skipped).toEqual([]);
  });

  test('on a whole list lets both containers lose the repeat', async () => {
    const shared = (...pairs) =>
      deployment(
        `containers:\n  - name: app\n    env: &env\n${pairs.map((each) => `      - ${each}\n`).join('')}  - name: proxy\n    env: *env`,
      );
    const files = project(shared('{ name: A, value: one }', '{ name: A, value: two }'));
    await files.fix('unsafe');
    expect(files.read()).toBe(shared('{ name: A, value: two }'));
  });
});

describe('two template lines that print the same', () => {
  const values = 'mode: fast\nother: fast\nport: 80\nmetrics: 80\n';
  const variables = (first, second) =>
    container(`env:\n  - name: A\n    value: ${first}\n  - name: A\n    value: ${second}`);
  const ports = (first, second) => container(`ports:\n  - containerPort: ${first}\n  - containerPort: ${second}`);
  const within = (value, line) => `  {{- with .Values.${value} }}\n  ${line}\n  {{- end }}`;

  test.each([
    ['keys with other values', map('  mode: {{ .Values.mode }}\n  mode: {{ .Values.other }}')],
    ['a fallback', map('  mode: {{ .Values.mode }}\n  mode: {{ .Values.override | default .Values.mode }}')],
    ['a literal and a value', map('  mode: fast\n  mode: {{ .Values.mode }}')],
    ['variables with other values', variables('{{ .Values.mode }}', '{{ .Values.other }}')],
    ['ports with other values', ports('{{ .Values.port }}', '{{ .Values.metrics }}')],
    ['a literal port and a value', ports('80', '{{ .Values.metrics }}')],
    ['the same text under two `with`', map(`${within('mode', 'mode: {{ . }}')}\n${within('other', 'mode: {{ . }}')}`)],
    [
      'the same text around an assignment',
      map('  {{- $mode := .Values.mode }}\n  mode: {{ $mode }}\n  {{- $mode = .Values.other }}\n  mode: {{ $mode }}'),
    ],
    [
      'the same text under two conditions',
      map(
        '  {{- if .Values.mode }}\n  mode: fast\n  {{- end }}\n  {{- if .Values.other }}\n  mode: fast\n  {{- end }}',
      ),
    ],
    [
      'ports with the same text under two `with`',
      container(
        `ports:\n${within('port', '- containerPort: {{ . }}')}\n${within('metrics', '- containerPort: {{ . }}')}`,
      ),
    ],
  ])('are not copies: %s', async (_, template) => {
    const files = chart('api', { 'app.yaml': template }, values);
    expect(await project(files).findings()).toHaveLength(1);
    expect(await fixedIn(files)).toEqual([]);
  });

  test('keep the one that is always printed', async () => {
    const files = project(chart('api', { 'app.yaml': map(`${within('mode', 'mode: fast')}\n  mode: fast`) }, values));
    await files.fix('unsafe');
    expect(files.read('api/templates/app.yaml')).toMatch(/(data:|end }})\n {2}mode: fast\n$/);
  });

  test.each([
    ['keys', map('  mode: {{ .Values.mode }}\n  mode: {{ .Values.mode }}')],
    ['variables', variables('{{ .Values.mode }}', '{{ .Values.mode }}')],
    ['ports', ports('{{ .Values.port }}', '{{ .Values.port }}')],
  ])('are copies where their source is the same: %s', async (_, template) => {
    expect(await fixedIn(chart('api', { 'app.yaml': template }, values))).toEqual(['api/templates/app.yaml']);
  });
});

test('a template that reads a list by position keeps its entries', async () => {
  const templates = {
    'app.yaml': container(`env:${entriesFrom('env')}`),
    'map.yaml': map('  second: {{ (index .Values.env 1).name }}'),
  };
  expect(await fixedIn(chart('api', templates, `${env('A=1', 'A=2', 'B=3')}\n`))).toEqual([]);
});

test('a manifest that a chart reads as text is left alone', async () => {
  const files = {
    ...chart('api', { 'map.yaml': map('  sum: {{ .Files.Get "files/app.yaml" | sha256sum }}') }),
    'api/files/app.yaml': REPEATED,
  };
  expect(await fixedIn(files, { paths: ['api/files/app.yaml'] })).toEqual([]);
});

test.each([
  ['a shadowed list', 'env:\n  - { name: HOST }\nenv:\n  - { name: MODE }\n'],
  ['a shadowed mapping', 'labels:\n  team: shop\nlabels:\n  tier: web\n'],
  ['an entry without its dash', 'env:\n  - name: USER\n    value: a\n    name: PASSWORD\n'],
  ['an entry without its dash, in a list that no template reads', 'hosts:\n  - host: a\n    host: b\n'],
])('%s of a values file is reported, and not deleted', async (_, values) => {
  const files = {
    ...chart('api', { 'app.yaml': container(`env:${entriesFrom('env')}`) }, 'hosts: []'),
    'api/values-prod.yaml': values,
  };
  expect(await project(files).findings()).toEqual([
    expect.stringMatching(/^api\/values-prod.yaml:\d duplicate-mapping-key/),
  ]);
  expect(await fixedIn(files)).toEqual([]);
});
