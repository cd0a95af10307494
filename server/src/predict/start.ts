import { isMap, mapAt, newMap, type DataMap } from '../kube/data';
import type { KindSchema } from '../kube/shape';
import type { ObjectChange, DeployClient } from './change';
import { buildCreatorManager, install, type DeployCommand, type Deployed } from './deploy';
import {
  findDeployer,
  findHelmManager,
  isHelmManaged,
  isLiveObject,
  LAST_APPLIED,
  lastApplied,
  readManagers,
} from './live';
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
  const usual = deployer && (deployer.isApply || tool === 'helm') ? deployer.name : tool;
  const manager = found && change.released ? (findHelmManager(found) ?? tool) : usual;
  const command = {
    method,
    tool,
    manager,
    forceConflicts: change.forceConflicts ?? ALWAYS_FORCE.includes(manager),
    needsArgoDiff: change.needsArgoDiff,
  };
  const written = withoutBookkeeping(change.after);
  const afresh = { command, manifest: change.released ? withHelmLabel(written) : written };
  if (!before || change.isRecreated) return afresh;
  const first = { ...command, method: change.deployedWith };
  if (found) return { ...afresh, isLive: true, ...readLive(schema, found, first, afresh.manifest, change.released) };
  const declared = withoutBookkeeping(before);
  const live = install(schema, declared, first);
  return live instanceof Refused ? afresh : { ...afresh, live, declared };
}

/** The tool that the change names, or that its live object shows. */
export function knownTool(change: ObjectChange): DeployClient | undefined {
  const found = liveObjectOf(change);
  return change.tool ?? (found && (isHelmManaged(found) ? 'helm' : 'kubectl'));
}

/** Helm adds it to whatever it deploys, so another manager of that label conflicts. */
function withHelmLabel(manifest: DataMap): DataMap {
  const labels = newMap({ ...mapAt(manifest, 'metadata', 'labels'), 'app.kubernetes.io/managed-by': 'Helm' });
  return newMap({ ...manifest, metadata: newMap({ ...mapAt(manifest, 'metadata'), labels }) });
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
  released: DataMap | undefined,
): Pick<StartingState, 'live' | 'declared'> {
  const object = normalise(withoutBookkeeping(live), schema);
  const known = released ?? (first.tool === 'helm' && isHelmManaged(live) ? undefined : lastApplied(live));
  const recorded = readManagers(live).map(({ tree, ...manager }) => ({ ...manager, fields: parseFieldSet(tree) }));
  const declared = known
    ? withoutBookkeeping(known)
    : withSpellingOf(next, recoverManifest(schema, object, live, first), schema);
  return {
    live: {
      object,
      remembered: known || first.tool === 'helm' ? declared : undefined,
      managers: () => (recorded.length > 0 ? recorded : [buildCreatorManager(schema, declared, first)]),
    },
    declared,
  };
}
