import { createHash } from 'node:crypto';
import { dirname } from 'pathe';
import { addTo } from '../base/group';
import { isFetched, relativeTo } from '../base/paths';
import { startOfFile } from '../base/span';
import { needsKustomize, valuesFilesIn, type Declaration, type Deployment } from '../deployment/deployment';
import { CHART_FILE } from '../helm/chart/layout';
import { declareFile, type Declared } from './declared';
import type { Inventory } from './inventory';

/** A deployment or a plain file, in its place among the others. */
export interface TreeNode extends Declared {
  readonly deployment: Deployment;
  /** What declares it. That may be a plain file. */
  readonly parent: TreeNode | undefined;
  /** For a resource of overlays, which is also checked as it is written: those overlays. */
  readonly owners: readonly TreeNode[];
  /** Set for a root that one of its own descendants deploys, as with Flux's own folder. It only declares them. */
  readonly isBootstrap: boolean;
}

export interface TreeSources {
  readonly root: string;
  readonly inventory: Inventory;
  readonly roots: readonly Declared[];
  /** As far as they are known yet. */
  childrenOf(node: TreeNode): readonly Declared[];
}

/** Only a chart that keeps inventing new Applications for itself gets this far. */
const DEEPEST_LEVEL = 32;
const MOST_DESCENDANTS = 20_000;

/** All that a repository deploys, parents first. What a declared deployment claims is not also inferred. */
export function buildTree(sources: TreeSources): TreeNode[] {
  const takenIds = new Set<string>();
  const inOverlays = new Set(sources.roots.flatMap(({ inputs, isLeftOut }) => (isLeftOut ? [] : inputs.resources)));
  const roots = sources.roots
    .filter(({ declaration }) => declaration.tool !== undefined || !inOverlays.has(declaration.declaredAt.file))
    .map((declared) => ({ declared, rank: rankOf(sources.inventory, declared) }))
    .sort((a, b) => a.rank - b.rank);
  const subtrees = new Map<Declared, Subtree>();
  const subtreeOf = (declared: Declared): Subtree => {
    const subtree = subtrees.get(declared) ?? growSubtree(sources, declared, takenIds);
    subtrees.set(declared, subtree);
    return subtree;
  };
  const kept = chooseRoots(
    roots.map(({ declared }) => declared),
    subtreeOf,
  );
  const released = new Set(kept.flatMap(({ nodes }) => nodes.flatMap(releasedChartOf)));
  const nodes = withSharedFiles(kept.flatMap((subtree) => subtree.nodes)).map((node) => withReleases(node, released));
  return [...nodes, ...listOverlayResources(sources, nodes)];
}

interface Subtree {
  /** The root first. */
  readonly nodes: readonly TreeNode[];
  /** The files that its declared deployments take, and that are therefore not roots. */
  readonly claims: ReadonlySet<string>;
}

const NO_CLAIMS: ReadonlySet<string> = new Set();

/** Those that are the likeliest to claim others come first. */
function rankOf(inventory: Inventory, { declaration, inputs }: Declared): number {
  if (declaration.basis === 'declared') return 0;
  const deploys = inventory.findDeclaring(inputs.contents);
  if (deploys !== 'anything') return deploys ? 4 : 5;
  if (declaration.source.kind === 'chart') return 3;
  return needsKustomize(declaration) ? 2 : 1;
}

function chooseRoots(roots: readonly Declared[], subtreeOf: (root: Declared) => Subtree): Subtree[] {
  const fileOf = ({ declaration, isLeftOut }: Declared): string =>
    declaration.basis === 'inferred' && !isLeftOut ? declaration.declaredAt.file : '';
  const [dropped, reinstated] = [new Set<Declared>(), new Set<Declared>()];
  for (;;) {
    const claimers = new Map<string, Declared[]>();
    const kept = roots.filter((root) => {
      if (dropped.has(root) || claimers.has(fileOf(root))) return false;
      for (const file of subtreeOf(root).claims) addTo(claimers, file, root);
      return true;
    });
    const isClaimed = (root: Declared): boolean => claimers.get(fileOf(root))?.some((other) => other !== root) === true;
    const claimedLater = kept.filter((root) => isClaimed(root) && !reinstated.has(root));
    // Whatever claimed one may have been dropped since, and nothing may go unchecked for that.
    const orphans = claimedLater.length > 0 ? [] : [...dropped].filter((root) => !isClaimed(root));
    if (claimedLater.length + orphans.length === 0) return kept.map(subtreeOf);
    for (const root of claimedLater) dropped.add(root);
    for (const root of orphans) reinstated.add(root);
    for (const root of orphans) dropped.delete(root);
  }
}

