import { join, normalize } from 'pathe';
import type { Deploy } from '../../kube/deploy';
import { groupOf, type Resource } from '../../kube/resource';
import type { Reader } from '../../helm/embedded';
import { kustomizationFileOf, kustomizationIn } from '../../kustomize/kustomization';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../syntax/yaml/tree';
import { isInside } from '../../base/paths';
import type { Problem } from '../../base/problem';
import { applicationOf } from './argocd/application';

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

/** The patches that an object adds to the folder that it deploys, also by way of a component. */
export function unappliedPatchesOf(reader: Reader, root: string, resource: Resource): Problem[] {
  const spec = fieldOf(resource.root, 'spec');
  const blocks = isFluxKustomization(resource)
    ? [{ block: spec, path: stringAt(spec, 'path') }]
    : (applicationOf(resource)?.sources ?? []).map((source) => ({
        block: fieldOf(source, 'kustomize'),
        path: stringAt(source, 'path'),
      }));
  const problem = (node: YamlNode, what: string): Problem => ({
    at: resource.source.originOf(node),
    reason: `The folder that this object deploys was checked without ${what}.`,
    kind: 'out-of-reach',
  });
  return blocks.flatMap(({ block, path = '.' }) => [
    ...pairsAt(block)
      .filter(({ name, value }) => name.startsWith('patches') && itemsAt(value).length > 0)
      .map(({ key }) => problem(key, 'these patches')),
    ...itemsAt(block, 'components')
      .filter((item) => !onlyAddsObjects(reader, root, join(root, path, stringAt(item) ?? '')))
      .map((item) => problem(item, "this component's patches")),
  ]);
}

/** Such a component's files are checked one by one, so nothing is missed. */
function onlyAddsObjects(reader: Reader, root: string, folder: string, within: readonly string[] = []): boolean {
  const file = isInside(root, folder) && !within.includes(folder) && kustomizationFileOf(reader.files, folder);
  if (!file) return false;
  const component = kustomizationIn(reader, file)?.document.root;
  const isNested = (item: YamlNode): boolean =>
    onlyAddsObjects(reader, root, join(folder, stringAt(item) ?? ''), [...within, folder]);
  return (
    !pairsAt(component).some(({ name }) => /^(patches|transformers|replacements)/.test(name)) &&
    itemsAt(component, 'components').every(isNested)
  );
}

function isFluxKustomization({ apiVersion, kind }: Resource): boolean {
  return kind === 'Kustomization' && groupOf(apiVersion) === 'kustomize.toolkit.fluxcd.io';
}

function isRoot(path: string): boolean {
  return ['.', './', '/'].includes(normalize(path));
}
