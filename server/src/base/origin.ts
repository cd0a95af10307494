import { isFetched } from './paths';
import type { SourceSpan, Span } from './span';

/** The span of a user's file that produced a rendered value. */
export interface Origin extends SourceSpan {
  /**
   * - `exact`: this span is the whole value as written, quotes included, so it may be edited.
   * - `approximate`: the value was computed from this span.
   * - `unknown`: the span is only the nearest place that can carry a finding.
   */
  readonly precision: 'exact' | 'approximate' | 'unknown';
  /** Set for an approximate one that would be exact, but for the variables that were replaced in it. */
  readonly isSubstituted?: boolean;
  /** Of two colliding entries, the one with the higher ownership is where the user would edit. */
  readonly ownership: number;
  /** The template action that printed the value, where the value itself is written elsewhere. */
  readonly via?: SourceSpan;
}

export const Ownership = {
  /** A file inside a chart archive, or one that was downloaded, which nobody can edit. */
  archive: 0,
  subchartTemplate: 1,
  subchartDefaults: 2,
  /** A chart's template or helper, a kustomize base or a plain manifest. */
  template: 3,
  chartDefaults: 4,
  /** A values file, the values of a GitOps object, or a kustomize patch. */
  user: 5,
} as const;

/** The origins of spans that are written as they stand, counted from `offset` in a file. */
export function writtenAt(file: string, offset: number, role: number): (span: Span) => Origin {
  const ownership = isFetched(file) ? Ownership.archive : role;
  return ({ start, end }) => ({ file, start: offset + start, end: offset + end, precision: 'exact', ownership });
}
