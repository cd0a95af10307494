import { basename, dirname } from 'pathe';
import { PathSet } from '../../../base/paths';
import type { Resource } from '../../../kube/resource';
import { KUSTOMIZATION_NAMES, kustomizationFileOf } from '../../../kustomize/kustomization';
import { fieldOf, pairOf, stringAt } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS, type Declaration, type ManifestsSource, type Transform } from '../../deployment';
import { findLocalFolder } from '../chart-location';
import { declaredBy } from '../declaring-object';
import { inOtherRepository, listSyncedFiles, noSuchFolder, patchesIn } from '../synced-folder';
import { findReferenced, isLocalSource } from './references';

export function declareKustomization(context: Context, resource: Resource, siblings: readonly Resource[]): Declaration {
  const spec = fieldOf(resource.root, 'spec');
  const path = stringAt(spec, 'path') ?? '.';
  const common = {
    ...declaredBy(resource),
    tool: 'flux',
    deploy: { tool: 'flux-kustomize', method: 'server-side' },
  } as const;
  const isHere = isLocalSource(context, findReferenced(context, resource, siblings, fieldOf(spec, 'sourceRef')));
  const folder = isHere ? findLocalFolder(context, path)?.folder : undefined;
  if (folder === undefined) {
    const pathNode = fieldOf(spec, 'path');
    const at = pathNode ? resource.source.originOf(pathNode) : common.declaredAt;
    const problems = [isHere ? noSuchFolder(at, path) : inOtherRepository(at)];
    return { ...common, source: NO_MANIFESTS, transforms: [], problems };
  }
  const [namespace, postBuild] = [stringAt(spec, 'targetNamespace'), pairOf(spec, 'postBuild')];
  const transforms: Transform[] = [
    ...(namespace ? [{ kind: 'namespace' as const, namespace }] : []),
    ...patchesIn(context, resource, spec, folder),
    ...(postBuild ? [{ kind: 'substitution' as const, at: resource.source.originOf(postBuild.key) }] : []),
  ];
  return { ...common, source: listFolder(context, folder), transforms, problems: [] };
}

/** With no kustomization, Flux takes each YAML file at any depth, and a subfolder that has one as a whole. */
function listFolder(context: Context, folder: string): ManifestsSource {
  const own = kustomizationFileOf(context.files, folder);
  if (own !== undefined) return { ...NO_MANIFESTS, kustomizations: [own] };
  const all = listSyncedFiles(context, folder);
  const nested = all.filter((file) => KUSTOMIZATION_NAMES.includes(basename(file)));
  const overlays = new PathSet(nested.map(dirname));
  return {
    kind: 'manifests',
    files: all.filter((file) => /\.ya?ml$/.test(file) && !overlays.contains(file)),
    kustomizations: nested.filter((file) => !overlays.contains(dirname(dirname(file)))),
  };
}
