import type { SnippetTextEdit, TextEdit, WorkspaceEdit } from 'vscode-languageserver';
import { textOf, type Context } from '../deployment/context';
import { groupBy } from '../base/group';
import type { FileEdit } from '../base/span';
import { contentModified, rangeOf, type Editor } from './editor';

/** `context` is the view that the edits were made for. Throws where a buffer has moved on since. */
export function workspaceEditOf(editor: Editor, context: Context, edits: readonly FileEdit[]): WorkspaceEdit {
  const { client, uris, buffers } = editor;
  const files = [...groupBy(edits, ({ file }) => file)].map(([file, own]) => {
    const open = buffers.textOf(file);
    if (open !== undefined && open !== textOf(context, file)) throw contentModified();
    return { uri: uris.uriOf(file), version: buffers.versionOf(file) ?? null, own };
  });
  const plain = (edit: FileEdit): TextEdit => ({ range: rangeOf(editor, context, edit), newText: edit.text });
  if (!client.versionedEdits)
    return { changes: Object.fromEntries(files.map(({ uri, own }) => [uri, own.map(plain)])) };
  return {
    documentChanges: files.map(({ uri, version, own }) => ({
      textDocument: { uri, version },
      edits:
        client.snippetEdits && own.some(({ placeholder }) => placeholder)
          ? [snippetEditOf(editor, context, own)]
          : own.map(plain),
    })),
  };
}

/** One snippet for all the edits of a file. It starts at a line's start, or the editor would indent it again. */
function snippetEditOf(editor: Editor, context: Context, edits: readonly [FileEdit, ...FileEdit[]]): SnippetTextEdit {
  const [{ file }] = edits;
  const source = textOf(context, file);
  const escaped = (text: string): string => text.replace(/[$}\\]/g, '\\$&');
  const start = source.slice(0, Math.min(...edits.map((edit) => edit.start))).lastIndexOf('\n') + 1;
  let [value, end, stops] = ['', start, 0];
  for (const { text, placeholder, ...span } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    value += escaped(source.slice(end, span.start) + text.slice(0, placeholder?.start));
    if (placeholder) {
      const invented = text.slice(placeholder.start, placeholder.end);
      value += `\${${++stops}:${escaped(invented)}}${escaped(text.slice(placeholder.end))}`;
    }
    end = span.end;
  }
  return { range: rangeOf(editor, context, { file, start, end }), snippet: { kind: 'snippet', value } };
}

/** Fails, and changes nothing, where the file has come to exist meanwhile. */
export function newFileEdit({ uris }: Editor, file: string, text: string): WorkspaceEdit {
  const uri = uris.uriOf(file);
  const start = { line: 0, character: 0 };
  return {
    documentChanges: [
      { kind: 'create', uri },
      { textDocument: { uri, version: null }, edits: [{ range: { start, end: start }, newText: text }] },
    ],
  };
}
