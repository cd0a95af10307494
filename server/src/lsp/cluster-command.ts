import type { Connection } from 'vscode-languageserver';
import { compareWithCluster, type ClusterWindow } from '../ide/compare-cluster';
import type { Editor } from './editor';
import { tell, withoutLinks } from './messages';

const [YES, NO] = [{ title: 'Read the Cluster' }, { title: 'Cancel' }];

export async function checkCluster({ connection, isTrusted, uris, session }: Editor, uri: string): Promise<null> {
  const file = uris.pathOf(uri);
  if (!isTrusted) tell(connection, 'Warning', 'mergelint reads no cluster in a workspace that is not trusted.');
  else if (file === undefined || !session.views.isOpen(file))
    tell(connection, 'Info', 'Open the file to compare first.');
  else await compareWithCluster(session, createWindow(connection), file);
  return null;
}

function createWindow(connection: Connection): ClusterWindow {
  return {
    async confirm(question) {
      const choice = await connection.window.showInformationMessage(withoutLinks(question), YES, NO).catch(() => null);
      return choice?.title === YES.title;
    },
    async withProgress(title, work) {
      const progress = await connection.window.createWorkDoneProgress().catch(() => undefined);
      progress?.begin(`mergelint: ${withoutLinks(title)}`);
      await work().finally(() => progress?.done());
    },
    tell: (type, message) => tell(connection, type, message),
  };
}
