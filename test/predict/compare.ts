import { randomUUID } from 'node:crypto';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { LONGEST_ORDERED_LIST } from '../../server/src/predict/client-side/twin-order';
import { firstRepeat, isSame, findKeyedLists, keyTextOf } from '../../server/src/predict/entries';
import { differencesBetween, collectLists } from '../../server/src/predict/lists';
import { lastApplied, readManagers } from '../../server/src/predict/live';
import { predict } from '../../server/src/predict/predict';
import { workingRollouts } from '../../server/src/predict/rollout';
import { normalise } from '../../server/src/predict/server/normalise';
import { installCrds } from '../support/cluster';
import { MODES } from './modes';
import { seededRandom, type Random } from './random';
import { CHOICES_BY_KIND, randomChange, WIDGET_CRD } from './random-changes';
import { editByHand, FOREIGN_PORT } from './random-fields';
import { createBatch, type CommandLine } from './real-deploys';

const APPLY = 'kubectl apply';
const CREATE = 'kubectl create';
const SERVER_SIDE = 'kubectl apply --server-side';
const FORCED = 'kubectl apply --server-side --force-conflicts';
const HELM3 = 'helm3 upgrade --install';
const HELM4 = 'helm upgrade --install';

/** For each mode, its weight, the command that creates the object and the one that changes it. */
const COMMANDS: Record<keyof typeof MODES, [number, CommandLine, CommandLine]> = {
  apply: [7, APPLY, APPLY],
  'create-then-apply': [2, CREATE, APPLY],
  'server-side': [2, SERVER_SIDE, SERVER_SIDE],
  replace: [1, CREATE, 'kubectl replace'],
  helm3: [2, HELM3, HELM3],
  helm4: [1, HELM4, HELM4],
  'apply-then-server-side': [1, APPLY, SERVER_SIDE],
  'apply-then-server-side-forced': [1, APPLY, FORCED],
  'helm3-then-helm4': [1, HELM3, HELM4],
  'helm3-then-helm4-server-side': [1, HELM3, `${HELM4} --server-side=true`],
  'helm3-force': [1, HELM3, `${HELM3} --force`],
};

/** A mode, a rollout to run in place of its second command, and the steps of that rollout. */
const ROLLOUTS: [keyof typeof MODES, string, ...[CommandLine, 'before' | 'after'][]][] = [
  ['apply', 'server-side-forced', [FORCED, 'after']],
  ['apply', 'replace', ['kubectl replace --save-config', 'after']],
  ['apply', 'twice', [APPLY, 'after'], [APPLY, 'after']],
  ['create-then-apply', 'server-side-forced', [FORCED, 'after']],
  ['create-then-apply', 'old-file-first', [APPLY, 'before'], [APPLY, 'after']],
  ['apply-then-server-side', 'old-file-first', [SERVER_SIDE, 'before'], [SERVER_SIDE, 'after']],
  ['helm3', 'helm-server-side', [`${HELM4} --server-side=true`, 'after']],
  ['helm3', 'replace', [`${HELM3} --force`, 'after']],
  ['helm3', 'twice', [HELM3, 'after'], [HELM3, 'after']],
  ['server-side', 'client-side', [APPLY, 'after']],
  ['helm4', 'client-side', [`${HELM4} --server-side=false`, 'after']],
  ['helm4', 'replace', [`${HELM4} --server-side=false --force-replace`, 'after']],
  ['helm4', 'helm-server-side-forced', [`${HELM4} --force-conflicts`, 'after']],
];

const VERDICTS = ['ok', 'diverged', 'rejected'];

const schemas = createSchemaTable(() => WIDGET_CRD);
/** Ranges of node ports that the server hands out last. They do not overlap, as the two comparisons may run at once. */
const NODE_PORTS = { predictions: { first: 30020, end: 30086 }, rollouts: { first: 30001, end: 30010 } };

/** Deploys `count` random changes, and reports how they ended and each way in which the model said otherwise. */
export function comparePredictions(seed: number, count: number) {
  const modes = Object.keys(COMMANDS);
  const totalWeight = modes.reduce((sum, mode) => sum + COMMANDS[mode][0], 0);
  const plans = modes.map((mode) => [mode, Math.ceil((count * COMMANDS[mode][0]) / totalWeight), tryPredictions]);
  return compare(drawRounds(seed, NODE_PORTS.predictions, plans));
}

/** The same for `workingRollouts`: a rollout must be listed exactly where it leaves the right object. */
export function compareRollouts(seed: number, count: number) {
  const size = Math.ceil(count / ROLLOUTS.length);
  const plans = ROLLOUTS.map(([mode, rollout, ...steps]) => [mode, size, (trial) => tryRollout(trial, rollout, steps)]);
  return compare(drawRounds(seed, NODE_PORTS.rollouts, plans));
}

