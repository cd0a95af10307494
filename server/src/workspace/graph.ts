import type { PathSet } from '../base/paths';
import { UsageError, type Problem } from '../base/problem';
import { addReads, noReads, ReadKey, type Reads } from '../base/reads';
import { Cancelled } from '../check/check';
import { declareChildren } from '../deployment/children';
import { recording, type Context } from '../deployment/context';
import { needsKustomize, type Deployment } from '../deployment/deployment';
import { restoreValues } from '../deployment/omitted-values';
import { renderDeployment } from '../deployment/render';
import type { RootFiles } from '../deployment/tools/adapter';
import type { RemoteUse } from '../remote/source';
import { BadSettings } from '../settings/file';
import { forEachAhead } from './ahead';
import type { ResultCache } from './cache/result-cache';
import { describeDeclaration, findRoots, type Declared, type Discovery } from './declared';
import type { Inventory } from './inventory';
import { Results, type Invalidation } from './results';
import { mayFeedRelease, selectNodes } from './selection';
import { buildTree, type TreeNode } from './tree';

/** Another graph of the same repository, whose discoveries hold here unless they read something that differs. */
export interface RelatedGraph {
  readonly graph: Graph;
  differs(reads: Reads): boolean;
}

/** What the settings leave out is not checked, but a fix must know all that it deploys. */
export type DiscoveryDepth = 'for-checks' | 'for-fixes';

const ROOTS = 'roots';
const ROOT_FILE = 'root file: ';

/** The deployments of one view of a repository. It renders only those that may declare others. */
export class Graph {
  /** By source key, so that two deployments of one folder share theirs. */
  private readonly discoveries = new Results<Discovery>();
  /** Those whose check met a declaration that no scan can see, as inside a chart archive. */
  private readonly hiddenDeclarers = new Set<string>();
  /** While a changed deployment waits for its render, its old children keep their places. */
  private childrenById = new Map<string, readonly Declared[]>();
  private built: { nodes: TreeNode[]; declarers: TreeNode[]; version: number } | undefined;
  private readonly needed = new WeakMap<PathSet, { nodes: readonly TreeNode[]; declarers: readonly TreeNode[] }>();

  constructor(
    private readonly contextNow: () => Context,
    readonly inventory: Inventory,
    private readonly related?: RelatedGraph,
    private readonly cache?: ResultCache,
  ) {}

  /** As far as it is discovered. It is the same array for as long as nothing in it changes. */
  get nodes(): readonly TreeNode[] {
    return this.tree.nodes;
  }

  invalidate(change: Invalidation): void {
    this.discoveries.invalidate(change);
  }

  /** Whether a node's declaration is what today's files say. */
  isCurrent({ parent }: TreeNode): boolean {
    return !parent || (this.discoveries.fresh(parent.sourceKey) !== undefined && this.isCurrent(parent));
  }

  /** Why a node's children may be incomplete. */
  problemsOf(node: TreeNode): readonly Problem[] {
    return this.discoveries.latest(node.sourceKey)?.value.problems ?? [];
  }

  /** The remote sources of a node, as far as its declaration and its discovery tell. */
  remotesOf({ deployment, sourceKey }: TreeNode): RemoteUse[] {
    return [...(deployment.remotes ?? []), ...(this.discoveries.fresh(sourceKey)?.remotes ?? [])];
  }

  /** The nodes that must be rendered before it is known who deploys some paths, those that can claim others first. */
  listUndiscovered(scope: PathSet, depth: DiscoveryDepth = 'for-checks'): TreeNode[] {
    const { nodes, declarers } = this.tree;
    let needed = this.needed.get(scope);
    if (needed?.nodes !== nodes) {
      const selected = selectNodes(nodes, scope);
      const isFeeding = declarers.length > 0 && mayFeedRelease(this.contextNow(), this.inventory, scope);
      const mayLeadThere = (node: TreeNode): boolean =>
        isFeeding ||
        selected.has(node) ||
        !needsKustomize(node.deployment) ||
        this.inventory.findDeclaring(node.inputs.contents) === 'anything';
      this.needed.set(scope, (needed = { nodes, declarers: declarers.filter(mayLeadThere) }));
    }
    return needed.declarers.filter(
      (node) =>
        (depth === 'for-fixes' || !node.isLeftOut) && !this.discoveries.fresh(node.sourceKey) && this.isCurrent(node),
    );
  }

