import type { SourceSpan } from './span';

/** Why something was not checked as it is written. It is shown as `not-checked`. */
export interface Problem {
  readonly at: SourceSpan;
  /** The cause and the way out, in one or two sentences. It never quotes a value from the user's files. */
  readonly reason: string;
  /**
   * - `broken`: unreadable, invalid or past a limit.
   * - `out-of-reach`: sound, but it needs something that is not here.
   * - `assumed`: checked after all, with a stand-in for what is not here.
   */
  readonly kind: 'broken' | 'out-of-reach' | 'assumed';
  /** What is missing, for the kinds that a repository can have by the hundred. Reports group by it. */
  readonly need?: Need;
  /** Where it is in a downloaded file. `at` is then the line that brings that file in. */
  readonly downloadedAt?: SourceSpan;
  /** Set for a YAML syntax error in the file as written, which editors already show. */
  readonly isYamlSyntax?: true;
  /** Where kustomize stopped at an object that it was given twice: the two copies. */
  readonly copies?: readonly SourceSpan[];
  /** Set where a chart calls `fail`. */
  readonly isRefusal?: boolean;
  /** Set where a render ran past a limit. */
  readonly isLimit?: boolean;
}

export type Need =
  | 'fetch'
  | 'chart'
  | 'overlay-part'
  | 'kustomize'
  | 'repository'
  | 'revision'
  | 'values'
  | 'transform'
  | 'substitution'
  | 'generator'
  | 'plugin'
  | 'stack'
  | 'baseline';

/** A fault in what the user asked for, such as a missing path or a bad setting. Its message is one line. */
export class UsageError extends Error {}
