// Builds, and first installs the build tools where they are missing: npm leaves them out of a global install from git,
// and pre-commit never runs `build`. It prints nothing on standard output, where `npm pack` names its tarball.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { name: packageName, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (Object.keys(devDependencies).some((name) => !existsSync(join(root, 'node_modules', name)))) {
  // The flags undo what an outer npm passes down in the environment. A shell finds npm on Windows too.
  const flags = '--include=dev --global=false --location=project --dry-run=false --ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(`npm ci ${flags}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import('./build.mjs');
undoLinkToTemporaryClone();

/**
 * In `npm install -g GIT_URL`, npm passes `-g` on to the install that it runs in its temporary clone. That links the
 * global folder to the clone, and the package is then unpacked through the link and deleted with the clone.
 */
function undoLinkToTemporaryClone() {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !basename(root).startsWith('git-clone')) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', packageName);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
