import { Ownership, type Origin } from '../../../base/origin';
import type { Problem } from '../../../base/problem';
import type { SourceSpan } from '../../../base/span';
import { unknownValue } from '../../../base/unknown';
import { Failure } from '../../../helm/go/failure';
import type { Text, Value } from '../../../helm/go/value';
import { tryToYaml } from '../../../helm/go/yaml';
import { RenderedDocument } from '../../../helm/trace/document';
import type { Pair, YamlNode } from '../../../syntax/yaml/tree';
import type { InlineValues } from '../../deployment';
import { inlineValues } from '../../values';
import { placeIn, type Scope } from './scope';
import { parseYaml, type ParsedYaml } from './yaml';

export const SECRET_MARKER = 'ref+';
export const SECRET_REFERENCE = /(?:secret)?ref\+\w+:\/\/[^\s+]*\+?/g;

/** Turns what helmfile would hand to Helm into plain data, and gathers the stand-ins in it. */
export class LayerWriter {
  readonly standIns = new Set<string>();

  constructor(private readonly scope: Scope) {}

  /** As the file that helmfile writes for it. */
  fromValue(value: Value): InlineValues {
    const text = tryToYaml(value, 'plain');
    if (!text) throw new Failure('a value holds a control character');
    return this.fromDocument(text, parseYaml(this.scope, text, 'rendered')[0]!, placeIn(this.scope, value));
  }

  /** `near` is where a node goes that has no place of its own. */
  fromDocument(text: Text, { document, start, root }: ParsedYaml, near: SourceSpan): InlineValues {
    const fallback: Origin = { ...near, precision: 'unknown', ownership: Ownership.user };
    const source = new RenderedDocument(document, '', text, start, fallback);
    const layer = inlineValues(source, root);
    if (this.scope.unknowns.findIn(document.text).length === 0 && !document.text.includes(SECRET_MARKER)) return layer;
    const copies = new Map<YamlNode | Pair, YamlNode | Pair>();
    const once = <Item extends YamlNode | Pair>(item: Item, make: () => Item): Item => {
      if (!copies.has(item)) copies.set(item, make());
      return copies.get(item) as Item;
    };
    const inPair = (pair: Pair): Pair =>
      once(pair, () => ({
        ...pair,
        name: this.scope.unknowns.spell(pair.name),
        key: inNode(pair.key),
        value: inNode(pair.value),
      }));
    const inNode = (node: YamlNode): YamlNode =>
      once(node, (): YamlNode => {
        const aliasOf = node.aliasOf && inNode(node.aliasOf);
        if (node.kind === 'sequence') return { ...node, aliasOf, items: node.items.map(inNode) };
        if (node.kind === 'scalar') {
          const { value } = node;
          return {
            ...node,
            aliasOf,
            value: typeof value === 'string' ? this.spell(value, () => source.originOf(node)) : value,
          };
        }
        const pairs = node.pairs.map(inPair);
        return { ...node, aliasOf, pairs, written: node.written === node.pairs ? pairs : node.written.map(inPair) };
      });
    return { ...layer, root: inNode(root) };
  }

  /** A text with a stand-in for each value in it that is not known. */
  spell(text: string, findPlace: () => SourceSpan): string {
    const { unknowns, problems } = this.scope;
    const withoutSecrets = text.replace(
      SECRET_REFERENCE,
      () => unknowns.unique('secret', secretGap(findPlace())).value,
    );
    for (const { name, gap } of unknowns.findIn(withoutSecrets)) {
      this.standIns.add(unknownValue(name));
      problems.push(gap);
    }
    return unknowns.spell(withoutSecrets);
  }
}

function secretGap({ file, start, end }: SourceSpan): Problem {
  const reason =
    'A stand-in took the place of this value, since mergelint follows no `ref+`. If no list entry depends on it, ' +
    'silence this line.';
  return { at: { file, start, end }, kind: 'out-of-reach', need: 'values', reason };
}
