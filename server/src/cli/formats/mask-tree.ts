import { countWhile } from '../../base/order';
import type { Span } from '../../base/span';
import type { PlacedDocument } from '../../syntax/yaml/documents';
import type { Pair, YamlNode } from '../../syntax/yaml/tree';

/** The part of one line that a code frame shows. */
export interface MaskWindow extends Span {
  readonly text: string;
  /** Where the finding starts. */
  readonly offset: number;
  /** Whether the finding's message holds this scalar already. */
  isNamed(written: string): boolean;
}

interface VisibleParts {
  readonly spans: Span[];
  /** The finding is inside an env or Secret value. */
  isInValue: boolean;
}

/** An item of a list, or a pair of a mapping. */
type ListItemOrPair = Pick<Pair, 'value'> & Partial<Pair>;

/** Below these fields even a key may be a secret. */
const VALUE_FIELDS = new Set(['value', 'data', 'stringData']);

/** The keys of a list entry, which a JSON patch has below its own `value`. */
const ENTRY_KEYS = /^(name|value|valueFrom|protocol|port|(container|host|node|target)Port)$/;

/** Fields that hold no env or Secret value when they look like this. */
const HARMLESS = /^((container|host|node|target)Port: \w+|port: \d+|protocol: (TCP|UDP|SCTP)|enabled: (true|false))$/;

/** What stands between two nodes, up to any comment, tag or name of an anchor. */
const PUNCTUATION = /^[\s\-:,[\]{}]*&?/;

/**
 * What may be shown of a window: the keys and punctuation of the collections around the finding, and nothing from
 * inside any other. Undefined where the tree cannot tell: it has faults, or the finding is inside a string.
 */
export function visibleInTree(window: MaskWindow, placed: PlacedDocument | undefined): VisibleParts | undefined {
  if (!placed?.document.root || placed.document.faults.length > 0) return undefined;
  const shift = placed.start;
  const [from, to, offset] = [window.start - shift, window.end - shift, window.offset - shift];
  const parts: VisibleParts = { spans: [], isInValue: false };
  const show = (start: number, end: number): void => void parts.spans.push({ start: start + shift, end: end + shift });
  const source = (start: number, end: number): string =>
    window.text.slice(Math.max(start, from) + shift, Math.min(end, to) + shift);
  let reached = Math.max(0, from);

  function showPunctuationUpTo({ start, end }: Span): void {
    const punctuation = source(reached, start).match(PUNCTUATION)?.[0] ?? '';
    // An action that prints nothing is blank in the tree, and its braces are not YAML's.
    show(reached, reached + punctuation.replace(/\{\{.*/s, '').length);
    reached = Math.max(reached, end);
  }

  function showLeaf(node: YamlNode, isShown: boolean): void {
    showPunctuationUpTo(node);
    const written = source(node.start, node.end);
    if (isShown && !written.includes('{{')) return show(node.start, node.end);
    const isQuoted = node.kind === 'scalar' && (node.style === 'single' || node.style === 'double');
    if (node.aliasOf || isQuoted) show(node.start, node.start + 1);
    if (!node.aliasOf && isQuoted) show(node.end - 1, node.end);
  }

  /** False if the finding is inside a string. */
  function visit({ name, isMerge, value: node }: ListItemOrPair, isInValue: boolean): boolean {
    const holdsFinding = node.start <= offset && offset < node.end;
    parts.isInValue ||= holdsFinding && isInValue;
    if (node.kind === 'scalar' || node.aliasOf || !holdsFinding) {
      const written = source(node.start, node.end);
      const isSafe = node.aliasOf
        ? name === undefined || isMerge === true
        : node.kind === 'scalar' &&
          (HARMLESS.test(`${name}: ${written.replace(/["']/g, '')}`) || (name === 'name' && window.isNamed(written)));
      showLeaf(node, isSafe && !isInValue);
      return !holdsFinding || node.kind !== 'scalar' || node.style !== 'block' || offset === node.start;
    }
    const near: readonly ListItemOrPair[] =
      node.kind === 'mapping'
        ? within(node.written, ({ key, value }) => ({ start: key.start, end: value.end }))
        : within(node.items, (item) => item).map((value) => ({ value }));
    return near.every((entry) => {
      const { key, value } = entry;
      // In `{ value: a,b }` the rest of the value has become a key with no value.
      const hasValue = value.start < value.end || source(key?.end ?? 0, to).startsWith(':');
      if (key) showLeaf(key, key.kind === 'scalar' && hasValue && (!isInValue || ENTRY_KEYS.test(entry.name ?? '')));
      return visit(entry, isInValue || VALUE_FIELDS.has(entry.name ?? ''));
    });
  }

  function within<Item>(items: readonly Item[], spanOf: (item: Item) => Span): readonly Item[] {
    const first = countWhile(items, (item) => spanOf(item).end < from);
    return items.slice(
      first,
      countWhile(items, (item) => spanOf(item).start < to),
    );
  }

  if (!visit({ value: placed.document.root }, false)) return undefined;
  showPunctuationUpTo({ start: to, end: to });
  return parts;
}
