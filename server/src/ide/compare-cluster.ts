import { UsageError } from '../base/problem';
import { printable, quoted } from '../base/quote';
import { openCluster } from '../cluster/cluster';
import { findCurrentContext } from '../cluster/kubectl';
import { BadSettings } from '../settings/file';
import type { Session } from './session/session';
import { describeStatus } from './status';

/** What comparing needs of the editor's window. */
export interface ClusterWindow {
  confirm(question: string): Promise<boolean>;
  withProgress(title: string, work: () => Promise<void>): Promise<void>;
  tell(type: 'Info' | 'Warning', message: string): void;
}

/** The only way in which the editor reads a cluster: once, after the user has been shown the context and has agreed. */
export async function compareWithCluster(session: Session, window: ClusterWindow, file: string): Promise<void> {
  const { host } = session.views;
  try {
    const view = await session.view(file);
    if (view.items.length === 0 || !describeStatus(view, { isTrusted: true }).isRelevant)
      return window.tell('Info', 'This file deploys nothing that could be compared with a cluster.');
    // From here on it is named in every command, so switching it meanwhile changes nothing.
    const context = await findCurrentContext(host);
    const question = `Compare this file's deployments with context ${quoted(context)}? mergelint only reads it, through kubectl.`;
    if (!(await window.confirm(question))) return;
    await window.withProgress(`reading context ${printable(context)}`, async () => {
      const onPrompt = (text: string): void => window.tell('Info', printable(text.trim().replace(/\s+/g, ' ')));
      const cluster = await openCluster(host, { context, onPrompt });
      await session.compareWith(cluster, file);
      window.tell('Info', `${cluster.describeSought()} Findings and fixes go by that until your next edit.`);
    });
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof BadSettings)) throw error;
    window.tell('Warning', printable(error.message));
  }
}
