import type { TracedDocument, TracedNode } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import { splitDocuments } from '../syntax/yaml/split';
import { fieldOf, itemsAt, pairsAt, scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { countWhile } from '../base/order';
import { Ownership, type Origin } from '../base/origin';
import { encloses, type Note } from '../base/span';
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
    const steps: Steps = { itemsOf: new Map(), fieldsOf: new Map() };
    const originOf = (node: YamlNode): Origin =>
      standIns.get(node) ??
      (isGenerated ? findGeneratorFile(reader, plan, node) : undefined) ??
      originIn(steps, layered, node) ??
      findGenerator(plan, root);
    const divergences = schema.isCustom || inputs.length < 2 ? [] : findDivergences(layered, standIn);
    const inputOf = (node: YamlNode): TracedNode | undefined => {
      const found = descend(steps, layered, node).at(-1)!;
      const layer = found.node === node ? findAuthoringLayer(found).layer : undefined;
      return layer && { source: layer.input.source, node: layer.node };
    };
    const causesOf = (node: YamlNode): readonly Note[] => {
      const input = inputOf(node);
      return input?.source.causesOf?.(input.node) ?? [];
    };
    return { document, originOf, inputOf, causesOf, divergences };
  });
}

/** The steps that have been taken already, by the node that they lead to or through. */
interface Steps {
  readonly itemsOf: Map<YamlNode, readonly Layered[]>;
  readonly fieldsOf: Map<YamlNode, Layered>;
}

/** The nodes from `layered` inwards to `target`, or to the value whose key it is. kustomize prints no aliases. */
function descend(steps: Steps, layered: Layered, target: YamlNode): Layered[] {
  const { node } = layered;
  if (node === target) return [layered];
  const pairs = pairsAt(node);
  const pair = pairs[countWhile(pairs, ({ key }) => key.start <= target.start) - 1];
  if (pair && (pair.key === target || encloses(pair.value, target))) {
    const inner = steps.fieldsOf.get(pair.value) ?? layeredField(layered, pair.name)!;
    steps.fieldsOf.set(pair.value, inner);
    return [layered, ...(pair.key === target ? [inner] : descend(steps, inner, target))];
  }
  if (node.kind !== 'sequence') return [layered];
  const items = steps.itemsOf.get(node) ?? layeredList(layered).items;
  steps.itemsOf.set(node, items);
  const item = items[countWhile(items, (each) => each.node.start <= target.start) - 1];
  return item && encloses(item.node, target) ? [layered, ...descend(steps, item, target)] : [layered];
}

function originIn(steps: Steps, root: Layered, target: YamlNode): Origin | undefined {
  const around = descend(steps, root, target);
  const inner = around.at(-1)!;
  const isKey = target.end <= inner.node.start;
  const found = inner.node === target ? originOfNode(inner) : isKey && originOfKey(inner);
  if (found) return found;
  const nearest = around.flatMap((layered) => writtenLayers(layered)[0] ?? []).at(-1);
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
  return { ...plan.at, precision: 'unknown', ownership: Ownership.user };
}
