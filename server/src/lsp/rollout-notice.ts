import { basename } from 'pathe';
import { printable } from '../base/quote';
import { untilSaved } from '../ide/session/presentation';
import type { Editor, RolloutNotice } from './editor';
import { logFault, tell, withoutLinks } from './messages';
import { Method } from './protocol';

const PLAIN_DEPLOY_FAILS = 'If the old version is deployed, a plain deploy of this fix goes wrong.';

export function copyRollout({ connection, client }: Editor, step: RolloutNotice): null {
  if (client.copy && step.command) void connection.sendNotification(Method.copy, { text: step.command });
  else tell(connection, 'Info', spell(step));
  return null;
}

/** After an unsafe fix. The command reads the file on disk, which has the fix only once it is saved. */
export function tellRollout(
  editor: Editor,
  { uri = '', brief, ...step }: RolloutNotice & { uri?: string; brief?: string },
): null {
  const { connection, client, uris, heldRollouts } = editor;
  const file = uris.pathOf(uri);
  if (file === undefined || !step.command || !brief) {
    tell(connection, 'Warning', `${PLAIN_DEPLOY_FAILS} ${spell(step)}`);
    return null;
  }
  heldRollouts.set(file, step);
  if (!isUnsaved(editor, file)) tellHeldRollout(editor, file);
  else if (client.copy) offerCommand(editor, file);
  else tell(connection, 'Warning', `${PLAIN_DEPLOY_FAILS} ${untilSaved({ brief }).text}`);
  return null;
}

export function tellHeldRollout(editor: Editor, file: string): void {
  const step = editor.heldRollouts.get(file);
  if (!step || step.isTold) return;
  editor.heldRollouts.set(file, { ...step, isTold: true });
  if (editor.client.copy) offerCommand(editor, file);
  else tell(editor.connection, 'Warning', `${PLAIN_DEPLOY_FAILS} ${spell(step)}`);
}

/**
 * A notice cannot be taken back, and the next fix may need another command. So its words never change, which makes
 * VS Code replace it, and its button gives the command that holds when it is pressed.
 */
function offerCommand(editor: Editor, file: string): void {
  const { connection, session, heldRollouts } = editor;
  const message = `If ${printable(basename(file))} is deployed, a plain deploy of this fix goes wrong. Save the file, and deploy it once with the rollout command.`;
  const last = heldRollouts.get(file);
  const copy = async (): Promise<void> => {
    if (isUnsaved(editor, file)) {
      // The save brings this notice back.
      if (last) heldRollouts.set(file, { ...(heldRollouts.get(file) ?? last), isTold: undefined });
      return tell(connection, 'Info', 'Save the file first: the command deploys what is on disk.');
    }
    const { findings } = await session.view(file);
    const step =
      findings.find(({ baseline, rollout }) => baseline && rollout?.command)?.rollout ?? heldRollouts.get(file) ?? last;
    if (!step) return;
    copyRollout(editor, step);
    tell(connection, 'Info', spell(step));
  };
  // It does not wait for the answer, as the editor would count the fix as unfinished until then.
  connection.window.showWarningMessage(withoutLinks(message), { title: 'Copy the Command' }).then(
    (choice) => choice && copy().catch((error) => logFault(connection, error)),
    () => undefined,
  );
}

function isUnsaved({ session }: Editor, file: string): boolean {
  return session.views.unsavedFiles.includes(file);
}

function spell({ text, caveat }: RolloutNotice): string {
  return `${text} ${caveat ?? ''}`.trim();
}
