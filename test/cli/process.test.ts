import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { shopApplication, shopChart } from '../support/remote';
import { serveSources } from '../support/sources';
import { deployment, DUPLICATE, project } from './run';

// These run the bundle, which `npm test` builds first.
const BUNDLE = resolve('dist/mergelint.js');
const MANY_FINDINGS = deployment(Array(2000).fill('A=b'));

function run(args: string[], input: string | Buffer, env = {}) {
  const environment = { ...process.env, NO_COLOR: '', FORCE_COLOR: '', ...env };
  return spawnSync(process.execPath, [BUNDLE, ...args], {
    input,
    env: environment,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
}

test('a pipe gets all of the output, with no colour and no progress', () => {
  const { stdout, stderr, status } = run(['check', '-'], MANY_FINDINGS);
  expect(stdout).toMatch(/1,999 warnings\.\n$/);
  expect([stdout.includes('\u001B'), stderr, status]).toEqual([false, '', 1]);
});

test.each([
  [{ FORCE_COLOR: '1' }, true],
  [{ FORCE_COLOR: '0' }, false],
  [{ FORCE_COLOR: '1', NO_COLOR: '1' }, false],
])('colour with %j', (env, isColored) => {
  expect(run(['check', '-'], DUPLICATE, env).stdout.includes('\u001B')).toBe(isColored);
});

test('a closed pipe is met with silence', async () => {
  const child = spawn(process.execPath, [BUNDLE, 'check', project({ 'a.yaml': MANY_FINDINGS }).folder]);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect([stderr.join(''), status]).toEqual(['', 1]);
});

test('a file past the limit of tokens is reported, and others are still checked', () => {
  const documents = Array(1700).fill(`apiVersion: v1\nkind: A\na: [${'1,'.repeat(3000)}1]\n`);
  const { folder } = project({ 'a.yaml': documents.join('---\n'), 'b.yaml': DUPLICATE });
  const { stdout, status } = run(['check', folder], '');
  expect([stdout.match(/duplicate-env|limit of \d+ million tokens/g), status]).toEqual([
    ['duplicate-env', 'limit of 15 million tokens'],
    2,
  ]);
});

test('standard input has the size limit of a file', () => {
  const { stderr, status } = run(['check', '-'], Buffer.alloc(33 * 1024 * 1024, ' '));
  expect([stderr, status]).toEqual(['mergelint: Standard input is larger than the limit of 32 MB.\n', 2]);
});

test.skipIf(process.platform === 'win32')("the action's script takes its inputs as text", () => {
  const { steps } = parse(readFileSync('action.yml', 'utf8')).runs;
  expect(steps.map((step) => step.run).join()).not.toContain('${{');
  const name = '-$(exit 7) a.yaml';
  const { folder, read } = project({ [name]: DUPLICATE, 'other.yaml': DUPLICATE });
  const inputs = {
    INPUT_PATHS: `${name}\n`,
    INPUT_FAIL_ON: 'error',
    INPUT_DEPLOY: 'server-side',
    INPUT_SARIF_FILE: 'a.sarif',
  };
  const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: resolve('.'), ...inputs };
  const { stdout, status } = spawnSync('bash', ['-e', '-c', steps.at(-1).run], { cwd: folder, env, encoding: 'utf8' });
  expect([stdout.match(/^::error file=[^,]*/gm), status]).toEqual([[`::error file=${name}`], 1]);
  expect(JSON.parse(read('a.sarif')).runs[0].results).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')('the action fails when its SARIF file cannot be written', () => {
  const script = parse(readFileSync('action.yml', 'utf8')).runs.steps.at(-1).run;
  const { folder } = project({ 'a.yaml': DUPLICATE });
  const runAction = (INPUT_SARIF_FILE) => {
    const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: resolve('.'), INPUT_FAIL_ON: 'never', INPUT_SARIF_FILE };
    const { stdout, status } = spawnSync('bash', ['-e', '-c', script], { cwd: folder, env, encoding: 'utf8' });
    return [stdout.includes('::warning'), status];
  };
  expect(runAction('a.sarif')).toEqual([true, 0]);
  expect(runAction('missing/a.sarif')).toEqual([true, 1]);
});

test.skipIf(process.platform === 'win32')('the action downloads into the folder that it caches', async () => {
  const { steps } = parse(readFileSync('action.yml', 'utf8')).runs;
  const server = await serveSources({ charts: [shopChart('1.0.0', ['A'])] });
  const { folder } = project({ 'shop.yaml': shopApplication(server.helm, '1.0.0', ['A']) });
  const RUNNER_TEMP = project({}).folder;
  const inputs = { INPUT_FAIL_ON: 'never', INPUT_FETCH: 'true', MERGELINT_ALLOW_HOSTS: server.host };
  const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: resolve('.'), RUNNER_TEMP, ...inputs };
  const { stdout } = await promisify(execFile)('bash', ['-e', '-c', steps.at(-1).run], { cwd: folder, env });
  expect(stdout).toContain('::warning file=shop.yaml,line=13,');
  const [kept] = readdirSync(RUNNER_TEMP);
  expect(steps.find(({ uses }) => uses).with.path).toContain(`format('{0}/${kept}', runner.temp)`);
});

test('`lsp` has its help, and refuses an unknown flag', () => {
  expect(run(['lsp', '--help'], '').stdout).toContain('run the language server');
  expect(run(['lsp', '--socket=1'], '')).toMatchObject({
    stderr: "mergelint: unknown option '--socket=1'\n",
    status: 2,
  });
});
