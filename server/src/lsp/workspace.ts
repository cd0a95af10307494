import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  FileChangeType,
} from 'vscode-languageserver';
import type { EditorConfiguration } from '../ide/session/views';
import type { Editor } from './editor';
import { tell } from './messages';
import { filePathOf } from './uris';

const SECTION = 'mergelint';

/** Checking waits this long for the client's settings, so that it shows nothing which they turn off. */
const PATIENCE_MS = 300;

/** Follows the client's folders, settings and files. Call it once the client has said `initialized`. */
export function followWorkspace(editor: Editor, initializationOptions: unknown): void {
  const { connection, client, uris, session } = editor;
  const told = new Set<string>();
  let pushed: object = {};
  /** By the URI of a folder; under undefined, for a file in none. */
  let pulled = new Map<string | undefined, object>();
  let applied: EditorConfiguration | undefined;
  let pulls = 0;

  function apply(): void {
    const settingsOf = (uri?: string): object => ({
      ...sectionOf(initializationOptions),
      ...pushed,
      ...pulled.get(uri),
    });
    const folders = new Map([...uris.folders].map(([path, uri]) => [path, settingsOf(uri)]));
    const configuration = { folders, fallback: settingsOf(), isWatched: client.watchesFiles };
    if (isDeepStrictEqual(configuration, applied)) return;
    session.configure((applied = configuration));
    for (const fault of session.views.settingsFaults) {
      if (!told.has(fault)) tell(connection, 'Warning', `${fault} Its default is used.`);
      told.add(fault);
    }
  }

  async function pull(): Promise<void> {
    const turn = ++pulls;
    const scopes = [undefined, ...uris.folders.values()];
    const items = scopes.map((scopeUri) => ({ scopeUri, section: SECTION }));
    const answers: unknown[] | null = await connection.workspace.getConfiguration(items).catch(() => null);
    if (turn !== pulls) return;
    pulled = new Map(scopes.map((scope, index) => [scope, sectionOf(answers?.[index])]));
    apply();
  }

  function refresh(): void {
    if (!client.answersConfiguration) return apply();
    session.holdUntil(Promise.race([pull(), setTimeout(PATIENCE_MS, undefined, { ref: false })]).then(apply));
  }

  connection.onDidChangeConfiguration((params) => {
    pushed = sectionOf(params?.settings);
    refresh();
  });
  if (client.changesFolders) {
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = new Set(removed.map(({ uri }) => filePathOf(uri)));
      const kept = [...uris.folders].filter(([path]) => !gone.has(path)).map(([, uri]) => uri);
      uris.setFolders([...kept, ...added.map(({ uri }) => uri)]);
      refresh();
    });
  }
  connection.onDidChangeWatchedFiles(({ changes }) => {
    const paths = changes.flatMap(({ uri, type }) => {
      const path = filePathOf(uri);
      // Some systems report a folder as changed whenever a file in it is.
      const isEcho = path && type === FileChangeType.Changed && session.views.host.disk.kind(path) === 'folder';
      return isEcho ? [] : (path ?? []);
    });
    session.changedOnDisk(paths);
  });

  const registrations = [
    client.registersConfiguration &&
      connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION }),
    // A folder that is moved or deleted is one event under its own name, and a chart can read any of its files.
    client.watchesFiles &&
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] }),
  ];
  void Promise.allSettled(registrations);
  refresh();
}

/** Clients send the section itself, or an object that holds it. */
function sectionOf(sent: unknown): object {
  if (typeof sent !== 'object' || sent === null) return {};
  return SECTION in sent ? sectionOf(sent[SECTION]) : sent;
}
