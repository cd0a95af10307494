// Real VS Code for tests and screenshots: a throw-away code-server on loopback, in headless Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const VIEW_HEADER = '.pane-header[aria-label^="Deployments"]';
export const VIEW_ROWS = `.pane:has(${VIEW_HEADER}) .monaco-list-row`;

const QUIET_SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'json.schemaDownload.enable': false,
  'remote.autoForwardPorts': false,
  'git.enabled': false,
  'chat.disableAIFeatures': true,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
};

/**
 * Calls `use({ page, open })`, then stops the editor. `open(folder, payload)` loads the workbench; `payload` maps
 * `openFile`, `extensionDevelopmentPath` or `extensionTestsPath` to a path.
 */
export async function withVsCode({ vsix, settings, pageOptions }, use) {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!executablePath) throw new Error('chromium is not on PATH.');

  const home = mkdtempSync(join(tmpdir(), 'mergelint-editor-'));
  mkdirSync(join(home, 'data/User'), { recursive: true });
  writeFileSync(join(home, 'data/User/settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  if (vsix) installExtension(vsix, home);
  const { node, base, env } = commandFor(home);
  const flags = ['--bind-addr', '127.0.0.1:0', '--auth', 'none', '--disable-proxy'];
  if (!settings?.['security.workspace.trust.enabled']) flags.push('--disable-workspace-trust');
  const server = spawn(node, [...base, ...flags], { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(server, 'exit');
  const stopServer = () =>
    server.exitCode === null && server.signalCode === null && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', stopServer);
  let browser;
  try {
    const host = await addressOf(server);
    const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    browser = await chromium.launch({ executablePath, args });
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...pageOptions });
    page.setDefaultTimeout(120_000);
    const open = (folder, payload) => {
      const pairs = Object.entries(payload).map(([key, path]) => [
        key,
        `vscode-remote://${host}${pathToFileURL(path).pathname}`,
      ]);
      return page.goto(`http://${host}/?${new URLSearchParams({ folder, payload: JSON.stringify(pairs) })}`);
    };
    return await use({ page, open });
  } finally {
    await browser?.close();
    stopServer();
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Gives the folder that it was unpacked to. */
export function installExtension(vsix, home) {
  const { node, base, env } = commandFor(home);
  execFileSync(node, [...base, '--install-extension', resolve(vsix)], { env, stdio: 'pipe' });
  const folder = join(home, 'extensions');
  return join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('mergelint.')),
  );
}

/** bin/code-server takes `node` from PATH and splits its arguments at spaces, so its entry point is called instead. */
function commandFor(home) {
  const prefix = process.env.CODE_SERVER_PREFIX;
  if (!prefix) throw new Error('Set CODE_SERVER_PREFIX to the conda prefix that holds code-server.');
  const base = [
    resolve(prefix, 'share/code-server/out/node/entry.js'),
    ...['--config', join(home, 'config.yaml'), '--user-data-dir', join(home, 'data')],
    ...['--extensions-dir', join(home, 'extensions'), '--disable-telemetry', '--disable-update-check'],
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  // The first would hand the request to an editor that is already open.
  delete env.VSCODE_IPC_HOOK_CLI;
  delete env.PORT;
  return { node: resolve(prefix, 'bin/node'), base, env };
}

function addressOf(server) {
  return new Promise((found, fail) => {
    let log = '';
    server.once('exit', () => fail(new Error(`code-server did not start:\n${log}`)));
    server.stderr.on('data', (chunk) => (log += chunk));
    server.stdout.on('data', (chunk) => {
      const match = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec((log += chunk));
      if (match) found(match[1]);
    });
  });
}
