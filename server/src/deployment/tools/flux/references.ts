import type { Problem } from '../../../base/problem';
import type { SourceSpan } from '../../../base/span';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { isThisRepository } from '../../../remote/this-repository';
import { fieldOf, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { workingTreeFor } from '../synced-folder';

/** The objects that a reference may mean: those deployed with its holder, or else those of the repository. */
export function findReferenced(
  context: Context,
  holder: Resource,
  siblings: readonly Resource[],
  reference: YamlNode | undefined,
): Resource[] {
  const [kind = '', name = ''] = [stringAt(reference, 'kind'), stringAt(reference, 'name')];
  const wanted = stringAt(reference, 'namespace') ?? holder.namespace;
  const fits = (each: Resource): boolean =>
    each.kind === kind && each.name === name && (!each.namespace || !wanted || each.namespace === wanted);
  const own = siblings.filter(fits);
  return own.length > 0 ? own : context.inventory.findObjects(context, kind, name).filter(fits);
}

/** Where the source is not declared, a path that exists here is taken to be meant. */
export function isLocalSource(
  { files, root }: Context,
  reference: YamlNode | undefined,
  sources: readonly Resource[],
): boolean {
  // Another controller puts that together, so its paths are not those of any repository.
  if (stringAt(reference, 'kind') === 'ExternalArtifact') return false;
  return (
    sources.length === 0 ||
    sources.some(
      (source) => source.kind !== 'Bucket' && isThisRepository(files, root, stringAt(source.root, 'spec', 'url')),
    )
  );
}

/** The note for a source of this repository that stays at a tag or a commit. */
export function findPinnedSource(at: SourceSpan, sources: readonly Resource[]): Problem[] {
  const references = sources.flatMap(({ kind, root }) =>
    kind === 'GitRepository' ? (fieldOf(root, 'spec', 'ref') ?? []) : [],
  );
  const [revision] = references.flatMap((reference) =>
    ['commit', 'semver', 'tag'].flatMap((name) => textAt(reference, name) || []),
  );
  return revision === undefined ? [] : [workingTreeFor(at, revision)];
}
