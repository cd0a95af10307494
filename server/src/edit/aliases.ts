import type { Intent } from '../syntax/yaml/intent';
import type { YamlDocument } from '../syntax/yaml/parse';
import { nodesAround, writtenChildren, type YamlNode } from '../syntax/yaml/tree';
import { encloses, type Span } from '../base/span';
import { entryOfPair } from './change';

interface Alias {
  readonly at: Span;
  readonly anchored: YamlNode;
}

/** True where the intents would leave an alias without its anchor, or change through one what was not meant. */
export function disturbsAliases(document: YamlDocument, intents: readonly Intent[]): boolean {
  const removed = intents.flatMap((intent): Span[] => {
    if (intent.do === 'remove-item') return [intent.item];
    return intent.do === 'remove-pair' ? [entryOfPair(intent.pair)] : [];
  });
  const aliases = aliasesIn(document);
  const moves = intents.filter(
    (intent) => intent.do === 'move-pair' || intent.do === 'copy-items' || intent.do === 'copy-pairs',
  );
  if (moves.some((move) => aliases.some((alias) => isPutOutOfOrder(alias, move)))) return true;
  return [...new Set(outside(removed, aliases).map(({ anchored }) => anchored))].some(
    (anchored) =>
      removed.some((gone) => encloses(gone, anchored)) || intents.some((intent) => differsByUse(anchored, intent)),
  );
}

/** The aliases, given in the order of the text, that are in none of the spans. */
function outside(spans: readonly Span[], aliases: readonly Alias[]): Alias[] {
  const ahead = spans.toSorted((a, b) => b.start - a.start);
  let coveredUpTo = 0;
  return aliases.filter(({ at }) => {
    while ((ahead.at(-1)?.start ?? Infinity) <= at.start) coveredUpTo = Math.max(coveredUpTo, ahead.pop()?.end ?? 0);
    return at.start >= coveredUpTo;
  });
}

/** An anchor has to come before its aliases. */
function isPutOutOfOrder(
  { at, anchored }: Alias,
  intent: Extract<Intent, { do: 'move-pair' | 'copy-items' | 'copy-pairs' }>,
): boolean {
  if (intent.do === 'move-pair') {
    const moved = entryOfPair(intent.pair);
    if (encloses(moved, at)) return !encloses(moved, anchored) && anchored.end > intent.below.value.end;
    return encloses(moved, anchored) && at.start < intent.below.value.end;
  }
  const from = intent.from.aliasOf ?? intent.from;
  const isCopied = (span: Span): boolean => span !== from && encloses(from, span);
  if (isCopied(anchored)) return !isCopied(at);
  if (intent.do === 'copy-pairs') return isCopied(at) && anchored.end > intent.mapping.end;
  return isCopied(at) && anchored.end > (intent.at === 'front' ? intent.to.start : intent.to.end);
}

/** A fix is about one entry among its neighbours. It suits every use of an anchor that holds the neighbours too. */
function differsByUse(anchored: YamlNode, intent: Intent): boolean {
  const holdsNoListAround = (node: YamlNode): boolean =>
    encloses(anchored, node) &&
    !nodesAround(anchored, node.start).some((outer) => outer.kind === 'sequence' && encloses(outer, node));
  switch (intent.do) {
    case 'set':
      return holdsNoListAround(intent.scalar);
    case 'insert-pair':
    case 'copy-pairs':
    case 'split-item':
      return holdsNoListAround(intent.mapping);
    case 'remove-pair': {
      const isRepeated = intent.mapping.written.some((pair) => pair !== intent.pair && pair.name === intent.pair.name);
      return intent.mapping.pairs.includes(intent.pair) && !isRepeated && holdsNoListAround(intent.mapping);
    }
    case 'copy-items':
      return anchored === intent.to;
    case 'move-pair':
    case 'remove-item':
      return false;
  }
}

// A document with thousands of findings is asked about thousands of fixes.
const aliasesByDocument = new WeakMap<YamlDocument, Alias[]>();

export function aliasesIn(document: YamlDocument): Alias[] {
  const collect = (node: YamlNode): Alias[] =>
    node.aliasOf ? [{ at: node, anchored: node.aliasOf }] : writtenChildren(node).flatMap(collect);
  const aliases = aliasesByDocument.get(document) ?? (document.root ? collect(document.root) : []);
  aliasesByDocument.set(document, aliases);
  return aliases;
}
