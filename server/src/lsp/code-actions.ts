import { relative } from 'pathe';
import {
  CodeActionKind,
  CodeActionTriggerKind,
  type CancellationToken,
  type CodeAction,
  type CodeActionParams,
  type Command,
  type Range,
} from 'vscode-languageserver';
import type { Place } from '../deployment/context';
import { enablingValuesFile } from '../ide/enabling-values';
import { fixesIn, safeEditsIn } from '../ide/file-fixes';
import type { Finding } from '../check/finding';
import { suppressionFor, type OfferedFix } from '../check/fix/fixes';
import { requestDeployPreview } from '../ide/preview/deploy';
import type { FileView } from '../ide/session/session';
import { quoted } from '../base/quote';
import { diagnosticOf } from './diagnostics';
import { answer, type Editor } from './editor';
import { newFileEdit, workspaceEditOf } from './edits';
import { previewUri } from './preview-uri';
import { ServerCommand } from './protocol';
import { ADD_STACK, listStackActions } from './stacks';

const FIX_ALL = `${CodeActionKind.SourceFixAll}.mergelint`;
export const ACTION_KINDS = [CodeActionKind.QuickFix, FIX_ALL, ADD_STACK];

/** Each fix is tried on a copy before it is offered. In a render, that takes longer the more findings it has. */
const mostFindingsOf = (total: number): number => (total > 100 ? 1 : 4);

export async function codeActions(
  editor: Editor,
  { textDocument, range, context: { only, triggerKind } }: CodeActionParams,
  token: CancellationToken,
): Promise<CodeAction[] | null> {
  const isAsked = (kind: string): boolean | undefined => only?.some((asked) => `${kind}.`.startsWith(`${asked}.`));
  // Editors ask at every move of the cursor, and only a fix has to wait for the rest of the repository.
  const mayFix = (view: FileView): boolean =>
    (isAsked(FIX_ALL) ? view.findings : findingsIn(view, range)).some(({ hasFixes }) => hasFixes);
  const needsFixes = await answer(editor, textDocument.uri, mayFix, isAsked(FIX_ALL) ? 'complete' : 'prompt');
  return answer(
    editor,
    textDocument.uri,
    async (view) => {
      const actions: CodeAction[] = [];
      for (const finding of (isAsked(CodeActionKind.QuickFix) ?? true) ? findingsIn(view, range) : []) {
        if (token.isCancellationRequested) return [];
        actions.push(...(await actionsFor(editor, view, finding)));
      }
      // Comparing a file with every chart is too much for a move of the cursor.
      const isInvoked = triggerKind === CodeActionTriggerKind.Invoked && (isAsked(ADD_STACK) ?? true);
      if (isInvoked) actions.push(...listStackActions(editor, view));
      const edits = isAsked(FIX_ALL) ? await safeEditsIn(view) : [];
      if (edits.length === 0) return actions;
      const edit = workspaceEditOf(editor, view.context, edits);
      return [...actions, { title: 'Apply all safe mergelint fixes', kind: FIX_ALL, edit }];
    },
    needsFixes ? 'for-fixes' : 'prompt',
  );
}

/** Those under the selection; failing that, those on its lines; failing that, those that fade it. */
function findingsIn({ findings }: FileView, { start, end }: Range): Finding[] {
  const sharesLine = (place: Place | undefined): boolean =>
    place !== undefined && place.range.start.line <= end.line && start.line <= place.range.end.line;
  const onLines = findings.filter(({ at, problem }) => !problem?.isYamlSyntax && sharesLine(at));
  const touched = onLines.filter(
    ({ at: { range } }) =>
      (range.start.line < end.line || range.start.character <= end.character) &&
      (start.line < range.end.line || start.character <= range.end.character),
  );
  const nearest = [touched, onLines].find(({ length }) => length > 0);
  return (nearest ?? findings.filter(({ unused }) => sharesLine(unused))).slice(0, mostFindingsOf(findings.length));
}

async function actionsFor(editor: Editor, view: FileView, finding: Finding): Promise<CodeAction[]> {
  const fixes = await fixesIn(view, finding);
  const suppression = suppressionFor(view.context, finding);
  const actions = [
    ...fixes.map((fix) => fixAction(editor, view, fix)),
    ...(await commandsFor(editor, view, finding)).map((command) => ({ title: command.title, command })),
    ...(await saveValuesAction(editor, view, finding)),
    ...(suppression
      ? [{ title: `Suppress ${finding.code} here`, edit: workspaceEditOf(editor, view.context, [suppression]) }]
      : []),
  ];
  const diagnostics = [diagnosticOf(editor, finding)];
  return actions.map((action) => ({ ...action, kind: CodeActionKind.QuickFix, diagnostics }));
}

function fixAction(
  editor: Editor,
  { context, file }: FileView,
  { title, edits, isAutomatic, rollout }: OfferedFix,
): CodeAction {
  return {
    title: rollout ? `${title} (unsafe unless you ${rollout.brief})` : title,
    edit: workspaceEditOf(editor, context, edits),
    isPreferred: isAutomatic || undefined,
    command: rollout && {
      title: 'Show the rollout step',
      command: ServerCommand.tellRollout,
      arguments: [{ ...rollout, uri: editor.uris.uriOf(file) }],
    },
  };
}

async function commandsFor({ client, uris, downloads }: Editor, view: FileView, finding: Finding): Promise<Command[]> {
  const { at, rollout, when, code } = finding;
  const commands: Command[] = [];
  const offer = isFetchable(view, finding) ? await downloads.offer() : undefined;
  if (offer) commands.push({ title: offer.title, command: ServerCommand.fetch, arguments: [{ hosts: offer.hosts }] });
  if (rollout?.command) {
    const title = `${client.copy ? 'Copy' : 'Show'} the rollout command`;
    commands.push({ title, command: ServerCommand.copyRollout, arguments: [rollout] });
  }
  if (!client.readsPreviews || !client.showsDocuments) return commands;
  const deploy = await requestDeployPreview(view, finding);
  if (deploy) {
    const title = 'Compare what is written with what the deploy will store';
    commands.push({ title, command: ServerCommand.openDeploy, arguments: [{ uri: previewUri(deploy) }] });
  }
  if (when && !finding.problem) {
    const title = `Show the rendered chart${code === 'duplicate-when-enabled' ? ' with these values' : ''}`;
    const { enablingSet: set, foundBy } = finding;
    const values = set
      ? { valuesFiles: when.valuesFiles.map((file) => uris.uriOf(file)), set }
      : { deployment: foundBy };
    commands.push({ title, command: ServerCommand.openRender, arguments: [{ uri: uris.uriOf(at.file), ...values }] });
  }
  return commands;
}

/** Whether a download would close this gap: that of today's version, or of the old one. */
function isFetchable({ items, repository }: FileView, { problem, foundBy }: Finding): boolean {
  const item = problem?.need === 'baseline' ? items.find(({ id }) => id === foundBy) : undefined;
  const old = item && repository.worklist.resultOf(item)?.formerRemotes;
  return problem?.need === 'fetch' || old?.some(({ path }) => path === undefined) === true;
}

async function saveValuesAction(editor: Editor, view: FileView, finding: Finding): Promise<CodeAction[]> {
  const saved = editor.client.createsFiles && (await enablingValuesFile(view, finding));
  if (!saved) return [];
  const title = `Save these values as ${quoted(relative(saved.chart, saved.file))}, so that they stay checked`;
  return [{ title, edit: newFileEdit(editor, saved.file, saved.text) }];
}
