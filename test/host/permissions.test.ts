import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import { DUPLICATE } from '../cli/run';
import { makeFolder } from '../support/folder';

const NOBODY = 65534;

/** Permissions do not bind root, so the command gives root up. It runs a copy, which any user can read. */
function runWithModes(files, modes, ...args) {
  const [folder, installed] = [makeFolder(files), makeFolder()];
  fs.cpSync('dist', installed, { recursive: true });
  // Not `spawn`'s own option, since Node itself may be installed where only root can reach it.
  const preload = join(installed, 'drop-root.cjs');
  fs.writeFileSync(preload, `if (process.getuid() === 0) { process.setgid(${NOBODY}); process.setuid(${NOBODY}); }`);
  for (const each of [folder, installed]) fs.chmodSync(each, 0o777);
  for (const [name, mode] of Object.entries(modes)) fs.chmodSync(join(folder, name), mode);
  const command = ['--require', preload, join(installed, 'mergelint.js'), ...args];
  const result = spawnSync(process.execPath, command, { cwd: folder, encoding: 'utf8' });
  for (const name of Object.keys(modes)) fs.chmodSync(join(folder, name), 0o700);
  return { ...result, folder };
}

function findings(files, modes) {
  const { stdout } = runWithModes(files, modes, 'check', '--format', 'json');
  return JSON.parse(stdout).findings.map(({ file, code }) => `${file} ${code}`);
}

describe.skipIf(process.platform === 'win32')('permissions', () => {
  test('a folder that cannot be read is reported, unless git ignores it', () => {
    const files = { '.gitignore': 'data/', 'data/a.yaml': DUPLICATE, 'closed/a.yaml': DUPLICATE };
    expect(findings(files, { data: 0o000, closed: 0o000 })).toEqual(['closed not-checked']);
  });

  test('a folder that can be listed, but not entered, is reported', () => {
    expect(findings({ 'closed/a.yaml': DUPLICATE }, { closed: 0o666 })).toEqual(['closed not-checked']);
  });

  test('a read-only file is left alone', () => {
    const { status, stderr, folder } = runWithModes({ 'a.yaml': DUPLICATE }, { 'a.yaml': 0o444 }, 'fix', '--unsafe');
    expect([status, stderr]).toEqual([2, 'mergelint: a.yaml: The file cannot be written (EACCES).\n']);
    expect(fs.readFileSync(join(folder, 'a.yaml'), 'utf8')).toBe(DUPLICATE);
  });
});
