import type { ReportData } from '../workspace/report';
import type { Finding } from '../check/finding';
import { isAtLeast, type Severity } from '../base/codes';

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

export function statusOf({ findings, skipped, deployments }: ReportData, threshold: Threshold): Status {
  if (threshold.strict && deployments.some(({ state, isAccepted }) => state !== 'checked' && !isAccepted))
    return Status.trouble;
  if (skipped.some(({ kind }) => threshold.strict || kind === 'broken')) return Status.trouble;
  return findings.some((finding) => fails(finding, threshold)) ? Status.findings : Status.clean;
}

export function fails({ severity }: Finding, { failOn }: Threshold): boolean {
  return failOn !== 'never' && isAtLeast(severity, failOn);
}
