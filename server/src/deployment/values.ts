import { Ownership, type Origin } from '../base/origin';
import type { ValuesLayer } from '../helm/render';
import { looseListsOf } from '../helm/values/loose';
import type { KeyedList } from '../kube/lists';
import { traceToFile } from '../kube/manifest';
import type { Resource, TracedDocument } from '../kube/resource';
import { parseSections } from '../syntax/yaml/sections';
import type { YamlNode } from '../syntax/yaml/tree';
import type { Context } from './context';
import type { ChartValues, DeclaredValues, InlineValues } from './deployment';
import type { Rendering } from './rendering';
import { tableFor } from './schema';

export function declaredValues({ valuesFiles, set }: ChartValues): Exclude<DeclaredValues, InlineValues>[] {
  return [
    ...valuesFiles.map((file) => ({ kind: 'file' as const, file })),
    ...set.map((argument) => ({ kind: 'set' as const, argument })),
  ];
}

/** Traces each node at once, so that the values do not keep the render that they came from alive. */
export function inlineValues(source: TracedDocument, root: YamlNode): InlineValues {
  const origins: Record<string, Origin> = {};
  const visit = (node: YamlNode): void => {
    if (originKey(node) in origins) return;
    origins[originKey(node)] = ownedByUser(source.originOf(node));
    if (node.aliasOf) visit(node.aliasOf);
    else if (node.kind === 'sequence') node.items.forEach(visit);
    else if (node.kind === 'mapping') for (const { key, value } of node.written) [key, value].forEach(visit);
  };
  visit(root);
  return { kind: 'inline', root, origins };
}

/** Whatever wrote a GitOps object, its values are where the user of the chart would edit. */
export function ownedByUser(origin: Origin): Origin {
  return origin.ownership === Ownership.archive ? origin : { ...origin, ownership: Ownership.user };
}

export function asHelmLayer(values: DeclaredValues): ValuesLayer {
  return values.kind === 'inline' ? { kind: 'node', root: values.root, originOf: originsIn(values) } : values;
}

/** The documents of a layer as they are written. Throws `UnreadableFile`. */
export function valuesDocuments({ documents, files }: Context, values: DeclaredValues): TracedDocument[] {
  if (values.kind === 'set') return [];
  if (values.kind === 'inline') {
    return [{ document: { text: '', root: values.root, faults: [] }, originOf: originsIn(values) }];
  }
  return parseSections(documents, files.text(values.file) ?? '').map((placed) => traceToFile(values.file, placed));
}

/** Values for the rules to read as they are written: their repeated keys, and the lists that `hasNoChart` picks. */
export function valuesRendering(
  context: Context,
  file: string,
  sources: readonly TracedDocument[],
  hasNoChart?: (list: KeyedList) => boolean,
): Rendering {
  const lists = new Map<Resource, readonly KeyedList[]>();
  for (const source of sources) {
    const { root, faults } = source.document;
    if (root?.kind !== 'mapping' || faults.length > 0) continue;
    const resource = { apiVersion: '', kind: '', name: '', namespace: undefined, root, source };
    lists.set(resource, hasNoChart ? looseListsOf(root).filter(hasNoChart) : []);
  }
  const table = tableFor(context, file, []);
  return { from: { kind: 'values', lists }, file, resources: [...lists.keys()], problems: [], table };
}

function originKey({ kind, start, end }: YamlNode): string {
  return `${kind} ${start} ${end}`;
}

function originsIn({ root, origins }: InlineValues): (node: YamlNode) => Origin {
  return (node) => origins[originKey(node)] ?? (origins[originKey(root)] as Origin);
}
