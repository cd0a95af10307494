import type { Report } from '../service/check';
import { isAtLeast, type Severity } from '../text/codes';

export const Status = {
  clean: 0,
  findings: 1,
  /** Bad usage, or input that is broken or past a limit. */
  trouble: 2,
} as const;
export type Status = (typeof Status)[keyof typeof Status];

export interface Threshold {
  readonly failOn: Severity | 'never';
  readonly strict?: boolean;
}

export function statusOf({ findings, skipped }: Report, { failOn, strict }: Threshold): Status {
  if (skipped.some(({ kind }) => strict || kind === 'broken')) return Status.trouble;
  const fails = failOn !== 'never' && findings.some(({ severity }) => isAtLeast(severity, failOn));
  return fails ? Status.findings : Status.clean;
}