/** The same as `comparePredictions`, for given changes whose old version can be created. */
export function compareChanges(mode: keyof typeof MODES, given) {
  const prefix = randomUUID().slice(0, 8);
  const changes = given.map((versions, index) => {
    const name = `c${prefix}-${index}x`;
    const [before, after] = [versions.before, versions.after].map((object) => ({
      ...object,
      metadata: { ...object.metadata, name },
    }));
    const schema = schemas(after.apiVersion, after.kind);
    return { name, before, after, schema, ...MODES[mode], isCreated: true, isInjected: versions.isInjected };
  });
  return compare([{ mode, changes, attempt: tryPredictions }]);
}

function compare(rounds) {
  installCrds([WIDGET_CRD]);
  const outcomes: Record<string, number> = {};
  const kinds = { 'with other fields redrawn': 0, 'edited by hand': 0 };
  const mismatches = [];
  for (const { mode, changes: all, attempt } of rounds) {
    for (const changes of intoBatches(mode, all)) {
      const batch = createBatch();
      const expected = batch.preview(changes.map(({ after }) => after));
      for (const { outcome, checks, change, stderr, live } of attempt({ mode, changes, batch, expected })) {
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        if (change.isRedrawn) kinds['with other fields redrawn']++;
        if (live && readManagers(live).some(({ name }) => name === 'kubectl-edit')) kinds['edited by hand']++;
        const [what, predicted, real] = checks.find(([, predicted, real]) => !isSame(predicted, real)) ?? [];
        const messages = stderr.split('\n').filter((line) => line.includes(change.name));
        if (what)
          mismatches.push({ mode, what, predicted, real, before: change.before, after: change.after, live, messages });
      }
      batch.remove(changes.map(({ after }) => after));
    }
  }
  return { outcomes, kinds, mismatches };
}

function* drawRounds(seed: number, nodePorts, plans) {
  const random = seededRandom(seed);
  for (const [mode, size, attempt] of plans) {
    for (let left = size; left > 0; left -= 100) {
      yield { mode, changes: drawChanges(random, mode, Math.min(left, 100), nodePorts), attempt };
    }
  }
}

/** Most changes start from an object that the first command accepts. A Helm release cannot start from any other. */
function drawChanges(random: Random, mode: string, count: number, nodePorts) {
  const prefix = randomUUID().slice(0, 8);
  const changes = [];
  let nodePort = nodePorts.first;
  while (changes.length < count) {
    const name = `c${prefix}-${changes.length}x`;
    const { before, after, isRedrawn } = randomChange(random, name, {
      twins: MODES[mode].deployedWith !== 'server-side' || random.chance(0.5),
    });
    if (before.spec?.type === 'NodePort' && nodePort + 3 <= nodePorts.end)
      pinNodePorts(random, [before, after], (nodePort += 3) - 3);
    const change = { name, before, after, isRedrawn, schema: schemas(after.apiVersion, after.kind), ...MODES[mode] };
    const method = change.deployedWith === 'create' ? 'replace' : change.deployedWith;
    const isCreated = predict({ ...change, before: undefined, after: before, method }).verdict === 'ok';
    const mayBeRefused = change.tool === 'kubectl' && method === change.method && random.chance(0.15);
    const isInjected = isCreated && injectionFor(before) && random.chance(0.25);
    const isEdited = isCreated && !isInjected && before.kind in CHOICES_BY_KIND && random.chance(0.25);
    const editSeed = isEdited ? 1 + random.below(1e9) : undefined;
    if (isCreated || mayBeRefused) changes.push({ ...change, isCreated, isInjected, editSeed });
  }
  return changes;
}

/** Ports of one name get the same node port in both versions, or none. */
function pinNodePorts(random: Random, services, first: number) {
  const pinned = new Map();
  for (const port of services.flatMap((service) => service.spec.ports ?? [])) {
    if (!pinned.has(port.name)) pinned.set(port.name, random.maybe(0.4, { nodePort: first + random.below(3) }));
    Object.assign(port, pinned.get(port.name));
  }
}

/** One refused object fails a whole Helm release, so those that should be refused get a release of their own. */
function intoBatches(mode: string, changes) {
  if (MODES[mode].tool !== 'helm') return [changes];
  const isRefused = (change) => predict(change).verdict === 'rejected';
  return [changes.filter(isRefused), changes.filter((change) => !isRefused(change))].filter(
    (batch) => batch.length > 0,
  );
}

