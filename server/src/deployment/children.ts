import type { Problem } from '../base/problem';
import type { Context } from './context';
import { listDeployedObjects } from './deployed-objects';
import type { Declaration } from './deployment';
import { declareAtEditablePlace } from './home';
import type { DeploymentOutput } from './render';
import { ADAPTERS } from './tools/registry';
import { unknownsIn, withUnknowns } from './unknowns';

/** The deployments that the objects of another one declare. Throws `BadSettings`. */
export async function declareChildren(
  context: Context,
  parent: Declaration,
  output: DeploymentOutput,
): Promise<Declaration[]> {
  if (output.isIncomplete || (parent.source.kind === 'manifests' && parent.source.partOf)) return [];
  const { built, unbuilt } = listDeployedObjects(context, parent, output);
  const objects = [...built, ...unbuilt];
  const children: Declaration[] = [];
  for (const [index, resource] of objects.entries()) {
    for (const adapter of ADAPTERS) {
      for (const declared of (await adapter.declare?.(context, resource, objects, parent)) ?? []) {
        const placed = declareAtEditablePlace(parent, output.renderings, declared);
        const child = withUnknowns(placed, [...(parent.unknowns ?? []), ...unknownsIn(resource)]);
        children.push(index < built.length ? child : { ...child, problems: [...child.problems, readAsWritten(child)] });
      }
    }
  }
  return children;
}

function readAsWritten({ declaredAt }: Declaration): Problem {
  const reason =
    'This object was read without the patches of its overlay, which was not built. See why at the overlay.';
  return { at: declaredAt, kind: 'out-of-reach', need: 'transform', reason };
}
