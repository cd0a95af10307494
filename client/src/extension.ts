import { commands, EventEmitter, window, workspace, type ExtensionContext } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Method, ServerCommand } from '../../server/src/lsp/protocol';
import { chooseDeployMethod, chooseValues } from './choices';
import { createDeploymentsView } from './deployments-view';
import { createExplainer } from './explain';
import { createClient } from './language-client';
import { servePreviews } from './preview-files';
import { createStatusItems, statusOfActiveFile } from './status-items';

let running: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel('mergelint', { log: true });
  const client = (running = createClient(context, log));
  const restart = (): Promise<void> => (client.isRunning() ? client.restart() : client.start());
  const runOnActiveFile = async (command: string): Promise<void> => {
    const document = window.activeTextEditor?.document;
    const uri = document && client.code2ProtocolConverter.asUri(document.uri);
    if (uri) await commands.executeCommand(command, { uri });
  };
  const explainer = createExplainer(client, context.workspaceState);
  // A notification has only one handler.
  const statusChanged = new EventEmitter<void>();
  const handlers = {
    restart,
    explain: explainer.explain,
    showLog: () => log.show(true),
    showRendered: () => runOnActiveFile(ServerCommand.openRender),
    compareWithCluster: () => runOnActiveFile(ServerCommand.checkCluster),
    chooseDeployMethod: async () => chooseDeployMethod(await statusOfActiveFile(client)),
    chooseValues: () => chooseValues(client),
  };
  context.subscriptions.push(
    log,
    explainer.provider,
    servePreviews(client),
    client.onNotification(Method.statusChanged, () => statusChanged.fire()),
    ...createStatusItems(client, statusChanged.event),
    ...createDeploymentsView(client, statusChanged.event),
    ...Object.entries(handlers).map(([name, handler]) => commands.registerCommand(`mergelint.${name}`, handler)),
    workspace.onDidGrantWorkspaceTrust(restart),
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  if (running?.isRunning()) await running.stop();
}
