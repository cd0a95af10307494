import type { YamlNode } from '../syntax/yaml/tree';
import { isSameField } from './references';

/** How a document of the copy differs from the user's. */
export interface Rewrite {
  /** The new value of each reference. */
  readonly paths: Map<YamlNode, string>;
  /** List items to leave out. Anywhere else, such a node is printed as null. */
  readonly omitted: Set<YamlNode>;
  /** A file to add to the end of `transformers`. */
  readonly lastTransformer?: string;
}

/** As JSON, with aliases and `<<` resolved, so that kustomize reads exactly what was examined. */
export function printForCopy(root: YamlNode, { paths, omitted, lastTransformer }: Rewrite): string {
  const printItems = (node: YamlNode): string[] =>
    node.kind === 'sequence' ? node.items.filter((item) => !omitted.has(item)).map(print) : [];
  const print = (node: YamlNode): string => {
    if (omitted.has(node)) return 'null';
    if (node.kind === 'scalar') return JSON.stringify(paths.get(node) ?? node.value);
    if (node.kind === 'sequence') return `[${printItems(node).join(', ')}]`;
    const isExtended = node === root && lastTransformer !== undefined;
    const transformers = isExtended ? node.pairs.filter(({ name }) => isSameField(name, 'transformers')) : [];
    const pairs = node.pairs
      .filter((pair) => pair.name !== '<<' && !transformers.includes(pair))
      .map(({ name, value }) => `${JSON.stringify(name)}: ${print(value)}`);
    if (isExtended) {
      const items = [...transformers.flatMap(({ value }) => printItems(value)), JSON.stringify(lastTransformer)];
      pairs.push(`"transformers": [${items.join(', ')}]`);
    }
    return `{${pairs.join(', ')}}`;
  };
  return print(root);
}
