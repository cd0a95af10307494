// Builds, and first installs the build tools where they are missing: npm leaves them out of a global install from git,
// and pre-commit never runs `build`. It prints nothing on standard output, where `npm pack` names its tarball.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (Object.keys(devDependencies).some((name) => !existsSync(join(root, 'node_modules', name)))) {
  // The flags undo what an outer npm passes down in the environment. A shell finds npm on Windows too.
  const flags = '--include=dev --global=false --location=project --dry-run=false --ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(`npm ci ${flags}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import('./build.mjs');
