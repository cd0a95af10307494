import { groupBy } from '../base/group';
import { linesOf, placeOf, type Context } from '../deployment/context';
import type { Declaration } from '../deployment/deployment';
import { homeOf } from '../deployment/home';
import { isExcluded, settingsFor } from '../settings/settings-in-force';
import { hideAccepted } from './accepted';
import { findAddedComments } from './added-comments';
import type { Baseline } from './baseline';
import type { TracedFinding } from './finding';
import { findSuppressions } from './suppression';

/** Gives each finding the severity that is set for its file, drops those that are silenced, and hides the accepted. */
export function applySettings(
  context: Context,
  deployment: Declaration,
  baselines: readonly Baseline[],
  findings: readonly TracedFinding[],
): TracedFinding[] {
  const included = [...groupBy(findings, ({ at }) => at.file)].flatMap(([file, own]) =>
    isExcluded(context, file) ? own.flatMap((finding) => moveOutOfExcluded(context, deployment, finding)) : own,
  );
  const isAccepted = included.some(({ problem }) => problem) && isSilencedAtDeclaration(context, deployment);
  const inForce = [...groupBy(included, ({ at }) => at.file)].flatMap(([file, own]) => {
    const { rules } = settingsFor(context, file);
    return own.flatMap((finding) => {
      const level = rules[finding.code] ?? finding.severity;
      if (level === 'off' || (finding.problem && isAccepted) || isSuppressed(context, baselines, finding)) {
        // Nothing that is broken may pass, so it is still counted when its finding is not shown.
        return finding.problem?.kind === 'broken' ? { ...finding, isHidden: true } : [];
      }
      return level === finding.severity ? finding : { ...finding, severity: level };
    });
  });
  return hideAccepted(context, inForce);
}

/** Leaving out a vendored chart does not leave out the user's own release of it. */
function moveOutOfExcluded(context: Context, deployment: Declaration, finding: TracedFinding): TracedFinding[] {
  if (deployment.basis !== 'declared' || deployment.source.kind !== 'chart' || finding.foundIn === 'values') return [];
  const cause = finding.related.find(({ at }) => !isExcluded(context, at.file));
  const related = [
    { at: finding.at, message: 'It is here, in a file that `exclude` leaves out.' },
    ...finding.related.filter((note) => note !== cause),
  ];
  const at = cause?.at ?? placeOf(context, homeOf(deployment));
  return [{ ...finding, at, related, unused: undefined, evidence: undefined }];
}

function isSilencedAtDeclaration(context: Context, { tool, declaredAt }: Declaration): boolean {
  if (!tool) return false;
  const lines = linesOf(context, declaredAt.file);
  // An overlay or a chart is declared by a whole file, which may start with the comment.
  const start = declaredAt.start || Math.max(0, lines.text.search(/^(?!---)[ \t]*[^\s#]/m));
  return (
    settingsFor(context, declaredAt.file).rules['not-checked'] === 'off' ||
    findSuppressions(lines, lines.positionAt(start).line, 'not-checked').length > 0
  );
}

/** A comment about a change covers only the change that adds it. Otherwise it would hide every later one. */
function isSuppressed(context: Context, baselines: readonly Baseline[], finding: TracedFinding): boolean {
  const { file, range } = finding.at;
  const comments = findSuppressions(linesOf(context, file), range.start.line, finding.code);
  const baseline = baselines.find(({ ref }) => ref === finding.baseline);
  if (comments.length === 0 || !baseline) return comments.length > 0;
  const added = findAddedComments(context, baseline, file, finding.code);
  return comments.some((line) => added.has(line));
}
