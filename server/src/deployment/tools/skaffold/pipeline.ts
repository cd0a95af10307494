import { dirname, resolve } from 'pathe';
import { foldersUpFrom, isInside } from '../../../base/paths';
import type { Problem } from '../../../base/problem';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration, DeclaredDeploy } from '../../deployment';

/** A config, with its profiles applied to `root`. */
export interface Pipeline extends Resource {
  /** Where its paths count from. */
  readonly folder: string;
}

/** One thing that a pipeline deploys. */
export type PipelinePart = Omit<Declaration, 'tool' | 'basis' | 'transforms'>;

/** Before `skaffold/v3`, all of this stood under `deploy`. */
export const FIELDS = {
  releases: ['manifests.helm.releases', 'deploy.helm.releases'],
  overlays: ['manifests.kustomize.paths', 'deploy.kustomize.paths', 'deploy.kustomize.path'],
  manifests: ['manifests.rawYaml', 'deploy.kubectl.manifests'],
};

/** The items of the lists at some dotted paths. A text counts as a list of one. */
export function listItems(root: YamlNode, paths: readonly string[]): YamlNode[] {
  return paths.flatMap((path) => {
    const node = fieldOf(root, ...path.split('.'));
    return node && stringAt(node) ? node : itemsAt(node);
  });
}

/**
 * Paths count from where skaffold is run. That is the config's folder, unless they lead somewhere only from a folder
 * above it, as with `skaffold run -f deploy/skaffold.yaml`.
 */
export function findWorkingFolder({ files, root }: Context, file: string, config: YamlNode): string {
  const paths = [
    ...listItems(config, [...FIELDS.overlays, ...FIELDS.manifests]),
    ...listItems(config, FIELDS.releases).flatMap((release) => listItems(release, ['chartPath', 'valuesFiles'])),
  ].flatMap((node) => stringAt(node)?.replace(/[^/]*[*?[{].*/s, '') ?? []);
  const leadsSomewhere = (folder: string): boolean =>
    isInside(root, folder) && paths.some((path) => files.kind(resolve(folder, path)));
  return foldersUpFrom(dirname(file)).find(leadsSomewhere) ?? dirname(file);
}

/** Without the flag it states no method: skaffold often only renders, or deploys only for development. */
export function kubectlDeploy({ root }: Pipeline): DeclaredDeploy {
  const flags = listItems(root, ['deploy.kubectl.flags.apply', 'deploy.kustomize.flags.apply']);
  return flags.some((flag) => /^--server-side(=true)?$/.test(stringAt(flag) ?? '')) ? { method: 'server-side' } : {};
}

export function outOfReach({ source }: Resource, node: YamlNode, reason: string, need?: Problem['need']): Problem {
  return { at: source.originOf(node), kind: 'out-of-reach', need, reason };
}

export function isTemplated(text: string): boolean {
  return text.includes('{{');
}

export const TEMPLATED_PATH =
  'This path is a template, and mergelint reads no environment variables. Name what it may mean in a profile or a stack.';
