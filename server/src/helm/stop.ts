import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';

/** Ends a whole render, which then has this problem and no documents. */
export class Stop extends Error {
  constructor(readonly problem: Problem) {
    super(problem.reason);
  }
}

export function broken({ file, start, end }: SourceSpan, reason: string): Stop {
  return new Stop({ kind: 'broken', at: { file, start, end }, reason });
}
