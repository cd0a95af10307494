import { basename } from 'pathe';
import { groupBy } from '../base/group';
import { isReadOnly, type PathSet } from '../base/paths';
import type { Job } from '../check/check';
import type { Context } from '../deployment/context';
import { NO_MANIFESTS, STANDARD_INPUT, type Deployment } from '../deployment/deployment';
import { declareChart } from '../deployment/tools/helm/helm';
import { BadSettings } from '../settings/file';
import { settingsFor } from '../settings/settings-in-force';
import type { FormerGraph } from './former-graph';
import type { Inventory } from './inventory';
import { selectByDeclaration, selectNodes } from './selection';
import type { TreeNode } from './tree';

/** One line of the worklist. */
export interface WorkItem extends Omit<Job, 'formers'> {
  readonly id: string;
  /** Equal for two that give the same result from the same files. */
  readonly key: string;
  /** The one that it is, or that it was derived from. */
  readonly node: TreeNode;
  /** Whether it is compared with the baselines. */
  readonly isCompared: boolean;
}

/** The deployments and plain files of a scope, then the searches of their charts. */
export function listItems(
  context: Context,
  inventory: Inventory,
  nodes: readonly TreeNode[],
  scope: PathSet,
  formers: readonly FormerGraph[],
): WorkItem[] {
  let selected = [...selectNodes(nodes, scope)].filter(({ isLeftOut, isBootstrap }) => !isLeftOut && !isBootstrap);
  if (context.hasValuesFlags) {
    // With `-f` or `--set`, a chart is rendered in that one way, unless the paths declare a release of it.
    const declared = selectByDeclaration(nodes, scope);
    selected = selected.filter(
      ({ deployment: { id, tool, source } }) => source.kind !== 'chart' || tool === 'helm' || declared.has(id),
    );
  }
  const checks = selected.map((node): WorkItem => {
    const { deployment, owners } = node;
    const shownIn = deployment.tool ? [deployment.id] : owners.map((owner) => owner.deployment.id);
    const isCompared = deployment.name !== STANDARD_INPUT;
    const key = [node.key, ...shownIn, formers.map((former) => (isCompared ? former.keyOf(node) : '')).join('')].join(
      ' ',
    );
    return { id: deployment.id, key, task: 'check', deployment, shownIn, node, isCompared };
  });
  return [...checks, ...listReleaseComparison(inventory, selected), ...listSearches(context, selected)];
}

/** With those of one chart together, since they share most of what they read. */
export function groupByChart(items: readonly WorkItem[]): WorkItem[] {
  return [...groupBy(items, (item) => chartOf(item) ?? item).values()].flat();
}

export function chartOf({ deployment: { source } }: WorkItem): string | undefined {
  return source.kind === 'chart' ? source.chart : undefined;
}

/** Live objects and what Helm printed are compared with each other, whichever files they are in. */
function listReleaseComparison(inventory: Inventory, selected: readonly TreeNode[]): WorkItem[] {
  const plain = selected.filter(({ deployment }) => !deployment.tool);
  const factsOf = ({ deployment }: TreeNode): ReturnType<Inventory['factsOf']> =>
    inventory.factsOf(deployment.declaredAt.file);
  const node = plain.find((each) => factsOf(each)?.isLive);
  if (!node) return [];
  const files = plain
    .filter((each) => factsOf(each)?.isLive || factsOf(each)?.isHelmOutput)
    .map(({ deployment }) => deployment.declaredAt.file);
  const deployment: Deployment = { ...node.deployment, id: 'releases', source: { ...NO_MANIFESTS, files } };
  return [
    { id: deployment.id, key: files.join('\0'), task: 'releases', deployment, shownIn: [], node, isCompared: false },
  ];
}

function listSearches(context: Context, selected: readonly TreeNode[]): WorkItem[] {
  const byChart = groupBy(selected, ({ deployment: { source } }) =>
    source.kind === 'chart' ? source.chart : undefined,
  );
  return [...byChart].flatMap(([chart, [first, ...others]]) => {
    if (chart === undefined || isReadOnly(`${chart}/`)) return [];
    const chosen = [first, ...others].find(({ deployment: { source } }) => source.kind === 'chart' && source.isChosen);
    const declaration = chosen?.declaration ?? declareChart(context, chart, { valuesFiles: [], set: [] });
    if (!isSearched(context, `${chart}/Chart.yaml`)) return [];
    const deployment = { ...declaration, id: `search:${chart}`, name: basename(chart) };
    return {
      id: deployment.id,
      key: chosen?.key ?? '',
      task: 'search',
      deployment,
      shownIn: [],
      node: chosen ?? first,
      isCompared: false,
    };
  });
}

function isSearched(context: Context, chartFile: string): boolean {
  try {
    const { rules, isExcluded } = settingsFor(context, chartFile);
    return rules['duplicate-when-enabled'] !== 'off' && !isExcluded;
  } catch (error) {
    if (error instanceof BadSettings) return false;
    throw error;
  }
}
