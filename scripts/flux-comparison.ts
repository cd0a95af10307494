import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { dirname, join, normalize } from 'pathe';
import { printDeployment } from '../server/src/cli/render-deployment';
import { openWorkspaces } from '../server/src/cli/selection';
import { createCaches } from '../server/src/deployment/context';
import { createHost } from '../server/src/host/host';
import { dataAt, isMap, listAt, mapAt, textAt, type Data, type DataMap } from '../server/src/kube/data';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { toData } from '../server/src/syntax/yaml/tree';
import type { TreeNode } from '../server/src/workspace/tree';

export interface Comparison {
  readonly id: string;
  readonly verdict: 'same' | 'different' | 'not built by Flux' | 'needs a cluster or a download';
  readonly objects?: number;
  readonly detail?: string;
}

const OWNER_LABELS = ['kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace'];

/**
 * Compares each Kustomization of a repository with `flux build kustomization`. Flux is given each one as Flux itself
 * built it in its parent, so nothing that mergelint works out is on both sides.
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
      const { id, localId, remotes } = node.deployment;
      const written = readOutput(outputs, node.parent!)?.find((each) => localId === localIdOf(each));
      const kustomization = written && !remotes && withInlineVariables(written, listNeighbours(outputs, node));
      if (!kustomization) return { id, verdict: 'needs a cluster or a download' };
      const file = join(scratch, 'kustomization.json');
      writeFileSync(file, JSON.stringify(kustomization));
      const { name, namespace = 'flux-system' } = mapAt(kustomization, 'metadata');
      const path = join(root, textAt(kustomization, 'spec', 'path') ?? '.');
      const flags = ['--namespace', String(namespace), '--path', path, '--kustomization-file', file, '--dry-run'];
      const flux = run('flux', 'build', 'kustomization', String(name), ...flags);
      if (flux.status !== 0) return { id, verdict: 'not built by Flux', detail: flux.stderr.trim() };
      outputs.set(node, parseObjects(flux.stdout));
      const detail = findDifference(
        parseObjects(flux.stdout),
        parseObjects((await printDeployment(workspace, id)).text),
      );
      return { id, verdict: detail ? 'different' : 'same', objects: outputs.get(node)?.length, detail };
    };
    const nodes = workspace.worklist.graph.nodes.filter(
      ({ deployment: { tool, source }, isLeftOut }) => tool === 'flux' && source.kind === 'manifests' && !isLeftOut,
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

function run(program: string, ...args: string[]): { status: number | null; stdout: string; stderr: string } {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (result.error) throw result.error;
  return result;
}

function parseObjects(text: string): DataMap[] {
  return new DocumentCache()
    .parseStream(text)
    .flatMap(({ document: { root } }) => (root ? [toData(root)].filter(isMap) : []));
}

function localIdOf(object: DataMap): string {
  const { name = '', namespace = [] } = mapAt(object, 'metadata');
  return [object.kind, namespace, name].flat().join('/');
}

/** What the real programs make of a parent. */
function readOutput(outputs: Map<TreeNode, DataMap[]>, node: TreeNode): DataMap[] | undefined {
  const { tool, declaredAt } = node.deployment;
  if (!outputs.has(node) && tool === undefined) outputs.set(node, parseObjects(readFileSync(declaredAt.file, 'utf8')));
  if (!outputs.has(node) && tool === 'kustomize') {
    const built = run('kustomize', 'build', dirname(declaredAt.file), '--load-restrictor', 'LoadRestrictionsNone');
    outputs.set(node, parseObjects(built.stdout));
  }
  return outputs.get(node);
}

/** All that is built so far below the roots of one folder. */
function listNeighbours(outputs: ReadonlyMap<TreeNode, DataMap[]>, node: TreeNode): DataMap[] {
  const top = (each: TreeNode): string => (each.parent ? top(each.parent) : dirname(each.deployment.declaredAt.file));
  return [...outputs].flatMap(([other, objects]) => (top(other) === top(node) ? objects : []));
}

/** `--dry-run` skips `substituteFrom`. Undefined where one of its objects is not a ConfigMap that was built. */
function withInlineVariables(kustomization: DataMap, neighbours: readonly DataMap[]): DataMap | undefined {
  const spec = mapAt(kustomization, 'spec');
  const namespace = dataAt(kustomization, 'metadata', 'namespace') ?? null;
  const found = listAt(spec, 'postBuild', 'substituteFrom').map((reference) => {
    const wanted = localIdOf({ kind: 'ConfigMap', metadata: { namespace, name: dataAt(reference, 'name') ?? null } });
    return textAt(reference, 'kind') === 'ConfigMap'
      ? neighbours.findLast((each) => localIdOf(each) === wanted)
      : undefined;
  });
  if (found.includes(undefined)) return undefined;
  if (found.length === 0) return kustomization;
  const layers = [...found.map((configMap) => mapAt(configMap, 'data')), mapAt(spec, 'postBuild', 'substitute')];
  const substitute = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer)));
  return { ...kustomization, spec: { ...spec, postBuild: { substitute } } };
}

function findDifference(theirs: readonly DataMap[], ours: readonly DataMap[]): string | undefined {
  const [expected, actual] = [theirs, ours].map((objects) =>
    Object.fromEntries(objects.map((object) => [`${object.apiVersion} ${localIdOf(object)}`, comparable(object)])),
  );
  return theirs.length === ours.length
    ? findPath(expected, actual, '')
    : `${theirs.length} objects, and we have ${ours.length}`;
}

/** Flux labels what it owns, and hides what an encrypted Secret holds. */
function comparable(object: DataMap): Data {
  const metadata = mapAt(object, 'metadata');
  const labels = Object.entries(mapAt(metadata, 'labels')).filter(([name]) => !OWNER_LABELS.includes(name));
  const isHidden = object.kind === 'Secret' && /ENC\[|\*\*SOPS\*\*|KipTT1BTKio=/.test(JSON.stringify(object));
  return structuredClone({
    ...(isHidden ? {} : object),
    metadata: { ...metadata, labels: Object.fromEntries(labels) },
  });
}

function findPath(expected: Data | undefined, actual: Data | undefined, path: string): string | undefined {
  if (isDeepStrictEqual(expected, actual)) return undefined;
  if (!expected || !actual || typeof expected !== 'object' || typeof actual !== 'object') return `differs at${path}`;
  const [theirs, ours] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const paths = [...theirs.keys(), ...ours.keys()].map((key) =>
    findPath(theirs.get(key), ours.get(key), `${path} ${key}`),
  );
  return paths.find(Boolean) ?? `differs at${path}`;
}
