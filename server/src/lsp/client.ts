import { DiagnosticTag, type ClientCapabilities } from 'vscode-languageserver';
import type { ClientExtensions } from './protocol';

/** What the client has declared, as far as it changes our answers. */
export interface Client extends ClientExtensions {
  readonly fades: boolean;
  readonly markdown: boolean;
  readonly versionedEdits: boolean;
  readonly snippetEdits: boolean;
  readonly createsFiles: boolean;
  readonly preparesRename: boolean;
  readonly readsPreviews: boolean;
  readonly showsDocuments: boolean;
  readonly watchesFiles: boolean;
  readonly changesFolders: boolean;
  readonly answersConfiguration: boolean;
  readonly registersConfiguration: boolean;
}

export function clientOf({ textDocument, workspace, window, experimental }: ClientCapabilities = {}): Client {
  const edit = workspace?.workspaceEdit;
  return {
    ...(experimental?.mergelint as ClientExtensions | undefined),
    fades: textDocument?.publishDiagnostics?.tagSupport?.valueSet?.includes(DiagnosticTag.Unnecessary) === true,
    markdown: textDocument?.hover?.contentFormat?.includes('markdown') !== false,
    versionedEdits: edit?.documentChanges === true || edit?.snippetEditSupport === true,
    snippetEdits: edit?.snippetEditSupport === true,
    createsFiles: edit?.resourceOperations?.includes('create') === true,
    preparesRename: textDocument?.rename?.prepareSupport === true,
    readsPreviews: Boolean(workspace?.textDocumentContent),
    showsDocuments: window?.showDocument?.support === true,
    watchesFiles: workspace?.didChangeWatchedFiles?.dynamicRegistration === true,
    changesFolders: workspace?.workspaceFolders === true,
    answersConfiguration: workspace?.configuration === true,
    registersConfiguration: workspace?.didChangeConfiguration?.dynamicRegistration === true,
  };
}
