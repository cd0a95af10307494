import type { Deploy } from '../../kube/deploy';
import type { DataMap } from '../../kube/data';
import { hookHandling, isArgoHook } from '../../kube/hooks';
import type { Entry, KeyedList } from '../../kube/lists';
import type { Resource } from '../../kube/resource';
import type { KindSchema } from '../../kube/shape';
import { LONGEST_ORDERED_LIST } from '../../predict/client-side/twin-order';
import { predict, type ObjectChange, type Prediction } from '../../predict/predict';
import { toData, type Mapping, type YamlNode } from '../../syntax/yaml/tree';
import type { RuleInput } from '../rule';
import { assumeUnknownPorts } from './unknown-ports';

export function dataOf({ root }: Resource): DataMap {
  return toData(root) as DataMap;
}

/** With no method set, the change is predicted as client-side: the other methods store a valid change as it is written. */
export function changeOf(
  schema: KindSchema,
  deploy: Deploy,
  before: Resource | undefined,
  after: Resource,
): ObjectChange {
  const method = deploy.method ?? 'client-side';
  return {
    schema,
    before: before && dataOf(before),
    released: before?.source.released,
    after: dataOf(after),
    method,
    deployedWith: deploy.deployedWith ?? method,
    tool: deploy.tool && (deploy.tool === 'helm' || deploy.tool === 'flux-helm' ? 'helm' : 'kubectl'),
    forceConflicts: deploy.tool === 'argo-cd' || deploy.tool === 'flux-helm' || deploy.tool === 'flux-kustomize',
    isRecreated: hookHandling(after, deploy.tool) !== 'updated',
    needsArgoDiff: deploy.tool === 'argo-cd' && !isArgoHook(after),
  };
}

interface PredictedChange {
  readonly change: ObjectChange;
  readonly prediction: Prediction;
}

const latestByRoot = new WeakMap<Mapping, PredictedChange & { before: Mapping; deploy: string }>();

/** Shared by the rules about a change, and kept while neither version is edited. */
export function predictedChange({ schema, deploy, baseline, resource }: RuleInput): PredictedChange | undefined {
  // A half-typed document says nothing about what will be deployed.
  if (!baseline || [resource, baseline].some(({ source }) => source.document.faults.length > 0)) return undefined;
  const known = latestByRoot.get(resource.root);
  const key = JSON.stringify(deploy);
  if (known?.before === baseline.root && known.deploy === key && known.change.schema === schema) return known;
  const change = assumeUnknownPorts(changeOf(schema, deploy, baseline, resource));
  const predicted = { change, prediction: predict(change), before: baseline.root, deploy: key };
  latestByRoot.set(resource.root, predicted);
  return predicted;
}

export function deployerOf({ method }: Deploy): string {
  const names = { 'client-side': 'A client-side deploy', 'server-side': 'Server-side apply', replace: 'A replace' };
  return method === undefined ? '`kubectl apply` or Helm 3' : names[method];
}

/** The verb for what a deploy does, and a sentence to add, with a space before it, where that is not certain. */
export function describeCertainty({ isWorstCase }: Prediction): { verb: 'will' | 'may'; caveat: string } {
  if (!isWorstCase) return { verb: 'will', caveat: '' };
  const caveat = ` In a list of more than ${LONGEST_ORDERED_LIST} entries, a patch may hit either of two that share a key.`;
  return { verb: 'may', caveat };
}

/** The entry that a finding about a change is on; failing that its list, or the top of the object. */
export function placeOfChange({ root }: Resource, list: KeyedList | undefined, entry: Entry | undefined): YamlNode {
  return entry?.keyNode ?? list?.field.key ?? root.pairs[0]?.key ?? root;
}

/** Another entry of the list that a patch cannot tell from this one. */
export function twinOf(list: KeyedList | undefined, entry: Entry | undefined): Entry | undefined {
  return entry && list?.entries.find((other) => other !== entry && other.key === entry.key);
}
