import { basename, dirname, join } from 'pathe';
import { PathSet } from '../../../base/paths';
import type { Resource } from '../../../kube/resource';
import { KUSTOMIZATION_NAMES, kustomizationFileOf } from '../../../kustomize/kustomization';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS, type Declaration, type KustomizeTransform, type ManifestsSource } from '../../deployment';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import { findEmptySubmodules, globForPlaceholders, listSyncedFiles } from '../synced-folder';
import { traceSourcePath } from './generated-artifact';
import type { References } from './references';
import { mayBeLocal } from './source';
import { findSourceFolder } from './source-folder';
import { readSourceIgnore } from './source-ignore';
import { addToKustomization, findRemovedPatches, readCommonMetadata } from './transforms';
import { readSubstitution } from './variables';

const FIELD_TYPES = {
  path: 'scalar',
  patches: 'sequence',
  components: 'sequence',
  images: 'sequence',
  postBuild: 'mapping',
  'postBuild.substitute': 'mapping',
  'postBuild.substituteFrom': 'sequence',
} as const;

export async function declareKustomization(
  context: Context,
  resource: Resource,
  references: References,
): Promise<Declaration> {
  const spec = fieldOf(resource.root, 'spec');
  const empty = {
    ...declaredBy(resource),
    tool: 'flux',
    source: NO_MANIFESTS,
    transforms: [],
    deploy: { tool: 'flux-kustomize', method: 'server-side' },
  } as const;
  const mistyped = findMistypedFields(resource, spec, FIELD_TYPES);
  if (mistyped.length > 0) return { ...empty, problems: mistyped };
  const traced = await traceSourcePath(references, resource, fieldOf(spec, 'sourceRef'), stringAt(spec, 'path') ?? '.');
  const { reference, sources, path } = traced;
  const pathNode = fieldOf(spec, 'path');
  const at = pathNode ? resource.source.originOf(pathNode) : empty.declaredAt;
  const { folder, base, problems, remotes } = findSourceFolder(context, at, traced);
  if (folder === undefined) {
    const isPatched = ['patches', 'components'].some((name) => itemsAt(spec, name).length > 0);
    const mayPatchFiles = isPatched && path.includes('${') && mayBeLocal(context, reference, sources);
    return { ...empty, problems, remotes, possibleInputs: mayPatchFiles ? [globForPlaceholders(path)] : undefined };
  }
  // kustomize says what a kustomization lacks.
  const submodules = kustomizationFileOf(context.files, folder) ? [] : findEmptySubmodules(context, at, folder);
  return {
    ...empty,
    source: listFolder(context, folder, readSourceIgnore(context, base, sources)),
    transforms: [
      ...readKustomizeFields(context, resource, folder),
      ...(await readSubstitution(resource, references)),
      ...readCommonMetadata(resource),
    ],
    problems: [...submodules, ...problems, ...findRemovedPatches(resource, spec)],
    remotes,
  };
}

function readKustomizeFields({ files }: Context, resource: Resource, folder: string): KustomizeTransform[] {
  const field = (name: string): YamlNode | undefined => fieldOf(resource.root, 'spec', name);
  const listed = field('components');
  const isWanted = (item: YamlNode): boolean =>
    scalarAt(field('ignoreMissingComponents')) !== true ||
    /:\/\/|\$\{/.test(stringAt(item) ?? '') ||
    files.kind(join(folder, stringAt(item) ?? '')) !== undefined;
  return addToKustomization(resource, folder, {
    patches: field('patches'),
    components: listed?.kind === 'sequence' ? { ...listed, items: listed.items.filter(isWanted) } : undefined,
    images: field('images'),
    namePrefix: field('namePrefix'),
    nameSuffix: field('nameSuffix'),
    namespace: field('targetNamespace'),
  });
}

/** With no kustomization, Flux takes each YAML file at any depth, and a subfolder that has one as a whole. */
export function listFolder(context: Context, folder: string, isIgnored: (file: string) => boolean): ManifestsSource {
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
