import { basename, dirname } from 'pathe';
import { PathSet } from '../../../base/paths';
import type { Resource } from '../../../kube/resource';
import { KUSTOMIZATION_NAMES, kustomizationFileOf } from '../../../kustomize/kustomization';
import { fieldOf, pairOf, stringAt } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS, type Declaration, type ManifestsSource, type Transform } from '../../deployment';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import { findEmptySubmodules, globForPlaceholders, listSyncedFiles, patchesIn } from '../synced-folder';
import { findReferenced } from './references';
import { mayBeLocal } from './source';
import { findSourceFolder } from './source-folder';
import { readSourceIgnore } from './source-ignore';

const FIELD_TYPES = { path: 'scalar', patches: 'sequence', components: 'sequence' } as const;

export function declareKustomization(context: Context, resource: Resource, siblings: readonly Resource[]): Declaration {
  const spec = fieldOf(resource.root, 'spec');
  const path = stringAt(spec, 'path') ?? '.';
  const common = {
    ...declaredBy(resource),
    tool: 'flux',
    deploy: { tool: 'flux-kustomize', method: 'server-side' },
  } as const;
  const reference = fieldOf(spec, 'sourceRef');
  const sources = findReferenced(context, resource, siblings, reference);
  const pathNode = fieldOf(spec, 'path');
  const at = pathNode ? resource.source.originOf(pathNode) : common.declaredAt;
  const mistyped = findMistypedFields(resource, spec, FIELD_TYPES);
  if (mistyped.length > 0) return { ...common, source: NO_MANIFESTS, transforms: [], problems: mistyped };
  const { folder, base, problems, remotes } = findSourceFolder(context, at, path, reference, sources);
  if (folder === undefined) {
    const isHere = mayBeLocal(context, reference, sources);
    const transforms = isHere && path.includes('${') ? patchesIn(context, resource, spec, context.root) : [];
    const possibleInputs = transforms.length > 0 ? [globForPlaceholders(path)] : undefined;
    return { ...common, source: NO_MANIFESTS, transforms, problems, remotes, possibleInputs };
  }
  const [namespace, postBuild] = [stringAt(spec, 'targetNamespace'), pairOf(spec, 'postBuild')];
  const transforms: Transform[] = [
    ...(namespace ? [{ kind: 'namespace' as const, namespace }] : []),
    ...patchesIn(context, resource, spec, folder),
    ...(postBuild ? [{ kind: 'substitution' as const, at: resource.source.originOf(postBuild.key) }] : []),
  ];
  const source = listFolder(context, folder, readSourceIgnore(context, base, sources));
  // kustomize says what a kustomization lacks.
  const empty = kustomizationFileOf(context.files, folder) ? [] : findEmptySubmodules(context, at, folder);
  return { ...common, source, transforms, problems: [...empty, ...problems], remotes };
}

/** With no kustomization, Flux takes each YAML file at any depth, and a subfolder that has one as a whole. */
function listFolder(context: Context, folder: string, isIgnored: (file: string) => boolean): ManifestsSource {
  const own = kustomizationFileOf(context.files, folder);
  if (own !== undefined) return { ...NO_MANIFESTS, kustomizations: [own] };
  const all = listSyncedFiles(context, folder).filter((file) => !isIgnored(file));
  const nested = all.filter((file) => KUSTOMIZATION_NAMES.includes(basename(file)));
  const overlays = new PathSet(nested.map(dirname));
  return {
    kind: 'manifests',
    files: all.filter((file) => /\.ya?ml$/.test(file) && !overlays.contains(file)),
    kustomizations: nested.filter((file) => !overlays.contains(dirname(dirname(file)))),
  };
}
