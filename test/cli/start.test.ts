import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { project } from './run';

/** A copy of the built program that has never run. */
function installation() {
  const { folder } = project({});
  cpSync('dist', folder, { recursive: true, filter: (path) => !path.includes('.cache') });
  const run = (...args: string[]) => {
    const { stdout, stderr, status } = spawnSync(process.execPath, [join(folder, 'mergelint.js'), ...args]);
    return { output: `${stdout}${stderr}`.trim(), status };
  };
  return { folder, run, cache: join(folder, 'cli.js.cache') };
}

const WORKS = { output: version, status: 0 };

test('compiled code is written once, and then used', () => {
  const { run, cache } = installation();
  expect(run('--version')).toEqual(WORKS);
  const written = statSync(cache).mtimeMs;
  expect(run('--version')).toEqual(WORKS);
  expect(statSync(cache).mtimeMs).toBe(written);
});

test('a new version of the same length does not run the old code', () => {
  const { folder, run } = installation();
  run('--version');
  const [bundle, other] = [join(folder, 'cli.js'), version.replace(/\d/g, '9')];
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replaceAll(`"${version}"`, `"${other}"`));
  expect(run('--version').output).toBe(other);
});

test.each([0, 10, 40, 5000])('a cache that is cut off after %d bytes is made again', (length) => {
  const { run, cache } = installation();
  run('--version');
  writeFileSync(cache, readFileSync(cache).subarray(0, length));
  expect(run('--version')).toEqual(WORKS);
  expect(statSync(cache).size).toBeGreaterThan(5000);
});

test('a cache that cannot be written is done without', () => {
  const { folder, run, cache } = installation();
  mkdirSync(cache);
  const before = readdirSync(folder);
  expect(run('--version')).toEqual(WORKS);
  expect(readdirSync(folder)).toEqual(before);
});

test('`lsp` has its help, and refuses an unknown flag', () => {
  const { run } = installation();
  expect(run('lsp', '--help').output).toContain('run the language server');
  expect(run('lsp', '--socket=1')).toEqual({ output: "mergelint: unknown option '--socket=1'", status: 2 });
});
