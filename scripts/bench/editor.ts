import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver/node';
import { median } from './measure';

/** yaml-language-server as shipped, but for the schema catalogues that it would download. */
const settingsFor = (scope: string) => ({
  yaml: { validate: true, schemaStore: { enable: false }, kubernetesCRDStore: { enable: false } },
  mergelint: { scope },
});

/** A quick typist. */
const KEYSTROKE_GAP_MS = 50;

/** Starts a language server, opens a file in it and waits for its first diagnostics. */
export async function openIn(serverArgs: string[], file: string, folder = path.dirname(file), scope = 'openFiles') {
  const started = performance.now();
  const child = spawn(process.execPath, [...serverArgs, '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const uri = pathToFileURL(file).href;
  let version = 1;
  const filesHeardOf = new Set<string>();
  let onDiagnostics = () => {};
  const diagnostics = () => new Promise<void>((resolve) => (onDiagnostics = resolve));
  connection.onNotification('textDocument/publishDiagnostics', (sent) => {
    filesHeardOf.add(sent.uri);
    if (sent.uri === uri && (sent.version ?? version) === version) onDiagnostics();
  });
  connection.onRequest((method, params) =>
    method === 'workspace/configuration' ? params.items.map(({ section }) => settingsFor(scope)[section] ?? {}) : null,
  );
  connection.listen();
  const root = pathToFileURL(folder).href;
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: root,
    workspaceFolders: [{ uri: root, name: 'bench' }],
    capabilities: {
      workspace: { configuration: true },
      textDocument: { publishDiagnostics: { versionSupport: true } },
    },
  });
  const first = diagnostics();
  const text = fs.readFileSync(file, 'utf8');
  await connection.sendNotification('initialized', {});
  await connection.sendNotification('textDocument/didOpen', {
    textDocument: { uri, languageId: 'yaml', version, text },
  });
  await first;
  const startMs = performance.now() - started;

  /** Replaces a line, and times the diagnostics for the new version. */
  async function edit(line: number, replacement: string): Promise<number> {
    const range = { start: { line, character: 0 }, end: { line: line + 1, character: 0 } };
    const [answered, sent] = [diagnostics(), performance.now()];
    await connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version: ++version },
      contentChanges: [{ range, text: `${replacement}\n` }],
    });
    await answered;
    return performance.now() - sent;
  }

  const lines = text.split(/\r?\n/);
  return {
    startMs,
    lines,
    filesHeardOf,
    async hover(line: number): Promise<number> {
      const sent = performance.now();
      const position = { line, character: lines[line].length };
      if (!(await connection.sendRequest('textDocument/hover', { textDocument: { uri }, position })))
        throw new Error(`Line ${line} of ${file} has no hover.`);
      return performance.now() - sent;
    },
    /** The median time of some edits, each of which gives the line a text that it never had. */
    async type(line: number, count: number, gapMs = KEYSTROKE_GAP_MS): Promise<number> {
      const times = [];
      while (times.length < count) {
        if (gapMs > 0) await setTimeout(gapMs);
        times.push(await edit(line, `${lines[line]}${version}`));
      }
      return median(times);
    },
    residentMegabytes: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024,
    close() {
      connection.dispose();
      child.kill();
    },
  };
}
