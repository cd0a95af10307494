import type { PathSet } from '../base/paths';
import type { Context } from '../deployment/context';
import { nearestChart } from '../helm/chart/layout';
import { listCandidates } from './candidates';
import type { Inventory } from './inventory';
import type { TreeNode } from './tree';

/** The nodes that read some paths, or whose declaration those can change. `nodes` has parents first. */
export function selectNodes(all: readonly TreeNode[], scope: PathSet): Set<TreeNode> {
  const nodes = listCandidates(all, scope);
  const declared = selectByDeclaration(nodes, scope);
  const ids = new Set<string>();
  return new Set(
    nodes.filter(({ deployment: { id }, inputs, owners }) => {
      const isSelected =
        declared.has(id) || scope.overlaps(inputs.all) || owners.some((owner) => ids.has(owner.deployment.id));
      if (isSelected) ids.add(id);
      return isSelected;
    }),
  );
}

/** The ids of those that are declared in the paths, or by a chart or a patch there, and of all below them. */
export function selectByDeclaration(nodes: readonly TreeNode[], scope: PathSet): Set<string> {
  const ids = new Set<string>();
  for (const { deployment, parent, inputs, owners } of nodes) {
    // The other objects of a plain file or a folder do not matter to a child that is declared in another file.
    const isInherited =
      parent?.deployment.tool && (ids.has(parent.deployment.id) || scope.overlaps(parent.inputs.shared));
    if (isInherited || scope.overlaps(inputs.declaration) || owners.some((owner) => ids.has(owner.deployment.id)))
      ids.add(deployment.id);
  }
  return ids;
}

/** Whether a Helm release may read a file in the scope. No release reads an ordinary manifest or a kustomization. */
export function mayFeedRelease({ files }: Context, inventory: Inventory, scope: PathSet): boolean {
  const areFiles = scope.paths.every((path) => inventory.factsOf(path));
  return (areFiles ? scope.paths : inventory.files).some((file) => {
    if (!scope.contains(file)) return false;
    const { isManifest, kustomization, objects } = inventory.factsOf(file) ?? {};
    return !(isManifest ?? kustomization) || objects !== undefined || nearestChart(files, file) !== undefined;
  });
}
