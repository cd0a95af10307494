import { createHash } from 'node:crypto';
import { commands, Uri, window, workspace, type Disposable, type Memento } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Method } from '../../server/src/lsp/protocol';

const SCHEME = 'mergelint-explanation';
const MOST_PAGES = 20;

interface Explainer {
  /** Takes a rule code or an error, and asks for one if it is given none. */
  explain(text?: unknown): Promise<void>;
  readonly provider: Disposable;
}

/** A page is stored, so that it outlives a reload. The pasted error is not: it may hold values. */
export function createExplainer(client: LanguageClient, storage: Memento): Explainer {
  const readPages = (): [string, string][] => storage.get(SCHEME, []);
  return {
    provider: workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) =>
        new Map(readPages()).get(query) ?? 'This explanation is no longer kept.',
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
      const query = createHash('sha1').update(explained.markdown).digest('hex');
      const others = readPages().filter(([key]) => key !== query);
      await storage.update(SCHEME, [[query, explained.markdown], ...others].slice(0, MOST_PAGES));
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
