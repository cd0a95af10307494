import { commands, window, workspace, type QuickPickItem } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { counted } from '../../server/src/base/quote';
import { Method, ServerCommand, type ChartChoice, type OfferedChart } from '../../server/src/lsp/protocol';
import { withoutIcons } from './status-items';

const TITLE = 'mergelint: the chart of these values';

/** For a values file that no deployment reads: asks for its chart, and saves the two as a stack. */
export async function chooseChart(client: LanguageClient): Promise<void> {
  const document = window.activeTextEditor?.document;
  const uri = document && client.code2ProtocolConverter.asUri(document.uri);
  const charts = uri && (await client.sendRequest<OfferedChart[] | null>(Method.charts, { uri }));
  if (!charts) return void window.showInformationMessage("Open a values file, or one of a chart's templates, first.");
  const items: (QuickPickItem & { choice?: ChartChoice })[] = charts.map(({ sharedKeys, ...choice }) => ({
    label: withoutIcons(choice.chart),
    description:
      sharedKeys === undefined
        ? withoutIcons(`${choice.version ?? ''} ${choice.repository ?? ''}`)
        : `has ${counted(sharedKeys, 'key')} of this file`,
    choice,
  }));
  const chosen = await window.showQuickPick([...items, { label: 'Another remote chart…' }], { title: TITLE });
  const choice = chosen && (chosen.choice ?? (await askForRemoteChart()));
  const settings =
    choice && (await commands.executeCommand<{ uri: string } | null>(ServerCommand.addStack, { uri, ...choice }));
  if (settings) await (await workspace.openTextDocument(client.protocol2CodeConverter.asUri(settings.uri))).save();
}

async function askForRemoteChart(): Promise<ChartChoice | undefined> {
  const options = { title: TITLE, ignoreFocusOut: true };
  const address = await window.showInputBox({
    ...options,
    prompt: "The repository's URL, with the chart's name at its end.",
    placeHolder: 'https://charts.example.com/redis or oci://registry.example.com/charts/redis',
    validateInput: (text) =>
      /^(https?|oci):\/\/[^\s/@]+\/\S*[^\s/]$/.test(text.trim())
        ? undefined
        : "Give a URL that ends in the chart's name, with no login.",
  });
  const version =
    address && (await window.showInputBox({ ...options, prompt: 'The version, or a range. Empty means the newest.' }));
  if (!address || version === undefined) return undefined;
  const [, repository = '', chart = ''] = /^(.*)\/([^/]+)$/.exec(address.trim()) ?? [];
  return chart.endsWith('.tgz') ? { chart: address.trim() } : { chart, repository, version: version.trim() };
}
