import { groupOf, type Resource } from '../../kube/resource';
import { itemsAt, stringAt } from '../../syntax/yaml/tree';
import { applicationOf, valueFileOf } from './argocd/application';

/** The values files that a GitOps object names, from the repository's root. */
export function namedValuesFiles(resource: Resource): string[] {
  if (groupOf(resource.apiVersion) === 'helm.toolkit.fluxcd.io') {
    return itemsAt(resource.root, 'spec', 'chart', 'spec', 'valuesFiles').flatMap((node) => stringAt(node) ?? []);
  }
  return (applicationOf(resource)?.sources ?? []).flatMap((source) =>
    itemsAt(source, 'helm', 'valueFiles').flatMap(
      (node) => valueFileOf(stringAt(node) ?? '', stringAt(source, 'path'), '.') ?? [],
    ),
  );
}
