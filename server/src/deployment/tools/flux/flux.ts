import type { Resource } from '../../../kube/resource';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import { withUnknowns } from '../../unknowns';
import type { Adapter } from '../adapter';
import { openCluster } from './cluster';
import { declareHelmRelease } from './helm-release';
import { HELM_RELEASE, isKind, KUSTOMIZATION, REFERENCED_KINDS } from './kinds';
import { declareKustomization } from './kustomization';
import { References } from './references';

export const flux: Adapter = {
  declaringKinds: [KUSTOMIZATION, HELM_RELEASE],
  lookedUpKinds: REFERENCED_KINDS,
  declare: (context, resource, siblings, parent) =>
    isKind(resource, KUSTOMIZATION) || isKind(resource, HELM_RELEASE)
      ? declare(context, resource, siblings, parent)
      : [],
};

async function declare(
  context: Context,
  resource: Resource,
  siblings: readonly Resource[],
  parent: Declaration,
): Promise<Declaration[]> {
  const isRoot = parent.tool === undefined || parent.tool === 'kustomize';
  const clusterRoot = isRoot ? parent.declaredAt.file : parent.clusterRoot;
  const references = new References(context, siblings, clusterRoot ? openCluster(context, clusterRoot) : undefined);
  const declareKind = isKind(resource, KUSTOMIZATION) ? declareKustomization : declareHelmRelease;
  const declaration = await declareKind(context, resource, references);
  return [withUnknowns({ ...declaration, clusterRoot, referencedFiles: references.files }, references.unknowns)];
}
