import {
  createConnection,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
  type TextDocumentIdentifier,
} from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { version } from '../../../package.json';
import { createHost } from '../host/host';
import { explain } from '../rules/explain/explain';
import { listDeploymentRows } from '../ide/deployments';
import { Downloads } from '../ide/downloads';
import { hoverAt } from '../ide/hover';
import { listChartsFor, mayBePaired } from '../ide/pair-values';
import { Session } from '../ide/session/session';
import { describeStatus } from '../ide/status';
import type { Host } from '../base/host';
import { Buffers } from './buffers';
import { clientOf, type Client } from './client';
import { ACTION_KINDS, codeActions } from './code-actions';
import { executeCommand } from './commands';
import { Diagnostics } from './diagnostics';
import { createDownloadWindow } from './download-window';
import { answer, rangeOf, type Editor } from './editor';
import { logFault } from './messages';
import { Previews } from './previews';
import { createProgress } from './progress';
import { Method, PREVIEW_SCHEME, ServerCommand } from './protocol';
import { tellHeldRollout } from './rollout-notice';
import { serveSymbols } from './symbols';
import { Uris } from './uris';
import { followWorkspace } from './workspace';

/** Serves one editor on standard input and output, until it says `exit`. */
export function startServer(): void {
  serve(createConnection(process.stdin, process.stdout), createHost());
}

export function serve(connection: Connection, host: Host): void {
  connection.onInitialize((params) => {
    const isTrusted = params.initializationOptions?.untrusted !== true;
    const previews = new Previews();
    const editor = createEditor(connection, host, params, previews, isTrusted);
    followDocuments(editor, previews);
    serveRequests(editor, previews);
    connection.onInitialized(() => {
      const limits = isTrusted
        ? ''
        : ' The workspace is not trusted, so it runs neither git nor kustomize, and downloads nothing.';
      connection.console.info(`mergelint ${version} on Node ${process.versions.node}.${limits}`);
      followWorkspace(editor, params.initializationOptions);
    });
    connection.onShutdown(() => {
      editor.session.dispose();
      editor.downloads.dispose();
    });
    return { capabilities: capabilitiesFor(editor.client), serverInfo: { name: 'mergelint', version } };
  });
  connection.listen();
}

function withoutPrograms(host: Host): Host {
  return { ...host, run: async () => undefined, runOnCopy: async () => undefined };
}

function createEditor(
  connection: Connection,
  host: Host,
  params: InitializeParams,
  previews: Previews,
  isTrusted: boolean,
): Editor {
  const client = clientOf(params.capabilities);
  const uris = new Uris(host.workingFolder);
  const root = params.rootUri ?? (params.rootPath && URI.file(params.rootPath).toString());
  uris.setFolders(params.workspaceFolders?.map(({ uri }) => uri) ?? (root ? [root] : []));
  const diagnostics = new Diagnostics();
  const session = new Session(isTrusted ? host : withoutPrograms(host), {
    publish: (file, findings) => diagnostics.publish(editor, file, findings),
    progress: createProgress(connection),
    settled() {
      previews.renewSoon(editor);
      downloads.settled();
      if (client.statusChanged) void connection.sendNotification(Method.statusChanged);
    },
    failed: (error) => logFault(connection, error),
  });
  const downloads: Downloads = new Downloads(session, createDownloadWindow(connection), isTrusted);
  const editor: Editor = {
    connection,
    client,
    isTrusted,
    uris,
    buffers: new Buffers(),
    session,
    downloads,
    heldRollouts: new Map(),
  };
  return editor;
}

function capabilitiesFor(client: Client): ServerCapabilities {
  return {
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    hoverProvider: true,
    codeActionProvider: { codeActionKinds: ACTION_KINDS },
    renameProvider: client.preparesRename ? { prepareProvider: true } : true,
    definitionProvider: true,
    referencesProvider: true,
    documentHighlightProvider: true,
    executeCommandProvider: { commands: Object.values(ServerCommand) },
    workspace: {
      workspaceFolders: { supported: true, changeNotifications: true },
      textDocumentContent: { schemes: [PREVIEW_SCHEME] },
    },
  };
}

function followDocuments(editor: Editor, previews: Previews): void {
  const { connection, uris, buffers, session } = editor;
  connection.onDidOpenTextDocument(({ textDocument }) => {
    const file = uris.open(textDocument.uri);
    if (file === undefined) return previews.synced(editor, textDocument.uri);
    buffers.open(file, textDocument);
    session.setText(file, buffers.textOf(file));
  });
  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
    const file = uris.pathOf(uri);
    if (file === undefined) return previews.synced(editor, uri);
    buffers.change(file, contentChanges, version);
    session.setText(file, buffers.textOf(file));
  });
  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => {
    const file = uris.pathOf(uri);
    if (file === undefined) return;
    session.changedOnDisk([file]);
    tellHeldRollout(editor, file);
  });
  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
    const file = uris.pathOf(uri);
    if (file === undefined) return previews.close(editor, uri);
    buffers.close(file);
    editor.heldRollouts.delete(file);
    session.setText(file, undefined);
  });
}

function serveRequests(editor: Editor, previews: Previews): void {
  const { connection, client, buffers, isTrusted } = editor;
  connection.onHover(({ textDocument, position }) =>
    answer(
      editor,
      textDocument.uri,
      async (view) => {
        const hover = await hoverAt(view, buffers.offsetAt(view.file, position));
        if (!hover) return null;
        const kind = client.markdown ? ('markdown' as const) : ('plaintext' as const);
        return { range: rangeOf(editor, view.context, hover.at), contents: { kind, value: hover.markdown } };
      },
      'prompt',
    ),
  );
  connection.onCodeAction((params, token) => codeActions(editor, params, token));
  connection.onExecuteCommand((params) => executeCommand(editor, params));
  connection.workspace.textDocumentContent.on(async ({ uri }) => ({ text: await previews.textOf(editor, uri) }));
  connection.onRequest(Method.status, ({ uri }: TextDocumentIdentifier) =>
    answer(editor, uri, (view) => describeStatus(view, { isTrusted })),
  );
  connection.onRequest(Method.explain, ({ text }: { text: string }) => explain(String(text)) ?? null);
  connection.onRequest(Method.deployments, () =>
    listDeploymentRows(editor.session).map(({ at: { file, range }, ...row }) => ({
      ...row,
      location: { uri: editor.uris.uriOf(file), range },
    })),
  );
  connection.onRequest(Method.charts, async ({ uri }: TextDocumentIdentifier) => {
    await editor.session.workspaceFiles();
    return answer(editor, uri, (view) => (mayBePaired(view) ? listChartsFor(view) : null));
  });
  serveSymbols(editor, previews);
}
