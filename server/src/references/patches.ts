import { fieldOf, stringAt } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import { linkNearest, type Query, type LinkTarget } from './links';
import type { NameScope } from './occurrence';
import type { Pod } from './pods';
import type { IndexedService } from './services';

/**
 * A kustomize patch is an incomplete object beside a complete one of the same name. The two end up as one, so each
 * may use the names of the other. These functions join their scopes, and give the objects that are not patches.
 */
export function mergePodPatches(pods: readonly Pod[]): Pod[] {
  const isIncomplete = ({ resource: { apiVersion, root }, containers }: Pod): boolean =>
    containers.length === 0 ||
    containers.some(({ node }) => !fieldOf(node, 'image')) ||
    (apiVersion === 'apps/v1' && !fieldOf(root, 'spec', 'selector'));
  const bases = findBases(pods, isIncomplete);
  for (const [patch, base] of pairsOf(bases)) {
    merge(patch.ports, base.ports);
    merge(patch.volumes, base.volumes);
    for (const { node, env } of patch.containers) {
      const patched = base.containers.find((container) => stringAt(container.node, 'name') === stringAt(node, 'name'));
      if (patched) merge(env, patched.env);
    }
  }
  return pods.filter((pod) => !bases.has(pod));
}

/** Gives each patch with the Services that it patches. */
export function mergeServicePatches(services: readonly IndexedService[]): Map<IndexedService, IndexedService[]> {
  const bases = findBases(services, ({ selector }) => selector.size === 0);
  for (const [patch, base] of pairsOf(bases)) merge(patch.ports, base.ports);
  return bases;
}

function findBases<Patched extends LinkTarget>(
  all: readonly Patched[],
  isIncomplete: (one: Patched) => boolean,
): Map<Patched, Patched[]> {
  const bases = new Map<Patched, Patched[]>();
  for (const ofKind of groupBy(all, ({ resource }) => resource.kind).values()) {
    const patches = ofKind.filter(isIncomplete).map((patch): [Patched, Query] => {
      const from = patch.resource;
      return [patch, { from, namespaces: from.namespace ? 'own' : 'any', wants: { name: from.name } }];
    });
    const found = linkNearest(
      patches.map(([, query]) => query),
      ofKind.filter((one) => !isIncomplete(one)),
    );
    for (const [patch, query] of patches) {
      const patched = found.get(query);
      if (patched) bases.set(patch, patched);
    }
  }
  return bases;
}

function pairsOf<Patched>(bases: ReadonlyMap<Patched, readonly Patched[]>): [Patched, Patched][] {
  return [...bases].flatMap(([patch, patched]) => patched.map((base): [Patched, Patched] => [patch, base]));
}

function merge(one: NameScope, other: NameScope): void {
  one.mergedWith.push(other);
  other.mergedWith.push(one);
}
