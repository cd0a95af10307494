import { basename } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { isChartFolder } from '../../../helm/chart/layout';
import { groupOf, type Resource } from '../../../kube/resource';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { isThisRepository } from '../../../remote/this-repository';
import { fieldOf, itemsAt, pairOf, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { textAt } from '../../../helm/chart/metadata';
import type { Context } from '../../context';
import { NO_MANIFESTS, type Declaration } from '../../deployment';
import type { Adapter } from '../adapter';
import { findLocalFolder, findNamedChart, type NamedChart } from '../chart-location';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import { globForPlaceholders, inOtherRepository, noSuchFolder, patchesIn, workingTreeFor } from '../synced-folder';
import { listDirectory, SKIP_MARKER } from './directory';
import { helmSource } from './helm-source';
import { applySyncOptions, methodOfSyncOptions } from './sync-options';

const GROUP = 'argoproj.io';
const KINDS = ['Application', 'ApplicationSet'];

export const argocd: Adapter = {
  declaringKinds: KINDS.map((kind) => ({ group: GROUP, kind, deploys: 'anything' })),
  markers: [SKIP_MARKER],
  declare,
  overrideDeploy: applySyncOptions,
};

type DeclaredSource = Pick<Declaration, 'source' | 'transforms' | 'problems' | 'possibleInputs'>;

/** A deployment for each source of an Application, or of an ApplicationSet's template. */
function declare(context: Context, resource: Resource): Declaration[] {
  if (groupOf(resource.apiVersion) !== GROUP || !KINDS.includes(resource.kind)) return [];
  const isSet = resource.kind === 'ApplicationSet';
  const application = isSet ? fieldOf(resource.root, 'spec', 'template') : resource.root;
  const templatePatch = isSet ? pairOf(fieldOf(resource.root, 'spec'), 'templatePatch') : undefined;
  const options = fieldOf(application, 'spec', 'syncPolicy', 'syncOptions');
  const stated = itemsAt(options).flatMap((item) => stringAt(item) ?? []);
  const generators = isSet ? pairOf(fieldOf(resource.root, 'spec'), 'generators') : undefined;
  const isStated = !templatePatch && !hasOwnTemplate(generators?.value) && !(isSet && hasPlaceholder(options));
  const method = isStated ? methodOfSyncOptions(stated, 'client-side') : undefined;
  const several = itemsAt(application, 'spec', 'sources');
  const sources = (several.length > 0 ? several : [fieldOf(application, 'spec', 'source') ?? []].flat()).filter(
    // One with only a `ref` lends its files to the others.
    (source) => !fieldOf(source, 'ref') || fieldOf(source, 'path') || fieldOf(source, 'chart'),
  );
  const common = declaredBy(resource);
  const generated = (node: YamlNode): Problem => ({
    at: resource.source.originOf(node),
    kind: 'out-of-reach',
    need: 'generator',
    reason:
      "This ApplicationSet's generators were not run. Pipe `argocd appset generate -o yaml` to `mergelint check -`.",
  });
  const nothing: DeclaredSource = { source: NO_MANIFESTS, transforms: [], problems: [] };
  const declared = sources.map((source): DeclaredSource => {
    const used = ['repoURL', 'path', 'chart', 'helm', 'directory'].flatMap((name) => pairOf(source, name) ?? []);
    const filledIn = isSet ? used.find(({ value }) => hasPlaceholder(value)) : undefined;
    if (filledIn)
      return { ...nothing, problems: [generated(filledIn.key)], possibleInputs: listPossibleInputs(source) };
    const misplaced = findMistypedFields(resource, source, { path: 'scalar', chart: 'scalar', repoURL: 'scalar' });
    return misplaced.length > 0
      ? { ...nothing, problems: misplaced }
      : readSource(context, resource, application, source);
  });
  const noSource: Problem = {
    at: common.declaredAt,
    kind: 'out-of-reach',
    reason: 'This object has no `source` or `sources`, so what it deploys is not known. Add one.',
  };
  if (declared.length === 0) declared.push({ ...nothing, problems: [noSource] });
  // Even a literal source is deployed under names that only the generators know.
  const unexpanded: Problem[] = templatePatch
    ? [generated(templatePatch.key)]
    : generators
      ? [{ ...generated(generators.key), kind: 'assumed' }]
      : [];
  return declared.map((each, index) => ({
    ...common,
    ...each,
    localId: index === 0 ? common.localId : `${common.localId}/${index + 1}`,
    tool: 'argocd',
    deploy: { tool: 'argo-cd', method, application: isSet ? undefined : resource.name },
    problems: [...each.problems, ...(each.problems.some(({ need }) => need === 'generator') ? [] : unexpanded)],
  }));
}

/** Its values files, and what its patches may reach. The rest is the same as for a folder that nothing declares. */
function listPossibleInputs(source: YamlNode): string[] | undefined {
  const path = stringAt(source, 'path') ?? '.';
  const valueFiles = itemsAt(source, 'helm', 'valueFiles').flatMap((item) => stringAt(item) ?? []);
  const paths = [
    ...valueFiles.map((file) => (/^[$/]/.test(file) ? file.replace(/^\$[\w-]+/, '') : `${path}/${file}`)),
    ...(['patches', 'components'].some((name) => fieldOf(source, 'kustomize', name)) ? [path] : []),
  ];
  return paths.length > 0 ? paths.map(globForPlaceholders) : undefined;
}

function readSource(
  context: Context,
  resource: Resource,
  application: YamlNode | undefined,
  source: YamlNode,
): DeclaredSource {
  const { files, root } = context;
  const [url = '', name, path = '.'] = ['repoURL', 'chart', 'path'].map((field) => stringAt(source, field));
  const at = resource.source.originOf(fieldOf(source, 'chart') ?? fieldOf(source, 'path') ?? source);
  const unavailable = (problem: Problem): DeclaredSource => ({
    source: NO_MANIFESTS,
    transforms: [],
    problems: [problem],
  });
  if (fieldOf(source, 'plugin')) {
    const reason = 'A plugin renders this source, and mergelint runs none. Pipe its output to `mergelint check -`.';
    return unavailable({ at, kind: 'out-of-reach', need: 'plugin', reason });
  }
  // The path of an OCI source is inside the artifact.
  const packaged = name ?? (url.startsWith('oci://') ? basename(url) : undefined);
  const isHere = packaged === undefined && isThisRepository(files, root, url);
  const named: NamedChart =
    packaged === undefined
      ? { at, names: [path], localPath: isHere ? path : undefined }
      : { at, names: [packaged], version: textAt(source, 'targetRevision') };
  const location = findNamedChart(context, named);
  const folder = isHere ? findLocalFolder(context, path)?.folder : undefined;
  const isOtherTool = fieldOf(source, 'directory') ?? fieldOf(source, 'kustomize');
  const isChart =
    folder === undefined ? (packaged ?? fieldOf(source, 'helm') ?? location.chart) : isChartFolder(files, folder);
  const gaps = folder === undefined ? [] : listFolderGaps(context, at, source, folder);
  if (isChart && (!isOtherTool || fieldOf(source, 'helm'))) {
    const release = helmSource(context, resource, { application, source, at, location });
    return { transforms: [], source: release.source, problems: [...release.problems, ...gaps] };
  }
  if (folder === undefined) return unavailable(isHere ? noSuchFolder(at, path) : inOtherRepository(at));
  const kustomization = fieldOf(source, 'directory') ? undefined : kustomizationFileOf(files, folder);
  if (kustomization === undefined) {
    const directory = listDirectory(context, at, source, folder);
    return { transforms: [], source: directory.source, problems: [...directory.problems, ...gaps] };
  }
  return {
    source: { ...NO_MANIFESTS, kustomizations: [kustomization] },
    transforms: patchesIn(context, resource, fieldOf(source, 'kustomize'), folder),
    problems: gaps,
  };
}

/** Argo CD has one field for a branch, a tag, a range of tags and a commit, so this goes by the look of it. */
const PINNED = /^(refs\/tags\/|[\da-f]{7,}$|v\d+(\.\d+)?$|([\w-]+[-/@])?[v^~>=< ]*\d+\.[\dx*]+\.[\dx*])/;

/** Why a folder as it stands may not be what Argo CD renders. */
function listFolderGaps({ files }: Context, at: SourceSpan, source: YamlNode, folder: string): Problem[] {
  const revision = textAt(source, 'targetRevision');
  const override = files.list(folder).find((name) => /^\.argocd-source(-.+)?\.yaml$/.test(name));
  const reason = `The overrides in ${quoted(override ?? '')} were not applied. Pipe \`argocd app manifests\` to \`mergelint check -\`.`;
  return [
    ...(override ? [{ at, kind: 'out-of-reach', need: 'values', reason } as const] : []),
    ...(PINNED.test(revision) ? [workingTreeFor(at, revision)] : []),
  ];
}

/** A generator's own template overrides parts of the set's. */
function hasOwnTemplate(node: YamlNode | undefined): boolean {
  return (
    itemsAt(node).some(hasOwnTemplate) ||
    pairsAt(node).some(({ name, value }) =>
      name === 'template' ? pairsAt(value, 'spec').length > 0 : hasOwnTemplate(value),
    )
  );
}

function hasPlaceholder(node: YamlNode | undefined): boolean {
  if (node?.kind === 'scalar') return String(node.value).includes('{{');
  return [...itemsAt(node), ...pairsAt(node).flatMap(({ key, value }) => [key, value])].some(hasPlaceholder);
}
