import { dataAt, isMap, listAt, mapAt, textAt, type Data, type DataMap } from '../kube/data';
import type { DeployMethod } from '../kube/deploy';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const HELM_MANAGERS = ['helm', 'helm-controller', 'terraform-provider-helm'];
/** The field managers that deploy whole manifests, and what it means when one has written without server-side apply. */
const DEPLOYERS = new Map<string, DeployMethod | 'create'>([
  ...HELM_MANAGERS.map((name) => [name, 'client-side'] as const),
  ['argocd-application-controller', 'client-side'],
  ['argocd-controller', 'client-side'],
  ['kubectl', 'create'],
  ['kubectl-client-side-apply', 'client-side'],
  ['kubectl-create', 'create'],
  ['kubectl-replace', 'replace'],
  ['kustomize-controller', 'client-side'],
]);

/** One entry of `metadata.managedFields`. */
interface ManagerRecord {
  readonly name: string;
  readonly isApply: boolean;
  readonly tree: DataMap;
}

/** Whether an object was read from a cluster. Generators write `creationTimestamp: null` and `status` into manifests. */
export function isLiveObject(object: DataMap): boolean {
  const has = (field: string): boolean => Boolean(dataAt(object, 'metadata', field));
  return (
    listAt(object, 'metadata', 'managedFields').length > 0 ||
    (has('uid') && (has('resourceVersion') || has('creationTimestamp')))
  );
}

/** The manifest that `kubectl apply` remembers in its annotation. */
export function lastApplied(object: DataMap): DataMap | undefined {
  try {
    const manifest = JSON.parse(textAt(object, 'metadata', 'annotations', LAST_APPLIED) ?? 'null') as Data;
    return isMap(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** The annotation, unless another tool has deployed the object since. Only kubectl renews it in a server-side apply. */
export function currentLastApplied(object: DataMap): DataMap | undefined {
  const deployer = findDeployer(object);
  return isHelmManaged(object) || (deployer?.isApply && deployer.name !== 'kubectl') ? undefined : lastApplied(object);
}

/** Helm's name as a field manager, whoever has written the object since. */
export function findHelmManager(object: DataMap): string | undefined {
  return readManagers(object).findLast(({ name }) => HELM_MANAGERS.includes(name))?.name;
}

/** How a live object was last deployed, where its field managers or its annotation tell. */
export function deployedWith(object: DataMap): DeployMethod | 'create' | undefined {
  const deployer = findDeployer(object);
  if (deployer?.isApply) return 'server-side';
  // `kubectl create` and `replace` with `--save-config` leave the annotation too, and that is what counts.
  return lastApplied(object) ? 'client-side' : deployer && DEPLOYERS.get(deployer.name);
}

/** The label `managed-by: Helm` proves nothing: charts write it themselves, also when Argo CD renders them. */
export function isHelmManaged(object: DataMap): boolean {
  const deployer = findDeployer(object);
  if (deployer && HELM_MANAGERS.includes(deployer.name)) return true;
  return textAt(object, 'metadata', 'annotations', 'meta.helm.sh/release-name') !== undefined && !lastApplied(object);
}

/** The managers of the object itself, oldest write first. Those of `status` own nothing that a deploy writes. */
export function readManagers(object: DataMap): ManagerRecord[] {
  const timeOf = (record: Data): string => textAt(record, 'time') ?? '';
  return listAt(object, 'metadata', 'managedFields')
    .filter((record) => textAt(record, 'subresource') !== 'status')
    .sort((one, other) => timeOf(one).localeCompare(timeOf(other)))
    .map((record) => ({
      name: (textAt(record, 'manager') ?? '').replace(/^(terraform-provider-helm)_.*/, '$1'),
      isApply: textAt(record, 'operation') === 'Apply',
      tree: mapAt(record, 'fieldsV1'),
    }));
}

/** The manager that deploys the object: a known tool, or else the one that applied the most of it. */
export function findDeployer(object: DataMap): ManagerRecord | undefined {
  const managers = readManagers(object);
  const known = managers.filter(({ name }) => DEPLOYERS.has(name));
  // Creating comes first, even within one second.
  const latest = known.findLast(({ name }) => name !== 'kubectl-create') ?? known.at(-1);
  if (latest) return known.find(({ name, isApply }) => name === latest.name && isApply) ?? latest;
  const sizeOf = ({ tree }: ManagerRecord): number => JSON.stringify(tree).length;
  const [largest] = managers.sort((one, other) => sizeOf(other) - sizeOf(one));
  return largest?.isApply && !lastApplied(object) ? largest : undefined;
}
