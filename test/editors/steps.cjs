// What the suites in VS Code's extension host do as a user.
/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads a suite as CommonJS. */
/* global require, module */
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { commands, languages, Range, Uri, window, workspace } = require('vscode');

const WAIT_MS = 90_000;

const uriOf = (name) => Uri.joinPath(workspace.workspaceFolders[0].uri, name);
const codesOf = (uri) => languages.getDiagnostics(uri).flatMap(({ code }) => code?.value ?? []);
const screen = () => JSON.parse(readFileSync(process.env.SCREEN_FILE, 'utf8'));

/** Repeats a check until it passes, and gives its result. */
async function eventually(check) {
  for (const started = performance.now(); ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() - started > WAIT_MS) throw error;
    }
  }
}

/** Shows a file, and gives the place of the last occurrence of a word. */
async function show(name, word) {
  const editor = await window.showTextDocument(uriOf(name), { viewColumn: 1, preview: false });
  const { document } = editor;
  const start = document.getText().lastIndexOf(word);
  const range = new Range(document.positionAt(start), document.positionAt(start + word.length));
  return { editor, document, uri: document.uri, range };
}

async function runAction({ uri, range }, title) {
  const action = await eventually(async () => {
    const actions = await commands.executeCommand('vscode.executeCodeActionProvider', uri, range);
    return actions.find((each) => each.title.includes(title)) ?? assert.fail(`no action "${title}"`);
  });
  if (action.edit) assert.ok(await workspace.applyEdit(action.edit));
  if (action.command) await commands.executeCommand(action.command.command, ...action.command.arguments);
}

/** Serves the workspace's chart as a repository on loopback, and gives its host. */
async function serveExampleChart() {
  const archive = execFileSync('tar', ['czf', '-', 'chart'], { cwd: uriOf('').fsPath });
  const index = JSON.stringify({ entries: { example: [{ version: '1.0.0', urls: ['example.tgz'] }] } });
  const server = createServer(({ url }, response) => response.end(url === '/index.yaml' ? index : archive));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/** Runs a command that opens a quick pick, and takes the item with a label. */
async function choose(command, label, whileOpen) {
  const done = commands.executeCommand(command);
  const index = await eventually(() => {
    const found = screen().choices.findIndex((choice) => choice.startsWith(label));
    return found < 0 ? assert.fail(`no choice "${label}"`) : found;
  });
  await whileOpen?.();
  for (let step = 0; step < index; step++) await commands.executeCommand('workbench.action.quickOpenSelectNext');
  await commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
  await done;
}

/** With `PICTURES` set to a folder, has the window photographed. */
async function look(name) {
  if (!process.env.PICTURES) return;
  await sleep(2000);
  writeFileSync(`${process.env.SCREEN_FILE}.picture`, name);
  await eventually(() => assert.ok(!existsSync(`${process.env.SCREEN_FILE}.picture`)));
}

module.exports = { choose, codesOf, eventually, look, runAction, screen, serveExampleChart, show, uriOf };
