import { describe, expect, test } from 'vitest';
import { application } from '../support/declarations';
import { eventually, startEditor } from './editor';
import { CHART, deployment } from './samples';

const [DEFAULTS, PROD, STAGING] = ['', '-prod', '-staging'].map((name) => `chart/values${name}.yaml`);
const TEMPLATE = 'chart/templates/deployment.yaml';
const FILES = {
  ...CHART,
  [DEFAULTS]:
    '# Logging\n# -- How much the app *says*.\nlogLevel: info\nportName: http\njob: false # Runs at night.\n' +
    'extraEnv:\n  - { name: A, value: a }\n  - { name: B, value: b }\n',
  [PROD]: 'logLevel: warn\njob: true\nextraEnv:\n  - { name: B, value: c }\n',
  [STAGING]: 'portName: http\n',
  'chart/templates/job.yaml':
    '{{- if .Values.job }}\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: job }\n{{- with .Values }}\ndata: { a: {{ .logLevel }} }\n{{- end }}\n{{- end }}\n',
};

async function opened(name, files = FILES, options = {}) {
  const editor = await startEditor(files, options);
  await editor.open(name);
  return editor;
}

describe('the hover on a value', () => {
  test('has what it reaches, who wins, and the default with its comment', async () => {
    const editor = await opened(PROD);
    const markdown = await editor.hover(PROD, 'log|Level');
    expect(markdown.split('\n\n')).toEqual([
      '**`logLevel`** reaches:',
      '- `data.a` of `ConfigMap/job`\n- `containers[app].env[LOG_LEVEL].value` of `Deployment/api`',
      'This wins in `chart (values-prod.yaml)`.',
      'Default: `"info"`. How much the app \\*says\\*.',
    ]);
    expect(await editor.hover(PROD, 'wa|rn')).toBe(markdown);
    expect(await editor.hover(PROD, 'jo|b')).toMatch(/whether `ConfigMap\/job` exists[^]*`false`\. Runs at night\./);
  });

  test('on a default, tells the deployments apart', async () => {
    expect(await (await opened(DEFAULTS)).hover(DEFAULTS, 'log|Level')).toContain(
      'This wins in `chart` and `chart (values-staging.yaml)`; `values-prod.yaml` wins in `chart (values-prod.yaml)`.',
    );
  });

  test('names the entries that a list drops', async () => {
    expect(await (await opened(PROD)).hover(PROD, 'extra|Env')).toContain(
      'This list replaces that of `chart/values.yaml`, and drops `A`.',
    );
  });

  test.each([
    ['logLevel: a\n', 'logLevel: b\n', '`prod/values.yaml` wins in `prod`.'],
    ['db: { logLevel: a }\n', 'db: null\n', 'A layer above removes it in `prod`.'],
  ])('does not claim a value that is overruled: %j', async (common, prod, words) => {
    const editor = await opened('env/common.yaml', {
      ...FILES,
      '.mergelint.yaml': 'stacks: [{ chart: chart, release: prod, values: [env/common.yaml, env/prod/values.yaml] }]',
      'env/common.yaml': common,
      'env/prod/values.yaml': prod,
      [DEFAULTS]: `${FILES[DEFAULTS]}db: { logLevel: b }\n`,
    });
    await eventually(() => editor.hover('env/common.yaml', 'log|Level')).toContain(words);
    expect(await editor.hover('env/common.yaml', 'log|Level')).not.toContain('reaches');
  });

  test('names the objects that a switch swaps, and keeps a comment as text', async () => {
    const editor = await opened(PROD, {
      ...FILES,
      [DEFAULTS]: '# Use ``` or [a](https://example.invalid) `x`\njob: false\n',
      'chart/templates/other.yaml':
        '{{- if not .Values.job }}\napiVersion: v1\nkind: Secret\nmetadata: { name: b }\n{{- end }}',
    });
    const markdown = await editor.hover(PROD, 'jo|b');
    expect(markdown).toContain('- whether `ConfigMap/job` exists\n- whether `Secret/b` exists\n\n');
    expect(markdown).toContain("Use ''' or \\[a\\](https\\://example.invalid) 'x'");
  });

  test('works in inline values', async () => {
    const sync = application('shop', { path: 'chart', helm: { valuesObject: { logLevel: 'warn' } } });
    const editor = await opened('sync.yaml', { ...FILES, 'sync.yaml': sync });
    expect(await editor.hover('sync.yaml', 'log|Level')).toMatch(
      /LOG_LEVEL[^]*This wins in `shop`[^]*Default: `"info"`/,
    );
  });
});

test('a value leads to its default, and to the templates that read it, on or off', async () => {
  const editor = await opened(STAGING, { ...FILES, [STAGING]: 'logLevel: warn\n' });
  const find = async (method) =>
    (await editor.request(method, editor.at(STAGING, 'log|Level'))).map((each) => editor.describe(each));
  expect(await find('textDocument/definition')).toEqual([`${DEFAULTS}:3`]);
  expect(await find('textDocument/references')).toEqual([`${TEMPLATE}:15`, 'chart/templates/job.yaml:6']);
});

