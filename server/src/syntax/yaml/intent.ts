import type { Data, Mapping, Pair, Scalar, Sequence, YamlNode } from './tree';

/** One step of a fix, on the nodes of a document. `edit/` turns it into text in the style of the file. */
export type Intent =
  /** `isInvented` marks a value that the user is likely to type over. */
  | { readonly do: 'set'; readonly scalar: Scalar; readonly value: string | number; readonly isInvented?: true }
  | {
      readonly do: 'insert-pair';
      readonly mapping: Mapping;
      readonly name: string;
      readonly value: Data;
      readonly isInvented?: true;
    }
  | { readonly do: 'remove-pair'; readonly mapping: Mapping; readonly pair: Pair }
  | { readonly do: 'move-pair'; readonly mapping: Mapping; readonly pair: Pair; readonly below: Pair }
  | { readonly do: 'remove-item'; readonly sequence: Sequence; readonly item: YamlNode }
  /** Copies every item of `from`, with its comments, to the front or the back of `to`. */
  | { readonly do: 'copy-items'; readonly from: Sequence; readonly to: Sequence; readonly at: 'front' | 'back' };
