import type { Mapping, YamlNode } from '../syntax/yaml/tree';
import type { SourceSpan } from '../base/span';

/**
 * A way in which a kustomize build's output differs from what its inputs say. Most nodes here are not in the output,
 * but stand for a place in a base or a patch; the document's `originOf` knows them all.
 */
export type Divergence = {
  /** The path of the list in the output. */
  readonly list: string;
  readonly key: string;
  readonly at: YamlNode;
  /** The other entry or field that is involved. */
  readonly other: YamlNode;
} & (
  | {
      /** Two entries went in, and one came out. */
      readonly kind: 'collapsed';
      /** `at` or `other`. */
      readonly kept: YamlNode;
      /** Where the patch that did it is listed. Undefined where both entries are in that patch. */
      readonly patch: SourceSpan | undefined;
      /** Set where the two are a valid pair: the entry that leaves its protocol out. */
      readonly withoutProtocol: Mapping | undefined;
      readonly isIdentical: boolean;
    }
  | {
      /** A patch's entry left no trace. */
      readonly kind: 'ignored';
      readonly cause: 'repeated-in-base' | 'protocol-only-here' | 'protocol-only-there' | 'replace' | 'delete';
    }
  /** A patch's port has an earlier port's name, or like it none, and another number, and both came out. */
  | { readonly kind: 'renumbered'; readonly isNamed: boolean }
  | {
      /** One entry came out with two fields that exclude each other. */
      readonly kind: 'mixed';
      readonly added: string;
      readonly inherited: string;
      /** Where a strategic merge patch can set the inherited field to null. */
      readonly holder: Mapping | undefined;
    }
  /** `$(key)` came out ahead of the variable `key`, or in the only entry of that name. */
  | { readonly kind: 'unresolved'; readonly isOwnName: boolean }
  /** A patched init container came out ahead of the one named `overtaken`. */
  | { readonly kind: 'reordered'; readonly overtaken: string }
);
