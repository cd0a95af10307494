import { normalize } from 'pathe';
import type { Deploy } from '../../kube/deploy';
import { groupOf, type Resource } from '../../kube/resource';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../syntax/yaml/tree';
import type { Problem } from '../../text/problem';
import { applicationOf } from './argo-cd';

export interface SyncedPath {
  /** As written, from the repository's root. */
  readonly path: string;
  readonly deploy: Deploy;
}

/** The folders of manifests or overlays that an Argo CD Application or a Flux Kustomization deploys. */
export function syncedPathsOf(resource: Resource): SyncedPath[] {
  if (isFluxKustomization(resource)) {
    const written = stringAt(resource.root, 'spec', 'path') ?? '.';
    // A substitution chooses among the folders below the part that is written out.
    const path = written.replace(/[^/]*\$\{.*/, '');
    if (path !== written && isRoot(path)) return [];
    // Every repository has a root, so that path says nothing unless the source is the one that Flux was set up from.
    const isElsewhere = isRoot(path) && stringAt(resource.root, 'spec', 'sourceRef', 'name') !== 'flux-system';
    return isElsewhere ? [] : [{ path, deploy: { tool: 'flux-kustomize', method: 'server-side' } }];
  }
  const application = applicationOf(resource);
  if (!application) return [];
  return application.sources.flatMap((source) => {
    const path = stringAt(source, 'path');
    const isFolder = path !== undefined && !isRoot(path) && !fieldOf(source, 'helm') && !fieldOf(source, 'chart');
    return isFolder && !application.isGenerated(fieldOf(source, 'path')) ? { path, deploy: application.deploy } : [];
  });
}

/** The patches and components that an object adds to the folder that it deploys. */
export function unappliedPatchesOf(resource: Resource): Problem[] {
  const holders: (YamlNode | undefined)[] = isFluxKustomization(resource)
    ? [fieldOf(resource.root, 'spec')]
    : (applicationOf(resource)?.sources ?? []).map((source) => fieldOf(source, 'kustomize'));
  return holders
    .flatMap((holder) => pairsAt(holder))
    .filter(
      ({ name, value }) => /^(patches(StrategicMerge|Json6902)?|components)$/.test(name) && itemsAt(value).length > 0,
    )
    .map(({ name, key }) => ({
      at: resource.source.originOf(key),
      reason: `The folder that this object deploys was checked without these \`${name}\`.`,
      kind: 'out-of-reach',
    }));
}

function isFluxKustomization({ apiVersion, kind }: Resource): boolean {
  return kind === 'Kustomization' && groupOf(apiVersion) === 'kustomize.toolkit.fluxcd.io';
}

function isRoot(path: string): boolean {
  return ['.', './', '/'].includes(normalize(path));
}
