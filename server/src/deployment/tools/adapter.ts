import type { Resource } from '../../kube/resource';
import type { Context } from '../context';
import type { Declaration, DeclaredDeploy } from '../deployment';

/** Turns one tool's declarations into deployments. It knows nothing of rules. */
export interface Adapter {
  /** The deployments that the tool's own files declare, or that can be inferred from them. */
  findRoots?(context: Context): Declaration[];
  /** In place of `findRoots`, where the tool's files are slow to read. Each is read again only if it has to be. */
  readonly rootFiles?: RootFiles;
  /** The deployments that an object declares. `siblings` are deployed with it, by `parent`. Throws `BadSettings`. */
  declare?(
    context: Context,
    resource: Resource,
    siblings: readonly Resource[],
    parent: Declaration,
  ): Declaration[] | Promise<Declaration[]>;
  /** A declaration as it is if one of its `guesses` is wrong; undefined where it is not deployed then. */
  reverseGuess?(context: Context, declaration: Declaration, guess: string): Declaration | undefined;
  /** The objects for which `declare` may give something. */
  readonly declaringKinds?: readonly DeclaringKind[];
  /** The kinds that `declare` looks up by name in the whole repository. */
  readonly lookedUpKinds?: readonly string[];
  /** The texts for which it asks whether a file holds them. */
  readonly markers?: readonly string[];
  /** What an object's own annotations make of the method of its deployment. */
  overrideDeploy?(resource: Resource, deploy: DeclaredDeploy): DeclaredDeploy;
}

export interface RootFiles {
  /** Those of the tool's files that no other one includes. `listOwnFiles` gives what `read` does. */
  list(context: Context, listOwnFiles: (file: string) => readonly string[]): string[];
  /** `ownFiles` mean something only as this tool reads them. None is checked on its own. */
  read(context: Context, file: string): { declarations: Declaration[]; ownFiles: readonly string[] };
}

export interface DeclaringKind {
  readonly group: string;
  readonly kind: string;
  /** One that deploys only charts need not be rendered to find out who deploys a manifest. */
  readonly deploys: 'anything' | 'charts';
}
