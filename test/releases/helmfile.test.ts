import { symlinkSync } from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test, vi } from 'vitest';
import { chartInRepository } from '../../server/src/remote/source';
import { setUp } from '../remote/set-up';
import { packArchive } from '../support/archives';
import { chart, envChart, REPEATED, repository } from '../support/declarations';
import { makeFolder } from '../support/folder';
import { BROKEN_HELMFILES, release, TEMPLATED } from '../support/helmfile-cases';
import { container } from '../support/manifests';
import { check, project } from '../support/project';
import { marks, shopChart } from '../support/remote';
import { COLLIDING, HARMLESS, listed, reasons } from './support';

const FILES = { ...envChart(), 'envs/bad.yaml': COLLIDING, 'envs/good.yaml': HARMLESS };
const BAD = 'envs/bad.yaml:3 duplicate-env A';
const MARK = '#@ duplicate-env A warning';
const withRelease = (fields, files = {}) => project({ ...FILES, 'helmfile.yaml': release(fields), ...files });
const withTemplate = (text) => project({ ...TEMPLATED, 'values.yaml.gotmpl': text });
const hazards = async (files, selection = {}) =>
  (await files.findings(selection)).filter((finding) => !finding.endsWith('not-checked'));
const states = async (files) => (await files.check()).deployments.map(({ state }) => state);