  async discoverAll(scope: PathSet, depth: DiscoveryDepth, onProgress?: (node: TreeNode) => void): Promise<void> {
    for (
      let nodes = this.listUndiscovered(scope, depth);
      nodes.length > 0;
      nodes = this.listUndiscovered(scope, depth)
    ) {
      await forEachAhead(
        firstTier(nodes),
        ({ deployment }) => needsKustomize(deployment),
        (node) => {
          onProgress?.(node);
          return this.discover(node);
        },
      );
    }
  }

  /** Renders one node to find its children. `overrides` are for this render alone. */
  async discover(node: TreeNode, overrides: Partial<Context> = {}): Promise<void> {
    const { sourceKey, deployment } = node;
    if (this.discoveries.fresh(sourceKey)) return;
    const old = this.discoveries.latest(sourceKey)?.value;
    const work = (reads: Reads): Promise<Discovery> =>
      discoverChildren(recording({ ...this.contextNow(), ...overrides }, reads), deployment);
    let found = this.adopt(sourceKey) ?? this.recall(sourceKey, node.key, work);
    if (!found) {
      found = await this.discoveries.compute(sourceKey, work);
      if (found) this.cache?.keepDiscovery(sourceKey, node.key, found, this.discoveries.latest(sourceKey)!.reads);
    }
    if (found && !hasSameChildren(old, found)) this.built = undefined;
  }

  /** Takes note that a check found children which this graph does not have. */
  expectChildren({ sourceKey, inputs }: TreeNode): void {
    if (this.inventory.findDeclaring(inputs.contents) || this.hiddenDeclarers.has(sourceKey)) return;
    this.hiddenDeclarers.add(sourceKey);
    this.built = undefined;
  }

  private adopt(key: string): Discovery | undefined {
    const stored = this.related?.graph.discoveries.latest(key);
    if (!stored || stored.isStale || this.related?.differs(stored.reads)) return undefined;
    this.discoveries.set(key, stored.value, stored.reads);
    return stored.value;
  }

  private recall(
    id: string,
    key: string,
    work: (reads: Reads) => Discovery | Promise<Discovery>,
  ): Discovery | undefined {
    const found = this.cache?.findDiscovery(id, key, async () => work(noReads()));
    if (found) this.discoveries.set(id, found.value, found.reads);
    return found?.value;
  }

  /** It counts as read in `outer`. */
  private readRootFile(outer: Reads, tool: RootFiles, file: string): Discovery {
    const key = ROOT_FILE + file;
    const work = (reads: Reads): Discovery => {
      const context = recording(this.contextNow(), reads);
      const { declarations, ownFiles } = tool.read(context, file);
      return { children: declarations.map((each) => describeDeclaration(context, each)), problems: [], ownFiles };
    };
    if (!(this.discoveries.fresh(key) ?? this.adopt(key) ?? this.recall(key, '', work))) {
      const reads = noReads();
      const found = work(reads);
      this.discoveries.set(key, found, reads);
      this.cache?.keepDiscovery(key, '', found, reads);
    }
    const { value, reads } = this.discoveries.latest(key)!;
    addReads(outer, reads);
    return value;
  }

