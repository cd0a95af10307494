import type { Connection } from 'vscode-languageserver';
import type { DownloadWindow } from '../ide/downloads';
import { logFault, tell, withoutLinks } from './messages';

const [YES, NO] = [{ title: 'Download' }, { title: "Don't Download" }];

export function createDownloadWindow(connection: Connection): DownloadWindow {
  return {
    async ask(question) {
      const choice = await connection.window.showInformationMessage(withoutLinks(question), YES, NO).catch(() => null);
      return choice ? choice.title === YES.title : undefined;
    },
    async withProgress(work) {
      const progress = await connection.window.createWorkDoneProgress().catch(() => undefined);
      const cancel = new AbortController();
      progress?.token.onCancellationRequested(() => cancel.abort());
      progress?.begin('mergelint: downloading', 0, undefined, true);
      try {
        await work(
          (done, total, name) => progress?.report(Math.floor((100 * done) / total), withoutLinks(name)),
          cancel.signal,
        );
      } finally {
        progress?.done();
      }
    },
    log: (message) => connection.console.info(message),
    tell: (type, message) => tell(connection, type, message),
    failed: (error) => logFault(connection, error),
  };
}
