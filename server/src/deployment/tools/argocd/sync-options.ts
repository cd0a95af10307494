import type { Deploy, DeployMethod } from '../../../kube/deploy';
import type { Resource } from '../../../kube/resource';
import { stringAt } from '../../../syntax/yaml/tree';

/** The method that a resource's own Argo CD annotation states, over the one that it inherits. */
export function applySyncOptions(resource: Resource, inherited: Deploy): Deploy {
  const annotation = stringAt(resource.root, 'metadata', 'annotations', 'argocd.argoproj.io/sync-options');
  // Flux pays no heed to Argo CD's annotation.
  if (annotation === undefined || inherited.tool?.startsWith('flux')) return inherited;
  const options = annotation.split(',').map((option) => option.trim());
  const method = methodOfSyncOptions(options, inherited.tool === 'argo-cd' ? inherited.method : undefined);
  return method ? { ...inherited, method, tool: 'argo-cd' } : inherited;
}

/** What Argo CD's sync options make of the method that holds without them. Replacing wins wherever it is asked for. */
export function methodOfSyncOptions(
  options: readonly string[],
  otherwise: DeployMethod | undefined,
): DeployMethod | undefined {
  if (otherwise === 'replace' || options.includes('Replace=true')) return 'replace';
  if (options.includes('ServerSideApply=false')) return 'client-side';
  return options.includes('ServerSideApply=true') ? 'server-side' : otherwise;
}
