import { ConfigurationTarget, window, workspace, type Uri } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { chooseChart } from './choose-chart';
import { METHOD_SOURCES, statusOfActiveFile, type ActiveFileStatus } from './status-items';

const METHODS = [
  { label: 'any deploy', value: '', detail: 'Findings cover all three methods.' },
  { label: 'client-side', value: 'client-side', detail: 'kubectl apply, Helm 3, Argo CD by default' },
  {
    label: 'server-side',
    value: 'server-side',
    detail: 'kubectl apply --server-side, Helm 4 on its own releases, a Flux Kustomization',
  },
  { label: 'replace', value: 'replace', detail: 'kubectl replace, Helm 3 with --force' },
];

export async function chooseDeployMethod(status: ActiveFileStatus | undefined): Promise<void> {
  const deploy = status?.deploy;
  const isOverruled = deploy !== undefined && deploy.source !== 'editor';
  const items = METHODS.map((item) => ({
    ...item,
    description: item.value === (deploy?.method ?? '') ? 'current' : undefined,
  }));
  const placeHolder = isOverruled
    ? `For this file ${METHOD_SOURCES[deploy.source]} says ${deploy.method}, and wins. Choose for other files.`
    : 'How do these manifests reach the cluster?';
  const chosen = await window.showQuickPick(items, { title: 'mergelint: deploy method', placeHolder });
  if (chosen) await save(status?.uri, 'deploy', chosen.value);
}

export async function chooseValues(client: LanguageClient): Promise<void> {
  const status = await statusOfActiveFile(client);
  const chart = status?.chart;
  if (!chart) return chooseChart(client);
  const title = 'mergelint: values to preview this chart with';
  const current = chart.isChosen ? chart.renders[0]?.join() : undefined;
  const choice = (label: string, files: readonly string[] | undefined): SettingChoice => ({
    label,
    files,
    description: files?.join() === current ? 'current' : undefined,
  });
  const several = { label: 'Several files together…', files: undefined };
  const items = [
    choice('The first values that render the open file', undefined),
    choice('Only the defaults', []),
    ...chart.available.map((file) => choice(file, [file])),
    ...(chart.available.length > 1 ? [several] : []),
  ];
  const chosen = await window.showQuickPick(items, { title });
  if (!chosen) return;
  const placeHolder = 'Where they differ, a file further down wins';
  const files =
    chosen === several
      ? await window.showQuickPick(chart.available, { title, placeHolder, canPickMany: true })
      : chosen.files;
  if (chosen === several && !files) return;
  const known = workspace.getConfiguration('mergelint', status.uri).get<object>('values', {});
  const entries = Object.entries({ ...known, [chart.path]: files }).filter(([, each]) => each !== undefined);
  await save(status.uri, 'values', entries.length > 0 ? Object.fromEntries(entries) : undefined);
}

interface SettingChoice {
  readonly label: string;
  readonly description?: string;
  /** Undefined leaves it to mergelint. */
  readonly files: readonly string[] | undefined;
}

/** In the narrowest place that the file has. */
async function save(uri: Uri | undefined, name: string, value: unknown): Promise<void> {
  const folder = uri && workspace.getWorkspaceFolder(uri);
  const elsewhere = workspace.workspaceFolders ? ConfigurationTarget.Workspace : ConfigurationTarget.Global;
  const target = folder ? ConfigurationTarget.WorkspaceFolder : elsewhere;
  await workspace.getConfiguration('mergelint', folder).update(name, value, target);
}
