import type { Data, Mapping, Pair, Scalar, Sequence, YamlNode } from './tree';

/** One step of a fix, on the nodes of a document. `edit/` turns it into text in the style of the file. */
export type Intent =
  /** `isInvented` marks a value that the user is likely to type over. */
  | {
      readonly do: 'set';
      readonly scalar: Scalar;
      readonly value: string | number | boolean;
      readonly isInvented?: true;
    }
  | {
      readonly do: 'insert-pair';
      readonly mapping: Mapping;
      readonly name: string;
      readonly value: Data;
      readonly isInvented?: true;
      /** Set where the pair overrides one that is merged in from elsewhere. It goes where this key or value is written. */
      readonly beside?: YamlNode;
    }
  | { readonly do: 'remove-pair'; readonly mapping: Mapping; readonly pair: Pair }
  | { readonly do: 'move-pair'; readonly mapping: Mapping; readonly pair: Pair; readonly below: Pair }
  | { readonly do: 'remove-item'; readonly sequence: Sequence; readonly item: YamlNode }
  /** Copies `items` of `from`, or else every item, with their comments, to the front or the back of `to`. */
  | {
      readonly do: 'copy-items';
      readonly from: Sequence;
      readonly items?: readonly YamlNode[];
      readonly to: Sequence;
      readonly at: 'front' | 'back';
    }
  /** Copies pairs of `from`, with their comments, to the back of `mapping`. */
  | {
      readonly do: 'copy-pairs';
      readonly from: Mapping;
      readonly pairs: readonly Pair[];
      readonly mapping: Mapping;
      /** Puts them under this field of `mapping`, which is absent or null. */
      readonly under?: string;
      /** Set where the same fix removes the pairs. The comments above them stay where they are. */
      readonly isMove?: true;
    }
  /** Ends the item `mapping` above `pair`, which starts a new item. */
  | { readonly do: 'split-item'; readonly sequence: Sequence; readonly mapping: Mapping; readonly pair: Pair };
