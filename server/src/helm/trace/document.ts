import type { TracedDocument } from '../../kube/resource';
import type { YamlDocument } from '../../syntax/yaml/parse';
import { firstLeaf, writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { Origin } from '../../base/origin';
import { quoted } from '../../base/quote';
import type { Note, SourceSpan } from '../../base/span';
import { isNil, List, Struct, Text } from '../go/value';
import {
  approximate,
  isInValuesFile,
  originOfSite,
  pieceOfScalar,
  pieceOfSite,
  pieceOfValue,
  type TracedPiece,
} from './pieces';
import type { Guard, Read, TemplateSite } from './source';

const MOST_CAUSES = 5;

/** A document that stands at `offset` in a template's output. `fallback` is the start of that template. */
export class RenderedDocument implements TracedDocument {
  private readonly pieces = new Map<YamlNode, TracedPiece | undefined>();
  private twins?: ReadonlyMap<YamlNode, YamlNode>;

  constructor(
    readonly document: YamlDocument,
    readonly templatePath: string,
    private readonly output: Text,
    private readonly offset: number,
    private readonly fallback: Origin,
  ) {}

  originOf(node: YamlNode): Origin {
    const piece = this.pieceOf(node);
    if (!piece) return this.originAt(node.start);
    const origin = node.kind === 'scalar' ? piece.origin : approximate(piece.origin);
    const via = this.printingAction(node, piece);
    return via ? { ...origin, via } : origin;
  }

  originAt(offset: number): Origin {
    const start = this.offset + Math.min(offset, this.document.text.length - 1);
    return originOfSite({ template: this.output, span: { start, end: start + 1 } }) ?? this.fallback;
  }

  /** The place to edit for a syntax error at an offset. Values that are sound YAML are only printed in a wrong way. */
  blameFault(offset: number): Origin {
    const { text } = this.document;
    const actionsAt = (at: number): readonly TemplateSite[] => this.pieceAt(at)?.trail.actions ?? [];
    const lineStart = text.lastIndexOf('\n', text.lastIndexOf('\n', offset - 1) - 1) + 1;
    const lines = text.slice(lineStart, `${text}\n`.indexOf('\n', offset));
    // `indent` in place of `nindent` leaves its blanks in the middle of this line, or of the one above.
    const glued = Array.from(
      lines.matchAll(/\S {2,}\W*(?=\w)/g),
      ({ 0: blanks, index }) => lineStart + index + blanks.length,
    )
      .flatMap(actionsAt)
      .find(({ template, span }) => /\bindent\b/.test(template.value.slice(span.start, span.end)));
    const piece = this.pieceAt(offset);
    const isInString = piece?.isVerbatim && piece.origin.precision === 'exact';
    const action =
      glued ?? (piece && isInValuesFile(piece.origin) && !isInString ? piece.trail.actions.at(-1) : undefined);
    return (action && originOfSite(action)) ?? this.originAt(offset);
  }

  causesOf(node: YamlNode): readonly Note[] {
    const notes = new Map<string, Note>();
    for (const guard of this.guardsOf(node)) {
      for (const note of guard.reads.flatMap(noteOn)) notes.set(`${note.at.file}:${note.at.start}`, note);
    }
    return [...notes.values()].slice(0, MOST_CAUSES);
  }

  /** The strings that the conditions around a node looked at, each with the text of that action. */
  conditionsOf(node: YamlNode): { value: string; text: string }[] {
    return [...this.guardsOf(node)].flatMap(({ reads }) =>
      reads.flatMap(({ value, template: { value: text }, span }) => {
        const action = text.slice(text.lastIndexOf('{{', span.start), text.indexOf('}}', span.end));
        return value instanceof Text ? { value: value.value, text: action } : [];
      }),
    );
  }

  /** Whether a switch lets `node` in, and not `other`. A loop over a list, or a `with` of one, is not a switch. */
  hasOwnSwitch(node: YamlNode, other: YamlNode): boolean {
    const shared = new Set(this.guardsOf(other));
    const isSwitch = ({ reads }: Guard): boolean => !reads.some(({ value }) => value instanceof List);
    return [...this.guardsOf(node)].some((guard) => !shared.has(guard) && isSwitch(guard));
  }

  /** The innermost first. */
  private *guardsOf(node: YamlNode): Generator<Guard> {
    for (const innermost of this.pieceOf(node)?.trail.guards.toReversed() ?? []) {
      for (let guard: Guard | undefined = innermost; guard; guard = guard.outer) yield guard;
    }
  }

  private pieceAt(offset: number): TracedPiece | undefined {
    const start = this.offset + offset;
    return pieceOfSite({ template: this.output, span: { start, end: start + 1 } });
  }

  private pieceOf(node: YamlNode): TracedPiece | undefined {
    const leaf = firstLeaf(node);
    if (!this.pieces.has(leaf)) this.pieces.set(leaf, this.traced(leaf));
    return this.pieces.get(leaf);
  }

  private traced(leaf: YamlNode): TracedPiece | undefined {
    const [style, value] = leaf.kind === 'scalar' ? [leaf.style, String(leaf.value)] : (['plain', ''] as const);
    const [start, end] = [this.offset + leaf.start, this.offset + leaf.end];
    return pieceOfScalar({ kind: 'parsed', base: this.output, start, end, style }, value);
  }

  /** The innermost action, unless the node repeats another: then the first action that printed only this one. */
  private printingAction(node: YamlNode, { trail: { actions } }: TracedPiece): SourceSpan | undefined {
    if (actions.length === 0) return undefined;
    this.twins ??= findTwins(this.document.root);
    const twin = this.twins.get(firstLeaf(node));
    const others = twin && this.pieceOf(twin)?.trail.actions;
    const action = (others && actions.find((own, index) => !isSameSite(own, others[index]))) ?? actions.at(-1);
    const origin = action && originOfSite(action);
    return origin && { file: origin.file, start: origin.start, end: origin.end };
  }
}

function isSameSite(a: TemplateSite, b: TemplateSite | undefined): boolean {
  return a.span === b?.span && a.template === b.template;
}

/** Pairs up equal keys of a mapping, and equal scalars or fields among the items of a list. */
function findTwins(root: YamlNode | undefined): Map<YamlNode, YamlNode> {
  const twins = new Map<YamlNode, YamlNode>();
  const visit = (node: YamlNode): void => {
    if (node.kind === 'scalar' || node.aliasOf) return;
    const firsts = new Map<string, YamlNode>();
    const meet = (identity: string, scalar: YamlNode): void => {
      const first = firsts.get(identity);
      if (first) twins.set(scalar, first).set(first, scalar);
      else firsts.set(identity, scalar);
    };
    if (node.kind === 'mapping')
      for (const { name, key } of node.pairs === node.written ? [] : node.written) meet(name, key);
    for (const item of node.kind === 'sequence' ? node.items : []) {
      if (item.kind === 'scalar') meet(String(item.value), item);
      for (const { name, value } of item.kind === 'mapping' ? item.pairs : []) {
        if (value.kind === 'scalar') meet(`${name}: ${value.value}`, value);
      }
    }
    writtenChildren(node).forEach(visit);
  };
  if (root) visit(root);
  return twins;
}

function noteOn({ value, template, span }: Read): Note[] {
  const origin = isNil(value) || value instanceof Struct ? undefined : pieceOfValue(value)?.origin;
  if (!origin || !isInValuesFile(origin)) return [];
  const name = template.value.slice(span.start, span.end).replace(/^.*\.Values\.|^\./, '');
  const at = { file: origin.file, start: origin.start, end: origin.end };
  return [{ at, message: `The template writes this entry because of ${quoted(name)}.` }];
}
