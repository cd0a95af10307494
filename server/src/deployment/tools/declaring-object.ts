import type { Resource } from '../../kube/resource';
import { firstLeaf } from '../../syntax/yaml/tree';
import type { Declaration } from '../deployment';

/** The parts of a declaration that any GitOps object gives in the same way. */
export function declaredBy({
  kind,
  name,
  namespace,
  root,
  source,
}: Resource): Pick<Declaration, 'name' | 'localId' | 'declaredAt' | 'basis'> {
  // kustomize sorts an object's keys, and a patch repeats the first of them, so this is the key's earliest origin.
  const { file, start, end } = source.originOf(firstLeaf(root));
  const localId = [kind, namespace ?? [], name].flat().join('/');
  return { name, localId, declaredAt: { file, start, end }, basis: 'declared' };
}
