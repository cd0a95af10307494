import { CodeActionKind, type CodeAction, type WorkspaceEdit } from 'vscode-languageserver';
import { quoted } from '../base/quote';
import { addStackEdit, listChartsFor, mayBePaired, isUnpairedValues, type ChartChoice } from '../ide/pair-values';
import type { FileView } from '../ide/session/session';
import type { Editor } from './editor';
import { newFileEdit, workspaceEditOf } from './edits';
import { ServerCommand } from './protocol';

export const ADD_STACK = `${CodeActionKind.Source}.addStack.mergelint`;

const MOST_OFFERED = 10;

/** For a values file with no chart, in any editor. */
export function listStackActions({ uris }: Editor, view: FileView): CodeAction[] {
  if (!mayBePaired(view)) return [];
  const isLikely = isUnpairedValues(view);
  const charts = listChartsFor(view).filter(({ sharedKeys }) => (sharedKeys === undefined ? isLikely : sharedKeys > 0));
  return charts.slice(0, MOST_OFFERED).map(({ chart, repository, version }) => {
    const title = `Check these values with chart ${quoted([chart, version || []].flat().join(' '))}`;
    const command = {
      title,
      command: ServerCommand.addStack,
      arguments: [{ uri: uris.uriOf(view.file), chart, repository, version }],
    };
    return { title, kind: ADD_STACK, command };
  });
}

export function stackEditOf(editor: Editor, view: FileView, choice: ChartChoice): { uri: string; edit: WorkspaceEdit } {
  const { edit, isNew } = addStackEdit(view, choice);
  return {
    uri: editor.uris.uriOf(edit.file),
    edit: isNew ? newFileEdit(editor, edit.file, edit.text) : workspaceEditOf(editor, view.context, [edit]),
  };
}
