import type { Steps } from '../../kube/clashes';
import { fieldOf, itemsAt, pairOf, type Mapping, type Pair, type YamlNode } from '../../syntax/yaml/tree';

export interface WrittenField {
  readonly holder: Mapping;
  readonly pair: Pair;
}

export function nodeAtSteps(root: YamlNode, steps: Steps): YamlNode | undefined {
  return steps.reduce<YamlNode | undefined>(
    (node, step) => (typeof step === 'number' ? itemsAt(node)[step] : fieldOf(node, step)),
    root,
  );
}

/** The key of the last field on the way that the object has. */
export function nearestKey(root: YamlNode, steps: Steps): YamlNode | undefined {
  return steps.length === 0 ? undefined : (fieldAtSteps(root, steps)?.pair.key ?? nearestKey(root, steps.slice(0, -1)));
}

export function fieldAtSteps(root: YamlNode, steps: Steps): WrittenField | undefined {
  const holder = nodeAtSteps(root, steps.slice(0, -1));
  const pair = pairOf(holder, String(steps.at(-1)));
  return holder?.kind === 'mapping' && pair ? { holder, pair } : undefined;
}
