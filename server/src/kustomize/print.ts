import type { YamlNode } from '../syntax/yaml/tree';
import { isSameField } from './references';

/** How a document of the copy differs from the user's. */
export interface Rewrite {
  /** The new value of each reference. */
  readonly paths: Map<YamlNode, string>;
  /** List items to leave out. Anywhere else, such a node is printed as null. */
  readonly omitted: Set<YamlNode>;
  /** Paths to add to the end of top-level lists. */
  readonly appended?: Readonly<Record<string, readonly string[]>>;
}

/** As JSON, with aliases and `<<` resolved, so that kustomize reads exactly what was examined. */
export function printForCopy(root: YamlNode, { paths, omitted, appended = {} }: Rewrite): string {
  const printItems = (node: YamlNode): string[] =>
    node.kind === 'sequence' ? node.items.filter((item) => !omitted.has(item)).map(print) : [];
  const print = (node: YamlNode): string => {
    if (omitted.has(node)) return 'null';
    if (node.kind === 'scalar') return JSON.stringify(paths.get(node) ?? node.value);
    if (node.kind === 'sequence') return `[${printItems(node).join(', ')}]`;
    const extended = node === root ? Object.entries(appended).filter(([, added]) => added.length > 0) : [];
    const pairs = node.pairs
      .filter((pair) => pair.name !== '<<' && !extended.some(([field]) => isSameField(field, pair.name)))
      .map(({ name, value }) => `${JSON.stringify(name)}: ${print(value)}`);
    for (const [field, added] of extended) {
      const own = node.pairs.flatMap(({ name, value }) => (isSameField(name, field) ? printItems(value) : []));
      pairs.push(`"${field}": [${[...own, ...added.map((path) => JSON.stringify(path))].join(', ')}]`);
    }
    return `{${pairs.join(', ')}}`;
  };
  return print(root);
}
