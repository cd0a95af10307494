import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/group';
import { resolveDeploy } from '../../deployment/method';
import { listsOf, type Rendering } from '../../deployment/rendering';
import type { Deploy } from '../../kube/deploy';
import { hookHandling } from '../../kube/hooks';
import { repeatsBy, type KeyedList } from '../../kube/lists';
import type { Resource } from '../../kube/resource';
import { predict, type ObjectChange } from '../../predict/predict';
import { rolloutsOnDemand, type Rollout, type Rollouts } from '../../predict/rollout';
import { changeOf } from '../../rules/common/change';
import { assumeUnknownPorts } from '../../rules/common/unknown-ports';
import { toData } from '../../syntax/yaml/tree';
import type { FormerObject } from '../former-output';
import { readHistories, refineDeploy } from '../histories';
import { deployOver, type History } from '../history';
import { rolloutStep, type RolloutStep } from '../rollout-step';
import type { ProposedFix } from './edits';
import type { Effect, FixScope } from './effects';
import type { FixTrial } from './trial';

/** An object that the usual deploy may store wrongly after a fix. */
export interface UnsafeChange {
  readonly deployment: string;
  /** Undefined where its chart is not here. */
  readonly resource: Resource | undefined;
  readonly rollout: RolloutStep;
  /** Set for a base as it is written, whose step cannot name any one of its overlays. */
  readonly isOfBase: boolean;
}

const ANY_ROLLOUT: readonly Rollout[] = ['server-side-forced', 'helm-server-side', 'replace'];

/** The trials of one scope share what was rendered before the edit. */
const historiesByOutput = new WeakMap<Effect['before'], History[]>();

/** A fix is safe only where this gives nothing: in every deployment that reads the file, and from every baseline. */
export async function* findUnsafeChanges(trial: FixTrial): AsyncGenerator<UnsafeChange> {
  const { context } = trial.scope;
  for (const reader of trial.readers) {
    const effect = await trial.effectOn(reader);
    if (!effect) continue;
    const { deployment } = effect.job;
    const histories =
      historiesByOutput.get(effect.before) ?? (await readHistories(context, effect.job, effect.before, effect.reads));
    historiesByOutput.set(effect.before, histories);
    const unsafe = (rendering: Rendering, resource: Resource, deploy: Deploy, rollouts: Rollouts): UnsafeChange => ({
      deployment: deployment.id,
      isOfBase: rendering.from.kind === 'file' && rendering.from.overlays !== undefined,
      resource: rendering.from.kind === 'values' ? undefined : resource,
      rollout: rolloutStep(
        { workingFolder: context.workingFolder, from: rendering.from, resource, deploy, remotes: deployment.remotes },
        rollouts,
      ),
    });
    for (const { rendering, before, after } of effect.changed) {
      if (!before || !after) continue;
      const stated = resolveDeploy(context, deployment, rendering)(before);
      const deploy = await refineDeploy(histories, { rendering, resource: before, deploy: stated });
      const rollouts = await findRollouts(trial.scope, histories, { rendering, before, after, deploy });
      if (rollouts) yield unsafe(rendering, before, deploy, rollouts);
    }
    for (const { rendering, resource } of changedValuesWithNoChart(effect)) {
      const deploy = resolveDeploy(context, deployment, rendering)(resource);
      // With no chart, a baseline cannot show what is deployed either.
      const isTrusted = deploy.method === 'replace' || (deploy.method === 'server-side' && histories.length === 0);
      if (!isTrusted) yield unsafe(rendering, resource, deploy, ANY_ROLLOUT);
    }
  }
}

/** True for a fix that is unsafe whatever the other deployments say, which spares its trial. */
export function isPlainlyUnsafe(hasBaseline: boolean, { evidence, finding }: ProposedFix): boolean {
  const { rendering, resource, deploy } = evidence;
  if (hasBaseline || overwritesLists(deploy) || hookHandling(resource, deploy.tool) !== 'updated') return false;
  const list = listsOf(rendering, resource).find(({ path }) => path === finding.list);
  return list !== undefined && isPatched(list) && finding.code !== 'overlay-diverges';
}

