import * as v from 'valibot';
import { ErrorCodes, ResponseError, type ExecuteCommandParams, type Range } from 'vscode-languageserver';
import { previewOf } from '../ide/preview/preview';
import { LineIndex } from '../base/lines';
import { checkCluster } from './cluster-command';
import { answer, type Editor } from './editor';
import { previewRequestOf, previewUri } from './preview-uri';
import { Method, ServerCommand, type Diff } from './protocol';
import { copyRollout, tellRollout } from './rollout-notice';
import { stackEditOf } from './stacks';

const strings = v.optional(v.array(v.string()));
const text = v.optional(v.string());
const documentSchema = v.object({ uri: v.string(), valuesFiles: strings, set: strings, deployment: text, label: text });
const deploymentSchema = v.object({ deployment: v.string() });
const stackSchema = v.object({ uri: v.string(), chart: v.string(), repository: text, version: text });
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
    if (v.is(deploymentSchema, argument)) await editor.downloads.downloadFor(argument.deployment);
    else await editor.downloads.download(v.is(hostsSchema, argument) ? argument.hosts : undefined);
    return null;
  }
  if (params.command === ServerCommand.addStack && v.is(stackSchema, argument)) return addStack(editor, argument);
  if (v.is(documentSchema, argument)) {
    if (params.command === ServerCommand.openRender) return openRender(editor, argument);
    if (params.command === ServerCommand.checkCluster) return checkCluster(editor, argument.uri);
    if (params.command === ServerCommand.openChanges) return openChanges(editor, argument);
    if (params.command === ServerCommand.openDeploy) return openDeploy(editor, argument.uri);
  }
  if (v.is(stepSchema, argument)) {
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
  { uri, valuesFiles, set = [], deployment, label }: v.InferOutput<typeof documentSchema>,
): Promise<{ uri: string }> {
  const pathOf = (each: string): string => {
    const path = editor.uris.pathOf(each);
    if (path === undefined) throw badCommand();
    return path;
  };
  const request = {
    kind: 'render',
    file: pathOf(uri),
    valuesFiles: valuesFiles?.map(pathOf),
    set,
    deployment,
    label,
  } as const;
  // A render can be thousands of lines long, so it opens at what is wrong.
  const { text, findings } = await previewOf(editor.session, request);
  const own = findings?.find(({ finding }) => finding.at.file === request.file);
  const start = own && new LineIndex(text).positionAt(own.at.start);
  return show(editor, previewUri(request), start && { start, end: start });
}

async function openDeploy(editor: Editor, uri: string): Promise<unknown> {
  const request = previewRequestOf(uri);
  if (request?.kind !== 'deploy') throw badCommand();
  return showDiff(editor, uri, {
    left: previewUri({ ...request, side: 'written' }),
    right: previewUri({ ...request, side: 'stored' }),
    title: `${request.label}: written ↔ stored`,
  });
}

async function openChanges(
  editor: Editor,
  { uri, deployment, label = deployment }: v.InferOutput<typeof documentSchema>,
): Promise<unknown> {
  const file = editor.uris.pathOf(uri);
  if (file === undefined || deployment === undefined || label === undefined) throw badCommand();
  const uriOf = (side: 'before' | 'after' | 'both'): string =>
    previewUri({ kind: 'changes', file, deployment, label, side });
  return showDiff(editor, uriOf('both'), {
    left: uriOf('before'),
    right: uriOf('after'),
    title: `${label}: baseline ↔ now`,
  });
}

/** A client with no diff view gets both sides in one document. */
async function showDiff(editor: Editor, both: string, diff: Diff): Promise<unknown> {
  if (!editor.client.showDiff) return show(editor, both);
  await editor.connection.sendNotification(Method.showDiff, diff);
  return diff;
}

/** Gives the settings file, which is left for the client to save. */
async function addStack(
  editor: Editor,
  { uri, ...choice }: v.InferOutput<typeof stackSchema>,
): Promise<{ uri: string } | null> {
  const stack = await answer(editor, uri, (view) => stackEditOf(editor, view, choice));
  if (!stack) throw badCommand();
  const { applied } = await editor.connection.workspace.applyEdit(stack.edit);
  return applied ? { uri: stack.uri } : null;
}

async function show({ connection, client }: Editor, uri: string, selection?: Range): Promise<{ uri: string }> {
  if (client.showsDocuments && client.readsPreviews)
    await connection.window.showDocument({ uri, selection, takeFocus: false });
  return { uri };
}
