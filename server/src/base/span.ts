import { compareText } from './order';

/** A half-open range of UTF-16 offsets, in a text that the context names. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A span of a file's decoded text. */
export interface SourceSpan extends Span {
  readonly file: string;
}

/** A second place that helps to understand a finding. */
export interface Note {
  readonly at: SourceSpan;
  readonly message: string;
}

export interface TextEdit extends Span {
  readonly text: string;
  /** The part of `text` that mergelint made up, which an editor can leave selected for typing. */
  readonly placeholder?: Span;
}

export interface FileEdit extends TextEdit {
  readonly file: string;
}

/** True also at the span's end, where the cursor rests after typing. */
export function touches(span: Span, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function compareSpans(a: SourceSpan, b: SourceSpan): number {
  return compareText(a.file, b.file) || a.start - b.start;
}

export function startOfFile(file: string): SourceSpan {
  return { file, start: 0, end: 0 };
}

/** Applies edits that do not overlap, given in any order. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}
