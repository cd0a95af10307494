import { dirname } from 'pathe';
import type { ReportData } from '../../workspace/report';
import type { Finding } from '../../check/finding';
import { findGitRoot } from '../../workspace/git';
import { SEVERITIES } from '../../base/codes';
import { displayPath } from '../../base/display-path';
import type { Invocation } from '../invocation';

/** A path as a code host knows it: from the root of the repository, wherever the command ran. */
export function repositoryPath({ host }: Invocation, file: string): string {
  return displayPath(findGitRoot(host.disk, dirname(file), host.workingFolder) ?? host.workingFolder, file);
}

/** The findings, and what was skipped with its finding silenced: that still bears on the exit status. */
export function findingsAndSkipped({ findings, skipped }: ReportData): Finding[] {
  const shown = new Set(findings.map(({ at }) => at));
  const silenced = skipped.filter(({ at }) => !shown.has(at));
  return [
    ...findings,
    ...silenced.map((problem): Finding => {
      const { at, reason: message } = problem;
      return {
        code: 'not-checked',
        severity: 'info',
        message,
        at,
        related: [],
        foundBy: '',
        deployments: [],
        problem,
        isHidden: true,
      };
    }),
  ];
}

/** For hosts that show only so many. What is broken fails the run, so it counts as an error. */
export function worstFirst(report: ReportData): Finding[] {
  return findingsAndSkipped(report)
    .map((finding): Finding => (finding.problem?.kind === 'broken' ? { ...finding, severity: 'error' } : finding))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}
