import { expect, test } from 'vitest';
import { application, chart, entriesFrom, helmRelease } from '../support/declarations';
import { container } from '../support/manifests';
import { project } from '../support/project';

const SERVICE =
  'apiVersion: v1\nkind: Service\nmetadata: { name: db }\nspec: { ports: [{ port: {{ .Values.ports.db }} }] }';
const template = (value, more = '') =>
  container(`env:\n  - name: PORT\n    value: ${value}${entriesFrom('extraEnv')}${more}`);
const api = (value = '{{ .Values.ports.db | quote }}', folder = 'api', more = {}) =>
  chart(folder, { 'app.yaml': template(value), ...more }, 'ports: { db: 6379 }\nlabel: ""\nextraEnv: []\n');
const ENTRY = 'extraEnv:\n  - name: PORT\n    value: "6380"\n';
const KEPT = '  - name: OTHER\n    value: kept\n';

async function firstFix(files) {
  const repository = project(files);
  const [fix] = await repository.fixes();
  const { findings } = await repository.check();
  if (fix.title.startsWith('Move')) {
    repository.write({ [fix.file]: fix.text });
    expect(await repository.findings()).toEqual([]);
  }
  return { ...fix, message: findings[0].message };
}

test("the first fix gives the user's value to the chart's own entry, and the message names only its path", async () => {
  const fix = await firstFix({ ...api(), 'api/values-prod.yaml': ENTRY + KEPT });
  expect(fix).toMatchObject({
    title: 'Move this value to `ports.db`',
    text: `extraEnv:\n${KEPT}ports:\n  db: 6380\n`,
    isAutomatic: false,
    message: expect.stringContaining('The chart takes its own from `ports.db`: set that instead.'),
  });
  expect(fix.message).not.toMatch(/6379|6380/);
});

test.each([
  ['the only entry', ENTRY, 'extraEnv: []\nports:\n  db: 6380\n'],
  ['a path that is set', `ports:\n  db: 1 # own\n${ENTRY}`, 'ports:\n  db: 6380 # own\nextraEnv: []\n'],
  ['CRLF with no last line break', ENTRY.trimEnd().replaceAll('\n', '\r\n'), 'extraEnv: []\r\nports:\r\n  db: 6380'],
  [
    'a number that Helm would print otherwise',
    ENTRY.replace('6380', '10000000'),
    'extraEnv: []\nports:\n  db: "10000000"\n',
  ],
])('with %s', async (_, values, text) => {
  expect(await firstFix({ ...api(), 'api/values-prod.yaml': values })).toMatchObject({ text });
});

test('the title says what else changes', async () => {
  const files = api(undefined, 'api', { 'service.yaml': SERVICE });
  files['api/templates/app.yaml'] = template(
    '{{ .Values.ports.db | quote }}',
    '\nports: [{ name: db, containerPort: {{ .Values.ports.db }} }]',
  );
  expect((await firstFix({ ...files, 'api/values-prod.yaml': ENTRY })).title).toBe(
    'Move this value to `ports.db` (also changes `containers[app].ports[db].containerPort` and `Service/db`)',
  );
});

test.each(['{{ .Values.label | quote }}', '{{ .Values.label | default "a" | quote }}'])(
  '%s leaves no trace, and is tried',
  async (value) => {
    expect((await firstFix({ ...api(value), 'api/values-prod.yaml': ENTRY })).text).toBe(
      'extraEnv: []\nlabel: "6380"\n',
    );
  },
);

test.each(['"1"', '"db:{{ .Values.ports.db }}"', '{{ add .Values.ports.db 1 | quote }}'])(
  '%s cannot take the value',
  async (value) => {
    const { title, message } = await firstFix({ ...api(value), 'api/values-prod.yaml': ENTRY });
    expect(`${title} ${message}`).not.toContain('ports.db');
  },
);

test("a subchart's value goes under its name", async () => {
  const values = `api:\n${ENTRY.replace(/^(?=.)/gm, '  ')}`;
  const fix = await firstFix({ ...chart('top', {}, values), ...api(undefined, 'top/charts/api') });
  expect(fix.text).toBe('api:\n  extraEnv: []\n  ports:\n    db: 6380\n');
});

const values = { extraEnv: [{ name: 'PORT', value: '6380' }] };
const IN_STRING = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: api }
spec:
  source:
    path: api
    helm:
      values: |\n${ENTRY.replace(/^(?=.)/gm, '        ')}  project: default\n`;

test.each([
  [helmRelease('api', 'api', { values }), /"values":\{"extraEnv":\[\], ?"ports": ?\{ ?"db": ?6380 ?\}\}/],
  [application('api', { path: 'api', helm: { valuesObject: values } }), /"valuesObject":\{"extraEnv":\[\], ?"ports"/],
  [IN_STRING, /\n {8}extraEnv: \[\]\n {8}ports:\n {10}db: 6380\n {2}project/],
])('inline values are edited where they stand', async (declaration, edited) => {
  expect((await firstFix({ ...api(), 'sync.yaml': declaration })).text).toMatch(edited);
});

test.each([
  [
    'the schema refuses it',
    ENTRY,
    { 'api/values.schema.json': '{ "properties": { "ports": { "properties": { "db": { "enum": [6379] } } } } }' },
  ],
  [
    'it reads a variable that would stand below it',
    'extraEnv:\n  - { name: A, value: "1" }\n  - { name: PORT, value: $(A) }\n',
    {},
  ],
])('a value is not moved where %s', async (_, text, more) => {
  expect((await firstFix({ ...api(), 'api/values-prod.yaml': text, ...more })).title).toMatch(/^Rename/);
});

test('the title names another deployment whose variable changes', async () => {
  const stacks = [['dev'], ['prod', 'prod.yaml']].map(([release, ...own]) => ({
    chart: 'api',
    release,
    values: ['all.yaml', ...own],
  }));
  const files = {
    ...api(),
    '.mergelint.yaml': JSON.stringify({ stacks }),
    'all.yaml': ENTRY,
    'prod.yaml': 'extraEnv: []',
  };
  expect((await firstFix(files)).title).toBe('Move this value to `ports.db` (also changes the variable in `prod`)');
});
