import { SCHEMA_KEY } from '../kube/crd-schemas';
import type { Divergence } from '../kube/overlay';
import { pairsAt, type YamlNode } from '../syntax/yaml/tree';
import { layeredField, layeredList, type Layered, type WrittenLayer } from './layers';
import { lostEntries } from './lost-entries';
import type { MergedList } from './merged-list';
import { spoiledEntries } from './spoiled-entries';

const mayChangeSchema = ({ input }: Layered['layers'][number]): boolean =>
  input.source.document.text.includes(SCHEMA_KEY);

/** Compares each list that kustomize merges by key with the entries that went into it. */
export function findDivergences(
  root: Layered,
  standIn: (layer: WrittenLayer, node: YamlNode) => YamlNode,
): Divergence[] {
  const patches = root.layers.filter(({ input }) => input.role === 'merge-patch');
  const found: Divergence[] = [];
  const visit = (layered: Layered, path: string): void => {
    const { node, shape, layers } = layered;
    if (!shape || (node.kind === 'mapping' && node.isDeferred && !patches.some(mayChangeSchema))) return;
    for (const { name } of pairsAt(node)) visit(layeredField(layered, name)!, path ? `${path}.${name}` : name);
    if (node.kind !== 'sequence') return;
    const { items, written } = layeredList(layered);
    const keyField = shape.keys?.patchKey;
    if (keyField !== undefined) {
      const list: MergedList = {
        path,
        keyField,
        entryType: shape.items?.type,
        layers,
        items,
        written,
        patches,
        standIn,
      };
      for (const divergence of [...lostEntries(list), ...spoiledEntries(list)]) found.push(divergence);
    }
    for (const [index, item] of items.entries()) visit(item, `${path}[${index}]`);
  };
  visit(root, '');
  return found;
}
