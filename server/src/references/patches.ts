import { fieldOf, stringAt } from '../syntax/yaml/tree';
import { linkNearest, type Query, type Target } from './links';
import type { Scope } from './occurrence';
import type { Pod } from './pods';
import type { Service } from './services';

/**
 * A kustomize patch is an incomplete object beside a complete one of the same name. The two end up as one, so each
 * may use the names of the other. These functions join their scopes, and give the objects that are no patches.
 */
export function mergePodPatches(pods: readonly Pod[]): Pod[] {
  const isIncomplete = ({ resource: { apiVersion, root }, containers }: Pod): boolean =>
    containers.length === 0 ||
    containers.some(({ node }) => !fieldOf(node, 'image')) ||
    (apiVersion === 'apps/v1' && !fieldOf(root, 'spec', 'selector'));
  const bases = basesOf(pods, isIncomplete);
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
export function mergeServicePatches(services: readonly Service[]): Map<Service, Service[]> {
  const bases = basesOf(services, ({ selector }) => selector.size === 0);
  for (const [patch, base] of pairsOf(bases)) merge(patch.ports, base.ports);
  return bases;
}

function basesOf<Patched extends Target>(
  all: readonly Patched[],
  isIncomplete: (one: Patched) => boolean,
): Map<Patched, Patched[]> {
  const queries = new Map<Query, Patched>();
  for (const patch of all.filter(isIncomplete)) {
    const from = patch.resource;
    queries.set({ from, namespaces: from.namespace ? 'own' : 'any', wants: { name: from.name } }, patch);
  }
  const found = linkNearest(
    [...queries.keys()],
    all.filter((one) => !isIncomplete(one)),
  );
  const bases = new Map<Patched, Patched[]>();
  for (const [query, patch] of queries) {
    const ofKind = found.get(query)?.filter(({ resource }) => resource.kind === query.from.kind) ?? [];
    if (ofKind.length > 0) bases.set(patch, ofKind);
  }
  return bases;
}

function pairsOf<Patched>(bases: ReadonlyMap<Patched, readonly Patched[]>): [Patched, Patched][] {
  return [...bases].flatMap(([patch, patched]) => patched.map((base): [Patched, Patched] => [patch, base]));
}

function merge(one: Scope, other: Scope): void {
  one.mergedWith.push(other);
  other.mergedWith.push(one);
}