interface EditedObject {
  readonly rendering: Rendering;
  readonly before: Resource;
  readonly after: Resource;
  readonly deploy: Deploy;
}

/** The ways that deploy the fixed object rightly; undefined where the usual one does. */
async function findRollouts(
  { isBaselineMissing }: FixScope,
  histories: readonly History[],
  { rendering, before, after, deploy }: EditedObject,
): Promise<Rollouts | undefined> {
  if (hookHandling(before, deploy.tool) !== 'updated') return undefined;
  const schema = rendering.table(before.apiVersion, before.kind);
  const asItStands: FormerObject = { rendering, resource: before, deploy: () => ({}) };
  const change = (over: Deploy, old: Resource | undefined, now: Resource): ObjectChange =>
    assumeUnknownPorts(changeOf(schema, over, old, now));
  const rolloutsOver = (version: FormerObject): Rollouts =>
    rolloutsOnDemand(change(deployOver(version, deploy), version.resource, after));
  const isRisky = changesTwins(listsOf(rendering, before), listsOf(rendering, after));
  if (histories.length === 0 || isBaselineMissing) {
    // With no baseline the stated method is trusted.
    const isTrusted = !isRisky || (overwritesLists(deploy) && !isBaselineMissing);
    return isTrusted ? undefined : rolloutsOver(asItStands);
  }
  const isRightOver = (version: FormerObject): boolean => {
    const over = deployOver(version, deploy);
    // A repeat that no fresh install accepts can still have got in as an update, which the baseline does not show.
    const isKnown = overwritesLists(deploy) || predict(change(over, undefined, version.resource)).verdict === 'ok';
    return isKnown && predict(change(over, version.resource, after)).verdict === 'ok';
  };
  for (const history of histories) {
    const past = await history.find(rendering, before);
    if (history.unseenCause || past.kind === 'unseen') return rolloutsOver(asItStands);
    if (past.kind === 'new' || !isRisky) continue;
    const wrong = (past.kind === 'known' ? [past.version] : past.versions).find((version) => !isRightOver(version));
    if (wrong) return rolloutsOver(wrong);
  }
  return undefined;
}

function overwritesLists({ method }: Deploy): boolean {
  return method === 'server-side' || method === 'replace';
}

function isPatched({ keys }: KeyedList): boolean {
  return keys.patchMerges === true && !keys.isEmbedded;
}

/** Whether an edit touches entries that share a patch merge key, which a client-side deploy cannot tell apart. */
function changesTwins(before: readonly KeyedList[], after: readonly KeyedList[]): boolean {
  const edited = new Map(after.map((list) => [list.path, list]));
  return before.filter(isPatched).some(({ path, entries }) => {
    const groups = repeatsBy(entries, ({ key }) => key);
    const now = groupBy(groups.length > 0 ? (edited.get(path)?.entries ?? []) : [], ({ key }) => key);
    const dataOf = (twins: KeyedList['entries'] = []): unknown => twins.map(({ node }) => toData(node));
    return groups.some((twins) => !isDeepStrictEqual(dataOf(twins), dataOf(now.get(twins[0]?.key ?? ''))));
  });
}

function changedValuesWithNoChart({ before, after }: Effect): { rendering: Rendering; resource: Resource }[] {
  return before.renderings.flatMap((rendering, index) => {
    const [{ from }, edited] = [rendering, after.renderings[index]?.from];
    if (from.kind !== 'values') return [];
    const now = edited?.kind === 'values' ? [...edited.lists.values()] : [];
    return [...from.lists].flatMap(([resource, lists], position) =>
      changesTwins(lists, now[position] ?? []) ? { rendering, resource } : [],
    );
  });
}
