import { groupBy } from '../base/group';
import { PathSet } from '../base/paths';
import type { TreeNode } from './tree';
import { groupByChart, type WorkItem } from './work-items';
import type { OnProgress, Worklist } from './worklist';

/** One of several runs that share the work. */
export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

export interface CheckedShard {
  /** In the order of the whole run. */
  readonly items: readonly WorkItem[];
  /** False for one that was checked only because it may share a finding with those of this shard. */
  isOwn(item: WorkItem): boolean;
}

/**
 * Checks one shard's items, and then all that read a file in which they have a finding. So a finding that several
 * deployments share is worded as in the whole run, and every shard knows which of them reports it.
 */
export async function checkShard(
  worklist: Worklist,
  scope: PathSet,
  { index, count }: Shard,
  onProgress?: OnProgress,
): Promise<CheckedShard> {
  await worklist.discoverAll(scope, onProgress);
  // Neighbours stay together, since they are the likeliest to share a finding.
  const kinds = groupBy(
    groupByChart(worklist.listItems(scope)),
    ({ task, deployment }) => `${task} ${!deployment.tool}`,
  );
  const shards = new Map(
    [...kinds.values()].flatMap((items) =>
      items.map(({ id }, position) => [id, Math.floor((position * count) / items.length) + 1] as const),
    ),
  );
  // What only a check discovers, as in a chart archive, stays with what declares it.
  const shardOf = (node: TreeNode | undefined): number =>
    node ? (shards.get(node.deployment.id) ?? shardOf(node.parent ?? node.owners[0])) : index;
  const isOwn = ({ id, node }: WorkItem): boolean => (shards.get(id) ?? shardOf(node)) === index;

  const own = await worklist.checkAll(scope, isOwn, onProgress);
  const files = own.flatMap((item) => worklist.resultOf(item)?.findings.map(({ at }) => at.file) ?? []);
  // The first shard says which of the named templates and values files nothing renders.
  const mayBeUnused = (path: string): boolean => {
    const facts = worklist.inventory.factsOf(path);
    return path.includes('/templates/') || (facts !== undefined && !facts.isManifest);
  };
  const shared = new PathSet([...new Set([...files, ...(index === 1 ? scope.paths.filter(mayBeUnused) : [])])]);
  const readers = new Set(worklist.listItems(shared).map(({ id }) => id));
  return { items: await worklist.checkAll(scope, (item) => isOwn(item) || readers.has(item.id), onProgress), isOwn };
}
