#!/usr/bin/env node
// What @vscode/test-electron starts in place of desktop VS Code.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { VIEW_ROWS, withVsCode } from './code-server.mjs';

const TIME_LIMIT_MS = 480_000;

const flag = (name) => process.argv.find((argument) => argument.startsWith(`--${name}=`)).slice(name.length + 3);

process.exitCode = await withVsCode(
  {
    settings: { 'workbench.colorTheme': process.env.THEME },
    pageOptions: { permissions: ['clipboard-read', 'clipboard-write'] },
  },
  async ({ page, open }) => {
    let status;
    await page.exposeFunction('codeAutomationExit', (code) => (status = code));
    await page.exposeFunction('codeAutomationLog', (_level, args) => console.log(...args));
    const paths = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [name, flag(name)]);
    await open(process.argv[2], Object.fromEntries(paths));
    // No API reads the status bar, a quick pick, a tree or a notice, so the suite is told what the page shows.
    while (status === undefined && performance.now() < TIME_LIMIT_MS) {
      const textsOf = async (selector) => (await page.locator(selector).allInnerTexts()).map((text) => text.trim());
      const statusItems = await textsOf('.statusbar-item[id^="mergelint."]');
      const choices = await textsOf('.quick-input-list .monaco-list-row:visible');
      const notices = await textsOf('.notification-list-item-message');
      const rows = await textsOf(VIEW_ROWS);
      const peeked = await textsOf('.peekview-widget .peekview-title');
      writeFileSync(
        process.env.SCREEN_FILE,
        JSON.stringify({ statusItems: statusItems.sort(), choices, notices, rows, peeked }),
      );
      const wish = `${process.env.SCREEN_FILE}.picture`;
      if (existsSync(wish)) {
        await page.screenshot({ path: `${process.env.PICTURES}/${readFileSync(wish, 'utf8')}.png` });
        rmSync(wish);
      }
      await setTimeout(300);
    }
    return status ?? 1;
  },
);
