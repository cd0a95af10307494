import { dirname, relative } from 'pathe';
import { filesBelow } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import type { SourceSpan } from '../../../base/span';
import type { Resource } from '../../../kube/resource';
import { scalarAt, stringAt } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS } from '../../deployment';
import { findEmptySubmodules, listSyncedFiles } from '../synced-folder';
import type { DeclaredSource } from './declared-source';
import { crossingMatcher } from './glob';

/** Argo CD passes over a file that has this anywhere in it. */
export const SKIP_MARKER = '+argocd:skip-file-rendering';

/** The files that a source with no chart and no kustomization deploys. */
export function listDirectory(
  context: Context,
  at: SourceSpan,
  { root: source }: Resource,
  folder: string,
): DeclaredSource {
  const isRecursive = scalarAt(source, 'directory', 'recurse') === true;
  const [include, exclude] = ['include', 'exclude'].map((name) => {
    const glob = stringAt(source, 'directory', name);
    return glob ? crossingMatcher(glob) : undefined;
  });
  const isSynced = (file: string): boolean => {
    const path = relative(folder, file);
    return (isRecursive || dirname(file) === folder) && (include?.(path) ?? true) && !exclude?.(path);
  };
  const files = listSyncedFiles(context, folder).filter(
    (file) =>
      !file.endsWith('/Kustomization') && isSynced(file) && !context.inventory.hasMarker(context, file, SKIP_MARKER),
  );
  const hasJsonnet = filesBelow(context.files, folder, isRecursive ? 3 : 1).some(
    (file) => file.endsWith('.jsonnet') && isSynced(file),
  );
  const reason = 'The Jsonnet files of this folder were not evaluated. Pipe their output to `mergelint check -`.';
  const problems: Problem[] = hasJsonnet ? [{ at, kind: 'out-of-reach', need: 'plugin', reason }] : [];
  const empty = isRecursive || context.files.list(folder).length === 0 ? findEmptySubmodules(context, at, folder) : [];
  return { source: { ...NO_MANIFESTS, files }, transforms: [], problems: [...empty, ...problems] };
}
