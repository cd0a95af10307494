// Takes the pictures in docs/images, in real VS Code on a copy of examples/. Run `npm run package` first.
// Usage: CODE_SERVER_PREFIX=PREFIX node scripts/screenshots.mjs
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { VIEW_HEADER, VIEW_ROWS, withVsCode } from '../test/editors/code-server.mjs';
import { makeWorkspace } from '../test/editors/workspace.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const [WIDTH, LINE] = [1040, 19];
const settings = {
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.activityBar.location': 'hidden',
  'workbench.reduceMotion': 'on',
  'breadcrumbs.enabled': false,
  'editor.hover.above': false,
  'editor.cursorBlinking': 'solid',
  'editor.stickyScroll.enabled': false,
  'editor.scrollBeyondLastLine': false,
  'editor.occurrencesHighlight': 'off',
  'diffEditor.useInlineViewWhenSpaceIsLimited': false,
};
const pageOptions = { viewport: { width: WIDTH, height: 900 }, deviceScaleFactor: 1.5 };

/** Two Applications of the example chart, which is served on loopback and downloaded. */
async function makeRemoteWorkspace(remote) {
  const archive = execFileSync('tar', ['czf', '-', 'chart'], { cwd: folder });
  const index = JSON.stringify({ entries: { shop: [{ version: '1.0.0', urls: ['shop.tgz'] }] } });
  const server = createServer(({ url }, response) => response.end(url === '/index.yaml' ? index : archive));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const application = (name) => {
    const chart = { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.0.0' };
    const sources = [{ ...chart, helm: { valueFiles: [`$here/env/${name}.yaml`] } }, { ref: 'here' }];
    return `---\n${stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: `shop-${name}` }, spec: { sources } })}`;
  };
  mkdirSync(join(remote, 'env'), { recursive: true });
  writeFileSync(join(remote, 'apps.yaml'), application('prod') + application('staging'));
  writeFileSync(join(remote, 'env/prod.yaml'), `port: 9090\n${readFileSync(join(folder, 'chart/values-prod.yaml'))}`);
  writeFileSync(join(remote, 'env/staging.yaml'), 'logLevel: debug\n');
  const mirror = `https://charts.example.com=http://127.0.0.1:${server.address().port}`;
  const command = [join(root, 'dist/mergelint.js'), 'fetch', '--only-allowed-hosts', '--mirror', mirror];
  await promisify(execFile)(process.execPath, command, { cwd: remote });
  server.close();
  return remote;
}

const folder = makeWorkspace(mkdtempSync(join(tmpdir(), 'mergelint-pictures-')));
process.env.MERGELINT_CACHE = `${folder}-cache`;
await withVsCode({ vsix: join(root, 'mergelint.vsix'), settings, pageOptions }, async ({ page, open }) => {
  const { keyboard, mouse } = page;
  const warning = page.locator('.squiggly-warning');
  const row = (text) => page.locator('.monaco-list-row:visible', { hasText: text }).first();
  const save = async (name, top, bottom) => {
    await setTimeout(1500);
    const clip = { x: 0, y: top, width: WIDTH, height: bottom - top };
    await page.screenshot({ path: join(root, 'docs/images', `${name}.png`), clip });
  };
  const bottomOf = async (locator) => {
    const { y, height } = await locator.boundingBox();
    return y + height;
  };
  const pick = async (typed, label) => {
    await keyboard.press('F1');
    await page.locator('.quick-input-box input').fill(typed);
    await row(label).click();
  };
  const openFixes = async (label) => {
    await warning.waitFor();
    const { x, y } = await warning.boundingBox();
    await mouse.click(x + 10, y + 8);
    await mouse.move(WIDTH - 50, 100);
    await setTimeout(2000);
    await keyboard.press('Control+.');
    await row(label).waitFor();
  };

  await open(folder, { openFile: join(folder, 'duplicate-env.yaml') });
  await warning.waitFor();
  await page.locator('#status\\.problems').waitFor();
  await keyboard.press('Control+b');
  await setTimeout(5000);
  const { x, y } = await warning.boundingBox();
  await mouse.move(x + 10, y + 8, { steps: 4 });
  const hover = page.locator('.monaco-hover:visible', { hasText: 'Refuses the object' });
  await hover.waitFor();
  await setTimeout(1500);
  await save('hover', y - 8 * LINE, (await bottomOf(hover)) + 12);

  await mouse.move(WIDTH - 50, 100);
  await page.setViewportSize({ width: WIDTH, height: 760 });
  await openFixes('Suppress');
  await save('quick-fix', y - 8 * LINE, (await bottomOf(row('Suppress'))) + 16);

  await keyboard.press('Enter');
  await page.locator('.notification-toast', { hasText: 'Save the file' }).waitFor();
  await pick('>Notifications: Clear All', 'Clear All');
  await openFixes('Compare');
  await keyboard.press('Enter');
  const lost = page.locator('.monaco-diff-editor .line-delete').last();
  await lost.waitFor();
  await save('deploy-preview', 35, (await bottomOf(lost)) + 24);

  await pick('>View: Close Editor', 'View: Close Editor');
  await pick('>File: Revert File', 'Revert File');
  await pick('chart/values-prod.yaml', 'values-prod.yaml');
  await page.locator('.editor-actions').getByLabel('Show Rendered Chart').click();
  await warning.nth(1).waitFor();
  await mouse.move(WIDTH / 4, 500);
  await save('chart-preview', 35, 760);

  const remote = await makeRemoteWorkspace(`${folder}-remote`);
  await open(remote, { openFile: join(remote, 'env/prod.yaml') });
  await warning.waitFor();
  if (!(await page.locator('.part.sidebar').isVisible())) await keyboard.press('Control+b');
  await page.locator(VIEW_HEADER).click();
  await page.locator(VIEW_ROWS, { hasText: '1 warning' }).waitFor();
  await page
    .locator('.view-line span', { hasText: /^port$/ })
    .last()
    .hover();
  const value = page.locator('.monaco-hover:visible', { hasText: 'Default' });
  await value.waitFor();
  await save('value-hover', 35, (await bottomOf(value)) + 16);

  await page.setViewportSize({ width: WIDTH, height: 420 });
  await page.locator('.pane-header').first().click();
  await openFixes('Move this value');
  await save('deployments', 35, 420);
  // The walkthrough's copy is part of the extension, so it is smaller.
  const clip = { x: 0, y: 35, width: WIDTH, height: 385 };
  await page.screenshot({ path: join(root, 'media/walkthrough/deployments.png'), clip, scale: 'css' });
  rmSync(remote, { recursive: true, force: true });
});
for (const each of [folder, process.env.MERGELINT_CACHE]) rmSync(each, { recursive: true, force: true });
