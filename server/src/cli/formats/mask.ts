import { LRUCache } from 'lru-cache';
import { LineIndex } from '../../base/lines';
import { countWhile } from '../../base/order';
import { printable } from '../../base/quote';
import { encloses, type Span } from '../../base/span';
import { lexActions, type Action } from '../../syntax/template/lex';
import { maskActions } from '../../syntax/template/mask';
import type { DocumentCache, PlacedDocument } from '../../syntax/yaml/documents';
import { visibleInTree, type MaskWindow } from './mask-tree';

/** A line that is safe to show, and the part of it to point at. */
export interface MaskedLine {
  readonly text: string;
  readonly mark: Span;
}

/** What is worked out once for all the findings of a file. */
interface ParsedFile {
  readonly lines: LineIndex;
  readonly actions: readonly Action[];
  readonly documents: readonly PlacedDocument[];
  /** By line number. */
  readonly parsedLines: Map<number, PlacedDocument>;
}

const MASK = '…';
/** How much of a line is shown on each side of the mark. It also keeps many findings on one line linear. */
const REACH = 80;

const parsedFiles = new LRUCache<string, ParsedFile>({
  maxSize: 40_000_000,
  sizeCalculation: (_, text) => text.length + 200,
});

/**
 * The line on which a span starts, with only its structure and what the finding's message names. Every other scalar
 * and comment is masked, since any of them may be an env or Secret value, or become one through a template.
 */
export function maskedLine(
  documents: DocumentCache,
  text: string,
  span: Span,
  finding: { readonly key?: string; readonly message: string },
): MaskedLine {
  const file = parsedFiles.get(text) ?? parseFile(documents, text);
  parsedFiles.set(text, file);
  const { line, character } = file.lines.positionAt(span.start);
  const start = span.start - Math.min(character, REACH);
  const end = span.start + text.slice(span.start, span.start + REACH).search(/[\r\n]|$/);
  const isNamed = (written: string): boolean => {
    const name = written.replace(/^(["'])(.*)\1$/, '$2');
    return name === finding.key || finding.message.includes(`\`${name}\``);
  };
  const window: MaskWindow = { text, start, end, offset: span.start, isNamed };
  const mark = { start: span.start, end: Math.min(span.end, end) };

  // A broken file, or YAML inside a string, has no node at the mark. Its line alone may have.
  const tree =
    visibleInTree(window, lastFrom(file.documents, span.start)) ??
    visibleInTree(window, parseLine(documents, file, line));
  const action = lastFrom(file.actions, span.start);
  const visible = [
    ...(tree?.spans ?? []),
    ...(action && span.start < action.end && !tree?.isInValue ? visibleInAction(window, action) : []),
    ...(isNamed(text.slice(mark.start, mark.end)) ? [mark] : []),
  ];
  const isClipped = { before: character > REACH, after: /[^\r\n]/.test(text.charAt(end)) };
  return printWindow(window, visible, mark, isClipped);
}

function parseFile(cache: DocumentCache, text: string): ParsedFile {
  const actions = lexActions(text);
  // Broken YAML is slow to parse, and only a template has these in the first column.
  const isBroken = (): boolean =>
    /^\{\{-? *(if|range|with|define|include|template|\/\*|\$)/m.test(text) ||
    cache.parseStream(text).some(({ document }) => document.faults.length > 0);
  const isTemplate = actions.length > 0 && isBroken();
  const documents = cache.parseStream(isTemplate ? maskActions(text) : text);
  return { lines: new LineIndex(text), actions: isTemplate ? actions : [], documents, parsedLines: new Map() };
}

function parseLine(cache: DocumentCache, { lines, parsedLines }: ParsedFile, line: number): PlacedDocument {
  const parsed = parsedLines.get(line) ?? {
    document: cache.parse(maskActions(lines.lineText(line))),
    start: lines.lineStart(line),
  };
  parsedLines.set(line, parsed);
  return parsed;
}

function lastFrom<Item extends { readonly start: number }>(items: readonly Item[], offset: number): Item | undefined {
  return items[countWhile(items, ({ start }) => start <= offset) - 1];
}

/** All but its literals, which may be defaults for secrets. */
function visibleInAction({ text, start, end, isNamed }: MaskWindow, action: Action): Span[] {
  if (action.fault || action.isComment) return [];
  const { tokens } = action;
  const near = tokens.slice(
    countWhile(tokens, (token) => token.start < start),
    countWhile(tokens, (token) => token.start < end),
  );
  const opening = { start: action.start, end: action.start + (action.trimsBefore ? 3 : 2) };
  const closing = { start: action.end - (action.trimsAfter ? 3 : 2), end: action.end };
  const isLiteral = (kind: string): boolean => kind === 'string' || kind === 'character' || kind === 'number';
  return [
    opening,
    closing,
    ...near.filter((token) => !isLiteral(token.kind) || isNamed(text.slice(token.start, token.end))),
  ];
}

/** Each run of hidden text becomes one mask. The white space around it stays. */
function printWindow(
  window: MaskWindow,
  visible: readonly Span[],
  mark: Span,
  isClipped: { readonly before: boolean; readonly after: boolean },
): MaskedLine {
  const isVisible = new Array<boolean>(window.end - window.start).fill(false);
  for (const { start, end } of visible.filter((span) => encloses(window, span))) {
    isVisible.fill(true, start - window.start, end - window.start);
  }
  const print = (start: number, end: number): string => {
    const characters = window.text.slice(start, end).split('');
    const masked = characters.map((each, index) =>
      isVisible[start - window.start + index] || /[ \t]/.test(each) ? each : MASK,
    );
    return printable(
      masked
        .join('')
        .replaceAll('\t', ' ')
        .replace(/…[… ]*…/g, MASK),
    );
  };
  const head = print(window.start, mark.start).replace(/^[…, ]*/, (lead) => (isClipped.before ? `${MASK} ` : lead));
  const marked = print(mark.start, mark.end);
  const rest = print(mark.end, window.end).trimEnd();
  const tail = marked.endsWith(MASK) && rest.startsWith(MASK) ? rest.slice(1) : rest;
  const line = head + marked + tail;
  return {
    text: isClipped.after && !line.endsWith(MASK) ? `${line} ${MASK}` : line,
    mark: { start: head.length, end: head.length + marked.length },
  };
}
