import type { DataMap } from '../kube/data';
import type { DeployMethod } from '../kube/deploy';
import type { KindSchema, Shape } from '../kube/shape';
import type { DeployClient } from './change';
import { patchClientSide } from './client-side/patch';
import { TwinOrder } from './client-side/twin-order';
import { fingerprint } from './entries';
import { LAST_APPLIED } from './live';
import { Refused } from './refused';
import { applyServerSide, refuseRepeats, type Manager, type Owned } from './server-side/apply';
import { collectFields, type FieldId, type FieldSet } from './server-side/fields';
import { refuseNulls } from './server-side/nulls';
import { admit } from './server/admit';
import { refuseLostSelector } from './server/immutable';
import { normalise } from './server/normalise';

export interface DeployCommand {
  readonly method: DeployMethod | 'create';
  readonly tool: DeployClient;
  /** The field manager of a server-side apply. */
  readonly manager: string;
  readonly forceConflicts: boolean;
  readonly needsArgoDiff?: boolean;
}

/** An object in the cluster, with what the tools remember of it. */
export interface Deployed {
  readonly object: DataMap;
  /** The manifest in kubectl's annotation, or in Helm's release. */
  readonly remembered: DataMap | undefined;
  /** Worked out on demand, as only server-side apply asks. A later patch or replace does not update them. */
  managers(): readonly Manager[];
}

const ANNOTATION_FIELD: FieldId = `\0f:metadata\0f:annotations\0f:${LAST_APPLIED}`;

export type DeployResult = Deployed | Refused;

/** Runs one command on an object that does not exist yet. */
export function install(schema: KindSchema, manifest: DataMap, command: DeployCommand): DeployResult {
  return attempt(() => create(schema, manifest, command));
}

/**
 * Each result that one command may have. There are several only where a patch may take either twin in a long list.
 * Where it is refused, the object stays as it was.
 */
export function listResults(
  schema: KindSchema,
  live: Deployed | undefined,
  manifest: DataMap,
  command: DeployCommand,
): DeployResult[] {
  if (!live) return [install(schema, manifest, command)];
  const twinOrder = new TwinOrder();
  const results = [update(schema, live, manifest, command, twinOrder)];
  if (!twinOrder.advance()) return results;
  const identify = (result: DeployResult): string => (result instanceof Refused ? '' : fingerprint(result.object));
  const seen = new Set(results.map(identify));
  do {
    const result = update(schema, live, manifest, command, twinOrder);
    if (seen.size < seen.add(identify(result)).size) results.push(result);
  } while (twinOrder.advance());
  return results;
}

function update(
  schema: KindSchema,
  live: Deployed,
  manifest: DataMap,
  command: DeployCommand,
  twinOrder: TwinOrder,
): DeployResult {
  return attempt(() => {
    if (command.method === 'server-side' && command.needsArgoDiff) refuseArgoDiff(schema.shape, live.object, manifest);
    if (command.method === 'server-side') return updateServerSide(schema, live, manifest, command);
    if (command.method !== 'client-side') {
      const object = admit(manifest, live.object, schema);
      refuseLostSelector(object, schema.shape);
      return { ...live, object };
    }
    // Helm does not look at the live object when it patches a custom resource.
    const compared = schema.isCustom && command.tool === 'helm' ? (live.remembered ?? live.object) : live.object;
    const patched = patchClientSide(
      schema.shape,
      {
        live: live.object,
        remembered: live.remembered,
        compared,
        manifest,
      },
      twinOrder,
    );
    return { ...live, object: admit(patched, live.object, schema), remembered: manifest };
  });
}

/** The one manager of an object that a command has just created from a manifest. */
export function buildCreatorManager(
  schema: KindSchema,
  manifest: DataMap,
  { method, tool, manager }: DeployCommand,
): Manager {
  const isApply = method === 'server-side';
  // Any other write also comes to own the defaults, but not the node ports that the server assigns.
  const fields = new Set(collectFields(isApply ? manifest : normalise(manifest, schema), schema.shape).keys());
  if (isApply || tool === 'helm') return { name: manager, isApply, fields };
  if (method !== 'client-side') return { name: 'kubectl-create', isApply, fields };
  return { name: 'kubectl-client-side-apply', isApply, fields: fields.add(ANNOTATION_FIELD) };
}