function* tryPredictions({ mode, changes, batch, expected }) {
  const [, create, update] = COMMANDS[mode];
  const first = batch.deploy(
    create,
    changes.map(({ before }) => before),
  );
  for (const inject of [injectListener, injectSidecar]) {
    const targets = changes.filter(({ before, isInjected }) => isInjected && injectionFor(before) === inject);
    if (targets.length > 0)
      batch.patch(
        targets.map(({ before }) => before),
        inject(targets.length % 2),
      );
  }
  editSome(batch, changes, first.stored);
  const live = changes.some(isTouched) ? batch.read(changes.map(({ before }) => before)) : first.stored;
  const afters = changes.map(({ after }) => after);
  // `kubectl replace` cannot create.
  const absent = changes.filter(({ name }) => mode === 'replace' && !live.has(name));
  if (absent.length > 0)
    batch.deploy(
      create,
      absent.map(({ after }) => after),
    );
  const second = batch.deploy(update, afters);
  // kubectl parses the OpenAPI anew for each object that it patches, which takes most of the time. The repeat skips that.
  const third = batch.deploy(update === APPLY ? `${APPLY} --openapi-patch=false` : update, afters);
  // An injection can make Helm refuse one object. The repeat then starts from the older release, for the others too.
  const passed = changes.filter(({ name }) => second.accepted(name));
  const spoiled = MODES[mode].tool === 'helm' && passed.length < changes.length ? passed : [];
  if (spoiled.length > 0) {
    batch.remove(afters);
    const again = createBatch();
    yield* tryPredictions({ mode, changes: spoiled, batch: again, expected });
    again.remove(afters);
  }

  for (const change of changes.filter((change) => !spoiled.includes(change))) {
    const { name } = change;
    const verdict = verdictOf(change, second, expected);
    const stored = second.stored.get(name);
    const heals = verdict === 'ok' || !stored ? undefined : verdictOf(change, third, expected) === 'ok';
    const checks = Object.entries(listStarts(change, live.get(name))).flatMap(([source, start]) => {
      const prediction = predict({ ...change, ...start });
      // Only a live object tells which node ports were assigned, and nothing tells which will be.
      const keeps = (port) => JSON.stringify([change.before, change.after]).includes(`"nodePort":${port.nodePort}`);
      const healing = [
        `healing from the ${source}`,
        prediction.healsOnRepeat,
        // Healing is promised only where it is certain.
        hasTwinsInLongList(change) && prediction.healsOnRepeat === false ? false : heals,
      ];
      if (prediction.isWorstCase) {
        const isNoBetter = VERDICTS.indexOf(prediction.verdict) >= VERDICTS.indexOf(verdict);
        return [[`worst case from the ${source}`, isNoBetter, true], ...(verdict === 'ok' ? [] : [healing])];
      }
      return [
        [`verdict from the ${source}`, prediction.verdict, verdict],
        [
          `lists from the ${source}`,
          withNodePorts(prediction.lists, keeps),
          withNodePorts(collectLists(stored, change.schema.shape), keeps),
        ],
        healing,
      ];
    });
    checks.unshift(['first deploy', change.isCreated, first.accepted(name)]);
    yield { outcome: verdict, checks, change, stderr: first.stderr + second.stderr, live: live.get(name) };
  }
}

function* tryRollout({ mode, changes: drawn, batch, expected }, rollout: string, steps) {
  // An edit can make Helm refuse one object. A second run then starts from the older release, for the others too.
  const mayEdit = MODES[mode].tool !== 'helm' || steps.length === 1;
  const changes = drawn
    .filter(({ isCreated }) => isCreated)
    .map((change) => ({ ...change, isInjected: false, editSeed: mayEdit ? change.editSeed : undefined }));
  const first = batch.deploy(
    COMMANDS[mode][1],
    changes.map(({ before }) => before),
  );
  const live = editSome(batch, changes, first.stored) ? batch.read(changes.map(({ before }) => before)) : first.stored;
  const runs = steps.map(([command, version]) =>
    batch.deploy(
      command,
      changes.map((change) => change[version]),
    ),
  );
  for (const change of changes) {
    const works = runs.every((run) => run.accepted(change.name)) && verdictOf(change, runs.at(-1), expected) === 'ok';
    const checks = Object.entries(listStarts(change, live.get(change.name))).map(([source, start]) => {
      // Forcing is offered only where it takes that.
      const names = rollout === 'helm-server-side-forced' ? [rollout, 'helm-server-side'] : [rollout];
      const isListed = workingRollouts({ ...change, ...start }).some((listed) => names.includes(listed));
      // A rollout is listed only where it is certain to work.
      const isUncertain = steps[0][0] === COMMANDS[mode][2] && hasTwinsInLongList(change);
      return [`${rollout} from the ${source}`, isListed, works && (isListed || !isUncertain)];
    });
    const stderr = runs.map((run) => run.stderr).join('');
    yield { outcome: works ? 'works' : 'fails', checks, change, stderr, live: live.get(change.name) };
  }
}

