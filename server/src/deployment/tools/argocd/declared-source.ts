import type { Problem } from '../../../base/problem';
import type { Resource } from '../../../kube/resource';
import { NO_MANIFESTS, type Declaration } from '../../deployment';
import type { BuildVariables } from './build-variables';

/** One source of an Application. */
export interface ApplicationSource {
  readonly application: Resource;
  /** The Application again, with this source as its root. */
  readonly source: Resource;
  readonly variables: BuildVariables;
}

/** The part of a declaration that follows from one source. */
export type DeclaredSource = Pick<
  Declaration,
  'source' | 'transforms' | 'problems' | 'remotes' | 'unknowns' | 'possibleInputs' | 'referencedFiles'
>;

export function unavailable(...problems: readonly Problem[]): DeclaredSource {
  return { source: NO_MANIFESTS, transforms: [], problems };
}