function growSubtree(sources: TreeSources, root: Declared, takenIds: Set<string>): Subtree {
  const top = placeNode(sources, root, undefined, takenIds);
  // Most roots are plain files that declare nothing.
  if (!root.declaration.tool && sources.childrenOf(top).length === 0) return { nodes: [top], claims: NO_CLAIMS };
  const nodes = grow(sources, top, takenIds);
  const claims = new Set(nodes.flatMap((node) => listClaims(sources.inventory, node)));
  const { basis, declaredAt } = root.declaration;
  if (basis === 'declared' || !claims.has(declaredAt.file)) return { nodes, claims };
  // What the root declares belongs below the child that deploys the root.
  const syncer = nodes.find(
    (node) => node.parent === top && listClaims(sources.inventory, node).includes(declaredAt.file),
  );
  const adopted = syncer ? sources.childrenOf(syncer).filter((child) => !isSameObject(child, syncer)) : [];
  for (const { deployment } of nodes.slice(1)) takenIds.delete(deployment.id);
  return { nodes: grow(sources, { ...top, isBootstrap: true }, takenIds, adopted), claims };
}

/** `adopted` are children of `top` that have a place further down. */
function grow(
  sources: TreeSources,
  top: TreeNode,
  takenIds: Set<string>,
  adopted: readonly Declared[] = [],
): TreeNode[] {
  const nodes: TreeNode[] = [];
  /** `above` holds what each level above has declared. An app of apps often lists itself, and its siblings. */
  const visit = (node: TreeNode, above: readonly (readonly Declared[])[]): void => {
    // Further down, an adopted child has its variables substituted, so it may deploy something else there.
    const isPlaced = (child: Declared): boolean =>
      node === top
        ? adopted.some((known) => isSameObject(known, child))
        : above.some((level) => level.some((known) => isSame(known, child)));
    const children = sources.childrenOf(node).filter((child) => !isPlaced(child));
    const isTooLarge = children.length > 0 && (above.length >= DEEPEST_LEVEL || nodes.length > MOST_DESCENDANTS);
    nodes.push(isTooLarge ? pastLimit(node) : node);
    for (const child of isTooLarge ? [] : children)
      visit(placeNode(sources, child, node, takenIds), [...above, children]);
  };
  visit(top, []);
  return nodes;
}

function isSame(a: Declared, b: Declared): boolean {
  return isSameObject(a, b) && a.contentKey === b.contentKey;
}

function isSameObject({ declaration: a }: Declared, { declaration: b }: Declared): boolean {
  return a.localId === b.localId && a.declaredAt.file === b.declaredAt.file;
}

function pastLimit(node: TreeNode): TreeNode {
  const reason = `What this declares is past the limit of ${DEEPEST_LEVEL} levels, or ${MOST_DESCENDANTS} deployments from one root.`;
  const { deployment } = node;
  const problems = [...deployment.problems, { at: deployment.declaredAt, kind: 'broken' as const, reason }];
  return { ...node, key: `${node.key} past the limit`, deployment: { ...deployment, problems } };
}

function placeNode(
  { root }: TreeSources,
  declared: Declared,
  parent: TreeNode | undefined,
  takenIds: Set<string>,
): TreeNode {
  const { declaration } = declared;
  const parentId = parent?.deployment.tool && !parent.isBootstrap ? parent.deployment.id : undefined;
  const wanted = idOf(root, declaration, parentId);
  let id = wanted;
  for (let number = 2; takenIds.has(id); number++) id = `${wanted}#${number}`;
  takenIds.add(id);
  // Fields that come after a spread take ten times as long.
  const deployment = { id, parent: parentId, ...declaration };
  const { key, sourceKey, contentKey, inputs } = declared;
  const isLeftOut = declared.isLeftOut || parent?.isLeftOut === true;
  return {
    declaration,
    key,
    sourceKey,
    contentKey,
    inputs,
    deployment,
    isLeftOut,
    parent,
    owners: [],
    isBootstrap: false,
  };
}

/** `flux:apps/api.yaml:HelmRelease/shop/api@1a2b3c`, where the end stands for its parent. */
function idOf(
  root: string,
  { tool, declaredAt: { file }, localId }: Declaration,
  parentId: string | undefined,
): string {
  const path = relativeTo(root, file);
  const own = `${tool ?? 'file'}:${path}${localId && `:${localId}`}`;
  return parentId === undefined ? own : `${own}@${createHash('sha1').update(parentId).digest('hex').slice(0, 6)}`;
}

