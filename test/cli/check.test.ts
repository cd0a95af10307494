import picocolors from 'picocolors';
import { describe, expect, test } from 'vitest';
import { BROKEN, chart, CLEAN, deployment, DUPLICATE, mergelint, project, TEMPLATE, VALUES_WITH_MODE } from './run';

test('text has the place, the code, both entries and a count', async () => {
  const { stdout, stderr, status } = await project({ 'api.yaml': DUPLICATE, 'pod.yaml': TEMPLATE }).run('check');
  expect(stdout.replace(/(?<=\] ).*/g, '...')).toBe(`api.yaml:13:21: warning[duplicate-env] ...
  11 |             - name: MODE
     |                     ---- The earlier entry is here.
  13 |             - name: MODE
     |                     ^^^^

pod.yaml:3:1: info[not-checked] ...

Checked 1 object in 1 file: 1 warning. Not checked: 1 not available.
`);
  expect([stderr, status]).toEqual(['', 1]);
});

test('JSON has the fields of the contract', async () => {
  const { run } = project({ ...chart('chart'), 'prod.yaml': VALUES_WITH_MODE, 'broken.yaml': BROKEN });
  const { findings, ...rest } = (await run('check chart broken.yaml -f prod.yaml --set a=b --format json')).json();
  expect(rest).toMatchObject({ version: 1, skipped: [{ file: 'broken.yaml', kind: 'broken' }] });
  expect(findings[1]).toMatchObject({
    code: 'duplicate-env',
    severity: 'warning',
    ...{ file: 'prod.yaml', line: 2, column: 11, endLine: 2, endColumn: 15 },
    ...{ resource: 'Deployment/release-name', list: 'spec.template.spec.containers[0].env', key: 'MODE' },
    related: [{ file: 'chart/templates/api.yaml', line: 11, column: 21, message: expect.any(String) }],
    when: { valuesFiles: ['prod.yaml'], set: ['a=…'] },
  });
  expect(findings[1].fixes[0]).toMatchObject({ safe: false, rollout: { command: expect.stringMatching(/^helm /) } });
});

test('standard input is checked, and a template that Helm names is given', async () => {
  const input = Buffer.from(`\uFEFF---\n# Source: api/templates/api.yaml\n${DUPLICATE}`, 'utf16le');
  const { findings } = (await project({ 'other.yaml': DUPLICATE }).run('check - --format json', { input })).json();
  expect(findings).toMatchObject([{ file: '<stdin>', line: 15, template: 'api/templates/api.yaml' }]);
});

test.each([
  [CLEAN, '', 0],
  [DUPLICATE, '', 1],
  [DUPLICATE, ' --fail-on error', 0],
  [DUPLICATE, ' --fail-on error --deploy server-side', 1],
  [DUPLICATE, ' --fail-on never', 0],
  [TEMPLATE, '', 0],
  [TEMPLATE, ' --strict', 2],
  [BROKEN, ' --fail-on never', 2],
  [`${DUPLICATE}---\n${BROKEN}`, '', 2],
])('exit status %#', async (text, flags, status) => {
  expect((await project({ 'api.yaml': text }).run(`check api.yaml${flags}`)).status).toBe(status);
});

test('what is broken is named also where its finding is off', async () => {
  const { run } = project({ 'pod.yaml': BROKEN, '.mergelint.yaml': 'rules: { not-checked: off }' });
  expect(await run('check')).toMatchObject({ status: 2, stdout: expect.stringMatching(/^pod.yaml:.*not valid YAML/) });
});

test('`exclude` hides a named file only with --force-exclude', async () => {
  const { run } = project({ 'old/api.yaml': DUPLICATE, '.mergelint.yaml': 'exclude: [old]' });
  expect((await run('check old/api.yaml')).status).toBe(1);
  expect((await run('check --force-exclude old/api.yaml')).status).toBe(0);
});

test.each([
  ['check missing.yaml', 'missing.yaml: there is no such file'],
  ['check --strikt', "unknown option '--strikt' (Did you mean --strict?)"],
  ['check --deploy helm', 'client-side, server-side, replace'],
  ['check --format', 'argument missing'],
  ['chek', "unknown command 'chek'"],
  ['check bad', 'bad/.mergelint.yaml:2: `deploy` must be one of'],
  ['check api.yaml --set a=b', 'the paths hold none'],
  ['check api.yaml --since HEAD', 'needs a git repository'],
  ['fix -', 'no standard input'],
  ['predict api.yaml', "missing required argument 'after'"],
])('`%s` gets one clear line', async (command, message) => {
  const { run } = project({ 'api.yaml': CLEAN, 'bad/a.yaml': CLEAN, 'bad/.mergelint.yaml': '\ndeploy: helm\n' });
  const { stdout, stderr, status } = await run(command);
  expect([stdout, status]).toEqual(['', 2]);
  expect(stderr).toMatch(/^mergelint: .*\n$/);
  expect(stderr).toContain(message);
});

test('help, the version and the language server', async () => {
  const { run } = project({});
  expect(await run('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('Examples:') });
  expect((await run('--version')).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect((await run('lsp --stdio --clientProcessId=12')).stdout).toBe('server started');
});

describe("a user's text", () => {
  const steering = deployment(['"A\\e[2J\\u202E\\x9B"=1', '"A\\e[2J\\u202E\\x9B"=2'], 'name: "\\e]0;x\\a"');
  const name = process.platform === 'win32' ? 'a\u202E.yaml' : 'a\u001B[2J\n.yaml';

  test.each(['text', 'json', 'sarif', 'github', 'junit'])('cannot steer a terminal in %s', async (format) => {
    const { stdout } = await mergelint(project({ [name]: steering }).folder, ['check', '--format', format]);
    expect(stdout).toContain('is set twice');
    expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\u202E]/u);
  });
});

test('colour changes no text', async () => {
  const { run } = project({ 'api.yaml': DUPLICATE });
  const { stdout } = await run('check', { colors: picocolors.createColors(true) });
  const plain = (await run('check')).stdout;
  expect(stdout).not.toBe(plain);
  expect(stdout.replace(/\p{Cc}\[\d+m/gu, '')).toBe(plain);
});
