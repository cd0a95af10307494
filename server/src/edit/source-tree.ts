import { maskActions } from '../syntax/template/mask';
import type { DocumentCache, PlacedDocument } from '../syntax/yaml/documents';
import type { YamlDocument } from '../syntax/yaml/parse';
import { nodesAround, type YamlNode } from '../syntax/yaml/tree';
import { encloses, type Span } from '../base/span';

export interface EditedDocument extends YamlDocument {
  /** Set where `text` is a template with its actions masked: the same text as the user wrote it. */
  readonly unmasked?: string;
}

/** A node of a user's file, with the nodes around it from the root inwards. */
export interface SourceNode {
  readonly placed: PlacedDocument;
  readonly around: readonly YamlNode[];
}

/**
 * The node that is written at a span of a file. A template is read with its actions masked, and YAML inside a block
 * string with all else blanked; both keep every offset.
 */
export function sourceNodeAt(
  documents: DocumentCache,
  text: string,
  span: Span,
  kind: YamlNode['kind'],
): SourceNode | undefined {
  const inText = (yaml: string): SourceNode | undefined => {
    const placed = documents.parseStream(yaml).findLast(({ start }) => start <= span.start);
    if (!placed?.document.root) return undefined;
    const local = { start: span.start - placed.start, end: span.end - placed.start };
    const around = nodesAround(placed.document.root, local.start);
    const index = around.findLastIndex(
      (node) => node.kind === kind && node.start === local.start && node.end === local.end,
    );
    if (index >= 0) return { placed, around: around.slice(0, index + 1) };
    const block = around.at(-1);
    if (block?.kind !== 'scalar' || block.style !== 'block' || !encloses(block, local)) return undefined;
    const bodyStart = yaml.indexOf('\n', placed.start + block.start);
    const bodyEnd = yaml.indexOf('\n', placed.start + block.end);
    return inText(
      yaml.slice(0, bodyStart).replace(/[^\r\n]/g, ' ') + yaml.slice(bodyStart, bodyEnd < 0 ? undefined : bodyEnd + 1),
    );
  };
  const plain = inText(text);
  if (plain?.placed.document.faults.length === 0 || !text.includes('{{')) return plain;
  const masked = inText(maskActions(text));
  if (!masked) return undefined;
  const { start, document } = masked.placed;
  const edited: EditedDocument = { ...document, unmasked: text.slice(start, start + document.text.length) };
  return { ...masked, placed: { ...masked.placed, document: edited } };
}