describe('a finding lands on the line to edit', () => {
  test('in a release', () =>
    check({
      ...envChart(),
      'helmfile.yaml': `templates:
  shared: &shared
    chart: ./api
    values:
      - env: [{ name: A }] ${MARK}
releases:
  - { name: merged, <<: *shared }
  - name: inherited
    inherit: [{ template: shared }]
  - name: set
    chart: ./api
    set:
      - { name: 'env[0].name', value: A } ${MARK}
  - name: a ${MARK}
    chart: ./api
    valuesTemplate:
      - env: [{ name: '{{ upper .Release.Name }}' }]
`,
    }));

  test("in a template, an environment's values, and a file that is read", () =>
    check({
      ...envChart(),
      'helmfile.yaml.gotmpl': `environments:
  prod: { values: [prod.yaml] }
---
releases:
{{- range list "written" "state" "read" }}
  - { name: {{ . }}, chart: ./api, values: [{{ . }}.yaml.gotmpl] }
{{- end }}
`,
      'written.yaml.gotmpl': `env:\n{{- if eq .Environment.Name "prod" }}\n  - name: A ${MARK}\n{{- end }}\n`,
      'state.yaml.gotmpl': 'env: {{- toYaml .Values.extra | nindent 2 }}\n',
      'read.yaml.gotmpl': 'env: {{ readFile "list.yaml" | fromYaml | get "list" | toJson }}\n',
      'prod.yaml': `extra:\n  - name: B\n  - name: A ${MARK}\n`,
      'list.yaml': `list:\n  - name: A ${MARK}\n`,
    }));

  test('in a patch', () =>
    check({
      ...envChart(),
      'helmfile.yaml': release(`jsonPatches:
  - target: { version: v1, kind: Deployment, name: demo }
    patch:
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: A } ${MARK}`),
    }));

  test.each([
    ['a BOM', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['blank documents', (text) => `---\n${text}---\n---\n`],
  ])('in files with %s', async (name, save) => {
    const files = project({
      ...envChart(),
      'helmfile.yaml.gotmpl': save(`values: [{ key: B }]\n---\n${release('values: [{{ .Values.key }}.yaml.gotmpl]')}`),
      'B.yaml.gotmpl': save('env:\n  - name: {{ .Values.key }}\n  - name: A\n'),
    });
    expect(await files.findings()).toEqual([`B.yaml.gotmpl:${name === 'blank documents' ? 4 : 3} duplicate-env A`]);
  });
});

describe('the list', () => {
  test('has each release that is on, in each environment, in place of its chart', async () => {
    const files = project({
      ...FILES,
      'helmfile.yaml.gotmpl': `environments:
  prod: { values: [{ web: { enabled: true } }] }
  test: { values: [{ web: { enabled: false } }] }
---
releases:
  - { name: api, namespace: shop, chart: ./api, values: [envs/good.yaml, envs/bad.yaml] }
  - { name: web, chart: ./api, condition: web.enabled }
  - { name: old, chart: ./api, installed: false }
`,
    });
    expect(await listed(files)).toEqual(
      ['shop/api/prod', 'web/prod', 'shop/api/test'].map((id) => `helmfile:helmfile.yaml.gotmpl:${id} checked`),
    );
  });

  test('has the releases of a template named `.yaml`, which may use the values of its own part', async () => {
    const text = `environments: { prod: { values: [{ file: bad }] } }\n${release('values: [envs/{{ .Values.file }}.yaml]')}`;
    expect(await project({ ...FILES, 'helmfile.yaml': text }).findings()).toEqual([BAD]);
  });

  test('has a nested helmfile once, and a helmfile under any name', async () => {
    const files = project({
      ...FILES,
      'helmfile.yaml': 'helmfiles: [nested.yaml]\n',
      'nested.yaml': release(),
      'other.yaml': release(),
    });
    expect(await listed(files)).toEqual(['helmfile:nested.yaml:api checked', 'helmfile:other.yaml:api checked']);
  });

  test('has each release as if it were deployed alone, whatever another does to the values', async () => {
    const entry = (name) => `  - { name: ${name}, chart: ./api, values: [${name}.yaml.gotmpl] }\n`;
    const files = project({
      ...envChart(),
      'helmfile.yaml': `values: [{ map: { key: B } }]\nreleases:\n${entry('a')}${entry('b')}`,
      'a.yaml.gotmpl': '{{ $_ := set .Values.map "key" "A" }}env: [{ name: {{ .Values.map.key }} }]',
      'b.yaml.gotmpl': 'env: [{ name: {{ .Values.map.key }} }]',
    });
    expect((await files.check()).findings).toMatchObject([{ deployments: ['helmfile:helmfile.yaml:a'] }]);
  });

  test('tells apart two releases of one name', async () => {
    const entry = (context, file) => `  - { name: api, chart: ./api, kubeContext: ${context}, values: [${file}] }\n`;
    const files = project({
      ...FILES,
      'helmfile.yaml': `releases:\n${entry('a', 'envs/good.yaml')}${entry('b', 'envs/bad.yaml')}`,
    });
    expect((await files.check()).findings).toMatchObject([{ deployments: ['helmfile:helmfile.yaml:b/api'] }]);
  });

  test.each([
    ['changes.yaml', 'releases:\n  - { version: 1.0.0, date: today }\n'],
    ['helmwave.yml', release()],
    ['.github/workflows/helmfile.yaml', 'on: push\njobs: {}\n'],
  ])('does not take %s for a helmfile', async (name, text) => {
    expect(await listed(project({ [name]: text }))).toEqual([]);
  });

  test.each(['envs/bad.yaml', 'state.yaml', 'base.yaml', 'api/templates/app.yaml'])(
    'of %s has what reads it',
    async (path) => {
      const files = project({
        ...FILES,
        ...envChart('other/api'),
        'other/helmfile.yaml': release(),
        'helmfile.yaml': `bases: [base.yaml]\n---\n${release('values: [envs/bad.yaml]')}`,
        'base.yaml': 'values: [state.yaml]\n',
        'state.yaml': 'a: 1\n',
      });
      expect(await listed(files, { paths: [path] })).toEqual(['helmfile:helmfile.yaml:api checked']);
    },
  );
});

describe('a chart', () => {
  const url = 'https://charts.example.invalid';
  const remote = (repository, version, files = {}) =>
    project({
      'envs/bad.yaml': COLLIDING,
      'helmfile.yaml': `repositories: [{ name: team, ${repository} }]
releases: [{ name: api, chart: team/web, version: ${version}, values: [envs/bad.yaml] }]\n`,
      ...files,
    });

  test.each([
    [`url: '${url}'`, '1.10', {}, [url, 'web', '1.10']],
    ['url: registry.example.invalid/a, oci: true', '1.0.0', {}, ['oci://registry.example.invalid/a', 'web', '1.0.0']],
    [
      `url: '${url}'`,
      '~1.0',
      { 'helmfile.lock': 'dependencies: [{ name: web, version: 1.0.3 }]\n' },
      [url, 'web', '1.0.3'],
    ],
  ])('in a repository with %s and version %s is rendered once fetched', async (entry, version, more, source) => {
    const files = remote(entry, version, more);
    expect(await reasons(files)).toEqual([expect.stringContaining('mergelint fetch')]);
    files.fetched(chartInRepository(...source), { 'c.tgz': packArchive(envChart('web')) }, { file: 'c.tgz' });
    expect(await files.findings()).toEqual([BAD]);
  });

  test('is downloaded by `fetch`, from a repository, a registry or git', async () => {
    const charts = [shopChart('1.0.0', ['A']), shopChart('2.0.0', [])];
    const files = await setUp({ charts, git: { platform: { v1: envChart('charts/api') } } }, (server) => ({
      'envs/bad.yaml': COLLIDING,
      'helmfile.yaml.gotmpl': `repositories: [{ name: team, url: '${server.helm}' }]
templates: { all: &all { values: [envs/bad.yaml] } }
releases:
  - { name: old, chart: team/shop, version: ~{{ 1 }}.0, <<: *all }
  - { name: new, chart: team/shop, <<: *all }
  - { name: oci, chart: '${server.oci}/shop', version: 1.0.0, <<: *all }
  - { name: git, chart: 'git::${server.git}/platform.git@charts/api?ref=v1', <<: *all }
`,
    }));
    await files.fetch();
    const report = await files.check();
    expect(report.deployments.map(({ state }) => state)).toEqual(Array(4).fill('checked'));
    expect(marks(report)).toEqual([BAD]);
    expect(report.findings[0].deployments.map((id) => id.split(':').at(-1)).sort()).toEqual(['git', 'oci', 'old']);
  });

  test('of an undeclared repository is taken from this one, unless its version differs', async () => {
    const text = (version) =>
      `releases: [{ name: api, chart: team/api, version: ${version}, values: [envs/bad.yaml] }]\n`;
    const files = project({ ...FILES, 'helmfile.yaml': text('1.0.0') });
    expect(await hazards(files)).toEqual([BAD]);
    expect(await reasons(files)).toEqual([expect.stringContaining('stood in')]);
    files.write({ 'helmfile.yaml': text('2.0.0') });
    expect(await listed(files)).toContain('helmfile:helmfile.yaml:api not-checked');
  });

  test.each([
    ['api', 'checked', []],
    ['oci://registry.example.invalid/api', 'not-checked', [expect.stringContaining('chart was not rendered')]],
  ])('at %s is %s with an unknown version', async (name, state, expected) => {
    const text = `releases: [{ name: api, chart: '${name}', version: {{ env "VERSION" }} }]\n`;
    const files = project({ ...envChart(), 'helmfile.yaml.gotmpl': text });
    expect([(await states(files))[0], await reasons(files)]).toEqual([state, expected]);
  });

  test('may be a folder of manifests', async () => {
    const files = project({ 'helmfile.yaml': release(), 'api/app.yaml': REPEATED });
    expect((await files.check()).findings).toMatchObject([{ deployments: ['helmfile:helmfile.yaml:api'] }]);
  });
});

describe('the method', () => {
  test.each([
    ['{}', '', 'warning'],
    ['{ syncArgs: [--server-side=true] }', '', 'error'],
    ['{ args: [--server-side=false] }', '', 'warning'],
    ['{ forceConflicts: true }', '', 'error'],
    ['{ forceConflicts: true }', 'forceConflicts: false', 'warning'],
  ])('with the defaults %s and %j makes a duplicate a %s', async (defaults, own, severity) => {
    const text = `helmDefaults: ${defaults}\n${release(`values: [envs/bad.yaml]\n${own}`)}`;
    expect((await project({ ...FILES, 'helmfile.yaml': text }).check()).findings).toMatchObject([{ severity }]);
  });
});

describe('what is never run or read', () => {
  test.each([
    ['values: [envs/bad.yaml]\nsecrets: [envs/good.yaml]', 5, 'secrets'],
    ['values: [envs/bad.yaml]\nhooks: [{ events: [prepare], command: make }]', 5, 'hook'],
    ['values: [envs/bad.yaml]\npostRenderer: ./render', 5, 'post-renderer'],
    ['values: [envs/bad.yaml, { global: { a: ref+vault://a/b } }]', 4, 'ref+'],
    ['values: [envs/bad.yaml, /etc/values.yaml]', 4, 'outside this repository'],
    ['values: [envs/bad.yaml, https://example.invalid/values.yaml]', 4, 'URL'],
    ['values: [envs/bad.yaml, gone.yaml]', 4, 'not in this repository'],
    [`values: [envs/bad.yaml]\nsetTemplate: [{ name: a, value: '{{ exec "date" list }}' }]`, 5, 'exec'],
    ['values: [envs/bad.yaml]\nvalue: [envs/good.yaml]', 5, 'no such field'],
  ])('leaves a release with %j partial, and checks the rest', async (fields, line, cause) => {
    const files = withRelease(fields);
    expect(await files.findings()).toEqual([BAD, `helmfile.yaml:${line} not-checked`]);
    expect(await listed(files)).toEqual(['helmfile:helmfile.yaml:api partial']);
    expect(await reasons(files)).toEqual([expect.stringContaining(cause)]);
  });

  test.each([
    ['locked.yaml', release('values: [envs/bad.yaml, locked.yaml]')],
    ['locked.yaml.gotmpl', release('values: [envs/bad.yaml, locked.yaml.gotmpl]')],
    [
      'locked.yaml',
      `values: [locked.yaml]\n---\n${release('values: [envs/bad.yaml, { global: { a: {{ .Values.a }} } }]')}`,
    ],
  ])('includes %s, which git-crypt has locked', async (name, text) => {
    const files = project({ ...FILES, 'helmfile.yaml.gotmpl': text, [name]: '\0GITCRYPT\0' });
    expect([await files.findings(), await states(files)]).toEqual([[BAD, `${name}:1 not-checked`], ['partial']]);
  });

  test('includes a helmfile that is a link out of the repository', async () => {
    const files = project(FILES);
    symlinkSync(join(makeFolder({ 'a.yaml': release() }), 'a.yaml'), join(files.root, 'helmfile.yaml'));
    expect(await reasons(files)).toEqual([expect.stringContaining('leads out of the repository')]);
  });

  test('does not matter in a hook that follows the deploy', async () => {
    expect(await states(withRelease('hooks: [{ events: [postsync], command: notify }]'))).toEqual(['checked']);
  });

  test('does not matter to another release', async () => {
    const text = `${release('values: [{ a: {{ env "A" | default "b" }} }]')}  - { name: web, chart: ./api }\n`;
    expect(await states(project({ ...FILES, 'helmfile.yaml.gotmpl': text }))).toEqual(['partial', 'checked']);
  });

  test.each([
    'env: [{ name: {{ env "KEY" }} }]',
    'env: [{ name: {{ requiredEnv "KEY" | upper }} }]',
    'env: [{ name: {{ exec "echo" (list "A") }} }, { name: {{ exec "echo" (list "A") }} }]',
    'env: [{ name: ref+echo://A }, { name: ref+echo://A }]',
    'env:\n{{ exec "cat" (list "more.yaml") | indent 2 }}',
    '{{ if not (env "QUIET") }}env: [{ name: A }]{{ end }}',
    '{{ if eq (requiredEnv "STAGE") "prod" }}{{ else }}env: [{ name: A }]{{ end }}',
    '{{ if and (env "X") (env "Y") }}{{ else }}env: [{ name: A }]{{ end }}',
    '{{ if and (env "X") (env "Y") }}{{ else if env "Z" }}{{ else }}env: [{ name: A }]{{ end }}',
    '{{ if not (isFile "/etc/flag") }}env: [{ name: A }]{{ end }}',
    'env: [{ name: A }]\n{{ with env "X" }}---\nenv: []{{ end }}',
  ])('gives no finding in %j', async (text) => {
    vi.stubEnv('KEY', 'A');
    const files = withTemplate(text);
    expect([await hazards(files), await states(files)]).toEqual([[], ['partial']]);
    vi.unstubAllEnvs();
  });

  test.each([
    ['{{ if env "X" }}a: 1{{ end }}\nenv: [{ name: A }]', 'A'],
    ['{{ if env "X" }}{{ index 1 1 }}{{ end }}\nenv: [{ name: A }]', 'A'],
    ['\nenv: [{ name: {{ env "X" | default "A" }} }]', 'A'],
    ['\nenv: [{ name: {{ env "X" }} }, { name: {{ env "X" }} }]', '${env.X}'],
  ])('leaves the finding in %j', async (text, key) => {
    expect(await hazards(withTemplate(text))).toEqual([`values.yaml.gotmpl:2 duplicate-env ${key}`]);
  });

  test("gives no finding by a condition on an environment's secret", async () => {
    const files = project({
      ...FILES,
      'secrets.yaml': 'quiet: false\n',
      'helmfile.yaml.gotmpl': `environments: { prod: { secrets: [secrets.yaml] } }\n---\n${release(
        'values: [envs/{{ if .Values.quiet }}good{{ else }}bad{{ end }}.yaml]',
      )}`,
    });
    expect([await hazards(files), await states(files)]).toEqual([[], ['partial']]);
  });

  test.each([
    'values: [OUT/values.yaml]',
    'values: [link/values.yaml]',
    'values: [lin*/values.yaml]',
    'set: [{ name: text, file: link/list.txt }]',
    `setTemplate: [{ name: text, value: '{{ readFile "link/list.txt" }}' }]`,
  ])('includes the file outside the repository in %s', async (fields) => {
    const outside = makeFolder({ 'values.yaml': COLLIDING, 'list.txt': '[{ name: A }, { name: A }]' });
    const template = container('env: {{ .Values.text | default (toJson (append .Values.env (dict "name" "A"))) }}');
    const files = project({
      ...chart('api', { 'app.yaml': template }, 'env: []\n'),
      'helmfile.yaml': release(fields.replace('OUT', outside)),
    });
    symlinkSync(outside, join(files.root, 'link'), 'junction');
    expect([await hazards(files), await states(files)]).toEqual([[], ['partial']]);
  });
});

describe('a broken helmfile', () => {
  test.each(BROKEN_HELMFILES)('is reported on its line: %#', async (broken, place, cause) => {
    const files = project({ ...envChart(), ...broken });
    const { findings, deployments } = await files.check();
    expect(deployments.filter(({ tool }) => tool === 'helmfile')).toMatchObject([{ state: 'not-checked' }]);
    expect(findings.map(({ at, message }) => [files.place(at), message])).toEqual([
      [place, expect.stringContaining(cause)],
    ]);
  });
});

describe('a change', () => {
  const withEnv = (...names) =>
    `env:\n${names.map((name) => `  - name: ${name}\n`).join('')}tag: {{ .Release.Name }}\n`;
  const changed = (before, after) =>
    repository({ ...TEMPLATED, 'values.yaml.gotmpl': before }, { 'values.yaml.gotmpl': after });

  test('is compared with its former self, and gets a helmfile command', async () => {
    const { findings } = await changed(withEnv('B', 'A'), withEnv('B')).check({ since: 'HEAD' });
    expect(findings).toMatchObject([{ code: 'deploy-diverges', key: 'A' }]);
    expect(JSON.stringify(findings[0])).toContain('helmfile -f helmfile.yaml --selector=name=api sync --sync-args=');
  });

  test('gets no helmfile command that would deploy another release too', async () => {
    const files = changed(withEnv('B', 'A'), withEnv('B'));
    files.write({ 'helmfile.yaml': `${TEMPLATED['helmfile.yaml']}  - { name: api, namespace: b, chart: ./api }\n` });
    const [finding] = (await files.check({ since: 'HEAD' })).findings;
    expect(JSON.stringify(finding)).toContain('helm upgrade api ');
  });

  test('in a branch that may never be taken is not reported', async () => {
    const guarded = (...names) => `{{ if not (env "X") }}\n${withEnv(...names)}{{ end }}\n`;
    expect(await hazards(changed(guarded('B', 'A'), guarded('B')), { since: 'HEAD' })).toEqual([]);
  });

  test('is fixed in its template', async () => {
    const files = changed(withEnv('B'), withEnv('B', 'B'));
    await files.fix('safe', { since: 'HEAD' });
    expect(files.read('values.yaml.gotmpl')).toBe(withEnv('B'));
  });

  test('is not fixed where another environment needs the line', async () => {
    const text = (last) => `env:\n{{- if eq .Environment.Name "prod" }}\n  - name: B\n{{- end }}\n  - name: ${last}\n`;
    const helmfile = `environments: { prod: {}, test: {} }\n---\n${TEMPLATED['helmfile.yaml']}`;
    const files = repository(
      { ...TEMPLATED, 'helmfile.yaml': helmfile, 'values.yaml.gotmpl': text('C') },
      { 'values.yaml.gotmpl': text('B') },
    );
    await files.fix('safe', { since: 'HEAD' });
    expect(files.read('values.yaml.gotmpl')).toMatch(/end }}\n {2}- name: B\n$/);
  });

  test('is not fixed where a branch that was not taken needs the line', async () => {
    const text = (last) => `env:\n  - name: {{ env "KEY" | default "B" }}\n  - name: ${last}\n`;
    const files = changed(text('C'), text('B'));
    await files.fix('safe', { since: 'HEAD' });
    expect(files.read('values.yaml.gotmpl')).toBe(text('B'));
  });
});
