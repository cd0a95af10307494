import {
  DocumentHighlightKind,
  LSPErrorCodes,
  ResponseError,
  type Location,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { placeOf } from '../deployment/context';
import { renameAt, symbolAt, type SymbolPlaces } from '../ide/names/rename';
import type { FileView } from '../ide/session/session';
import { fileScope, workspaceScope } from '../ide/names/scope';
import { findDefaultsAt, findReadersAt } from '../ide/values/navigation';
import type { SourceSpan } from '../base/span';
import { answer, locationOf, rangeOf, type Editor } from './editor';
import { workspaceEditOf } from './edits';
import { withoutLinks } from './messages';
import { offerPlaces } from './places';
import type { Previews } from './previews';

/** Rename, references, definition and highlights for the names of ports, variables and volumes; the middle two for values too. */
export function serveSymbols(editor: Editor, previews: Previews): void {
  const { connection, client, buffers, session } = editor;

  const withSymbol = <Result>(
    { textDocument, position }: TextDocumentPositionParams,
    reach: 'file' | 'workspace',
    use: (symbol: SymbolPlaces, view: FileView) => Result,
  ): Promise<Result | null> =>
    answer(editor, textDocument.uri, async (view) => {
      const offset = buffers.offsetAt(view.file, position);
      const scope = reach === 'file' ? fileScope(view) : await workspaceScope(session, view, offset);
      const symbol = symbolAt(scope, view.file, offset);
      return symbol ? use(symbol, view) : null;
    });
  const locationsOf = ({ context }: FileView, spans: readonly SourceSpan[]): Location[] =>
    spans.flatMap((span) => locationOf(editor, placeOf(context, span)) ?? []);
  const withValue = (
    { textDocument, position }: TextDocumentPositionParams,
    find: (view: FileView, offset: number) => SourceSpan[] | Promise<SourceSpan[]>,
  ): Promise<Location[] | null> =>
    answer(editor, textDocument.uri, async (view) => {
      const spans = await find(view, buffers.offsetAt(view.file, position));
      return spans.length > 0 ? locationsOf(view, spans) : null;
    });

  connection.onDefinition(
    async (params) =>
      previews.originAt(editor, params) ??
      (await withSymbol(params, 'workspace', ({ definitions }, view) => locationsOf(view, definitions))) ??
      withValue(params, findDefaultsAt),
  );

  connection.onReferences(
    async (params) =>
      (await withSymbol(params, 'workspace', ({ definitions, references }, view) =>
        locationsOf(view, [...(params.context?.includeDeclaration ? definitions : []), ...references]),
      )) ?? withValue(params, findReadersAt),
  );

  connection.onDocumentHighlight((params) =>
    withSymbol(params, 'file', ({ definitions, references }, { file, context }) =>
      [...definitions, ...references]
        .filter((span) => span.file === file)
        .map((span) => ({
          range: rangeOf(editor, context, span),
          kind: definitions.includes(span) ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
        })),
    ),
  );

  connection.onPrepareRename((params) =>
    withSymbol(params, 'workspace', ({ at, name }, { context }) => ({
      range: rangeOf(editor, context, at),
      placeholder: name,
    })),
  );

  connection.onRenameRequest(({ textDocument, position, newName }) => {
    // Edits for a file that has changed unseen would damage it.
    if (!client.watchesFiles) session.changedOnDisk([...editor.uris.folders.keys()]);
    return answer(editor, textDocument.uri, async (view) => {
      const offset = buffers.offsetAt(view.file, position);
      const result = renameAt(await workspaceScope(session, view, offset), view.file, offset, newName);
      if ('refusal' in result) throw new ResponseError(LSPErrorCodes.RequestFailed, withoutLinks(result.refusal));
      const { message, places = [] } = result.leftovers ?? {};
      if (message) offerPlaces(editor, message, locationsOf(view, places));
      return workspaceEditOf(editor, view.context, result.edits);
    });
  });
}
