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
  const mayLackValues = mayPassOnTooFewValues(parent, output);
  const children: Declaration[] = [];
  for (const [index, resource] of objects.entries()) {
    for (const adapter of ADAPTERS) {
      for (const declared of (await adapter.declare?.(context, resource, objects, parent)) ?? []) {
        const { source } = declared;
        const excused =
          mayLackValues && source.kind === 'chart' ? { ...declared, source: { ...source, mayLackValues } } : declared;
        const placed = declareAtEditablePlace(parent, output.renderings, excused);
        const child = withUnknowns(placed, [...(parent.unknowns ?? []), ...unknownsIn(resource)]);
        children.push(index < built.length ? child : { ...child, problems: [...child.problems, readAsWritten(child)] });
      }
    }
  }
  return children;
}

/** A chart that nothing here gives values may leave some blank, for another tool to set. */
function mayPassOnTooFewValues({ basis, source }: Declaration, { renderings: [first] }: DeploymentOutput): boolean {
  if (source.kind !== 'chart' || first?.from.kind !== 'chart') return false;
  if (basis === 'declared') return source.mayLackValues === true;
  const defaults = first.from.render.prepared?.loaded.defaults.entries.values() ?? [];
  return source.values.length === 0 && [...defaults].some(({ value }) => value === null);
}

function readAsWritten({ declaredAt }: Declaration): Problem {
  const reason =
    'This object was read without the patches of its overlay, which was not built. See why at the overlay.';
  return { at: declaredAt, kind: 'out-of-reach', need: 'transform', reason };
}
