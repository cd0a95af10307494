import { repeatsBy, type KeyedList } from '../../kube/lists';
import type { Resource } from '../../kube/resource';
import { predict } from '../../predict/predict';
import { workingRollouts, type Rollout } from '../../predict/rollout';
import { changeOf } from '../../rules/common/change';
import type { Intent } from '../../syntax/yaml/intent';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { Context } from '../../deployment/context';
import type { Evidence } from '../finding';
import type { Proposal } from './edits';
import { listsOf } from '../../deployment/rendering';
import { rolloutStep, type RolloutStep } from '../rollout-step';

/** Whether a client-side deploy would get the fix wrong, were the repeat already in the cluster. */
export function isRisky({ evidence: { deploy, rendering, resource }, fix }: Proposal): boolean {
  if (deploy.method === 'server-side' || deploy.method === 'replace') return false;
  const confusable = confusableNodes(listsOf(rendering, resource));
  return fix.intents.some((intent) => confusable.has(nodeOf(intent)));
}

/** Whether the baseline shows that deploying the fixed object is right after all. */
export function isSafeFromBaseline(context: Context, evidence: Evidence, fixed: Resource | undefined): boolean {
  const { rendering, resource, deploy, before } = evidence;
  if (!context.baseline || !fixed || rendering.subject.kind === 'values') return false;
  if (!before) return true;
  const schema = rendering.table(resource.apiVersion, resource.kind);
  // A repeat that no fresh install accepts can still have got in as an update, which the baseline does not show.
  const couldBeInstalled = predict(changeOf(schema, deploy, undefined, before)).verdict === 'ok';
  return couldBeInstalled && predict(changeOf(schema, deploy, before, fixed)).verdict === 'ok';
}

/** How to deploy an unsafe fix. */
export function rolloutFor(context: Context, evidence: Evidence, fixed: Resource | undefined): RolloutStep {
  const { rendering, resource, deploy, before } = evidence;
  const { subject, table } = rendering;
  const rollouts: readonly Rollout[] =
    subject.kind === 'values' || !fixed
      ? ['server-side-forced', 'helm-server-side', 'replace']
      : workingRollouts(changeOf(table(resource.apiVersion, resource.kind), deploy, before ?? resource, fixed));
  return rolloutStep({ workingFolder: context.workingFolder, subject, resource, deploy }, rollouts);
}

function nodeOf(intent: Intent): YamlNode {
  if (intent.do === 'set') return intent.scalar;
  if (intent.do === 'remove-item') return intent.item;
  return intent.do === 'copy-items' ? intent.to : intent.mapping;
}

const confusableByLists = new WeakMap<readonly KeyedList[], Set<YamlNode>>();

/** The entries that share a patch merge key with another, and their fields. */
function confusableNodes(lists: readonly KeyedList[]): Set<YamlNode> {
  const nodes =
    confusableByLists.get(lists) ??
    new Set(
      lists
        .filter(({ keys }) => keys.patchMerges && !keys.isEmbedded)
        .flatMap(({ entries }) => repeatsBy(entries, ({ key }) => key).flat())
        .flatMap(({ node }) => [node, node.aliasOf ?? node, ...writtenChildren(node.aliasOf ?? node)]),
    );
  confusableByLists.set(lists, nodes);
  return nodes;
}
