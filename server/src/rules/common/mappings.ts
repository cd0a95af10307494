import type { Resource } from '../../kube/resource';
import { fieldOf, itemsAt, writtenChildren, type Mapping, type Sequence, type YamlNode } from '../../syntax/yaml/tree';

export interface OverridingMapping {
  readonly mapping: Mapping;
  readonly path: string;
  /** The list that has the mapping as an item, and the name of that list's field. */
  readonly list?: { readonly sequence: Sequence; readonly name: string };
  /** True in an item of a list, at any depth. */
  readonly isInList: boolean;
}

const foundByRoot = new WeakMap<Mapping, OverridingMapping[]>();

/** The mappings of a resource that have a repeated key or a `<<`. What is itself overridden is not entered. */
export function overridingMappings(root: Mapping): readonly OverridingMapping[] {
  const known = foundByRoot.get(root);
  if (known) return known;
  const found: OverridingMapping[] = [];
  const steps: (string | number)[] = [];
  const seen = new Set<Mapping['written']>();
  const visitChild = (step: string | number, child: YamlNode, sequence?: Sequence): void => {
    if (child.kind === 'scalar') return;
    steps.push(step);
    visit(child, sequence);
    steps.pop();
  };
  const visit = (node: YamlNode, sequence?: Sequence): void => {
    if (node.kind === 'sequence') node.items.forEach((item, index) => visitChild(index, item, node));
    if (node.kind !== 'mapping' || node.isDeferred) return;
    if (node.pairs !== node.written && !seen.has(node.written)) {
      seen.add(node.written);
      const path = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
      found.push({
        mapping: (node.aliasOf as Mapping | undefined) ?? node,
        path: path.replace(/^\./, ''),
        list: sequence && !node.aliasOf ? { sequence, name: String(steps.at(-2)) } : undefined,
        isInList: steps.some((step) => typeof step === 'number'),
      });
    }
    for (const { name, value } of node.pairs) visitChild(name, value);
  };
  visit(root);
  foundByRoot.set(root, found);
  return found;
}

/** As `overridingMappings`, with the `List` that the resource is in. Its top is part of no object, so the first reports it. */
export function overridingMappingsWithWrapper({ root, source: { document } }: Resource): readonly OverridingMapping[] {
  const [wrapper, own] = [document.root, overridingMappings(root)];
  const sequence = fieldOf(wrapper, 'items');
  if (wrapper === root || wrapper?.kind !== 'mapping' || sequence?.kind !== 'sequence') return own;
  const reportsWrapper = wrapper.pairs !== wrapper.written && itemsAt(sequence)[0] === root;
  return [
    ...(reportsWrapper ? [{ mapping: wrapper, path: '', isInList: false }] : []),
    ...own.map((found) =>
      found.mapping === root && sequence.items.includes(root)
        ? { ...found, list: { sequence, name: 'items' }, isInList: true }
        : found,
    ),
  ];
}

export function hasRepeatedKey(node: YamlNode): boolean {
  const written = node.kind === 'mapping' && node.pairs !== node.written ? node.written : [];
  const names = written.flatMap(({ name, isMerge }) => (isMerge ? [] : [name]));
  return new Set(names).size < names.length || writtenChildren(node).some(hasRepeatedKey);
}
