import { relative, resolve } from 'pathe';
import { resolvesInside } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { locateRemote } from '../../../remote/locate';
import type { RemoteUse } from '../../../remote/source';
import { fieldOf, pairOf, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS } from '../../deployment';
import { listMatchingFiles } from '../glob';
import { globForPlaceholders } from '../synced-folder';
import {
  FIELDS,
  isTemplated,
  kubectlDeploy,
  listItems,
  outOfReach,
  TEMPLATED_PATH,
  type Pipeline,
  type PipelinePart,
} from './pipeline';

/** Each path is built on its own. With none, it is the working folder. */
export function declareOverlays(context: Context, pipeline: Pipeline): PipelinePart[] {
  const { root, folder, source } = pipeline;
  const paths = listItems(root, FIELDS.overlays).map((node) => ({ node, path: stringAt(node) ?? '' }));
  const section = pairOf(fieldOf(root, 'manifests'), 'kustomize') ?? pairOf(fieldOf(root, 'deploy'), 'kustomize');
  if (paths.length === 0 && section?.value.kind === 'mapping') paths.push({ node: section.key, path: '.' });
  return paths.map(({ node, path }) => {
    const target = resolve(folder, path);
    const file = resolvesInside(context.files, context.root, target) && kustomizationFileOf(context.files, target);
    const name = path.includes('://') ? 'remote' : relative(context.root, target) || '.';
    const missing = `This repository has no kustomization in ${quoted(name)}. Correct the path, or run mergelint where it is.`;
    return {
      name,
      localId: `kustomize/${name}`,
      declaredAt: source.originOf(node),
      source: { ...NO_MANIFESTS, kustomizations: file ? [file] : [] },
      deploy: kubectlDeploy(pipeline),
      problems: file ? [] : [outOfReach(pipeline, node, isTemplated(path) ? TEMPLATED_PATH : missing)],
      possibleInputs: isTemplated(path) ? [globForPlaceholders(path)] : undefined,
    };
  });
}

const DEFAULT_MANIFESTS = 'k8s/*.yaml';

/** All of a pipeline's plain files are one deployment. */
export function declareManifests(context: Context, pipeline: Pipeline): PipelinePart[] {
  const { root, folder, source, name } = pipeline;
  const nodes = listItems(root, FIELDS.manifests);
  const found = nodes.map((node) => findManifests(context, pipeline, node));
  const sections = [...pairsAt(root, 'manifests'), ...pairsAt(root, 'deploy')];
  const usesDefault = nodes.length === 0 && !sections.some((pair) => /^(helm|kustomize|kpt)$/.test(pair.name));
  const files = usesDefault
    ? listMatchingFiles(context, folder, DEFAULT_MANIFESTS)
    : found.flatMap((each) => each.files);
  if (nodes.length + files.length === 0) return [];
  return [
    {
      name: name || 'manifests',
      localId: 'manifests',
      declaredAt: source.originOf(nodes[0] ?? root),
      source: {
        ...NO_MANIFESTS,
        files: [...new Set(files)].filter((file) => !context.inventory.kustomizationOf(context, file)),
      },
      deploy: kubectlDeploy(pipeline),
      problems: found.flatMap(({ problems }) => problems),
      remotes: found.flatMap(({ remotes = [] }) => remotes),
    },
  ];
}

interface FoundManifests {
  readonly files: readonly string[];
  readonly problems: readonly Problem[];
  readonly remotes?: readonly RemoteUse[];
}

/** A file, a folder, a glob or a URL. */
function findManifests(context: Context, pipeline: Pipeline, node: YamlNode): FoundManifests {
  const { files, root } = context;
  const written = stringAt(node) ?? '';
  if (/^https?:\/\//.test(written)) {
    const { path, ...rest } = locateRemote(context, { kind: 'file', url: written }, pipeline.source.originOf(node));
    return { ...rest, files: path === undefined ? [] : [path] };
  }
  const path = resolve(pipeline.folder, written);
  const globs = [written, `${written.replace(/\/$/, '')}/**`];
  const matches =
    files.kind(path) === 'file' ? [path] : globs.flatMap((glob) => listMatchingFiles(context, pipeline.folder, glob));
  const own = written === '' ? [] : matches.filter((file) => resolvesInside(files, root, file));
  if (own.length > 0) return { files: own, problems: [] };
  const reason =
    'No manifest in this repository matches this path. Correct it; or if the files are generated, check those.';
  return { files: [], problems: [outOfReach(pipeline, node, isTemplated(written) ? TEMPLATED_PATH : reason)] };
}
