import type { TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import { splitDocuments } from '../syntax/yaml/split';
import { fieldOf, itemsAt, pairsAt, scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { countWhile } from '../base/order';
import { Ownership, type Origin } from '../base/origin';
import { encloses, startOfFile } from '../base/span';
import type { Reader } from '../helm/embedded';
import { findDivergences } from './divergences';
import { layeredField, layeredList, layeredRoot, writtenLayers, type Layered, type WrittenLayer } from './layers';
import { isUncertain, unmark } from './marks';
import type { BuildPlan } from './plan';

/** The documents that kustomize printed, each traced to the bases and patches that made it, less the uncertain ones. */
export function traceOutput(reader: Reader, table: SchemaTable, plan: BuildPlan, output: string): TracedDocument[] {
  return splitDocuments(output).flatMap((marked) => {
    if (isUncertain(marked.text)) return [];
    const { text, inputs } = unmark(plan.inputs, marked.text);
    const document = reader.documents.parse(text);
    const { root } = document;
    if (!root) return [];
    const schema = table(stringAt(root, 'apiVersion') ?? '', stringAt(root, 'kind') ?? '');
    const layered = layeredRoot(root, schema.shape, inputs);
    const isGenerated = inputs[0]?.role !== 'resource';
    // Equal documents share their nodes, so a node of an input does not tell its file. A copy of it does.
    const standIns = new Map<YamlNode, Origin>();
    const standIn = ({ input }: WrittenLayer, node: YamlNode): YamlNode => {
      const copy = { ...node };
      standIns.set(copy, input.source.originOf(node));
      return copy;
    };
    const itemsOf = new Map<YamlNode, readonly Layered[]>();
    const fieldsOf = new Map<YamlNode, Layered>();
    const originOf = (node: YamlNode): Origin =>
      standIns.get(node) ??
      (isGenerated ? findGeneratorFile(reader, plan, node) : undefined) ??
      originIn({ itemsOf, fieldsOf }, layered, node) ??
      findGenerator(plan, root);
    const divergences = schema.isCustom || inputs.length < 2 ? [] : findDivergences(layered, standIn);
    return { document, originOf, divergences };
  });
}

/** The steps that have been taken already, by the node that they lead to or through. */
interface Steps {
  readonly itemsOf: Map<YamlNode, readonly Layered[]>;
  readonly fieldsOf: Map<YamlNode, Layered>;
}

/** Descends to `target` by its offsets, as kustomize prints no aliases. */
function originIn(steps: Steps, layered: Layered, target: YamlNode): Origin | undefined {
  const { node } = layered;
  if (node === target) return originOfNode(layered);
  let inner: Layered | undefined;
  const pairs = pairsAt(node);
  const before = pairs[countWhile(pairs, ({ key }) => key.start <= target.start) - 1];
  const pair = before && (before.key === target || encloses(before.value, target)) ? before : undefined;
  if (pair) {
    inner = steps.fieldsOf.get(pair.value) ?? layeredField(layered, pair.name)!;
    steps.fieldsOf.set(pair.value, inner);
  } else if (node.kind === 'sequence') {
    const items = steps.itemsOf.get(node) ?? layeredList(layered).items;
    steps.itemsOf.set(node, items);
    const item = items[countWhile(items, (each) => each.node.start <= target.start) - 1];
    inner = item && encloses(item.node, target) ? item : undefined;
  }
  const found = inner && (pair?.key === target ? originOfKey(inner) : originIn(steps, inner, target));
  if (found) return found;
  const nearest = writtenLayers(layered)[0];
  return nearest && { ...nearest.input.source.originOf(nearest.key ?? nearest.node), precision: 'unknown' };
}

/** Exact only where one input alone gives the node, so that an edit there is all that it takes. */
function originOfNode(layered: Layered): Origin | undefined {
  const { layer, isSole } = findAuthoringLayer(layered);
  const origin = layer?.input.source.originOf(layer.node);
  return origin && !isSole ? { ...origin, precision: 'approximate' } : origin;
}

function originOfKey(layered: Layered): Origin | undefined {
  const { layer } = findAuthoringLayer(layered);
  const origin = layer?.input.source.originOf(layer.key ?? layer.node);
  return origin && (layered.layers.length > 1 || !layer?.key) ? { ...origin, precision: 'approximate' } : origin;
}

/** A patch repeats a key only to find its entry, so a value belongs to the first input that gives it. */
function findAuthoringLayer(layered: Layered): { layer: WrittenLayer | undefined; isSole: boolean } {
  const { node, layers } = layered;
  const written = writtenLayers(layered);
  if (node.kind !== 'scalar') {
    const size = (of: YamlNode | undefined): number => itemsAt(of).length;
    return { layer: written.at(-1), isSole: layers.length === 1 && size(written[0]?.node) === size(node) };
  }
  const equal = written.filter((layer) => layer.node.kind === 'scalar' && scalarAt(layer.node) === scalarAt(node));
  return { layer: equal[0] ?? written.at(-1), isSole: equal.length === 1 };
}

/** A generated ConfigMap holds whole files, such as the values of a Flux HelmRelease. */
function findGeneratorFile({ files }: Reader, plan: BuildPlan, node: YamlNode): Origin | undefined {
  const text = stringAt(node);
  const file = text ? plan.generatorFiles.find((candidate) => files.text(candidate) === text) : undefined;
  if (text === undefined || file === undefined) return undefined;
  return { file, start: 0, end: text.length, precision: 'exact', ownership: Ownership.user };
}

function findGenerator(plan: BuildPlan, root: YamlNode): Origin {
  const field = stringAt(root, 'kind') === 'Secret' ? 'secretGenerator' : 'configMapGenerator';
  const name = stringAt(root, 'metadata', 'name') ?? '';
  for (const holder of plan.kustomizations) {
    const generator = itemsAt(holder.document.root, field).find((item) =>
      name.includes(stringAt(item, 'name') ?? '\n'),
    );
    if (generator) return { ...holder.originOf(fieldOf(generator, 'name')!), precision: 'unknown' };
  }
  return { ...startOfFile(plan.kustomization), precision: 'unknown', ownership: Ownership.user };
}
