import {
  commands,
  MarkdownString,
  StatusBarAlignment,
  window,
  type Disposable,
  type StatusBarItem,
  type Uri,
} from 'vscode';
import { State, type LanguageClient } from 'vscode-languageclient/node';
import { Method, PREVIEW_SCHEME, type FileStatus } from '../../server/src/lsp/protocol';
import { messageAsMarkdown } from '../../server/src/base/markdown';
import { quoted } from '../../server/src/base/quote';

export interface ActiveFileStatus extends FileStatus {
  readonly uri: Uri;
}

export const METHOD_SOURCES = {
  gitops: 'an Argo CD or Flux object',
  'settings-file': '.mergelint.yaml',
  editor: 'the setting mergelint.deploy',
};

const BASELINE_FAULTS = { untrusted: 'Restricted Mode', unresolved: 'no baseline' };

/** Lets a burst of typing pass. */
const DELAY_MS = 150;
const MOST_RENDERS_NAMED = 10;

/** Shows the deploy method of the active file and, in a chart, its values. */
export function createStatusItems(client: LanguageClient): Disposable[] {
  const deploy = createItem('deploy', 'Deploy Method', 'chooseDeployMethod', 11);
  const values = createItem('values', 'Chart Values', 'chooseValues', 10);
  let timer: NodeJS.Timeout | undefined;
  const update = async (): Promise<void> => {
    const document = window.activeTextEditor?.document;
    // A preview keeps the status of the file that it came from.
    if (document?.uri.scheme === PREVIEW_SCHEME) return;
    const status = await statusOfActiveFile(client);
    if (document !== window.activeTextEditor?.document) return;
    if (status?.isRelevant) showDeploy(deploy, status);
    else deploy.hide();
    if (status?.chart) showValues(values, status.chart);
    else values.hide();
    await commands.executeCommand('setContext', 'mergelint.isInChart', status?.chart !== undefined);
  };
  const updateSoon = (): void => {
    clearTimeout(timer);
    // A request fails where an edit overtakes it, and that edit brings another.
    timer = setTimeout(() => void update().catch(() => undefined), DELAY_MS);
  };
  return [
    deploy,
    values,
    window.onDidChangeActiveTextEditor(updateSoon),
    client.onDidChangeState(updateSoon),
    client.onNotification(Method.statusChanged, updateSoon),
  ];
}

export async function statusOfActiveFile(client: LanguageClient): Promise<ActiveFileStatus | undefined> {
  const uri = window.activeTextEditor?.document.uri;
  if (!uri || client.state !== State.Running) return undefined;
  const params = { uri: client.code2ProtocolConverter.asUri(uri) };
  const status = await client.sendRequest<FileStatus | null>(Method.status, params);
  return status ? { ...status, uri } : undefined;
}

function createItem(id: string, name: string, command: string, priority: number): StatusBarItem {
  const item = window.createStatusBarItem(id, StatusBarAlignment.Right, priority);
  return Object.assign(item, { name: `mergelint: ${name}`, command: `mergelint.${command}` });
}

function showDeploy(
  item: StatusBarItem,
  { deploy, baseline, mergeBase, cluster, baselineFault, notChecked, notes }: FileStatus,
): void {
  const isSkipped = notChecked.length > 0;
  const parts = [
    isSkipped ? 'not all checked' : (deploy?.method ?? 'any deploy'),
    baselineFault ? BASELINE_FAULTS[baselineFault] : [],
    cluster ? 'compared with the cluster' : [],
  ];
  item.text = `$(${isSkipped || baselineFault ? 'warning' : 'git-merge'}) mergelint: ${parts.flat().join(', ')}`;
  item.tooltip = tooltipOf([
    ...notChecked,
    deploy
      ? `mergelint checks this file for a ${deploy.method} deploy, as ${METHOD_SOURCES[deploy.source]} says.`
      : 'mergelint checks this file for every deploy method. Click to choose yours.',
    ...(cluster ? [`Until your next edit, it is compared with what context ${quoted(cluster)} held.`] : []),
    ...(baseline && !cluster
      ? [
          `Changes are compared with ${quoted(baseline)}${mergeBase ? `, and with where it left ${quoted(mergeBase)}` : ''}.`,
        ]
      : []),
    ...notes,
  ]);
  item.show();
}

function showValues(item: StatusBarItem, { path, renders }: NonNullable<FileStatus['chart']>): void {
  const [only = []] = renders;
  const names = only.map((file) => file.slice(file.lastIndexOf('/') + 1)).join(' + ') || 'default values';
  // `$(name)` would show as an icon.
  item.text = `$(layers) ${renders.length > 1 ? `${renders.length} sets of values` : names.replaceAll('$(', '\\$(')}`;
  const lines = renders.map((files) => `- ${files.map(quoted).join(' + ') || 'its default values'}`);
  if (lines.length > MOST_RENDERS_NAMED) lines.splice(MOST_RENDERS_NAMED, Infinity, '- …');
  item.tooltip = tooltipOf([`mergelint renders ${quoted(path)} with:`, lines.join('\n'), 'Click to choose.']);
  item.show();
}

function tooltipOf(paragraphs: readonly string[]): MarkdownString {
  return new MarkdownString(paragraphs.map(messageAsMarkdown).join('\n\n'));
}
