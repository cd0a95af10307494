import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN, CLEAN, deployment, DUPLICATE, project } from './run';

test('an unsafe fix is left, with a hint', async () => {
  const { run, read } = project({ 'api.yaml': DUPLICATE });
  const { stdout, status } = await run('fix');
  expect(stdout).toMatch(/warning\[duplicate-env\][^]*--unsafe[^]*Changed nothing\. Checked 1 object/);
  expect([read('api.yaml'), status]).toEqual([DUPLICATE, 1]);
});

test('--unsafe applies it, and gives its rollout step', async () => {
  const { run, read } = project({ 'api.yaml': DUPLICATE });
  const { stdout, status } = await run('fix --unsafe');
  expect(stdout).toContain('`kubectl apply --server-side --force-conflicts -f api.yaml`');
  expect(stdout).toContain('Applied 1 fix to 1 file. Checked 1 object in 1 file: no findings.');
  expect([read('api.yaml'), status]).toEqual([CLEAN, 0]);
});

test('it is safe under server-side apply, and the encoding and line ends stay', async () => {
  const saved = (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  const { run, folder } = project({ 'api.yaml': saved(DUPLICATE) });
  expect((await run('fix --deploy server-side')).stdout).not.toContain('unsafe');
  expect(readFileSync(`${folder}/api.yaml`)).toEqual(saved(CLEAN));
});

test.each([
  ['a small change', DUPLICATE, CLEAN],
  ['CRLF', DUPLICATE.replaceAll('\n', '\r\n'), CLEAN.replaceAll('\n', '\r\n')],
  ['a huge change', deployment(Array(1200).fill('MODE=safe')).trimEnd(), CLEAN.trimEnd()],
])('--diff writes nothing, and git can apply it: %s', async (_, before, after) => {
  const { run, read, folder } = project({ 'my api.yaml': before });
  const { stdout, stderr, status } = await run('fix --unsafe --diff');
  expect([read('my api.yaml'), status]).toEqual([before, 1]);
  expect(stderr).toContain('--force-conflicts');
  execFileSync('git', ['-c', 'core.autocrlf=false', 'apply', '--whitespace=nowarn'], { cwd: folder, input: stdout });
  expect(read('my api.yaml')).toBe(after);
  expect(await run('fix --unsafe --diff')).toMatchObject({ stdout: '', status: 0 });
});

test('a broken file gives 2, and the others are still fixed', async () => {
  const { run, read } = project({ 'api.yaml': DUPLICATE, 'pod.yaml': BROKEN });
  expect([(await run('fix --unsafe')).status, read('api.yaml')]).toEqual([2, CLEAN]);
});

test('a file that cannot be written back is named, and its finding remains', async () => {
  const { run } = project({ 'api.yaml': Buffer.from(`# caf\u00E9\n${DUPLICATE}`, 'latin1') });
  const { stdout, stderr, status } = await run('fix --unsafe');
  expect(stderr).toMatch(/^mergelint: api.yaml: .*not valid UTF-8/);
  expect(stdout).toContain('Changed nothing. Checked 1 object in 1 file: 1 warning.');
  expect(status).toBe(2);
});
