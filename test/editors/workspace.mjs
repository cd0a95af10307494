import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Fills a folder with the examples and an app in two files, all committed. */
export function makeWorkspace(folder) {
  for (const source of ['../../examples', 'fixtures']) {
    cpSync(fileURLToPath(new URL(source, import.meta.url)), folder, { recursive: true });
  }
  const git = (...args) => execFileSync('git', args, { cwd: folder });
  git('init', '--quiet');
  git('add', '--all');
  git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message', 'Examples');
  return folder;
}
