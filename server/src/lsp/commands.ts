import * as v from 'valibot';
import { ErrorCodes, ResponseError, type ExecuteCommandParams, type Range } from 'vscode-languageserver';
import { previewOf } from '../ide/preview/preview';
import { LineIndex } from '../base/lines';
import type { Editor } from './editor';
import { tell, withoutLinks } from './messages';
import { previewRequestOf, previewUri } from './preview-uri';
import { Method, ServerCommand, type Diff } from './protocol';

const strings = v.optional(v.array(v.string()));
const documentSchema = v.object({ uri: v.string(), valuesFiles: strings, set: strings });
const stepSchema = v.object({ text: v.string(), command: v.optional(v.string()), caveat: v.optional(v.string()) });

type Step = v.InferOutput<typeof stepSchema>;

export async function executeCommand(editor: Editor, params: ExecuteCommandParams): Promise<unknown> {
  const [argument] = params.arguments ?? [];
  if (v.is(documentSchema, argument)) {
    if (params.command === ServerCommand.openRender) return openRender(editor, argument);
    if (params.command === ServerCommand.openDeploy) return openDeploy(editor, argument.uri);
  } else if (v.is(stepSchema, argument)) {
    if (params.command === ServerCommand.copyRollout) return copyRollout(editor, argument);
    if (params.command === ServerCommand.tellRollout) return tellRollout(editor, argument);
  }
  throw badCommand();
}

function badCommand(): ResponseError {
  return new ResponseError(ErrorCodes.InvalidParams, 'mergelint has no such command, or its argument is wrong.');
}

async function openRender(
  editor: Editor,
  { uri, valuesFiles, set = [] }: v.InferOutput<typeof documentSchema>,
): Promise<{ uri: string }> {
  const pathOf = (each: string): string => {
    const path = editor.uris.pathOf(each);
    if (path === undefined) throw badCommand();
    return path;
  };
  const request = { kind: 'render', file: pathOf(uri), valuesFiles: valuesFiles?.map(pathOf), set } as const;
  // A render can be thousands of lines long, so it opens at what is wrong.
  const { text, findings } = await previewOf(editor.session, request);
  const own = findings?.find(({ finding }) => finding.at.file === request.file);
  const start = own && new LineIndex(text).positionAt(own.at.start);
  return show(editor, previewUri(request), start && { start, end: start });
}

/** A client with no diff view gets both sides in one document. */
async function openDeploy(editor: Editor, uri: string): Promise<unknown> {
  const request = previewRequestOf(uri);
  if (request?.kind !== 'deploy') throw badCommand();
  if (!editor.client.showDiff) return show(editor, uri);
  const diff: Diff = {
    left: previewUri({ ...request, side: 'written' }),
    right: previewUri({ ...request, side: 'stored' }),
    title: `${request.label}: written ↔ stored`,
  };
  await editor.connection.sendNotification(Method.showDiff, diff);
  return diff;
}

async function show({ connection, client }: Editor, uri: string, selection?: Range): Promise<{ uri: string }> {
  if (client.showsDocuments && client.readsPreviews)
    await connection.window.showDocument({ uri, selection, takeFocus: false });
  return { uri };
}

function copyRollout({ connection, client }: Editor, { text, command, caveat }: Step): null {
  if (client.copy && command) void connection.sendNotification(Method.copy, { text: command });
  else tell(connection, 'Info', `${text} ${caveat ?? ''}`.trim());
  return null;
}

/** It does not wait for the user's answer, as the editor would count the fix as unfinished until then. */
function tellRollout(editor: Editor, step: Step): null {
  const { connection, client } = editor;
  const message = `If the old version is deployed, a plain deploy of this fix goes wrong. ${step.text} ${step.caveat ?? ''}`;
  if (client.copy && step.command) {
    connection.window.showWarningMessage(withoutLinks(message.trim()), { title: 'Copy' }).then(
      (choice) => choice && copyRollout(editor, step),
      () => undefined,
    );
  } else tell(connection, 'Warning', message.trim());
  return null;
}