  private get tree(): NonNullable<Graph['built']> {
    if (!this.discoveries.fresh(ROOTS)) {
      const old = this.discoveries.latest(ROOTS)?.value;
      if (!this.adopt(ROOTS)) {
        const reads = noReads();
        const context = recording(this.contextNow(), reads);
        const children = findRoots(context, (tool, file) => this.readRootFile(reads, tool, file));
        this.discoveries.set(ROOTS, { children, problems: [] }, reads);
      }
      if (!hasSameChildren(old, this.discoveries.fresh(ROOTS))) this.built = undefined;
    }
    if (this.built?.version !== this.inventory.version) this.built = this.build();
    return this.built;
  }

  private build(): NonNullable<Graph['built']> {
    const { inventory, discoveries } = this;
    const [childrenById, used] = [new Map<string, readonly Declared[]>(), new Set([ROOTS])];
    const mayDeclare = (node: TreeNode): boolean => {
      const isScanned = inventory.findDeclaring(node.inputs.contents) !== undefined;
      // An open file is checked before the walk has scanned its neighbours.
      if (isScanned) this.hiddenDeclarers.delete(node.sourceKey);
      return node.owners.length === 0 && (isScanned || this.isHiddenDeclarer(node));
    };
    const nodes = buildTree({
      root: this.contextNow().root,
      inventory,
      roots: discoveries.latest(ROOTS)?.value.children ?? [],
      childrenOf: (node) => {
        if (!mayDeclare(node)) return [];
        used.add(node.sourceKey);
        const { id } = node.deployment;
        const children = discoveries.latest(node.sourceKey)?.value.children ?? this.childrenById.get(id) ?? [];
        if (children.length > 0) childrenById.set(id, children);
        return children;
      },
    });
    this.childrenById = childrenById;
    // Each keystroke in inline values leaves one behind.
    if (discoveries.size > 2 * used.size + 100) discoveries.retain((key) => used.has(key) || key.startsWith(ROOT_FILE));
    return { nodes, declarers: nodes.filter(mayDeclare), version: inventory.version };
  }

  private isHiddenDeclarer(node: TreeNode): boolean {
    return this.hiddenDeclarers.has(node.sourceKey) || this.related?.graph.isHiddenDeclarer(node) === true;
  }
}

async function discoverChildren(context: Context, kept: Deployment): Promise<Discovery> {
  const deployment = await restoreValues(kept);
  try {
    const output = await renderDeployment(context, deployment);
    const declarations = await declareChildren(context, deployment, output);
    const children = declarations.map((child) => describeDeclaration(context, child));
    const problems = output.problems.filter((problem) => !deployment.problems.includes(problem));
    return { children, problems, remotes: output.renderings.flatMap(({ remotes = [] }) => remotes) };
  } catch (error) {
    const isExpected = error instanceof BadSettings || error instanceof UsageError;
    if (error instanceof Cancelled || (process.env.MERGELINT_DEBUG && !isExpected)) throw error;
    context.reads?.contents.add(ReadKey.unrepeatable);
    // Its own check meets the same failure, and reports it.
    const problem: Problem = { at: deployment.declaredAt, kind: 'broken', reason: 'It could not be rendered.' };
    return { children: [], problems: [problem] };
  }
}

function hasSameChildren(a: Discovery | undefined, b: Discovery | undefined): boolean {
  const isSame = (child: Declared, other: Declared | undefined): boolean =>
    child.key === other?.key &&
    child.isLeftOut === other.isLeftOut &&
    child.inputs.all.join() === other.inputs.all.join() &&
    child.inputs.resources.length === other.inputs.resources.length;
  return (
    a !== undefined &&
    a.children.length === b?.children.length &&
    a.children.every((child, index) => isSame(child, b.children[index]))
  );
}

/** An inferred overlay or chart waits for those that may claim it, which spares its render. */
export function firstTier(nodes: readonly TreeNode[]): TreeNode[] {
  const isCertain = ({ deployment }: TreeNode): boolean =>
    deployment.basis === 'declared' || deployment.tool === undefined;
  return nodes.some(isCertain) ? nodes.filter(isCertain) : [...nodes];
}
