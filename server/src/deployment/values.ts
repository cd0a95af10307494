import { UnreadableFile } from '../base/files';
import { Ownership, type Origin } from '../base/origin';
import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import { traceThroughRender } from '../helm/embedded';
import type { ValuesLayer } from '../helm/render';
import { looseListsOf } from '../helm/values/loose';
import type { KeyedList } from '../kube/lists';
import { traceToFile } from '../kube/manifest';
import type { Resource, TracedDocument } from '../kube/resource';
import { parseDocument } from '../syntax/yaml/parse';
import { printYaml } from '../syntax/yaml/print';
import { parseSections } from '../syntax/yaml/sections';
import { splitDocuments } from '../syntax/yaml/split';
import { fieldOf, writtenChildren, type Data, type Scalar, type YamlNode } from '../syntax/yaml/tree';
import type { Context } from './context';
import type { ChartValues, DeclaredValues, InlineValues } from './deployment';
import type { Rendering } from './rendering';
import { tableFor } from './schema';

/** The gap that a values file leaves if it is encrypted, so that the rest can be checked without it. */
export function findLockedValues({ files }: Context, file: string): Problem | undefined {
  try {
    return void files.text(file);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return error.problem.kind === 'out-of-reach' ? { ...error.problem, need: 'values' } : undefined;
  }
}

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
    const patch = fieldOf(node, 'patch');
    if (patch?.kind === 'scalar') Object.assign(origins, traceRenderedPatch(source, patch));
  };
  visit(root);
  return { kind: 'inline', root, origins };
}

/** No file holds the text of a patch that a chart printed, so its nodes cannot be traced later. */
function traceRenderedPatch(source: TracedDocument, patch: Scalar): Record<string, Origin> {
  const trace = traceThroughRender(source, patch);
  const origins: Record<string, Origin> = {};
  for (const { text, start } of trace ? splitDocuments(String(patch.value)) : []) {
    const visit = (node: YamlNode): void => {
      origins[keyInString(patch, node, start)] = ownedByUser(trace!(node, start));
      writtenChildren(node).forEach(visit);
    };
    const { root } = parseDocument(text);
    if (root) visit(root);
  }
  return origins;
}

/** Values that an adapter works out itself. All of them are traced to one place, where no fix is made. */
export function computedValues(data: Data, { file, start, end }: SourceSpan): InlineValues {
  const root = parseDocument(printYaml(data)).root!;
  const origin: Origin = { file, start, end, precision: 'approximate', ownership: Ownership.user };
  return { kind: 'inline', root, origins: { [originKey(root)]: origin } };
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
    const originInString: TracedDocument['originInString'] = (...place) => values.origins[keyInString(...place)];
    return [{ document: { text: '', root: values.root, faults: [] }, originOf: originsIn(values), originInString }];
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

function keyInString(scalar: YamlNode, node: YamlNode, offset: number): string {
  return `${originKey(scalar)} ${offset} ${originKey(node)}`;
}

function originsIn({ root, origins }: InlineValues): (node: YamlNode) => Origin {
  return (node) => origins[originKey(node)] ?? (origins[originKey(root)] as Origin);
}
