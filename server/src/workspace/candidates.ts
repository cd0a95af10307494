import { addTo } from '../base/group';
import { countWhile } from '../base/order';
import { foldersUpFrom, type PathSet } from '../base/paths';
import type { TreeNode } from './tree';

/** `fix` asks about each file in turn. For fewer questions than this, an index costs more than it saves. */
const QUESTIONS_WITHOUT_INDEX = 20;

interface NodeIndex {
  readonly positions: ReadonlyMap<string, number>;
  readonly byPath: ReadonlyMap<string, readonly TreeNode[]>;
  readonly sortedPaths: readonly string[];
  /** By id, the nodes that one declares or owns. */
  readonly followers: ReadonlyMap<string, readonly TreeNode[]>;
}

const questionCounts = new WeakMap<readonly TreeNode[], number>();
const indexes = new WeakMap<readonly TreeNode[], NodeIndex>();
const unbounded = new WeakMap<readonly TreeNode[], readonly TreeNode[]>();

/** Some of the nodes, in their order, among which are all that a scope can select. */
export function listCandidates(nodes: readonly TreeNode[], scope: PathSet): readonly TreeNode[] {
  const count = (questionCounts.get(nodes) ?? 0) + 1;
  questionCounts.set(nodes, count);
  if (count <= QUESTIONS_WITHOUT_INDEX) return nodes;
  const index = indexes.get(nodes) ?? buildIndex(nodes);
  indexes.set(nodes, index);
  const { positions, byPath, sortedPaths, followers } = index;
  const overlapping = scope.paths.flatMap((path) => {
    const prefix = path.replace(/\/?$/, '/');
    const first = countWhile(sortedPaths, (each) => each < prefix);
    const end = countWhile(sortedPaths, (each) => each < prefix || each.startsWith(prefix));
    return [...foldersUpFrom(path), ...sortedPaths.slice(first, end)];
  });
  const found = new Set(overlapping.flatMap((path) => byPath.get(path) ?? []));
  for (const { deployment } of found) for (const follower of followers.get(deployment.id) ?? []) found.add(follower);
  return [...found].sort((a, b) => positions.get(a.deployment.id)! - positions.get(b.deployment.id)!);
}

/** The nodes that may read files beyond their inputs. */
export function listUnboundedReaders(nodes: readonly TreeNode[]): readonly TreeNode[] {
  const found = unbounded.get(nodes) ?? nodes.filter(({ deployment }) => deployment.possibleInputs);
  unbounded.set(nodes, found);
  return found;
}

function buildIndex(nodes: readonly TreeNode[]): NodeIndex {
  const [byPath, followers] = [new Map<string, TreeNode[]>(), new Map<string, TreeNode[]>()];
  for (const node of nodes) {
    const { inputs, parent, owners } = node;
    for (const path of new Set([...inputs.all, ...inputs.declaration, ...inputs.shared])) addTo(byPath, path, node);
    for (const { deployment } of parent ? [parent, ...owners] : owners) addTo(followers, deployment.id, node);
  }
  const positions = new Map(nodes.map(({ deployment }, position) => [deployment.id, position]));
  return { positions, byPath, sortedPaths: [...byPath.keys()].sort(), followers };
}