/** The files that a declared deployment takes. */
export function listClaims(inventory: Inventory, { declaration, inputs, isLeftOut, parent }: TreeNode): string[] {
  const { source, basis } = declaration;
  const generatorFiles = parent && needsKustomize(parent.deployment) ? parent.inputs.shared : [];
  if (basis !== 'declared' || isLeftOut) return [];
  if (source.kind === 'manifests') return [...source.files, ...source.kustomizations];
  // kustomize can make a release's values of a file.
  const generated = inputs.declaration.filter((file) => {
    const { isManifest, kustomization } = inventory.factsOf(file) ?? {};
    return !isManifest && !kustomization && generatorFiles.includes(file);
  });
  const chart = source.chart === undefined ? [] : [source.chart, `${source.chart}/${CHART_FILE}`];
  return [...chart, ...valuesFilesIn(source), ...generated];
}

function releasedChartOf({ deployment: { tool, source }, isLeftOut }: TreeNode): string[] {
  return tool !== 'helm' && !isLeftOut && source.kind === 'chart' && source.chart ? [source.chart] : [];
}

/** A chart that GitOps objects deploy may well need the values that they add. */
function withReleases(node: TreeNode, released: ReadonlySet<string>): TreeNode {
  const { deployment } = node;
  const { source } = deployment;
  if (deployment.basis !== 'inferred' || source.kind !== 'chart' || !released.has(source.chart ?? '')) return node;
  return {
    ...node,
    key: `${node.key} released`,
    deployment: { ...deployment, source: { ...source, mayLackValues: true } },
  };
}

/** What one deployment never reads of a file may be meant for another. */
function withSharedFiles(nodes: readonly TreeNode[]): TreeNode[] {
  const usersByFile = new Map<string, { charts: Set<string>; layers: Set<string> }>();
  for (const { source, name } of nodes.map(({ deployment }) => deployment)) {
    if (source.kind !== 'chart') continue;
    const files = valuesFilesIn(source);
    for (const file of files) {
      const users = usersByFile.get(file) ?? { charts: new Set(), layers: new Set() };
      usersByFile.set(file, users);
      users.charts.add(source.chart ?? name);
      users.layers.add(files.length === source.values.length ? files.join() : name);
    }
  }
  return nodes.map((node) => {
    const { deployment, key } = node;
    const { source } = deployment;
    const files = source.kind === 'chart' ? valuesFilesIn(source) : [];
    const [charts = [], layers = []] = (['charts', 'layers'] as const).map((what) =>
      files.filter((file) => usersByFile.get(file)![what].size > 1),
    );
    if (charts.length + layers.length === 0) return node;
    const sharedFiles = { withOtherCharts: charts, withOtherLayers: layers };
    return {
      ...node,
      key: `${key} ${JSON.stringify(sharedFiles)}`,
      deployment: { ...deployment, source: { ...source, sharedFiles } },
    };
  });
}

/** kustomize hides some repeats and stops at others, and is too slow for a keystroke. So each file is checked too. */
function listOverlayResources({ root, roots }: TreeSources, nodes: readonly TreeNode[]): TreeNode[] {
  const ownersByFile = new Map<string, TreeNode[]>();
  for (const node of nodes) {
    if (node.isLeftOut || node.isBootstrap) continue;
    for (const file of node.inputs.resources) if (!isFetched(file)) addTo(ownersByFile, file, node);
  }
  const asRoots = new Map(
    roots.flatMap((each) => (each.declaration.tool ? [] : [[each.declaration.declaredAt.file, each] as const])),
  );
  return [...ownersByFile].map(([file, owners]) => {
    const [first = {}, ...others] = owners.map(({ deployment }) => deployment.deploy);
    const agreed = <Name extends keyof typeof first>(name: Name): (typeof first)[Name] =>
      others.every((other) => other[name] === first[name]) ? first[name] : undefined;
    const deploy = { tool: agreed('tool'), method: agreed('method'), application: agreed('application') };
    const folders = owners.flatMap(({ deployment: { source } }) =>
      source.kind === 'manifests' ? source.kustomizations : [],
    );
    const plain = declareFile(file);
    const source = {
      kind: 'manifests' as const,
      files: [file],
      kustomizations: [],
      partOf: [...new Set(folders.slice(0, 8).map(dirname))],
    };
    const declaration = { ...plain, source, deploy, declaredAt: startOfFile(file) };
    const key = JSON.stringify([source, deploy]);
    const known = asRoots.get(file);
    return {
      declaration,
      deployment: { ...declaration, id: idOf(root, { ...declaration, localId: 'resource' }, undefined) },
      key,
      sourceKey: key,
      contentKey: key,
      inputs: known?.inputs ?? { declaration: [file], resources: [], shared: [], contents: [file], all: [file] },
      isLeftOut: known?.isLeftOut ?? false,
      parent: undefined,
      owners,
      isBootstrap: false,
    };
  });
}
