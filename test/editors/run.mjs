// Tests mergelint.vsix, as it is shipped, in VS Code and in Neovim.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { globbySync } from 'globby';
import { installExtension, withVsCode } from './code-server.mjs';
import { checkExtensionPage } from './extension-page.mjs';
import { checkStartAndReload } from './reload.mjs';
import { makeWorkspace } from './workspace.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const vsix = here('../../mergelint.vsix');
const scratch = mkdtempSync(join(tmpdir(), 'mergelint-editors-'));

try {
  assert.ok(statSync(vsix).size < 1_000_000, 'The .vsix must stay under 1 MB.');
  const extension = installExtension(vsix, join(scratch, 'home'));
  const shipped =
    /^(package\.json|readme\.md|license\.txt|dist\/[\w/-]+\.(js|json|txt)|(media|schemas|syntaxes)\/.+)$/i;
  assert.deepEqual(
    globbySync('**', { cwd: extension }).filter((name) => !shipped.test(name)),
    [],
  );

  execFileSync(
    'nvim',
    ['--clean', '-n', '--headless', '-l', here('neovim.lua'), join(extension, 'dist/mergelint.js')],
    {
      cwd: makeWorkspace(join(scratch, 'neovim')),
      stdio: 'inherit',
    },
  );

  await withVsCode({ vsix, settings: { 'workbench.colorTheme': process.env.THEME } }, async (editor) => {
    await checkStartAndReload(editor, makeWorkspace(join(scratch, 'window')));
    await checkExtensionPage(editor.page);
  });

  await runTests({
    vscodeExecutablePath: here('code-shim.mjs'),
    launchArgs: [makeWorkspace(join(scratch, 'vscode'))],
    extensionDevelopmentPath: extension,
    extensionTestsPath: here('vscode.cjs'),
    extensionTestsEnv: { SCREEN_FILE: join(scratch, 'screen.json'), MERGELINT_CACHE: join(scratch, 'cache') },
  });
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
