import {
  commands,
  EventEmitter,
  MarkdownString,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  window,
  type Disposable,
  type Event,
  type TreeDataProvider,
} from 'vscode';
import { State, type LanguageClient } from 'vscode-languageclient/node';
import { groupBy } from '../../server/src/base/group';
import { messageAsMarkdown } from '../../server/src/base/markdown';
import { counted } from '../../server/src/base/quote';
import { Method, ServerCommand, type ShownDeployment } from '../../server/src/lsp/protocol';
import { statusOfActiveFile, withoutIcons } from './status-items';

/** Lets a burst of typing pass. */
const DELAY_MS = 400;
/** A longer tree starts folded. */
const MOST_UNFOLDED = 50;

const STATE_ICONS = {
  checked: new ThemeIcon('pass', new ThemeColor('testing.iconPassed')),
  partial: new ThemeIcon('circle-large-filled', new ThemeColor('testing.iconSkipped')),
  'not-checked': new ThemeIcon('circle-slash', new ThemeColor('testing.iconSkipped')),
  pending: new ThemeIcon('ellipsis'),
};

/** The tree of `mergelint list` in the Explorer, and the commands of its rows. */
export function createDeploymentsView(client: LanguageClient, onStatusChanged: Event<void>): Disposable[] {
  const tree = new DeploymentTree();
  const view = window.createTreeView('mergelint.deployments', { treeDataProvider: tree, showCollapseAll: true });
  let timer: NodeJS.Timeout | undefined;
  const update = async (): Promise<void> => {
    tree.show(client.state === State.Running ? await client.sendRequest<ShownDeployment[]>(Method.deployments) : []);
    const checked = tree.rows.filter(({ state }) => state === 'checked').length;
    view.description = `${checked} of ${tree.rows.length} checked`;
    await commands.executeCommand('setContext', 'mergelint.hasDeployments', tree.rows.length > 0);
  };
  // A long run of checks comes to rest only at its end, so the rows are asked for until none is pending.
  const updateSoon = (): void => {
    if (!view.visible && tree.rows.length > 0) return;
    clearTimeout(timer);
    const again = (): void => void (tree.rows.some(({ state }) => state === 'pending') && updateSoon());
    timer = setTimeout(() => void update().then(again, () => undefined), DELAY_MS);
  };
  const onRow =
    (command: string) =>
    ({ id, label, location }: ShownDeployment) =>
      commands.executeCommand(command, { uri: location.uri, deployment: id, label });
  const handlers = {
    goToDeclaration({ location }: ShownDeployment) {
      const { uri, range } = client.protocol2CodeConverter.asLocation(location);
      return window.showTextDocument(uri, { selection: range.with({ end: range.start }) });
    },
    showDeploymentRender: onRow(ServerCommand.openRender),
    showDeploymentChanges: onRow(ServerCommand.openChanges),
    fetchDeployment: onRow(ServerCommand.fetch),
    async revealDeployment() {
      const readers = (await statusOfActiveFile(client))?.deployments ?? [];
      const title = 'mergelint: deployments that read this file';
      const chosen =
        readers.length > 1
          ? await window.showQuickPick(
              readers.map(({ id, label }) => ({ id, label: withoutIcons(label), description: withoutIcons(id) })),
              { title },
            )
          : readers[0];
      await update();
      const row = tree.rows.find(({ id }) => id === chosen?.id);
      if (row) await view.reveal(row, { focus: true });
    },
  };
  return [
    view,
    view.onDidChangeVisibility(updateSoon),
    client.onDidChangeState(updateSoon),
    onStatusChanged(updateSoon),
    { dispose: () => clearTimeout(timer) },
    ...Object.entries(handlers).map(([name, handler]) => commands.registerCommand(`mergelint.${name}`, handler)),
  ];
}

class DeploymentTree implements TreeDataProvider<ShownDeployment> {
  rows: readonly ShownDeployment[] = [];
  private readonly changed = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private byKey = new Map<string, ShownDeployment>();
  private children = new Map<ShownDeployment | undefined, ShownDeployment[]>();

  show(rows: readonly ShownDeployment[]): void {
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    this.byKey = new Map(rows.map((row) => [keyOf(row, row.id), row]));
    this.children = groupBy(rows, (row) => this.getParent(row));
    this.changed.fire(undefined);
  }

  getParent(row: ShownDeployment): ShownDeployment | undefined {
    return this.byKey.get(keyOf(row, row.parent));
  }

  getChildren(row?: ShownDeployment): ShownDeployment[] {
    return this.children.get(row && this.byKey.get(keyOf(row, row.id))) ?? [];
  }

  getTreeItem(row: ShownDeployment): TreeItem {
    const { id, label, tool, state, reason, isAccepted, findings, needsFetch, hasBaseline } = row;
    const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
    const folding = this.rows.length > MOST_UNFOLDED ? Collapsed : Expanded;
    const counts = Object.entries(findings).flatMap(([severity, count]) => (count > 0 ? counted(count, severity) : []));
    const summary = [...counts, state.replace('-', ' '), ...(isAccepted ? ['accepted'] : [])].join(', ');
    return Object.assign(new TreeItem(label, this.getChildren(row).length > 0 ? folding : None), {
      id: keyOf(row, id),
      description: summary,
      iconPath: iconOf(row),
      tooltip: new MarkdownString(
        messageAsMarkdown([`${label} (${tool}): ${summary}`, reason ?? []].flat().join('\n\n')),
      ),
      contextValue: ['deployment', ...(needsFetch ? ['needsFetch'] : []), ...(hasBaseline ? ['hasBaseline'] : [])].join(
        ' ',
      ),
      command: { title: 'Go to Declaration', command: 'mergelint.goToDeclaration', arguments: [row] },
    });
  }
}

function keyOf({ repository }: ShownDeployment, id: string | undefined): string {
  return `${repository} ${id}`;
}

function iconOf({ state, findings }: ShownDeployment): ThemeIcon {
  if (findings.error > 0) return new ThemeIcon('error', new ThemeColor('problemsErrorIcon.foreground'));
  return findings.warning > 0
    ? new ThemeIcon('warning', new ThemeColor('problemsWarningIcon.foreground'))
    : STATE_ICONS[state];
}
