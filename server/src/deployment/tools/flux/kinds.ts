import { groupOf, type Resource } from '../../../kube/resource';
import type { DeclaringKind } from '../adapter';

export const KUSTOMIZATION: DeclaringKind = {
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  deploys: 'anything',
};
export const HELM_RELEASE: DeclaringKind = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease', deploys: 'charts' };

export const REFERENCED_KINDS = [
  'ConfigMap',
  'Secret',
  'GitRepository',
  'HelmRepository',
  'OCIRepository',
  'HelmChart',
  'Bucket',
  'ArtifactGenerator',
];

export function isKind(resource: Resource, { group, kind }: DeclaringKind): boolean {
  return resource.kind === kind && groupOf(resource.apiVersion) === group;
}
