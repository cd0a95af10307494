import { dirname, resolve } from 'pathe';
import type { DocumentCache } from '../../syntax/yaml/documents';
import type { Files } from '../../text/files';
import { stringAt, itemsAt } from '../../syntax/yaml/tree';

export const KUSTOMIZATION_NAMES: readonly string[] = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export interface Kustomization {
  readonly isComponent: boolean;
  /** Files and folders, components too. */
  readonly resources: string[];
  /** Files that hold patches of any kind, or other configuration that is no whole object. */
  readonly patches: string[];
}

/** What one file names, by absolute path. Undefined if it is not kustomize's, as a Flux Kustomization is not. */
export function readKustomization(documents: DocumentCache, files: Files, file: string): Kustomization | undefined {
  const root = documents.parseStream(files.text(file) ?? '').find(({ document }) => document.root)?.document.root;
  if (!(stringAt(root, 'apiVersion') ?? 'kustomize.config.k8s.io/').startsWith('kustomize.config.k8s.io/'))
    return undefined;
  const paths = (...fields: string[]): string[] =>
    fields
      .flatMap((field) => itemsAt(root, field))
      .flatMap((item) => stringAt(item) ?? stringAt(item, 'path') ?? [])
      .map((path) => resolve(dirname(file), path));
  return {
    isComponent: stringAt(root, 'kind') === 'Component',
    resources: paths('resources', 'bases', 'components'),
    patches: paths('patches', 'patchesStrategicMerge', 'patchesJson6902'),
  };
}