const isTouched = ({ isInjected, editSeed }) => Boolean(isInjected || editSeed);

/** Edits by hand the stored objects that were drawn for it. False if there are none. */
function editSome(batch, changes, stored): boolean {
  const edited = changes
    .filter(({ name, editSeed }) => editSeed && stored.has(name))
    .map(({ name, before, editSeed }) => {
      const object = structuredClone(stored.get(name));
      delete object.metadata.managedFields;
      editByHand(seededRandom(editSeed), object, CHOICES_BY_KIND[before.kind]);
      return object;
    });
  if (edited.length > 0) batch.edit(edited);
  return edited.length > 0;
}

/** One entry may have been injected. */
function hasTwinsInLongList({ before, after, schema }) {
  return [before, after]
    .flatMap((object) => findKeyedLists(object, schema.shape))
    .some(
      ({ entries, keys }) =>
        entries.length >= LONGEST_ORDERED_LIST && firstRepeat(entries, (entry) => keyTextOf(entry, keys)),
    );
}

/** What the change can be predicted from. */
function listStarts(change, live) {
  const { before, tool, deployedWith, editSeed } = change;
  // The server drops identical owners, and a live object that has no annotation shows no trace of them.
  const owners = (object) => object.metadata.ownerReferences?.length ?? 0;
  const showsOwners = live && (lastApplied(live) || owners(live) === owners(before));
  // Once a field has been edited, only the release tells whether Helm had written it, and so will patch it away.
  const needsRelease = editSeed && tool === 'helm' && deployedWith === 'client-side';
  return {
    ...(!isTouched(change) && { manifest: { before } }),
    ...(showsOwners && !needsRelease && { 'live object': { before: live } }),
    ...(live && tool === 'helm' && { 'live object and its release': { before: live, released: before } }),
  };
}

/** Whether the stored lists are those of a fresh install, apart from injected entries and assigned node ports. */
function verdictOf({ name, after, schema }, run, expected) {
  if (!run.accepted(name)) return 'rejected';
  const isPinned = ({ port, protocol }) =>
    after.spec.ports?.some((own) => own.nodePort && own.port === port && (own.protocol ?? 'TCP') === protocol);
  // A manifest that passes only as an update has no fresh install to be compared with.
  const wanted = expected.get(name) ?? normalise(after, schema);
  const stored = structuredClone(run.stored.get(name));
  for (const { entries } of findKeyedLists(stored, schema.shape))
    entries.splice(0, Infinity, ...entries.filter((entry) => !isForeign(entry)));
  const [one, other] = [wanted, stored].map((object) => withNodePorts(collectLists(object, schema.shape), isPinned));
  const staysHeadless = stored.spec?.clusterIP === 'None' && after.spec.clusterIP !== 'None';
  return !staysHeadless && differencesBetween(one, other).length === 0 ? 'ok' : 'diverged';
}

/** Whether a controller could add entries to the object: a workload, or a custom resource. */
function injectionFor({ kind, spec }) {
  if (spec?.listeners?.length) return injectListener;
  return kind !== 'Job' && spec?.template?.spec.containers[0]?.env?.length ? injectSidecar : undefined;
}

const add = (path: string, value: object) => ({ op: 'add', path, value });
const injectListener = (position: number) => [add(`/spec/listeners/${position}`, { port: FOREIGN_PORT })];
const injectSidecar = (position: number) => [
  add(`/spec/template/spec/containers/0/env/${position}`, { name: 'injected', value: 'on' }),
  add(`/spec/template/spec/containers/${position}`, { name: 'injected', image: 'example.com/proxy:1' }),
  add(`/spec/template/spec/volumes/${position}`, { name: 'injected', emptyDir: {} }),
];
const isForeign = (entry) => entry.name === 'injected' || (entry.port ?? entry.containerPort) === FOREIGN_PORT;

function withNodePorts(lists, keeps) {
  const ports = lists['spec.ports']?.map(({ nodePort, ...port }) =>
    nodePort && keeps({ ...port, nodePort }) ? { ...port, nodePort } : port,
  );
  return ports ? { ...lists, 'spec.ports': ports } : lists;
}
