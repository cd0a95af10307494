import { isMap, newMap, type DataMap } from '../kube/data';
import type { KindSchema } from '../kube/shape';
import type { ObjectChange, DeployClient } from './change';
import { buildCreatorManager, install, type DeployCommand, type Deployed } from './deploy';
import { findDeployer, isHelmManaged, isLiveObject, LAST_APPLIED, lastApplied, readManagers } from './live';
import { recoverManifest, withSpellingOf } from './recover';
import { Refused } from './refused';
import { parseFieldSet } from './server-side/fields';
import { normalise } from './server/normalise';

/** The cluster as a change finds it, and what the change runs. */
export interface StartingState {
  readonly command: DeployCommand;
  /** The manifest to deploy. */
  readonly manifest: DataMap;
  readonly live?: Deployed;
  /** The manifest that was deployed, as far as that can be told. */
  readonly declared?: DataMap;
  /** True where the object was read from a cluster, so that others may have added to it. */
  readonly isLive?: boolean;
}

const ALWAYS_FORCE = ['argocd-controller', 'helm-controller', 'kustomize-controller'];
/** What the server keeps about an object. A manifest that was exported from a cluster may still hold it. */
const BOOKKEEPING = ['creationTimestamp', 'generation', 'managedFields', 'resourceVersion', 'selfLink', 'uid'];

export function buildStartingState(change: ObjectChange): StartingState {
  const { schema, before, method } = change;
  const found = liveObjectOf(change);
  const tool = knownTool(change) ?? 'kubectl';
  const deployer = found && findDeployer(found);
  const manager = deployer && (deployer.isApply || tool === 'helm') ? deployer.name : tool;
  const command = {
    method,
    tool,
    manager,
    forceConflicts: change.forceConflicts ?? ALWAYS_FORCE.includes(manager),
    needsArgoDiff: change.needsArgoDiff,
  };
  const afresh = { command, manifest: withoutBookkeeping(change.after) };
  if (!before || change.isRecreated) return afresh;
  const first = { ...command, method: change.deployedWith };
  if (found) return { ...afresh, isLive: true, ...readLive(schema, found, first, afresh.manifest) };
  const declared = withoutBookkeeping(before);
  const live = install(schema, declared, first);
  return live instanceof Refused ? afresh : { ...afresh, live, declared };
}

/** The tool that the change names, or that its live object shows. */
export function knownTool(change: ObjectChange): DeployClient | undefined {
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
function liveObjectOf({ before, after }: ObjectChange): DataMap | undefined {
  return before && isLiveObject(before) && !isLiveObject(after) ? before : undefined;
}

function readLive(
  schema: KindSchema,
  live: DataMap,
  first: DeployCommand,
  next: DataMap,
): Pick<StartingState, 'live' | 'declared'> {
  const object = normalise(withoutBookkeeping(live), schema);
  const annotation = first.tool === 'helm' && isHelmManaged(live) ? undefined : lastApplied(live);
  const recorded = readManagers(live).map(({ tree, ...manager }) => ({ ...manager, fields: parseFieldSet(tree) }));
  const declared = annotation ? withoutBookkeeping(annotation) : recoverManifest(schema, object, live, first);
  const inRelease = first.tool === 'helm' ? withSpellingOf(next, declared, schema) : undefined;
  return {
    live: {
      object,
      remembered: annotation ? declared : inRelease,
      managers: () => (recorded.length > 0 ? recorded : [buildCreatorManager(schema, declared, first)]),
    },
    declared,
  };
}
