// A small LSP client that plays the editor, against a server in this process or a spawned one.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { join } from 'pathe';
import { expect, onTestFinished } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { createConnection, createMessageConnection } from 'vscode-languageserver/node';
import { createHost } from '../../server/src/host/host';
import { serve } from '../../server/src/lsp/server';
import { makeFolder, write } from '../support/folder';

export const FULL_CLIENT = {
  textDocument: {
    publishDiagnostics: { tagSupport: { valueSet: [1, 2] }, relatedInformation: true, versionSupport: true },
    rename: { prepareSupport: true },
  },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: { documentChanges: true, resourceOperations: ['create'] },
    textDocumentContent: {},
  },
  window: { workDoneProgress: true, showDocument: { support: true } },
  experimental: { mergelint: { copy: true, showDiff: true, showPlaces: true, statusChanged: true } },
};

/** Waits for what background work brings about. */
export function eventually(read) {
  return expect.poll(read, { timeout: 20_000, interval: 20 });
}

/** Starts a server on a new folder that holds `files`. `initialize` overrides the parameters of that request. */
export async function startEditor(files = {}, options = {}) {
  const { root = makeFolder(files), capabilities = FULL_CLIENT, host = createHost(), program } = options;
  const connection = program ? spawnServer(program) : connectInProcess(host);
  const editor = new Editor(connection, root, options.settings ?? {});
  connection.listen();
  const folders = [{ uri: editor.uri(''), name: 'root' }];
  editor.initialized = await connection.sendRequest('initialize', {
    processId: null,
    rootUri: null,
    workspaceFolders: folders,
    capabilities,
    ...options.initialize,
  });
  options.prepare?.(editor);
  await connection.sendNotification('initialized', {});
  onTestFinished(async () => {
    await connection.sendRequest('shutdown');
    if (program) await connection.sendNotification('exit');
    expect(editor.received('window/logMessage').filter(({ type }) => type === 1)).toEqual([]);
  });
  return editor;
}

function connectInProcess(host) {
  const [toServer, toClient] = [new PassThrough(), new PassThrough()];
  serve(createConnection(toServer, toClient), host);
  return createMessageConnection(toClient, toServer);
}

function spawnServer(program) {
  const child = spawn(process.execPath, [program, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
  return createMessageConnection(child.stdout, child.stdin);
}

class Editor {
  messages = [];
  documents = new Map();
  /** How requests from the server are answered, by method. */
  answers = { 'workspace/configuration': ({ items }) => items.map(() => this.settings) };

  constructor(connection, root, settings) {
    Object.assign(this, { connection, root, settings });
    connection.onNotification((method, params) => void this.messages.push({ method, params }));
    connection.onUnhandledProgress((params) => this.messages.push({ method: '$/progress', params }));
    connection.onRequest((method, params) => {
      this.messages.push({ method, params });
      return this.answers[method]?.(params) ?? null;
    });
  }

  /** A name is a path in the folder, or a whole URI. */
  uri(name) {
    return /^[\w-]{2,}:/.test(name) ? name : pathToFileURL(join(this.root, name)).href;
  }

  received(method) {
    return this.messages.filter((message) => message.method === method).map(({ params }) => params);
  }

  publications(name) {
    return this.received('textDocument/publishDiagnostics').filter(({ uri }) => uri === this.uri(name));
  }

  diagnostics(name) {
    return this.publications(name).at(-1)?.diagnostics ?? [];
  }

  /** `code:line` for each finding now shown, with lines from 1. */
  marks(name) {
    return this.diagnostics(name).flatMap(({ code, range }) => (code ? `${code}:${range.start.line + 1}` : []));
  }

  text(name) {
    return this.documents.get(this.uri(name))?.getText() ?? readFileSync(join(this.root, name), 'utf8');
  }

  notify(method, params) {
    void this.connection.sendNotification(method, params);
  }

  request(method, params) {
    return this.connection.sendRequest(method, params);
  }

  /** Its answer comes after the diagnostics of all open files. */
  status(name) {
    return this.request('mergelint/status', { uri: this.uri(name) });
  }

  async open(name, text = this.text(name)) {
    const uri = this.uri(name);
    this.documents.set(uri, TextDocument.create(uri, 'yaml', 1, text));
    this.notify('textDocument/didOpen', { textDocument: { uri, languageId: 'yaml', version: 1, text } });
    await this.status(name);
  }

  close(name) {
    this.documents.delete(this.uri(name));
    this.notify('textDocument/didClose', { textDocument: { uri: this.uri(name) } });
  }

  save(name) {
    write(join(this.root, name), this.text(name));
    this.notify('textDocument/didSave', { textDocument: { uri: this.uri(name) } });
  }

  /** Sends one incremental change, and does not wait. */
  splice(name, start, end, text) {
    const document = this.documents.get(this.uri(name));
    const contentChanges = [{ range: { start: document.positionAt(start), end: document.positionAt(end) }, text }];
    TextDocument.update(document, contentChanges, document.version + 1);
    const textDocument = { uri: document.uri, version: document.version };
    this.notify('textDocument/didChange', { textDocument, contentChanges });
  }

  /** Replaces the last occurrence of a text. */
  async replace(name, old, text) {
    const start = this.text(name).lastIndexOf(old);
    expect(start).not.toBe(-1);
    this.splice(name, start, start + old.length, text);
    await this.status(name);
  }

  changedOnDisk(...names) {
    this.notify('workspace/didChangeWatchedFiles', {
      changes: names.map((name) => ({ uri: this.uri(name), type: 1 })),
    });
  }

  configure(settings) {
    this.settings = settings;
    this.notify('workspace/didChangeConfiguration', { settings: null });
  }

  /** The place of `|` in the last occurrence of a text, such as `name: |MODE`. */
  at(name, marked) {
    const document = this.documents.get(this.uri(name));
    const start = document.getText().lastIndexOf(marked.replace('|', ''));
    expect(start).not.toBe(-1);
    return { textDocument: { uri: document.uri }, position: document.positionAt(start + marked.indexOf('|')) };
  }

  async hover(name, marked) {
    return (await this.request('textDocument/hover', this.at(name, marked)))?.contents.value;
  }

  actions(name, marked, only) {
    const { textDocument, position } = this.at(name, marked);
    const range = { start: position, end: position };
    return this.request('textDocument/codeAction', { textDocument, range, context: { diagnostics: [], only } });
  }

  async action(name, marked, title) {
    const actions = await this.actions(name, marked);
    expect(actions.map((action) => action.title)).toContainEqual(expect.stringContaining(title));
    return actions.find((action) => action.title.includes(title));
  }

  run({ command, arguments: args }) {
    return this.request('workspace/executeCommand', { command, arguments: args });
  }

  /** Applies a workspace edit to buffers, opening files as an editor does. */
  async apply({ changes, documentChanges }) {
    const all = documentChanges?.map(({ textDocument, edits }) => [textDocument.uri, edits]) ?? Object.entries(changes);
    for (const [uri, edits] of all) {
      if (!this.documents.has(uri)) await this.open(uri, readFileSync(new URL(uri), 'utf8'));
      const document = this.documents.get(uri);
      this.splice(uri, 0, document.getText().length, TextDocument.applyEdits(document, edits));
      await this.status(uri);
    }
  }

  /** Reads a read-only document and opens it. */
  async preview(uri) {
    const { text } = await this.request('workspace/textDocumentContent', { uri });
    await this.open(uri, text);
    return text;
  }

  /** `name:line` of a location, with lines from 1. */
  describe({ uri, range }) {
    return `${uri.replace(`${this.uri('')}/`, '')}:${range.start.line + 1}`;
  }
}
