import type { Resource } from '../kube/resource';
import { stringAt } from '../syntax/yaml/tree';
import { resourcesInFile, type Context } from './context';
import type { Declaration } from './deployment';
import { listOverlayFiles } from './inputs';
import type { DeploymentOutput } from './render';
import { objectsIn } from './rendering';
import { substitute } from './substitution/substitute';

/** The objects of a deployment. An overlay that cannot be built still deploys what its files hold: those are `unbuilt`. */
export function listDeployedObjects(
  context: Context,
  deployment: Declaration,
  { renderings, isUntransformed }: DeploymentOutput,
): { built: Resource[]; unbuilt: Resource[] } {
  const namespace = deployment.transforms
    .map((transform) => transform.kind === 'kustomize' && stringAt(transform.fields.namespace?.root))
    .findLast(Boolean);
  const asWritten = renderings
    .slice(0, isUntransformed ? -1 : undefined)
    .filter(({ from }) => from.kind === 'overlay' && from.text === undefined)
    .map((rendering) => {
      const objects = listOverlayFiles(context, [rendering.file]).resources.flatMap((file) =>
        resourcesInFile(context, file),
      );
      return {
        ...rendering,
        resources: objects.map((resource) => (namespace ? { ...resource, namespace } : resource)),
      };
    });
  const unbuilt = objectsIn(substitute(context, deployment, asWritten).renderings);
  const built = objectsIn(renderings);
  return isUntransformed ? { built: [], unbuilt: [...built, ...unbuilt] } : { built, unbuilt };
}
