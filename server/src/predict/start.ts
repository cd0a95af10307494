import { isMap, newMap, textAt, type DataMap } from '../kube/data';
import type { KindSchema } from '../kube/shape';
import type { Change, Tool } from './change';
import { creatorOf, deploy, type Command, type Deployed } from './deploy';
import { visit } from './entries';
import { deployerOf, isHelmManaged, isLiveObject, LAST_APPLIED, lastApplied, managersOf } from './live';
import { Refused } from './refused';
import { fieldsOf, filterFields, parseFieldSet } from './server-side/fields';
import { removeDefaults } from './server/defaults';
import { normalise } from './server/normalise';

/** The cluster as a change finds it, and what the change runs. */
export interface Start {
  readonly command: Command;
  /** The manifest to deploy. */
  readonly manifest: DataMap;
  readonly live?: Deployed;
  /** The manifest that was deployed, as far as that can be told. */
  readonly declared?: DataMap;
  /** True where the object was read from a cluster, so that others may have added to it. */
  readonly isLive?: boolean;
}

const ALWAYS_FORCE = ['argocd-controller', 'kustomize-controller'];
/** What the server keeps about an object. A manifest that was exported from a cluster may still hold it. */
const BOOKKEEPING = ['creationTimestamp', 'generation', 'managedFields', 'resourceVersion', 'selfLink', 'uid'];

export function startOf(change: Change): Start {
  const { schema, before, method } = change;
  const found = liveObjectOf(change);
  const tool = knownTool(change) ?? 'kubectl';
  const deployer = found && deployerOf(found);
  const manager = deployer && (deployer.isApply || tool === 'helm') ? deployer.name : tool;
  const command = { method, tool, manager, forceConflicts: change.forceConflicts ?? ALWAYS_FORCE.includes(manager) };
  const afresh = { command, manifest: withoutBookkeeping(change.after) };
  if (!before || isHook(change)) return afresh;
  const first = { ...command, method: change.deployedWith };
  if (found) return { ...afresh, isLive: true, ...readLive(schema, found, first) };
  const declared = withoutBookkeeping(before);
  const live = deploy(schema, undefined, declared, first);
  return live instanceof Refused ? afresh : { ...afresh, live, declared };
}

/** The tool that the change names, or that its live object shows. */
export function knownTool(change: Change): Tool | undefined {
  const found = liveObjectOf(change);
  return change.tool ?? (found && (isHelmManaged(found) ? 'helm' : 'kubectl'));
}

function withoutBookkeeping(object: DataMap): DataMap {
  const copy = newMap(object);
  delete copy.status;
  if (!isMap(copy.metadata)) return copy;
  const metadata = (copy.metadata = newMap(copy.metadata));
  for (const name of BOOKKEEPING) delete metadata[name];
  if (isMap(metadata.annotations)) {
    metadata.annotations = newMap(metadata.annotations);
    delete metadata.annotations[LAST_APPLIED];
  }
  return copy;
}

/** Where both versions look live, they are manifests that were once exported from a cluster. */
function liveObjectOf({ before, after }: Change): DataMap | undefined {
  return before && isLiveObject(before) && !isLiveObject(after) ? before : undefined;
}

/** Helm and Argo CD never update a hook: they create it anew. */
function isHook({ after, tool }: Change): boolean {
  const has = (annotation: string): boolean => textAt(after, 'metadata', 'annotations', annotation) !== undefined;
  return (has('helm.sh/hook') && tool !== 'kubectl') || has('argocd.argoproj.io/hook');
}

function readLive(schema: KindSchema, live: DataMap, first: Command): Pick<Start, 'live' | 'declared'> {
  const object = normalise(withoutBookkeeping(live), schema);
  const annotation = first.tool === 'helm' && isHelmManaged(live) ? undefined : lastApplied(live);
  const recorded = managersOf(live).map(({ tree, ...manager }) => ({ ...manager, fields: parseFieldSet(tree) }));
  const declared = annotation ? withoutBookkeeping(annotation) : recoverManifest(schema, object, live, first);
  return {
    live: {
      object,
      remembered: annotation || first.tool === 'helm' ? declared : undefined,
      managers: () => (recorded.length > 0 ? recorded : [creatorOf(schema, declared, first)]),
    },
    declared,
  };
}

/** With no annotation, the manifest is taken to be what its deployer owns, less the server's own additions. */
function recoverManifest(schema: KindSchema, object: DataMap, live: DataMap, first: Command): DataMap {
  const deployer = deployerOf(live);
  // Nothing says that kubectl did not apply it, so nothing is blamed on the missing annotation.
  if (!deployer && first.tool === 'kubectl' && first.method === 'client-side') return newMap();
  const owned = deployer && parseFieldSet(deployer.tree);
  const ownable = fieldsOf(object, schema.shape);
  const manifest = normalise(
    filterFields(object, schema.shape, (id) => !owned || owned.has(id) || !ownable.has(id)),
    schema,
  );
  visit(manifest, schema.shape, (data, shape) => {
    if (!isMap(data)) return;
    removeDefaults(data, shape, schema.isCustom);
    if (shape.type === 'ServicePort' && !owned) delete data.nodePort;
  });
  return manifest;
}
