import { firstInputOf, type TracedDocument } from '../kube/resource';
import type { DocumentCache } from '../syntax/yaml/documents';
import { firstLeaf, scalarAt, type Scalar, type YamlNode } from '../syntax/yaml/tree';
import type { Files } from '../base/files';
import { writtenAt, type Origin } from '../base/origin';
import { alignment, VARIABLE } from './alignment';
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
  const asWritten = alignment(text, written);
  const inFile = asWritten ?? (whole.precision === 'approximate' && alignment(text, written, VARIABLE));
  if (inFile) {
    // Quotes and folding change the meaning of what an edit would write. A generator takes a file as it is.
    const isLiteral = written === text || written.startsWith('|') || (!asWritten && whole.start === 0);
    const isVerbatim = isLiteral && (whole.precision === 'exact' || whole.isSubstituted === true);
    return (node, offset) => {
      const { start, end } = inFile({ start: offset + node.start, end: offset + node.end });
      const hasVariable =
        !asWritten && node.kind === 'scalar' && /^\}|\$/.test(written.slice(Math.max(0, start - 1), end + 1));
      const precision = isVerbatim && !hasVariable ? 'exact' : 'approximate';
      const isSubstituted = (isVerbatim && hasVariable) || undefined;
      return { ...whole, isSubstituted, start: whole.start + start, end: whole.start + end, precision };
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

/** The documents of a file as they are written. */
export function fileDocuments({ documents, files }: Reader, file: string, ownership: number): PlacedSource[] {
  return documents.parseStream(files.text(file) ?? '').map(({ document, start }) => ({
    document,
    start,
    originOf: writtenAt(file, start, ownership),
  }));
}
