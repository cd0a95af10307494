// What a suite inside the extension host cannot see: the start of the extension, and a reload of the window.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VIEW_HEADER, VIEW_ROWS } from './code-server.mjs';

export async function checkStartAndReload({ page, open }, folder) {
  const command = async (typed, label = typed.replace('>', '')) => {
    // An explanation would keep the key to itself.
    await page.locator('.sidebar .title-label').click();
    await page.keyboard.press('F1');
    await page.locator('.quick-input-box input').fill(typed);
    await page.locator('.quick-input-list .monaco-list-row:visible', { hasText: label }).first().click();
  };
  const look = (name) => process.env.PICTURES && page.screenshot({ path: join(process.env.PICTURES, `${name}.png`) });
  const explain = async (code) => {
    await command('>mergelint: Explain an Error');
    await page.locator('.quick-input-box input[placeholder^="duplicate entries"]').fill(code);
    await page.keyboard.press('Enter');
  };
  const explanation = (code) =>
    page
      .frameLocator('iframe.webview:visible')
      .frameLocator('#active-frame')
      .getByRole('heading', { name: code })
      .waitFor();
  const render = page.locator('.view-line', { hasText: 'example.com/shop' });
  const stored = page.locator('.monaco-diff-editor .line-delete').first();

  const plain = `${folder}-plain`;
  cpSync(join(folder, 'duplicate-env.yaml'), join(plain, 'app.yaml'));
  await open(plain, {});
  await page.locator('#status\\.problems [aria-label*="Warnings: 1"]').waitFor();
  await look('plain-folder');
  console.log('ok: a folder of plain manifests is checked with no file open');

  const fixed = join(folder, 'duplicate-env.yaml');
  writeFileSync(fixed, readFileSync(fixed, 'utf8').replace(/ +- name: LOG_LEVEL\n.*\n/, ''));
  await open(folder, {});
  await page.getByRole('treeitem', { name: /^duplicate-env.yaml/ }).dblclick();
  await page.locator('.squiggly-warning').waitFor();
  await page
    .locator('.view-line span', { hasText: /^LOG_LEVEL$/ })
    .last()
    .click();
  await page.locator('.lightBulbWidget, .codicon-gutter-lightbulb').first().waitFor();
  await page.keyboard.press('Control+.');
  await page.locator('.monaco-list-row:visible', { hasText: 'Compare what is written' }).waitFor();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await stored.waitFor();
  await page.locator(VIEW_HEADER).click();
  await page.locator(VIEW_ROWS, { hasText: 'values-prod' }).hover();
  await page.locator(`${VIEW_ROWS}:hover`).getByLabel('Show the Render').click();
  await render.waitFor();
  await render.click();
  await explain('duplicate-env');
  await explanation('duplicate-env');
  await Promise.all([page.waitForEvent('load'), command('>Developer: Reload Window')]);
  await Promise.all([stored.waitFor(), render.waitFor(), explanation('duplicate-env')]);
  await look('reloaded');
  await command('>View: Close All Editors');
  await page.locator('.tab').first().waitFor({ state: 'detached' });
  await explain('unread-value');
  await explanation('unread-value');
  await command('>View: Close All Editors');
  console.log('ok: a deploy preview, a render and an explanation outlive a reload');
}
