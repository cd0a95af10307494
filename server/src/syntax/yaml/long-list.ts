import { LIMITS } from '../../base/limits';
import type { Span } from '../../base/span';
import { FILE_TOO_LONG, type YamlFault } from './faults';
import { findListItems, type ListLayout } from './list-items';
import { MOST_FAULTS, parseDocument, type YamlDocument } from './parse';
import { fieldOf, itemsAt, type Pair, type Sequence, type YamlNode } from './tree';

/** Below this, parsing the whole text again costs less than a keystroke is worth. */
const LEAST_CHARACTERS = 20_000;

interface ParsedItem {
  /** The offset of its text, which those of its nodes and faults agree with. */
  readonly start: number;
  readonly sequence: Sequence;
  readonly faults: readonly YamlFault[];
  readonly tokenCount: number;
}

/**
 * Parses a long `kind: List` an item at a time, into the tree that one parse would give. So the library never holds
 * more than an item, and an edit parses only the item that it changed.
 */
export class LongListParser {
  private last: { readonly document: YamlDocument; readonly items: ReadonlyMap<string, ParsedItem> } | undefined;

  /** Undefined for any other document, and for a list whose items do not stand on their own. */
  parse(text: string): YamlDocument | undefined {
    if (text.length < LEAST_CHARACTERS) return undefined;
    if (this.last?.document.text === text) return this.last.document;
    const layout = findListItems(text);
    const wrap = layout && parseWrapper(text, layout);
    if (!wrap) return undefined;
    const [items, byText]: [ParsedItem[], Map<string, ParsedItem>] = [[], new Map()];
    let tokenCount = 0;
    for (const { start, end } of layout.items) {
      const own = text.slice(start, end);
      // Two equal items must not share their nodes.
      const known = byText.get(own) ?? this.last?.items.get(own);
      const item = known ? moveItem(known, start) : parseItem(layout, own, start);
      if (!item) return undefined;
      tokenCount += item.tokenCount;
      if (tokenCount > LIMITS.fileTokens) return { text, root: undefined, faults: [FILE_TOO_LONG] };
      items.push(item);
      byText.set(own, item);
    }
    const faults = items.flatMap((item) => item.faults).slice(0, MOST_FAULTS);
    const document = { text, root: wrap(items.map(({ sequence }) => sequence)), faults, tokenCount };
    this.last = { document, items: byText };
    return document;
  }
}

/** Parses all but the items, and gives a function that puts them in. */
function parseWrapper(text: string, { items, standIn }: ListLayout): ((parts: Sequence[]) => YamlNode) | undefined {
  const [from, to] = [items[0]!.start, items.at(-1)!.end];
  const { root, faults } = parseDocument(text.slice(0, from) + standIn + text.slice(to));
  const list = fieldOf(root, 'items');
  if (faults.length > 0 || root?.kind !== 'mapping' || list?.kind !== 'sequence' || !standsAlone(root))
    return undefined;
  if (list.items.length !== 1 || list.items[0]?.start !== from + standIn.indexOf('0')) return undefined;
  return (parts) => {
    const nodes = parts.flatMap((part) => part.items);
    const grown = to - from - standIn.length;
    // A block collection ends where its last value does.
    const lastEnd = list.isFlow ? list.end + grown : nodes.at(-1)!.end;
    const move = (offset: number): number => (offset === list.end ? lastEnd : offset + (offset > list.end ? grown : 0));
    const moved = moveNode(root, move);
    Object.assign(fieldOf(moved, 'items')!, { items: nodes, dashes: parts.flatMap(({ dashes }) => dashes) });
    return moved;
  };
}

function parseItem({ before, after }: ListLayout, own: string, start: number): ParsedItem | undefined {
  const { root, faults, isCutShort, tokenCount = 0 } = parseDocument(before + own + after);
  const sequence = fieldOf(root, 'items');
  // An open quote or bracket may end in a later item, and an alias may name an earlier one.
  if (faults.length > 0 && (isCutShort || /[\s[{,]\*\w/.test(own))) return undefined;
  if (sequence?.kind !== 'sequence' || itemsAt(sequence).length === 0 || !standsAlone(sequence)) return undefined;
  if (faults.length === 0 && root?.kind === 'mapping' && root.written.length > 1) return undefined;
  return moveItem({ start: before.length, sequence, faults, tokenCount }, start);
}

/** Nodes that are shared count against a limit on the whole document. */
function standsAlone(node: YamlNode): boolean {
  if (node.aliasOf) return false;
  if (node.kind === 'scalar') return true;
  if (node.kind === 'sequence') return node.items.every(standsAlone);
  return node.written.every(({ key, value, isMerge }) => !isMerge && standsAlone(key) && standsAlone(value));
}

function moveItem(item: ParsedItem, start: number): ParsedItem {
  if (item.start === start) return item;
  const move = (offset: number): number => offset + start - item.start;
  const faults = item.faults.map((fault) => ({ ...fault, ...moveSpan(fault, move) }));
  return { start, sequence: moveNode(item.sequence, move) as Sequence, faults, tokenCount: item.tokenCount };
}

type Move = (offset: number) => number;

function moveSpan({ start, end }: Span, move: Move): Span {
  return { start: move(start), end: move(end) };
}

/** A copy with other offsets. */
function moveNode(node: YamlNode, move: Move): YamlNode {
  const [start, end] = [move(node.start), move(node.end)];
  let moved: YamlNode;
  if (node.kind === 'scalar') moved = { kind: 'scalar', start, end, value: node.value, style: node.style };
  else if (node.kind === 'sequence') {
    const items = node.items.map((item) => moveNode(item, move));
    moved = { kind: 'sequence', start, end, isFlow: node.isFlow, items, dashes: node.dashes.map(move) };
  } else {
    const written = node.written.map(({ name, key, value }): Pair => ({
      name,
      key: moveNode(key, move),
      value: moveNode(value, move),
      isMerge: false,
    }));
    const pairs =
      node.pairs === node.written ? written : [...new Map(written.map((pair) => [pair.name, pair])).values()];
    moved = { kind: 'mapping', start, end, isFlow: node.isFlow, written, pairs };
  }
  return node.properties ? { ...moved, properties: moveSpan(node.properties, move) } : moved;
}
