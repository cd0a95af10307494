import { groupOf } from '../../../kube/resource';
import type { Adapter } from '../adapter';
import { declareHelmRelease } from './helm-release';
import { declareKustomization } from './kustomization';

const KUSTOMIZATION = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization', deploys: 'anything' } as const;
const HELM_RELEASE = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease', deploys: 'charts' } as const;

export const flux: Adapter = {
  declaringKinds: [KUSTOMIZATION, HELM_RELEASE],
  lookedUpKinds: ['ConfigMap', 'GitRepository', 'HelmRepository', 'OCIRepository', 'HelmChart'],
  declare(context, resource, siblings) {
    const is = ({ group, kind }: { group: string; kind: string }): boolean =>
      resource.kind === kind && groupOf(resource.apiVersion) === group;
    if (is(KUSTOMIZATION)) return [declareKustomization(context, resource, siblings)];
    return is(HELM_RELEASE) ? [declareHelmRelease(context, resource, siblings)] : [];
  },
};
