import {
  commands,
  MarkdownString,
  StatusBarAlignment,
  window,
  type Disposable,
  type Event,
  type StatusBarItem,
  type Uri,
} from 'vscode';
import { State, type LanguageClient } from 'vscode-languageclient/node';
import { Method, PREVIEW_SCHEME, type FileStatus } from '../../server/src/lsp/protocol';
import { messageAsMarkdown } from '../../server/src/base/markdown';
import { firstFew, quoted } from '../../server/src/base/quote';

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

/** Shows the deploy method of the active file, the deployments that read it and, in a chart, its values. */
export function createStatusItems(client: LanguageClient, onStatusChanged: Event<void>): Disposable[] {
  const deploy = createItem('deploy', 'Deploy Method', 'chooseDeployMethod', 11);
  const values = createItem('values', 'Chart Values', 'chooseValues', 10);
  const readers = createItem('deployments', 'Deployments', 'revealDeployment', 12);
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
    else if (status?.isUnpaired) showNoChart(values);
    else values.hide();
    showReaders(readers, status?.deployments ?? []);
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
    readers,
    window.onDidChangeActiveTextEditor(updateSoon),
    client.onDidChangeState(updateSoon),
    onStatusChanged(updateSoon),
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

function showValues(item: StatusBarItem, { path, renders, isChosen }: NonNullable<FileStatus['chart']>): void {
  const [only = []] = renders;
  const names = only.map((file) => file.slice(file.lastIndexOf('/') + 1)).join(' + ') || 'default values';
  item.text = `$(layers) ${renders.length > 1 ? `${renders.length} sets of values` : withoutIcons(names)}`;
  const lines = renders.map((files) => `- ${files.map(quoted).join(' + ') || 'its default values'}`);
  if (lines.length > MOST_RENDERS_NAMED) lines.splice(MOST_RENDERS_NAMED, Infinity, '- …');
  item.tooltip = tooltipOf([
    `mergelint ${isChosen ? 'previews' : 'renders'} ${quoted(path)} with:`,
    lines.join('\n'),
    'Click to choose.',
  ]);
  item.show();
}

function showNoChart(item: StatusBarItem): void {
  item.text = '$(layers) no chart';
  item.tooltip = 'No chart is rendered with these values. Click to choose theirs.';
  item.show();
}

function showReaders(item: StatusBarItem, readers: NonNullable<FileStatus['deployments']>): void {
  const [only, another] = readers;
  if (!only) return item.hide();
  item.text = `$(rocket) ${another ? `${readers.length} deployments` : withoutIcons(only.label)}`;
  const lines = firstFew(
    readers.map(({ label }) => quoted(label)),
    MOST_RENDERS_NAMED,
  ).map((name) => `- ${name}`);
  item.tooltip = tooltipOf(['This file is read by:', lines.join('\n'), 'Click to show one in the Deployments view.']);
  item.show();
}

/** `$(name)` would show as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}

function tooltipOf(paragraphs: readonly string[]): MarkdownString {
  return new MarkdownString(paragraphs.map(messageAsMarkdown).join('\n\n'));
}
