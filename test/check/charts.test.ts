import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { CHART, container, env } from '../support/manifests';
import { check, project } from '../support/project';

const template = (fields) => `-- templates/app.yaml --\n${container(fields)}`;
const WITH_EXTRA_ENV = `
env:
  - name: LEVEL
    value: {{ .Values.level | default "info" }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 12 }}
  {{- end }}`;
const chart = CHART + template(WITH_EXTRA_ENV);
const under = (folder, archive) => archive.replace(/^-- /gm, `-- ${folder}/`);

describe('where a finding sits', () => {
  test("in the user's values, with the template as the other side", async () => {
    const files = project(`${chart}-- values-prod.yaml --\nextraEnv:\n  - name: LEVEL\n    value: debug\n`);
    const [finding, ...others] = (await files.check()).findings;
    expect([files.place(finding.at), others]).toEqual(['values-prod.yaml:2', []]);
    expect(finding.related.map(({ at }) => files.place(at))).toEqual(['templates/app.yaml:13']);
    expect(finding.when).toEqual({ valuesFiles: [`${files.root}/values-prod.yaml`], set: [] });
    expect(finding.unused).toBeUndefined();
  });

  test('in the values even where the template comes later, and wins', async () => {
    const [finding] = await check(
      `${CHART}${template('env:\n  {{- toYaml .Values.env | nindent 12 }}\n  - name: A')}-- values.yaml --
env:
  - name: A #@ duplicate-env A warning
    value: x
`,
    );
    expect(finding.message).toContain('line 14 of `app.yaml` wins');
    expect([finding.unused.range.start.line, finding.unused.range.end.line]).toEqual([1, 2]);
  });

  test('on the later template line, where both keys come from one value', () =>
    check(
      `${CHART}${template(`
ports:
  - containerPort: {{ .Values.port }}
  - containerPort: {{ .Values.port }} #@ duplicate-container-port 80 warning`)}-- values.yaml --\nport: 80\n`,
    ));

  test("in the parent's values, before a subchart's", () =>
    check(
      `${CHART}-- values.yaml --\ndemo:\n  extraEnv: [{ name: LEVEL }] #@ duplicate-env LEVEL warning\n${under('charts/demo', chart)}`.replace(
        'name: demo',
        'name: parent',
      ),
    ));

  test("in a file of the user's own, where both entries are inside an archive", async () => {
    const files = project(
      under('app', CHART.replace('demo', 'app')) + under('demo', CHART + template(env('A=1', 'A=2'))),
    );
    files.write({ 'app/charts/.keep': '' });
    execFileSync('tar', ['-czf', 'app/charts/demo-1.0.0.tgz', 'demo'], { cwd: files.root });
    const [finding] = (await files.check({ paths: ['app'] })).findings;
    expect(files.place(finding.at)).toBe('app/Chart.yaml:1');
    expect(files.place(finding.related[0].at)).toBe('app/charts/demo-1.0.0.tgz/demo/templates/app.yaml:14');
  });
});

