import { commands, Uri, window, workspace, type Disposable } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Method } from '../../server/src/lsp/protocol';

const SCHEME = 'mergelint-explanation';

interface Explainer {
  /** Takes a rule code or an error, and asks for one if it is given none. */
  explain(text?: unknown): Promise<void>;
  readonly provider: Disposable;
}

/** Pages are kept here by number: a pasted error may hold values, which a URI would carry into VS Code's history. */
export function createExplainer(client: LanguageClient): Explainer {
  const pages: string[] = [];
  return {
    provider: workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => pages[Number(query)] ?? '',
    }),
    async explain(given) {
      const text = typeof given === 'string' ? given : await askForError();
      if (!text) return;
      const explained = await client.sendRequest<{ codes: string[]; markdown: string } | null>(Method.explain, {
        text,
      });
      if (!explained) {
        void window.showInformationMessage(
          'That is neither a rule code nor an error about merge keys that mergelint knows.',
        );
        return;
      }
      const query = String(pages.push(explained.markdown) - 1);
      const uri = Uri.from({ scheme: SCHEME, path: `/${explained.codes[0] ?? 'explanation'}.md`, query });
      await commands.executeCommand('markdown.showPreviewToSide', uri);
    },
  };
}

function askForError(): Thenable<string | undefined> {
  const editor = window.activeTextEditor;
  return window.showInputBox({
    title: 'Explain an error',
    prompt: 'Paste an error of kubectl, Helm, kustomize, Argo CD or Flux, or type a rule code.',
    placeHolder: 'duplicate entries for key [name="MODE"]',
    value: editor?.document.getText(editor.selection),
    ignoreFocusOut: true,
  });
}
