import type { PlacedDocument } from '../syntax/yaml/documents';
import type { Intent } from '../syntax/yaml/intent';
import type { Mapping, Pair, Sequence, YamlNode } from '../syntax/yaml/tree';
import type { SourceNode } from './source-tree';

/** The place of a rendered node in the file that is to be edited, where its origin is exact. */
type Locate = (node: YamlNode) => SourceNode | undefined;

export interface SourceIntents {
  readonly placed: PlacedDocument;
  readonly intents: readonly Intent[];
}

class NotInSource extends Error {}

/**
 * Carries intents over from a rendered document to the one that the user wrote. Structure can change on the way
 * through a template, so the caller must render again to see whether the edit did what was meant.
 */
export function retarget(locate: Locate, intents: readonly Intent[]): SourceIntents | undefined {
  const documents = new Map<number, PlacedDocument>();
  const find = (node: YamlNode): readonly YamlNode[] => {
    const found = findInSource(locate, node);
    if (!found) throw new NotInSource();
    documents.set(found.placed.start, found.placed);
    return found.around;
  };
  try {
    const carried = intents.map((intent) => carry(find, intent));
    const [placed, other] = documents.values();
    return placed && !other ? { placed, intents: carried } : undefined;
  } catch (error) {
    if (error instanceof NotInSource) return undefined;
    throw error;
  }
}

/** A collection that has no exact origin of its own is found through a child that has. */
function findInSource(locate: Locate, node: YamlNode): SourceNode | undefined {
  const direct = locate(node);
  if (direct || node.kind === 'scalar') return direct;
  const children =
    node.kind === 'sequence'
      ? node.items
      : [...node.written.map(({ key }) => key), ...node.written.map(({ value }) => value)];
  for (const child of children) {
    const found: SourceNode | undefined =
      child.kind === 'scalar' || node.kind === 'sequence' ? findInSource(locate, child) : undefined;
    if (found?.around.at(-2)?.kind === node.kind) return { ...found, around: found.around.slice(0, -1) };
  }
  return undefined;
}

function carry(find: (node: YamlNode) => readonly YamlNode[], intent: Intent): Intent {
  const same = <Node extends YamlNode>(node: Node): Node => find(node).at(-1) as Node;
  const pairAt = (key: YamlNode): { mapping: Mapping; pair: Pair } => {
    const [mapping, written] = find(key).slice(-2);
    const pair = mapping?.kind === 'mapping' ? mapping.written.find((each) => each.key === written) : undefined;
    if (mapping?.kind !== 'mapping' || !pair) throw new NotInSource();
    return { mapping, pair };
  };
  switch (intent.do) {
    case 'set':
      return { ...intent, scalar: same(intent.scalar) };
    case 'insert-pair': {
      const mapping = intent.beside ? find(intent.beside).at(-2) : same(intent.mapping);
      if (mapping?.kind !== 'mapping') throw new NotInSource();
      return { ...intent, mapping };
    }
    case 'remove-pair':
      return { ...intent, ...pairAt(intent.pair.key) };
    case 'move-pair':
      return { ...intent, ...pairAt(intent.pair.key), below: pairAt(intent.below.key).pair };
    case 'copy-items': {
      const [from, items] = [same<Sequence>(intent.from), intent.items?.map(same)];
      if (items?.some((item) => !from.items.includes(item))) throw new NotInSource();
      return { ...intent, from, items, to: same<Sequence>(intent.to) };
    }
    case 'copy-pairs': {
      const found = intent.pairs.map(({ key }) => pairAt(key));
      const from = found[0]?.mapping;
      if (!from || found.some(({ mapping }) => mapping !== from)) throw new NotInSource();
      return { ...intent, from, pairs: found.map(({ pair }) => pair), mapping: same(intent.mapping) };
    }
    case 'split-item': {
      const sequence = find(intent.pair.key).at(-3);
      if (sequence?.kind !== 'sequence') throw new NotInSource();
      return { ...intent, sequence, ...pairAt(intent.pair.key) };
    }
    case 'remove-item': {
      const [sequence, item] = find(intent.item).slice(-2);
      if (sequence?.kind === 'sequence' && item) return { ...intent, sequence, item };
      // Charts often turn a mapping of values into a list, with each key as an entry's name.
      const name = intent.item.kind === 'mapping' ? intent.item.written[0]?.value : undefined;
      if (!name) throw new NotInSource();
      return { do: 'remove-pair', ...pairAt(name) };
    }
  }
}
