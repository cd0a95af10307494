import { Ownership, type Origin } from '../base/origin';
import type { TracedDocument, TracedNode } from '../kube/resource';
import { pairsAt, stringAt, type Mapping, type Pair, type YamlNode } from '../syntax/yaml/tree';
import { isSameField } from './references';
import type { Addition } from './request';

const LISTS_BY_NAME = ['images', 'replicas'];

/** A kustomization with a tool's fields in it, each node traced to where it is written. */
export function withAddition(own: TracedDocument | undefined, { at, fields }: Addition): TracedDocument {
  // Equal documents share their nodes, so only a copy of a node tells where it is from.
  const inputs = new Map<YamlNode, TracedNode>();
  const copy = (source: TracedDocument, node: YamlNode): YamlNode => {
    const copyPair = (pair: Pair): Pair => ({ ...pair, key: copy(source, pair.key), value: copy(source, pair.value) });
    let copied: YamlNode = { ...node, aliasOf: undefined };
    if (copied.kind === 'sequence') copied = { ...copied, items: copied.items.map((item) => copy(source, item)) };
    if (copied.kind === 'mapping') copied = withPairs(copied, copied.pairs.map(copyPair));
    inputs.set(copied, { source, node: node.aliasOf ?? node });
    return copied;
  };
  let pairs = own?.document.root ? pairsAt(copy(own, own.document.root)) : [];
  for (const [name, source] of fields) {
    const former = pairs.find((pair) => isSameField(pair.name, name));
    const value = combine(name, former?.value, copy(source, source.document.root!));
    pairs = [...pairs.filter((pair) => pair !== former), pairNamed(name, value)];
  }
  const elsewhere: Origin = { ...at, precision: 'unknown', ownership: Ownership.user };
  return {
    document: { text: own?.document.text ?? '', root: mappingOf(pairs), faults: [] },
    inputOf: (node) => inputs.get(node),
    originOf(node) {
      const input = inputs.get(node);
      return input ? input.source.originOf(input.node) : elsewhere;
    },
  };
}

export function mappingOf(pairs: readonly Pair[]): Mapping {
  return { kind: 'mapping', isFlow: false, start: 0, end: 0, written: pairs, pairs };
}

export function pairNamed(name: string, value: YamlNode): Pair {
  return { name, key: { kind: 'scalar', value: name, style: 'plain', start: 0, end: 0 }, value, isMerge: false };
}

function combine(field: string, own: YamlNode | undefined, added: YamlNode): YamlNode {
  if (own?.kind === 'mapping' && added.kind === 'mapping') {
    const kept = own.pairs.filter((pair) => !added.pairs.some(({ name }) => name === pair.name));
    return withPairs(added, [...kept, ...added.pairs]);
  }
  if (own?.kind !== 'sequence' || added.kind !== 'sequence') return added;
  const replacementOf = (item: YamlNode): YamlNode | undefined =>
    LISTS_BY_NAME.includes(field)
      ? added.items.findLast((other) => stringAt(other, 'name') === stringAt(item, 'name'))
      : undefined;
  return { ...added, items: [...new Set([...own.items.map((item) => replacementOf(item) ?? item), ...added.items])] };
}

function withPairs(mapping: Mapping, pairs: readonly Pair[]): Mapping {
  return { ...mapping, written: pairs, pairs };
}
