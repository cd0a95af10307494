import type { Deploy } from '../../kube/deploy';
import { groupOf, type Resource } from '../../kube/resource';
import { stringAt } from '../../syntax/yaml/tree';

export interface SyncedPath {
  /** As written, from the repository's root. */
  readonly path: string;
  readonly deploy: Deploy;
}

/** The folders of manifests or overlays that an Argo CD Application or a Flux Kustomization deploys. */
export function syncedPathsOf(resource: Resource): SyncedPath[] {
  if (resource.kind === 'Kustomization' && groupOf(resource.apiVersion) === 'kustomize.toolkit.fluxcd.io') {
    const path = stringAt(resource.root, 'spec', 'path') ?? '.';
    return [{ path, deploy: { tool: 'flux-kustomize', method: 'server-side' } }];
  }
  return [];
}
