import { firstInputOf, type TracedDocument } from '../../kube/resource';
import { variableUses } from '../../kube/variables';
import type { Occurrence } from '../../references/occurrence';
import { isRendered } from '../../helm/render';
import { parseDocument } from '../../syntax/yaml/parse';
import { splitDocuments } from '../../syntax/yaml/split';
import { nodesAround, type YamlNode } from '../../syntax/yaml/tree';
import { Ownership, type Origin } from '../../base/origin';
import type { SourceSpan, Span } from '../../base/span';

export type TextOf = (file: string) => string | undefined;

/** Where an occurrence is written in the user's files. */
export interface NamePlace {
  /** The name itself, without quotes; or, with an obstacle, the nearest place. */
  readonly at: SourceSpan;
  /** Why the name cannot be edited there. */
  readonly obstacle?: 'archived' | 'computed';
}

export function placeOfName(textOf: TextOf, occurrence: Occurrence): NamePlace {
  const { source } = occurrence.resource;
  const scalar = occurrence.scalar.aliasOf ?? occurrence.scalar;
  const origin = writtenOrigin(textOf, source, scalar);
  const placeIn = ({ file, ownership }: Origin, { start, end }: Span): NamePlace => {
    const at = { file, start, end };
    if (ownership === Ownership.archive) return { at, obstacle: 'archived' };
    return textOf(file)?.slice(start, end) === occurrence.name ? { at } : { at, obstacle: 'computed' };
  };

  const whole = origin.precision === 'exact' && nameInScalar(textOf(origin.file) ?? '', origin, occurrence);
  if (whole) return placeIn(origin, whole);
  // A `$(NAME)` may stand as plain text in a string of which other parts are templated.
  const { source: printed, node } = firstInputOf(source, scalar);
  const rendered = occurrence.embedded && nameInScalar(printed.document.text, node, occurrence);
  if (rendered && isRendered(printed)) {
    const [open, close] = [printed.originAt(rendered.start - 1), printed.originAt(rendered.end)];
    const isVerbatim = open.file === close.file && open.end - open.start === 1 && close.end - close.start === 1;
    if (isVerbatim && open.end <= close.start) return placeIn(open, { start: open.end, end: close.start });
  }
  const { at, obstacle = 'computed' } = placeIn(origin, origin);
  return { at, obstacle };
}

/** The origin of a scalar's text, past any alias in the document or in the values file that it was rendered from. */
export function writtenOrigin(textOf: TextOf, source: TracedDocument, scalar: YamlNode): Origin {
  const origin = source.originOf(scalar.aliasOf ?? scalar);
  const text = textOf(origin.file) ?? '';
  const placed = text[origin.start] === '*' && splitDocuments(text).findLast(({ start }) => start <= origin.start);
  if (!placed) return origin;
  const { root } = parseDocument(placed.text);
  const anchored = root && nodesAround(root, origin.start - placed.start).at(-1)?.aliasOf;
  return anchored ? { ...origin, start: placed.start + anchored.start, end: placed.start + anchored.end } : origin;
}

/** A quick test of whether a name may be written at an offset, or begin behind a quote that stands there. */
export function isNear(text: string, offset: number, name: string): boolean {
  return text.slice(Math.max(0, offset - name.length), offset + name.length + 1).includes(name);
}

/** The name within a written scalar, if it is spelled out there as it is in the value. */
function nameInScalar(text: string, { start, end }: Span, { name, embedded }: Occurrence): Span | undefined {
  const written = text.slice(start, end);
  if (!embedded) {
    const lead = /^(?:["'`]|[|>].*\s+)?/.exec(written)?.[0] ?? '';
    const isWhole = written === lead + name + (lead.length === 1 ? lead : '');
    return isWhole ? { start: start + lead.length, end: start + lead.length + name.length } : undefined;
  }
  const uses = variableUses(written).filter((use) => use.name === name);
  const use = uses.length === embedded.count ? uses[embedded.index] : undefined;
  return use && { start: start + use.start + '$('.length, end: start + use.end - ')'.length };
}
