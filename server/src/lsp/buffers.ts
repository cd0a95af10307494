import type { Position, Range, TextDocumentContentChangeEvent, TextDocumentItem } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';

const BOM = '\uFEFF';

/** The open documents, by path. The core never sees a byte order mark, which some clients send and count. */
export class Buffers {
  private readonly documents = new Map<string, TextDocument>();

  open(file: string, { uri, languageId, version, text }: TextDocumentItem): void {
    this.documents.set(file, TextDocument.create(uri, languageId, version, text));
  }

  change(file: string, changes: TextDocumentContentChangeEvent[], version: number): void {
    const document = this.documents.get(file);
    if (document) TextDocument.update(document, changes, version);
  }

  close(file: string): void {
    this.documents.delete(file);
  }

  /** Undefined for a file that is not open. */
  versionOf(file: string): number | undefined {
    return this.documents.get(file)?.version;
  }

  textOf(file: string): string | undefined {
    return this.documents.get(file)?.getText().slice(this.markLength(file));
  }

  offsetAt(file: string, position: Position): number {
    return Math.max(0, (this.documents.get(file)?.offsetAt(position) ?? 0) - this.markLength(file));
  }

  /** A range of the core, as the client counts it. */
  clientRange(file: string, range: Range): Range {
    const shift = range.start.line === 0 ? this.markLength(file) : 0;
    const shifted = ({ line, character }: Position): Position => ({ line, character: character + (line ? 0 : shift) });
    return shift === 0 ? range : { start: shifted(range.start), end: shifted(range.end) };
  }

  private markLength(file: string): number {
    return this.documents.get(file)?.getText().startsWith(BOM) ? BOM.length : 0;
  }
}
