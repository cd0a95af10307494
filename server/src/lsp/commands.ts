import * as v from 'valibot';
import { ErrorCodes, ResponseError, type ExecuteCommandParams, type Range } from 'vscode-languageserver';
import { previewOf } from '../ide/preview/preview';
import { LineIndex } from '../base/lines';
import { untilSaved } from '../ide/session/presentation';
import { checkCluster } from './cluster-command';
import type { Editor, RolloutNotice } from './editor';
import { tell, withoutLinks } from './messages';
import { previewRequestOf, previewUri } from './preview-uri';
import { Method, ServerCommand, type Diff } from './protocol';

const strings = v.optional(v.array(v.string()));
const documentSchema = v.object({ uri: v.string(), valuesFiles: strings, set: strings });
const hostsSchema = v.object({ hosts: v.array(v.string()) });
const stepSchema = v.object({
  text: v.string(),
  command: v.optional(v.string()),
  caveat: v.optional(v.string()),
  brief: v.optional(v.string()),
  uri: v.optional(v.string()),
});

export async function executeCommand(editor: Editor, params: ExecuteCommandParams): Promise<unknown> {
  const [argument] = params.arguments ?? [];
  if (params.command === ServerCommand.fetch) {
    await editor.downloads.download(v.is(hostsSchema, argument) ? argument.hosts : undefined);
    return null;
  }
  if (v.is(documentSchema, argument)) {
    if (params.command === ServerCommand.openRender) return openRender(editor, argument);
    if (params.command === ServerCommand.checkCluster) return checkCluster(editor, argument.uri);
    if (params.command === ServerCommand.openDeploy) return openDeploy(editor, argument.uri);
  }
  if (v.is(stepSchema, argument)) {
    if (params.command === ServerCommand.copyRollout) return copyRollout(editor, argument);
    if (params.command === ServerCommand.tellRollout) return tellRolloutOnceSaved(editor, argument);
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

function copyRollout({ connection, client }: Editor, { text, command, caveat }: RolloutNotice): null {
  if (client.copy && command) void connection.sendNotification(Method.copy, { text: command });
  else tell(connection, 'Info', `${text} ${caveat ?? ''}`.trim());
  return null;
}

const PLAIN_DEPLOY_FAILS = 'If the old version is deployed, a plain deploy of this fix goes wrong.';

/** The command reads the file on disk, which has the fix only once it is saved. */
function tellRolloutOnceSaved(editor: Editor, { uri = '', brief, ...step }: v.InferOutput<typeof stepSchema>): null {
  const file = editor.uris.pathOf(uri);
  const isUnsaved = file !== undefined && editor.session.views.unsavedFiles.includes(file);
  if (!isUnsaved || !step.command || !brief) return tellRollout(editor, step);
  editor.heldRollouts.set(file, step);
  tell(editor.connection, 'Warning', `${PLAIN_DEPLOY_FAILS} ${untilSaved({ brief }).text}`);
  return null;
}

export function tellHeldRollout(editor: Editor, file: string): void {
  const step = editor.heldRollouts.get(file);
  editor.heldRollouts.delete(file);
  if (step) tellRollout(editor, step);
}

/** It does not wait for the user's answer, as the editor would count the fix as unfinished until then. */
function tellRollout(editor: Editor, step: RolloutNotice): null {
  const { connection, client } = editor;
  const message = `${PLAIN_DEPLOY_FAILS} ${step.text} ${step.caveat ?? ''}`;
  if (client.copy && step.command) {
    connection.window.showWarningMessage(withoutLinks(message.trim()), { title: 'Copy' }).then(
      (choice) => choice && copyRollout(editor, step),
      () => undefined,
    );
  } else tell(connection, 'Warning', message.trim());
  return null;
}
