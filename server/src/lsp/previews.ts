import { isDeepStrictEqual } from 'node:util';
import {
  ErrorCodes,
  ResponseError,
  type Diagnostic,
  type Location,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { previewOf, type Preview, type PreviewRequest } from '../ide/preview/preview';
import { LineIndex } from '../base/lines';
import { diagnosticOf } from './diagnostics';
import { locationOf, type Editor } from './editor';
import { logFault } from './messages';
import { previewRequestOf } from './preview-uri';

interface Shown {
  readonly request: PreviewRequest;
  /** What the client was last given, and so what its positions refer to. */
  preview: Preview;
  diagnostics: Diagnostic[];
}

/** Lets a burst of typing pass, as each renewal is a render. */
const RENEWAL_DELAY_MS = 100;

/** The read-only documents that the client has asked for, kept live until it closes them. */
export class Previews {
  private readonly shown = new Map<string, Shown>();
  private timer: NodeJS.Timeout | undefined;

  async textOf(editor: Editor, uri: string): Promise<string> {
    const request = previewRequestOf(uri);
    if (!request) throw new ResponseError(ErrorCodes.InvalidParams, 'This is not a preview of mergelint.');
    const preview = await previewOf(editor.session, request, this.shown.get(uri)?.preview);
    this.shown.set(uri, { request, preview, diagnostics: this.shown.get(uri)?.diagnostics ?? [] });
    // They follow the answer, as they are for the new text.
    setImmediate(() => this.publish(editor, uri));
    return preview.text;
  }

  /** The client has put the text into its document, which moves the marks that were there. */
  synced(editor: Editor, uri: string): void {
    const diagnostics = this.shown.get(uri)?.diagnostics;
    if (diagnostics?.length) void editor.connection.sendDiagnostics({ uri, diagnostics });
  }

  close({ connection }: Editor, uri: string): void {
    if (this.shown.delete(uri)) void connection.sendDiagnostics({ uri, diagnostics: [] });
  }

  /** Undefined where the document is not a preview. */
  originAt(editor: Editor, { textDocument, position }: TextDocumentPositionParams): Location[] | undefined {
    const preview = this.shown.get(textDocument.uri)?.preview;
    if (!preview) return undefined;
    const origins = preview.originsAt?.(new LineIndex(preview.text).offsetAt(position)) ?? [];
    return origins.flatMap((place) => locationOf(editor, place) ?? []);
  }

  /** Something has changed that a preview may show. */
  renewSoon(editor: Editor): void {
    clearTimeout(this.timer);
    if (this.shown.size === 0) return;
    const renew = (): void => void this.renew(editor).catch((error) => logFault(editor.connection, error));
    this.timer = setTimeout(renew, RENEWAL_DELAY_MS).unref();
  }

  private async renew(editor: Editor): Promise<void> {
    for (const [uri, shown] of this.shown) {
      const preview = await previewOf(editor.session, shown.request, shown.preview);
      if (preview.text === shown.preview.text) {
        shown.preview = preview;
        this.publish(editor, uri);
      } else if (editor.client.readsPreviews) {
        void editor.connection.workspace.textDocumentContent.refresh(uri).catch(() => undefined);
      }
    }
  }

  private publish(editor: Editor, uri: string): void {
    const shown = this.shown.get(uri);
    if (!shown) return;
    const lines = new LineIndex(shown.preview.text);
    const diagnostics = (shown.preview.findings ?? []).map(({ finding, at }) => ({
      ...diagnosticOf(editor, finding),
      range: { start: lines.positionAt(at.start), end: lines.positionAt(at.end) },
    }));
    if (isDeepStrictEqual(diagnostics, shown.diagnostics)) return;
    shown.diagnostics = diagnostics;
    void editor.connection.sendDiagnostics({ uri, diagnostics });
  }
}
