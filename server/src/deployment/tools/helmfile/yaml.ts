import { quoted } from '../../../base/quote';
import { startOfFile, type SourceSpan, type Span } from '../../../base/span';
import { spend, spendOnYaml } from '../../../helm/go/budget';
import { parsedFrom } from '../../../helm/go/data';
import { ANY_DICT, ANY_LIST, Bool, Dict, List, Numeric, Text, type Value } from '../../../helm/go/value';
import { originOfSite } from '../../../helm/trace/pieces';
import type { ValueSource } from '../../../helm/trace/source';
import type { PlacedDocument } from '../../../syntax/yaml/documents';
import type { Mapping, Pair, Scalar, YamlNode } from '../../../syntax/yaml/tree';
import { stopAt, WrittenDate, type Scope } from './scope';

/** A document that is not empty. */
export interface ParsedYaml extends PlacedDocument {
  readonly root: YamlNode;
}

export function placeInText(scope: Scope, text: Text, { start, end }: Span): SourceSpan {
  const from = Math.max(0, Math.min(start, text.value.length - 1));
  const origin = originOfSite({ template: text, span: { start: from, end: Math.max(end, from + 1) } });
  return origin ? { file: origin.file, start: origin.start, end: origin.end } : startOfFile(scope.file);
}

/** Throws `Stop`. */
export function parseYaml(scope: Scope, text: Text, source: 'written' | 'rendered'): ParsedYaml[] {
  spendOnYaml(text.value);
  return scope.context.documents.parseStream(text.value).flatMap(({ document, start }) => {
    const [fault] = document.faults;
    if (!fault) return document.root ? { document, start, root: document.root } : [];
    const at = placeInText(scope, text, { start: start + fault.start, end: start + fault.start });
    const reason =
      source === 'written'
        ? `helmfile cannot read this file as YAML: ${fault.message}.`
        : `This renders to YAML that helmfile refuses: ${fault.message}. Check the indentation and quoting here.`;
    const isYamlSyntax = (source === 'written' && !fault.isLimit) || undefined;
    throw stopAt(scope, { at, kind: 'broken', reason, isYamlSyntax });
  });
}

/**
 * A document as helmfile itself reads it, which is not as Helm does: `yes` is text, a whole number is an `int`, a key
 * wins over `<<` wherever it stands, and a repeated key is refused.
 */
export function toValue(scope: Scope, text: Text, { root, start, document }: ParsedYaml): Value {
  const sourceOf = parsedFrom(text, start);
  const spelling = ({ aliasOf, ...node }: YamlNode): string =>
    document.text.slice((aliasOf ?? node).start, (aliasOf ?? node).end);
  const nameOf = ({ key, name }: Pair): string =>
    key.kind === 'scalar' && typeof key.value === 'boolean' ? spelling(key) : name;

  const listPairs = (mapping: Mapping): Map<string, Pair> => {
    const pairs = new Map<string, Pair>();
    for (const pair of mapping.written) {
      const name = nameOf(pair);
      if (pairs.has(name)) {
        const at = placeInText(scope, text, { start: start + pair.key.start, end: start + pair.key.end });
        const reason = `The key ${quoted(name)} is repeated in this mapping, which helmfile refuses. Remove one of them.`;
        throw stopAt(scope, { at, kind: 'broken', reason });
      }
      pairs.set(name, pair);
    }
    const merge = pairs.get('<<');
    if (!merge?.isMerge) return pairs;
    pairs.delete('<<');
    for (const merged of merge.value.kind === 'sequence' ? merge.value.items : [merge.value]) {
      for (const [name, pair] of listPairs(merged as Mapping)) if (!pairs.has(name)) pairs.set(name, pair);
    }
    return pairs;
  };

  const convert = (node: YamlNode, holder?: ValueSource): Value => {
    spend(1 / 2);
    if (node.kind === 'scalar') return toScalar(node, spelling(node), sourceOf(node));
    if (node.kind === 'sequence') {
      const items = node.items.map((item) => convert(item, sourceOf(item)));
      return new List(items, ANY_LIST, holder);
    }
    const dict = new Dict(new Map(), ANY_DICT, holder);
    for (const [name, { key, value }] of listPairs(node)) {
      dict.set(new Text(name, sourceOf(key)), convert(value, sourceOf(key)));
    }
    return dict;
  };
  return convert(root, sourceOf(root));
}

function toScalar({ value, style, properties }: Scalar, spelling: string, source: ValueSource): Value {
  if (typeof value === 'number') return new Numeric(value, Number.isInteger(value) ? 'int' : 'float64', source);
  if (typeof value === 'boolean')
    return /^(true|false)$/i.test(spelling) ? new Bool(value, source) : new Text(spelling, source);
  if (value === null) return null;
  const isDate = style === 'plain' && !properties && /^\d{4}-\d\d-\d\d$/.test(value);
  return isDate ? new WrittenDate(`${value}T00:00:00Z`, source) : new Text(value, source);
}
