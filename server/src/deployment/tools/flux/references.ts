import type { Resource } from '../../../kube/resource';
import { stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';

/** The objects that a reference in `holder` may mean. */
export type FindReferenced = (holder: Resource, reference: YamlNode | undefined) => Resource[];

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
