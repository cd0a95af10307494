import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, normalize } from 'pathe';
import { onTestFinished } from 'vitest';

/** A folder with these files that lasts for one test. Its name has a space and an accent, as people's do. */
export function makeFolder(files = {}) {
  const root = normalize(realpathSync.native(mkdtempSync(join(tmpdir(), 'mergelint é '))));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, content] of Object.entries(files)) write(join(root, name), content);
  return root;
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export function git(root, ...args) {
  const settings = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'core.autocrlf=false'];
  return execFileSync('git', [...settings, ...args], { cwd: root, stdio: 'pipe' }).toString();
}

export function commitAll(root) {
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message', 'Change');
}