describe('with values picked', () => {
  const picked = { settings: { values: { chart: [PROD] } } };

  test('the preview has those, and another values file is still checked and previewed as itself', async () => {
    const editor = await opened(STAGING, { ...FILES, [STAGING]: CHART[PROD] }, picked);
    expect(editor.marks(STAGING)).toEqual(['duplicate-env:2']);
    const headerOf = async (name) => {
      const { uri } = await editor.run({ command: 'mergelint.openRender', arguments: [{ uri: editor.uri(name) }] });
      return (await editor.preview(uri)).split('\n')[0];
    };
    expect(await headerOf(TEMPLATE)).toBe(`# helm template chart -f ${PROD}`);
    expect(await headerOf(STAGING)).toBe(`# helm template chart -f ${STAGING}`);
  });

  test.each([
    [DEFAULTS, 'portName: ht|tp'],
    ['chart/templates/service.yaml', 'targetPort: ht|tp'],
  ])('a rename in %s reaches every deployment of the chart', async (name, place) => {
    const files = {
      ...FILES,
      'sync.yaml': application('shop', { path: 'chart', helm: { valuesObject: { portName: 'http' } } }),
      '.mergelint.yaml': `stacks: [{ chart: chart, values: [env/own.yaml] }, { chart: chart, values: [${PROD}] }]`,
      'env/own.yaml': 'portName: http\n',
    };
    const editor = await opened(name, files, picked);
    const { documentChanges } = await editor.request('textDocument/rename', {
      ...editor.at(name, place),
      newName: 'web',
    });
    expect(documentChanges.map(({ textDocument: { uri } }) => uri).sort()).toEqual(
      ['chart/templates/service.yaml', STAGING, DEFAULTS, 'env/own.yaml', 'sync.yaml'].map((each) => editor.uri(each)),
    );
  });
});

test("a rename names a use in a release's values that do not parse", async () => {
  const stacks = 'stacks: [{ chart: chart }, { chart: chart, values: [env/dev.yaml] }]';
  const broken = 'extraEnv:\n  - value: $(LOG_LEVEL)\n    name: "A\n';
  const editor = await opened(TEMPLATE, { ...FILES, '.mergelint.yaml': stacks, 'env/dev.yaml': broken });
  await editor.request('textDocument/rename', { ...editor.at(TEMPLATE, 'LOG_|LEVEL'), newName: 'LEVEL' });
  await eventually(() => editor.received('window/showMessageRequest')[0]?.message).toContain('env/dev.yaml:2');
});

test('a switch is saved with the values that the search had to start from, and no others', async () => {
  const editor = await opened(TEMPLATE, {
    'chart/Chart.yaml': CHART['chart/Chart.yaml'],
    [DEFAULTS]: 'debug: false\n',
    [PROD]: 'password: secret\ndb: { hosts: [a], unused: 1 }\nenabled: true\n',
    [TEMPLATE]:
      '{{- if ne (sha1sum (toJson (.Values.db).hosts)) (sha1sum `["a"]`) }}{{ fail "no hosts" }}{{ end }}\n' +
      deployment('env:\n  - name: A\n  {{- if .Values.debug }}\n  - name: A\n  {{- end }}'),
  });
  await eventually(() => editor.marks(TEMPLATE)).toContain('duplicate-when-enabled:17');
  const { edit } = await editor.action(TEMPLATE, 'name: |A', 'Save these values');
  expect(edit.documentChanges[1].edits[0].newText).toBe('db:\n  hosts:\n  - a\ndebug: true\n');
});

describe('a values file with no chart', () => {
  const FILE = 'env/deep/my-values.yaml';
  const pair = async (settings, choice) => {
    const editor = await opened(FILE, {
      ...CHART,
      [FILE]: CHART[PROD],
      ...(settings && { '.mergelint.yaml': settings }),
    });
    editor.answers['workspace/applyEdit'] = () => ({ applied: true });
    expect(await editor.status(FILE)).toMatchObject({ isUnpaired: true });
    expect(await editor.request('mergelint/charts', { uri: editor.uri(FILE) })).toEqual([
      { chart: 'chart', sharedKeys: 1 },
    ]);
    await editor.run({ command: 'mergelint.addStack', arguments: [{ uri: editor.uri(FILE), ...choice }] });
    return { editor, edit: editor.received('workspace/applyEdit')[0].edit };
  };

  test.each([
    'deploy: client-side',
    '# Only a comment',
    'stacks:\n',
    'stacks: []\n',
    'stacks: [{ chart: chart }]\n',
    'stacks:\r\n- chart: chart # first\r\ndeploy: client-side\r\n',
  ])('is added as a stack to %j', async (settings) => {
    const { editor, edit } = await pair(settings, { chart: 'chart' });
    await editor.apply(edit);
    await eventually(() => editor.marks(FILE)).toEqual(['duplicate-env:2']);
    expect(editor.marks('.mergelint.yaml')).toEqual([]);
  });

  test('gets a new settings file for a remote chart', async () => {
    const { edit } = await pair(undefined, {
      chart: 'redis',
      repository: 'https://charts.example.invalid',
      version: '1.0',
    });
    expect(edit.documentChanges[1].edits[0].newText).toBe(
      `stacks:\n- chart: redis\n  repository: https://charts.example.invalid\n  version: "1.0"\n  values:\n  - ${FILE}\n`,
    );
  });
});

test.each([
  ['a small chart comes with the first diagnostics', 0, true],
  ['a large chart follows them', 100_000, false],
])('an unread value of %s', async (_, length, isFirst) => {
  const padding = { 'chart/templates/_long.tpl': `{{/* ${'x'.repeat(length)} */}}` };
  const editor = await startEditor({ ...FILES, ...padding });
  await editor.open(STAGING);
  await editor.replace(STAGING, 'portName', 'portNmae');
  const first = editor
    .received('textDocument/publishDiagnostics')
    .find(({ uri, version }) => uri === editor.uri(STAGING) && version === 2);
  expect(first.diagnostics.some(({ code }) => code === 'unread-value')).toBe(isFirst);
  await eventually(() => editor.marks(STAGING)).toEqual(['unread-value:1']);
  expect((await editor.action(STAGING, 'port|Nmae', 'Rename to')).title).toContain('portName');
});
