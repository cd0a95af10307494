import type { Connection, WorkDoneProgressServerReporter } from 'vscode-languageserver';

/** Work that ends sooner than this would only flash. */
const QUIET_MS = 500;

/** Shows background work as work-done progress; `done === total` ends it. */
export function createProgress(connection: Connection): (done: number, total: number) => void {
  let timer: NodeJS.Timeout | undefined;
  let reporter: Promise<WorkDoneProgressServerReporter | undefined> | undefined;
  let percentage = 0;
  const message = (): string => `checking the workspace, ${percentage}%`;
  const begin = async (): Promise<WorkDoneProgressServerReporter | undefined> => {
    const created = await connection.window.createWorkDoneProgress().catch(() => undefined);
    created?.begin('mergelint', percentage, message());
    return created;
  };
  return (done, total) => {
    if (done < total) {
      percentage = Math.max(percentage, Math.floor((100 * done) / total));
      timer ??= setTimeout(() => (reporter = begin()), QUIET_MS).unref();
      void reporter?.then((each) => each?.report(percentage, message()));
    } else {
      clearTimeout(timer);
      void reporter?.then((each) => each?.done());
      [timer, reporter, percentage] = [undefined, undefined, 0];
    }
  };
}
