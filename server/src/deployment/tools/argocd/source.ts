import { basename } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { isChartFolder } from '../../../helm/chart/layout';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { isThisRepository } from '../../../remote/this-repository';
import { fieldOf, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS, type Declaration } from '../../deployment';
import { findLocalFolder, findNamedChart, type NamedChart } from '../chart-location';
import { findMistypedFields } from '../field-types';
import { inOtherRepository, noSuchFolder, patchesIn, workingTreeFor } from '../synced-folder';
import { listDirectory } from './directory';
import { helmSource } from './helm-source';

export type DeclaredSource = Pick<Declaration, 'source' | 'transforms' | 'problems' | 'possibleInputs'>;

export function unavailable(problem: Problem): DeclaredSource {
  return { source: NO_MANIFESTS, transforms: [], problems: [problem] };
}

/** One source of an Application, as a chart, a kustomization or a folder of files. */
export function readSource(
  context: Context,
  resource: Resource,
  application: YamlNode | undefined,
  source: YamlNode,
): DeclaredSource {
  const { files, root } = context;
  const [url = '', name, path = '.'] = ['repoURL', 'chart', 'path'].map((field) => stringAt(source, field));
  const at = resource.source.originOf(fieldOf(source, 'chart') ?? fieldOf(source, 'path') ?? source);
  const [mistyped] = findMistypedFields(resource, source, { path: 'scalar', chart: 'scalar', repoURL: 'scalar' });
  if (mistyped) return unavailable(mistyped);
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