describe('which values are tried', () => {
  const extra = 'extraEnv: [{ name: LEVEL }]';

  test('each file that plainly belongs to the chart', () =>
    check(
      chart +
        ['values-a.yaml', 'values.b.yaml', 'values/c.yaml', 'ci/d-values.yaml', 'env/e.yaml']
          .map((name) => `-- ${name} --\n${extra} #@ duplicate-env LEVEL warning\n`)
          .join('') +
        `-- notes/f.yaml --\ntitle: Notes\n${extra}\n`,
    ));

  test('only the given ones, with -f or --set', async () => {
    const files = project(`${chart}-- values-a.yaml --\n${extra}\n-- other.yaml --\n\n${extra}\n`);
    expect(await files.findings({ valuesFiles: ['other.yaml'] })).toEqual(['other.yaml:2 duplicate-env LEVEL']);
    expect(await files.findings({ set: ['extraEnv[0].name=LEVEL'] })).toHaveLength(1);
    expect(await files.findings({ set: ['level=debug'] })).toEqual([]);
  });

  test('one changed template checks its whole chart', async () => {
    const files = project(`${chart}-- values-a.yaml --\n${extra}\n`);
    expect(await files.findings({ paths: ['templates/app.yaml'] })).toEqual(['values-a.yaml:1 duplicate-env LEVEL']);
  });

  test('a shared finding appears once, and names the values that bring it about', async () => {
    const [finding] = await check(
      `${CHART}${template('env:\n  - name: A\n  {{- if .Values.on1 }}\n  - name: A #@ duplicate-env A warning\n  {{- end }}')}` +
        '-- values-a.yaml --\non1: true\n-- values-b.yaml --\non1: true\n-- values-c.yaml --\non1: false\n',
    );
    expect(finding.message).toMatch(/It appears with `values-a.yaml` or `values-b.yaml`\.$/);
  });

  test('a stack from the settings, with its release name', () =>
    check(`
-- .mergelint.yaml --
stacks:
  - { chart: chart, values: [env/base.yaml, env/prod.yaml], release: prod }
-- env/base.yaml --
extraEnv: []
-- env/prod.yaml --
extraEnv: [{ name: prod }] #@ duplicate-env prod warning
${under('chart', chart.replace('LEVEL', '{{ .Release.Name }}'))}`));

  test("a stack whose chart is in Helm's cache, or nowhere", async () => {
    const files = project(`-- .mergelint.yaml --
exclude: [demo]
stacks:
  - { chart: repo/demo, values: [prod.yaml] }
-- prod.yaml --
${extra}
-- .cache/repository/demo-extra-9.0.0.tgz --
${under('demo', chart)}`);
    expect(await files.findings()).toEqual(['.mergelint.yaml:3 not-checked']);
    execFileSync('tar', ['-czf', '.cache/repository/demo-1.0.0.tgz', 'demo'], { cwd: files.root });
    expect(await files.findings()).toEqual(['prod.yaml:1 duplicate-env LEVEL']);
  });

  test("finds a chart in Helm 4's cache, where files are named by digest", async () => {
    const [cached, damaged] = ['a', 'b'].map((digit) => `.cache/content/${digit.repeat(2)}/${digit.repeat(64)}.chart`);
    const stack = (version) =>
      `exclude: [demo]\nstacks: [{ chart: repo/demo, version: ${version}, values: [prod.yaml] }]`;
    const files = project(`-- prod.yaml --\n${extra}\n${under('demo', chart)}`);
    files.write({ [cached]: '', [damaged]: 'no archive', '.mergelint.yaml': stack('1.0.0') });
    execFileSync('tar', ['-czf', cached, 'demo'], { cwd: files.root });
    expect(await files.findings()).toEqual(['prod.yaml:1 duplicate-env LEVEL']);
    files.write({ '.mergelint.yaml': stack('2.0.0') });
    expect(await files.findings()).toEqual(['.mergelint.yaml:2 not-checked']);
  });
});

describe('a chart that does not render', () => {
  const failing = `${CHART}${template(env('A=1', 'A=2'))}-- templates/guard.yaml --\n\n{{ if not .Values.ok }}{{ fail "set ok" }}{{ end }}\n`;

  test('says so at the line, and hides no other finding', async () => {
    const files = project(failing);
    expect(await files.findings()).toEqual([
      'templates/app.yaml:14 duplicate-env A',
      'templates/guard.yaml:2 not-checked',
    ]);
    expect((await files.check()).skipped).toMatchObject([{ kind: 'broken' }]);
  });

  test('is at no fault if one of its values files renders', async () => {
    expect((await project(`${failing}-- ci/ok-values.yaml --\nok: true\n`).check()).skipped).toEqual([]);
  });

  test('still lacks a dependency that only its defaults enable', async () => {
    const needs = 'dependencies:\n  - { name: db, version: 1.0.0, condition: db.enabled }\n';
    const files = project(
      `${CHART}${needs}${template(env('A=1'))}-- ci/alone-values.yaml --\ndb: { enabled: false }\n`,
    );
    expect((await files.check()).skipped).toMatchObject([{ kind: 'out-of-reach' }]);
  });

  test('takes a dependency from the same repository, and says so', async () => {
    const parent =
      'apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:\n  - { name: demo, version: 1.0.0, repository: "https://example.com" }\n';
    const files = project(
      `-- app/Chart.yaml --\n${parent}-- app/values.yaml --\ndemo: { extraEnv: [{ name: LEVEL }] }\n${under('demo', chart)}`,
    );
    expect(await files.findings()).toEqual(['app/Chart.yaml:5 not-checked', 'app/values.yaml:1 duplicate-env LEVEL']);
    expect((await files.check()).skipped).toEqual([]);
  });
});

