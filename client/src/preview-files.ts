import {
  Disposable,
  EventEmitter,
  FileChangeType,
  FileSystemError,
  FileType,
  Uri,
  workspace,
  type FileChangeEvent,
} from 'vscode';
import {
  TextDocumentContentRefreshRequest,
  TextDocumentContentRequest,
  type LanguageClient,
} from 'vscode-languageclient/node';
import { PREVIEW_SCHEME } from '../../server/src/lsp/protocol';

/** Serves the previews as read-only files. VS Code restores the tab of a file after a reload, and not that of a mere text. */
export function servePreviews(client: LanguageClient): Disposable {
  const changes = new EventEmitter<FileChangeEvent[]>();
  // A file is read again only if its time has changed.
  let mtime = Date.now();
  const renew = (uris: readonly Uri[]): void => {
    mtime++;
    changes.fire(uris.map((uri) => ({ type: FileChangeType.Changed, uri })));
  };
  const refuse = (): never => {
    throw FileSystemError.NoPermissions();
  };
  client.registerFeature({
    fillClientCapabilities: () => undefined,
    // After the library's own handler, which this replaces.
    initialize() {
      client.onRequest(TextDocumentContentRefreshRequest.type, ({ uri }) => renew([Uri.parse(uri)]));
      // A server that has just started knows of no preview until that is read.
      renew(workspace.textDocuments.flatMap(({ uri }) => (uri.scheme === PREVIEW_SCHEME ? uri : [])));
    },
    getState: () => ({ kind: 'static' }),
    clear: () => undefined,
  });
  return workspace.registerFileSystemProvider(
    PREVIEW_SCHEME,
    {
      onDidChangeFile: changes.event,
      watch: () => new Disposable(() => undefined),
      stat: () => ({ type: FileType.File, ctime: 0, mtime, size: 0 }),
      async readFile(uri) {
        const { text } = await client.sendRequest(TextDocumentContentRequest.type, { uri: uri.toString() });
        return Buffer.from(text);
      },
      readDirectory: () => [],
      createDirectory: refuse,
      writeFile: refuse,
      delete: refuse,
      rename: refuse,
    },
    { isCaseSensitive: true, isReadonly: true },
  );
}
