import { placeOfField } from '../kube/lists';
import { variableUses } from '../kube/variables';
import { scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import type { Layer, LayeredList, WrittenLayer } from './layers';

/** A list of the output that kustomize merges by key. */
export interface MergedList extends LayeredList {
  readonly path: string;
  readonly keyField: string;
  readonly entryType: string | undefined;
  readonly layers: readonly Layer[];
  /** The strategic merge patches that reached the object, whether or not they name this list. */
  readonly patches: readonly Layer[];
  /** A node for which the document's `originOf` gives the place of `node` in the layer's input. */
  standIn(layer: WrittenLayer, node: YamlNode): YamlNode;
}

export function keyOf({ keyField }: MergedList, { node }: { readonly node: YamlNode }): string | undefined {
  return scalarAt(node, keyField)?.toString();
}

/** Where a written entry has its key. */
export function keyPlace(list: MergedList, entry: WrittenLayer): YamlNode {
  return list.standIn(entry, placeOfField(entry.node, list.keyField));
}

export function isMergePatch({ input }: Layer): boolean {
  return input.role === 'merge-patch';
}

export function isPortList({ entryType }: MergedList): boolean {
  return entryType === 'ContainerPort' || entryType === 'ServicePort';
}

/** The names that an env entry's value refers to as `$(NAME)`. */
export function variablesIn(entry: YamlNode): string[] {
  return [...new Set(variableUses(stringAt(entry, 'value') ?? '').map(({ name }) => name))];
}