function create(schema: KindSchema, manifest: DataMap, command: DeployCommand): Deployed {
  if (command.method === 'server-side') {
    refuseRepeats(manifest, schema.shape);
    refuseNulls(manifest, schema);
  }
  const object = admit(manifest, undefined, schema);
  const remembered = command.tool === 'helm' || command.method === 'client-side' ? manifest : undefined;
  return { object, remembered, managers: () => [buildCreatorManager(schema, manifest, command)] };
}

/** Under `ServerSideApply=true` Argo CD reads both objects as server-side apply reads a manifest. */
function refuseArgoDiff(shape: Shape, live: DataMap, manifest: DataMap): void {
  refuseRepeats(manifest, shape);
  const refused = attempt(() => refuseRepeats(live, shape));
  if (!(refused instanceof Refused)) return;
  const message = `has ${refused.fault.key ?? 'an entry'} twice in the live object, so the diff of the whole application fails under \`ServerSideApply=true\``;
  throw new Refused({ ...refused.fault, cause: 'diff' }, message);
}

/** Both tools take over the fields that they wrote client-side: Helm before it applies, kubectl only afterwards. */
function updateServerSide(schema: KindSchema, live: Deployed, manifest: DataMap, command: DeployCommand): Deployed {
  const { tool, manager: name, forceConflicts } = command;
  const uncontested = tool === 'kubectl' && !forceConflicts ? findUnchangedFields(schema.shape, live) : undefined;
  const apply = (owned: Owned): Owned => {
    const mayTake = (id: FieldId): boolean => forceConflicts || uncontested?.has(id) === true;
    const { object, managers } = applyServerSide(schema.shape, owned, manifest, { name, mayTake });
    refuseNulls(object, schema);
    return { object: admit(object, owned.object, schema), managers };
  };
  let owned: Owned = { object: live.object, managers: live.managers() };
  if (tool === 'helm') {
    owned = apply(takeOver(owned, name, (other) => other.name === name));
  } else {
    const wroteAnnotation = (other: Manager): boolean => other.fields.has(ANNOTATION_FIELD);
    const predecessors = new Set(
      owned.managers.filter((other) => !other.isApply && wroteAnnotation(other)).map((other) => other.name),
    );
    owned = apply(owned);
    if (predecessors.size > 0) {
      const taken = takeOver(owned, name, (other) => !other.isApply && predecessors.has(other.name));
      // kubectl then applies again, and only warns if that fails.
      const again = attempt(() => apply(taken));
      owned = again instanceof Refused ? taken : again;
    }
  }
  const { object, managers } = owned;
  return { object, remembered: live.remembered && manifest, managers: () => managers };
}

function takeOver({ object, managers }: Owned, name: string, isPredecessor: (other: Manager) => boolean): Owned {
  const isMerged = (other: Manager): boolean => isPredecessor(other) || (other.isApply && other.name === name);
  const fields = new Set(managers.filter(isMerged).flatMap((other) => [...other.fields]));
  return { object, managers: [...managers.filter((other) => !isMerged(other)), { name, isApply: true, fields }] };
}

/** The fields that still hold what the annotation says. kubectl may take those unforced, if the annotation has no repeat. */
function findUnchangedFields(shape: Shape, { object, remembered }: Deployed): FieldSet | undefined {
  if (!remembered || attempt(() => refuseRepeats(remembered, shape)) instanceof Refused) return undefined;
  const current = collectFields(object, shape);
  const applied = [...collectFields(remembered, shape)];
  return new Set(applied.filter(([id, { content }]) => current.get(id)?.content === content).map(([id]) => id));
}

function attempt<T>(run: () => T): T | Refused {
  try {
    return run();
  } catch (error) {
    if (error instanceof Refused) return error;
    throw error;
  }
}