describe('fixes', () => {
  test("edit the user's values and never the template, which other values rely on", async () => {
    const files = project(
      `${chart}-- values-prod.yaml --\nextraEnv:\n  - name: B\n  - name: LEVEL # loud\n    value: debug\n`,
    );
    const fixes = await files.fixes();
    expect(fixes.map(({ file, text }) => [file, text])).toEqual([
      ['values-prod.yaml', 'extraEnv:\n  - name: B\nlevel: debug\n'],
      ['values-prod.yaml', 'extraEnv:\n  - name: B\n  - name: LEVEL_2 # loud\n    value: debug\n'],
      ['values-prod.yaml', 'extraEnv:\n  - name: B\n'],
    ]);
    expect(fixes[0].rollout.command).toBe('helm upgrade RELEASE . -f values-prod.yaml --server-side=true');
    expect((await files.fix('unsafe')).changes).toEqual([]);
  });

  test('remove a key of values that a template turns into an entry', async () => {
    const ranged =
      'env:\n  - name: A\n  {{- range $name, $value := .Values.env }}\n  - name: {{ $name }}\n    value: {{ $value }}\n  {{- end }}';
    const fixes = await project(`${CHART}${template(ranged)}-- values.yaml --\nenv:\n  A: x\n  B: z\n`).fixes();
    expect(fixes.map(({ text }) => text)).toEqual(['env:\n  A_2: x\n  B: z\n', 'env:\n  B: z\n']);
  });

  test('remove an entry from a template, with its actions', async () => {
    const files = project(
      CHART + template('env:\n  - name: A\n    value: {{ .Release.Name | quote }}\n  - name: A\n    value: b'),
    );
    await files.fix('unsafe');
    expect(files.read('templates/app.yaml')).toBe(container('env:\n  - name: A\n    value: b'));
  });

  test('leave an entry that other values would need', async () => {
    const files = project(
      `${CHART}${template('env:\n  - { name: A, value: a }\n  {{- if not .Values.plain }}\n  - { name: A, value: b }\n  {{- end }}')}`,
    );
    expect((await files.fix('unsafe')).changes).toEqual([]);
  });

  test("are not offered where they would give an entry's fields to its neighbour", async () => {
    const fields = 'env:\n  - name: B\n  - name: A\n    {{- toYaml .Values.source | nindent 14 }}\n  - name: A';
    const files = project(`${CHART}${template(fields)}-- values.yaml --\nsource: { value: x }\n`);
    expect((await files.fix('unsafe')).changes).toEqual([]);
  });

  test('are not offered for a computed key, or where a new render keeps the finding', async () => {
    const computed = 'env:\n  - name: {{ upper .Values.a }}\n  - name: {{ upper .Values.b }}';
    expect(await project(`${CHART}${template(computed)}-- values.yaml --\na: x\nb: x\n`).fixes()).toEqual([]);
  });

  test('work inside the block string of an Application', async () => {
    const application = (entries) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: demo }
spec:
  source:
    path: chart
    helm:
      values: |
        extraEnv:
${entries}      releaseName: demo
`;
    const files = project(
      `-- app.yaml --\n${application('          - { name: B, value: a }\n          - { name: B, value: b }\n')}${under('chart', chart)}`,
    );
    await files.fix('unsafe');
    expect(files.read()).toBe(application('          - { name: B, value: b }\n'));
  });
});

test.each([
  ['chart/prod.yaml', []],
  ['chart/values.yaml, chart/prod.yaml', ['chart/prod.yaml:1 duplicate-env A']],
  ['chart/prod.yaml, chart/values.yaml', ['chart/prod.yaml:1 duplicate-env A']],
])("Flux's valuesFiles [%s] take the place of the chart's defaults", async (listed, findings) => {
  const files = project({
    'chart/Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
    'chart/values.yaml': 'base: [{ name: A }]\n',
    'chart/prod.yaml': 'more: [{ name: A }]\n',
    'chart/templates/pod.yaml': `apiVersion: v1
kind: Pod
metadata: { name: demo }
spec: { containers: [{ name: app, env: {{ concat (.Values.base | default list) (.Values.more | default list) | toJson }} }] }`,
    'release.yaml': `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: demo }
spec: { chart: { spec: { chart: chart, sourceRef: { kind: GitRepository }, valuesFiles: [${listed}] } } }`,
  });
  expect(await files.findings({ paths: ['release.yaml'] })).toEqual(findings);
});

test('the values for a dependency that is not here are checked by their shape', async () => {
  const twice = '{ env: [{ name: A }, { name: A }] }';
  const files = project({
    'Chart.yaml': `${CHART.replace(/^[^]*?--\n/, '')}dependencies:
  - { name: db, version: 1.0.0, alias: store }
  - { name: cache, version: 1.0.0, condition: hasCache }`,
    'values.yaml': `hasCache: false\ncache: ${twice}\nunread: ${twice}\nstore: ${twice}\n`,
  });
  const found = async () => (await files.findings()).filter((line) => !line.includes('not-checked'));
  expect(await found()).toEqual(['values.yaml:4 duplicate-env A']);
  // With no chart to render, nothing shows that the entry is unused, so the user has to pick the fix.
  expect((await files.fix('unsafe')).changes).toEqual([]);
  const [{ isAutomatic, file, text }] = await files.fixes({}, -1);
  files.write({ [file]: text });
  expect([isAutomatic, await found()]).toEqual([false, []]);
});

test.each([
  ['argoproj.io/v1alpha1', 'Application', 'source: { path: chart, helm: { valueFiles: [../env/prod.yaml] } }'],
  [
    'argoproj.io/v1alpha1',
    'Application',
    'sources: [{ path: chart, helm: { valueFiles: [$own/env/prod.yaml] } }, { ref: own }]',
  ],
  [
    'helm.toolkit.fluxcd.io/v2',
    'HelmRelease',
    'chart: { spec: { chart: chart, sourceRef: { kind: GitRepository }, valuesFiles: [./env/prod.yaml] } }',
  ],
])('a values file alone is checked through the %s %s that names it', async (apiVersion, kind, spec) => {
  const files = project(`-- env/prod.yaml --\nextraEnv: [{ name: LEVEL }]\n${under('chart', chart)}`);
  files.write({
    'apps/demo.yaml': `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: demo }\nspec:\n  ${spec}\n`,
  });
  files.commit();
  expect(await files.findings({ paths: ['env/prod.yaml'] })).toEqual(['env/prod.yaml:1 duplicate-env LEVEL']);
});

describe('a fix that has no effect here, but has under another values file', () => {
  const lists = `${CHART}${template('env: {{ concat .Values.a .Values.b | toJson }}')}-- values.yaml --
a: [{ name: X, value: one }]
b: [{ name: X, value: two }]
`;
  const setting = `${CHART}${template('env:\n  - name: TZ\n    value: {{ .Values.tz | default "UTC" }}\n  - name: TZ\n    value: UTC')}`;
  const labels = `${CHART}-- templates/map.yaml --
apiVersion: v1
kind: ConfigMap
data:
  {{- toYaml .Values.a | nindent 2 }}
  {{- toYaml .Values.b | nindent 2 }}
-- values.yaml --
a: { x: one, p: p }
b: { x: one, q: q }
`;

  test.each([
    ['drops the entry', lists, 'b: []'],
    ['drops a key', labels, 'a: { x: null }'],
  ])('is not applied where it %s', async (_, archive, harmed) => {
    const appliedWith = async (values) =>
      (await project(`${archive}-- values-prod.yaml --\n${values}\n`).fix('unsafe')).applied.length;
    expect([await appliedWith(harmed), await appliedWith('other: 1')]).toEqual([0, 1]);
  });

  test('does not change which value wins there', async () => {
    const files = project(`${setting}-- values-prod.yaml --\ntz: CET\n`);
    await files.fix('unsafe');
    expect(files.read('templates/app.yaml')).toBe(container('env:\n  - name: TZ\n    value: UTC'));
  });
});

test('what only an upgrade renders is checked too, and counted once', async () => {
  const template = container('env:\n  - name: A\n  {{- if .Release.IsUpgrade }}\n  - name: A\n  {{- end }}');
  const files = project(`${CHART}-- templates/app.yaml --\n${template}`);
  expect(await files.findings()).toEqual(['templates/app.yaml:15 duplicate-env A']);
  expect((await files.check()).counts).toMatchObject({ objects: 1, renders: 1 });
});
