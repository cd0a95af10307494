import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, normalize } from 'pathe';
import { printDeployment } from '../../server/src/cli/render-deployment';
import { openWorkspaces } from '../../server/src/cli/selection';
import { createCaches } from '../../server/src/deployment/context';
import type { Deployment } from '../../server/src/deployment/deployment';
import { createHost } from '../../server/src/host/host';
import { textAt, type DataMap } from '../../server/src/kube/data';
import type { TreeNode } from '../../server/src/workspace/tree';
import { findDifference, localIdOf, parseObjects } from './objects';
import { buildWithFlux, buildWithKustomize, renderWithHelm } from './real-programs';

export interface Comparison {
  readonly id: string;
  readonly kind: 'Kustomization' | 'HelmRelease';
  readonly verdict: 'same' | 'different' | 'not built by the real program' | 'needs a cluster or a download';
  readonly objects?: number;
  readonly detail?: string;
}

/**
 * Compares each Kustomization of a repository with `flux build kustomization`, and each HelmRelease with
 * `helm template`. They are given each object as Flux itself built it in its parent, not as mergelint works it out.
 */
export async function compareWithFlux(repository: string): Promise<Comparison[]> {
  // Flux writes into the folder that it builds.
  const scratch = normalize(realpathSync.native(mkdtempSync(join(tmpdir(), 'compare-flux-'))));
  const root = join(scratch, 'repository');
  try {
    cpSync(repository, root, { recursive: true });
    const host = { ...createHost(), workingFolder: root };
    const [workspace] = await openWorkspaces(host, createCaches(host), { paths: ['.'] });
    await workspace.worklist.discoverAll(workspace.scope);
    const outputs = new Map<TreeNode, DataMap[]>();
    const comparisons = new Map<TreeNode, Comparison>();
    const compare = async (node: TreeNode): Promise<Comparison> => {
      const { id, localId, source: ours } = node.deployment;
      const kind = ours.kind === 'chart' ? 'HelmRelease' : 'Kustomization';
      const written = readOutput(outputs, node.parent!)?.find((each) => localId === localIdOf(each));
      const source = written && findSource(root, node.deployment, written);
      const build = kind === 'HelmRelease' ? renderWithHelm : buildWithFlux;
      const real = source && build(written, { scratch, source, neighbours: listNeighbours(outputs, node) });
      if (!real) return { id, kind, verdict: 'needs a cluster or a download' };
      if (real.status !== 0) return { id, kind, verdict: 'not built by the real program', detail: real.stderr.trim() };
      const objects = parseObjects(real.stdout);
      outputs.set(node, objects);
      const detail = findDifference(objects, parseObjects((await printDeployment(workspace, id)).text));
      return { id, kind, verdict: detail ? 'different' : 'same', objects: objects.length, detail };
    };
    const nodes = workspace.worklist.graph.nodes.filter(
      ({ deployment, isLeftOut }) => deployment.tool === 'flux' && !isLeftOut,
    );
    // One may need a ConfigMap that a later one deploys.
    for (let built = -1; built < outputs.size;) {
      built = outputs.size;
      for (const node of nodes) {
        if (comparisons.get(node)?.verdict.startsWith('needs') !== false) comparisons.set(node, await compare(node));
      }
    }
    return [...comparisons.values()];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Neither program finds a download or an artifact's folder, so for those it is told the one that mergelint found. */
function findSource(root: string, { source, remotes }: Deployment, written: DataMap): string | undefined {
  if (source.kind === 'chart') return source.chart;
  if (remotes) return undefined;
  if (textAt(written, 'spec', 'sourceRef', 'kind') !== 'ExternalArtifact')
    return join(root, textAt(written, 'spec', 'path') ?? '.');
  const [kustomization, ...others] = [...source.kustomizations, ...source.files];
  return others.length === 0 && kustomization ? dirname(kustomization) : undefined;
}

/** What the real programs make of a parent. */
function readOutput(outputs: Map<TreeNode, DataMap[]>, node: TreeNode): DataMap[] | undefined {
  const { tool, declaredAt } = node.deployment;
  if (!outputs.has(node) && tool === undefined) outputs.set(node, parseObjects(readFileSync(declaredAt.file, 'utf8')));
  if (!outputs.has(node) && tool === 'kustomize') {
    outputs.set(node, parseObjects(buildWithKustomize(dirname(declaredAt.file)).stdout));
  }
  return outputs.get(node);
}

/** All that is built so far below the roots of one folder. */
function listNeighbours(outputs: ReadonlyMap<TreeNode, DataMap[]>, node: TreeNode): DataMap[] {
  const top = (each: TreeNode): string => (each.parent ? top(each.parent) : dirname(each.deployment.declaredAt.file));
  return [...outputs].flatMap(([other, objects]) => (top(other) === top(node) ? objects : []));
}
