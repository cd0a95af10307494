import type { Resource } from '../../kube/resource';
import { argoReleases } from './argocd/application';
import { fluxReleases } from './flux/helm-release';
import type { GitOpsContext, GitOpsRelease } from './release';

export type { GitOpsContext, GitOpsRelease };

/** The Helm releases that an object asks for; none unless it is Argo CD's or Flux's. */
export function releasesOf(context: GitOpsContext, resource: Resource): GitOpsRelease[] {
  return [...argoReleases(context, resource), ...fluxReleases(context, resource)];
}
