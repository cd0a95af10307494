import { firstInputOf, type TracedDocument } from '../kube/resource';
import type { DocumentCache } from '../syntax/yaml/documents';
import { firstLeaf, scalarAt, type Scalar, type YamlNode } from '../syntax/yaml/tree';
import type { Files } from '../base/files';
import { writtenAt, type Origin } from '../base/origin';
import type { Span } from '../base/span';
import { isRendered } from './render';

export interface Reader {
  readonly documents: DocumentCache;
  readonly files: Files;
}

/** A document, and the offset at which it starts in the text that holds it. */
export interface PlacedSource extends TracedDocument {
  readonly start: number;
}

/** The YAML inside a string, such as an inline patch or Argo CD's `values`, traced to its place in that string. */
export function embeddedDocuments(
  { documents, files }: Reader,
  holder: TracedDocument,
  scalar: Scalar,
): PlacedSource[] {
  const text = String(scalar.value ?? '');
  let trace: Trace | undefined;
  return documents.parseStream(text).map(({ document, start }) => ({
    document,
    start,
    originOf(node) {
      trace ??= traceOf(files, holder, (scalar.aliasOf ?? scalar) as Scalar, text);
      return trace(node, start);
    },
  }));
}

/** `offset` is where the node's document starts in the string. */
type Trace = (node: YamlNode, offset: number) => Origin;

function traceOf(files: Files, holder: TracedDocument, scalar: Scalar, text: string): Trace {
  const whole = holder.originOf(scalar);
  const written = files.text(whole.file)?.slice(whole.start, whole.end) ?? '';
  const inFile = alignment(text, written);
  if (inFile) {
    // Quotes and folding change the meaning of what an edit would write.
    const isVerbatim = whole.precision === 'exact' && (written === text || written.startsWith('|'));
    return (node, offset) => {
      const { start, end } = inFile({ start: offset + node.start, end: offset + node.end });
      const precision = isVerbatim ? 'exact' : 'approximate';
      return { ...whole, start: whole.start + start, end: whole.start + end, precision };
    };
  }
  return traceThroughRender(holder, scalar) ?? (() => ({ ...whole, precision: 'approximate' }));
}

/** Helm's output is traced character by character, so it can also place a scalar that stands inside another. */
export function traceThroughRender(output: TracedDocument, string: Scalar): Trace | undefined {
  const { source: holder, node: scalar } = firstInputOf(output, string);
  if (scalarAt(scalar) !== string.value) return undefined;
  if (holder.originInString) {
    return (node, offset) =>
      holder.originInString!(scalar, node, offset) ?? { ...holder.originOf(scalar), precision: 'approximate' };
  }
  const printed = holder.document.text.slice(scalar.start, scalar.end);
  const inOutput = isRendered(holder) && alignment(String(string.value), printed);
  if (!inOutput) return undefined;
  return (node, offset) => {
    const leaf = firstLeaf(node);
    const { start, end } = inOutput({ start: offset + leaf.start, end: offset + leaf.end });
    const origin = holder.originOf({ ...leaf, start: scalar.start + start, end: scalar.start + end });
    return leaf === node || origin.precision !== 'exact' ? origin : { ...origin, precision: 'approximate' };
  };
}

const BLOCK_HEADER = /^[|>][^\r\n]*/;
const PIECE_IN_QUOTES: Readonly<Record<string, RegExp>> = { '"': /\\(?:x.{2}|u.{4}|[^])|\S/g, "'": /''|\S/g };
const BLANK_ESCAPE = /^\\[\snrt]/;

/**
 * Maps spans of a string's value to spans of the scalar as it is written; undefined if that is another string.
 * YAML's styles differ in white space and escapes, so the visible characters pair off one by one.
 */
function alignment(value: string, written: string): ((span: Span) => Span) | undefined {
  if (value === written) return (span) => span;
  const quote = /^["']/.exec(written)?.[0] ?? '';
  const skipped = BLOCK_HEADER.exec(written)?.[0].length ?? quote.length;
  const body = written.slice(skipped, written.length - quote.length);
  const pieces = [...body.matchAll(PIECE_IN_QUOTES[quote] ?? /\S/g)].filter(([piece]) => !BLANK_ESCAPE.test(piece));
  const starts = new Int32Array(value.length + 1);
  const ends = new Int32Array(value.length + 1).fill(skipped);
  let next = 0;
  for (let offset = 0; offset < value.length; offset++) {
    starts[offset] = ends[offset + 1] = ends[offset]!;
    if (/\s/.test(value[offset]!)) continue;
    const piece = pieces[next++];
    if (!piece || (piece[0].length === 1 && piece[0] !== value[offset])) return undefined;
    starts[offset] = skipped + piece.index;
    ends[offset + 1] = skipped + piece.index + piece[0].length;
  }
  starts[value.length] = ends[value.length]!;
  if (next < pieces.length) return undefined;
  return ({ start, end }) => ({ start: starts[start]!, end: Math.max(starts[start]!, ends[end]!) });
}

/** The documents of a file as they are written. */
export function fileDocuments({ documents, files }: Reader, file: string, ownership: number): PlacedSource[] {
  return documents.parseStream(files.text(file) ?? '').map(({ document, start }) => ({
    document,
    start,
    originOf: writtenAt(file, start, ownership),
  }));
}
