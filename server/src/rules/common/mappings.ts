import type { Resource } from '../../kube/resource';
import { itemsAt, type Mapping, type YamlNode } from '../../syntax/yaml/tree';

interface OverridingMapping {
  readonly mapping: Mapping;
  readonly path: string;
}

const foundByRoot = new WeakMap<Mapping, OverridingMapping[]>();

/** The mappings of a resource that have a repeated key or a `<<`. What is itself overridden is not entered. */
export function overridingMappings(root: Mapping): readonly OverridingMapping[] {
  const known = foundByRoot.get(root);
  if (known) return known;
  const found: OverridingMapping[] = [];
  const steps: (string | number)[] = [];
  const seen = new Set<Mapping['written']>();
  const visitChild = (step: string | number, child: YamlNode): void => {
    if (child.kind === 'scalar') return;
    steps.push(step);
    visit(child);
    steps.pop();
  };
  const visit = (node: YamlNode): void => {
    if (node.kind === 'sequence') node.items.forEach((item, index) => visitChild(index, item));
    if (node.kind !== 'mapping') return;
    if (node.pairs !== node.written && !seen.has(node.written)) {
      seen.add(node.written);
      const path = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
      found.push({ mapping: (node.aliasOf as Mapping | undefined) ?? node, path: path.replace(/^\./, '') });
    }
    for (const { name, value } of node.pairs) visitChild(name, value);
  };
  visit(root);
  foundByRoot.set(root, found);
  return found;
}

/** The top of a `List` is part of none of its objects, so the first of them stands for it. */
export function overridingWrapper({ root, source: { document } }: Resource): OverridingMapping[] {
  const list = document.root;
  const isOverriding = list?.kind === 'mapping' && list.pairs !== list.written;
  return isOverriding && itemsAt(list, 'items')[0] === root ? [{ mapping: list, path: '' }] : [];
}
