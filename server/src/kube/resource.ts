import type { YamlDocument } from '../syntax/yaml/parse';
import { fieldOf, itemsAt, stringAt, type DataMap, type Mapping, type YamlNode } from '../syntax/yaml/tree';
import type { Origin } from '../base/origin';
import type { Note } from '../base/span';
import type { Divergence } from './overlay';

/** A parsed document, plain or rendered, that knows where each of its nodes was written. */
export interface TracedDocument {
  readonly document: YamlDocument;
  originOf(node: YamlNode): Origin;
  /** What made a node appear, such as the value that turned its branch on. */
  causesOf?(node: YamlNode): readonly Note[];
  /** For a document that was made of others, as by kustomize: the node that one of its own was taken from. */
  inputOf?(node: YamlNode): TracedNode | undefined;
  /** Where a node of the YAML in one of its strings was written. `offset` is where its document starts in that. */
  originInString?(scalar: YamlNode, node: YamlNode, offset: number): Origin | undefined;
  /** The stand-ins that a substitution has left in it. */
  readonly unknowns?: readonly string[];
  /** The template that a `# Source:` comment names, in output that Helm printed earlier. */
  readonly template?: string;
  /** For a live object: the manifest that Helm's record holds of it. */
  readonly released?: DataMap;
  /** Where a kustomize build made something else of this document than its inputs say. */
  readonly divergences?: readonly Divergence[];
}

export interface TracedNode {
  readonly source: TracedDocument;
  readonly node: YamlNode;
}

export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  /** Empty if it has none. */
  readonly name: string;
  readonly namespace: string | undefined;
  readonly root: Mapping;
  readonly source: TracedDocument;
}

/** The Kubernetes objects in a document: itself, or the items of a list. */
export function resourcesIn(source: TracedDocument): Resource[] {
  const collect = (root: YamlNode | undefined, list?: { apiVersion: string; kind: string }): Resource[] => {
    // The items of a typed list, such as a PodList, need not repeat their type.
    const apiVersion = stringAt(root, 'apiVersion') ?? list?.apiVersion;
    const kind = stringAt(root, 'kind') ?? list?.kind;
    if (root?.kind !== 'mapping' || !apiVersion || !kind) return [];
    if (kind.endsWith('List') && fieldOf(root, 'items')?.kind === 'sequence') {
      return itemsAt(root, 'items').flatMap((item) => collect(item, { apiVersion, kind: kind.slice(0, -4) }));
    }
    const name = stringAt(root, 'metadata', 'name') ?? stringAt(root, 'metadata', 'generateName') ?? '';
    return [{ apiVersion, kind, name, namespace: stringAt(root, 'metadata', 'namespace'), root, source }];
  };
  return collect(source.document.root);
}

/** A node as it was before any kustomize build. */
export function firstInputOf(source: TracedDocument, node: YamlNode): TracedNode {
  const input = source.inputOf?.(node);
  return input ? firstInputOf(input.source, input.node) : { source, node };
}

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** `Deployment/api`. */
export function labelOf({ kind, name }: Resource): string {
  return `${kind}/${name}`;
}

/** Where to say something about an object as a whole. */
export function originOfName({ source, root }: Resource): Origin {
  return source.originOf(fieldOf(root, 'metadata', 'name') ?? root);
}

/** A test of whether some text may hold the CRD of a kind. CRDs are large, so only such text is parsed. */
export function mayDefine(group: string, kind: string): (text: string) => boolean {
  const declaration = new RegExp(`kind"?: *["']?${kind.replace(/\W/g, '.')}\\b`);
  return (text) => text.includes(group) && declaration.test(text);
}
