import { recordingFiles } from '../base/files';
import { UsageError } from '../base/problem';
import { startOfFile } from '../base/span';
import { BadSettings } from '../settings/file';
import { settingsFor, type SettingsInForce } from '../settings/settings-in-force';
import { isSuppressed } from './suppression';
import type { Target } from '../workspace/targets';
import { hideAccepted } from './accepted';
import { linesOf, type Context } from '../deployment/context';
import type { Finding } from './finding';
import { formerVersions } from './former';
import { judge } from './run-rules';
import { lastAppliedFindings } from './live';
import { renderTarget } from '../deployment/render';
import type { Rendering } from '../deployment/rendering';
import { searchChart } from './search/search';
import { notChecked } from './wording';

export interface Outcome {
  readonly target: Target;
  readonly renderings: readonly Rendering[];
  readonly findings: readonly Finding[];
}

/** Thrown by `pause` where the files have changed under a check. */
export class Cancelled extends Error {}

/** The whole pipeline for one target. It adds to `reads` every path that the outcome depends on. */
export async function checkTarget(outer: Context, target: Target, reads = new Set<string>()): Promise<Outcome> {
  const context = { ...outer, files: recordingFiles(outer.files, reads) };
  try {
    if (target.kind === 'search')
      return { target, renderings: [], findings: applySettings(context, await searchChart(context, target)) };
    const renderings = await renderTarget(context, target);
    const formerOf = context.baseline && (await formerVersions(context, context.baseline, target, reads));
    const findings = renderings.flatMap((rendering) => [
      ...judge(context, target, rendering, formerOf),
      ...lastAppliedFindings(context, target, rendering),
    ]);
    return { target, renderings, findings: applySettings(context, findings) };
  } catch (error) {
    if (error instanceof Cancelled || error instanceof BadSettings || error instanceof UsageError) throw error;
    // A fault of ours must neither end the run nor pass as clean. Its message could hold the user's values.
    const reason = `mergelint failed here with an internal ${(error as Error).name}. Please report this.`;
    if (process.env.MERGELINT_DEBUG) throw error;
    return {
      target,
      renderings: [],
      findings: [notChecked(context, { at: startOfFile(target.file), kind: 'broken', reason })],
    };
  }
}

/** Gives each finding the severity that is set for its file, drops those that are off or suppressed, and hides the accepted. */
export function applySettings(context: Context, findings: readonly Finding[]): Finding[] {
  const byFile = new Map<string, SettingsInForce>();
  const inForce = findings.flatMap((finding) => {
    const { file, range } = finding.at;
    const settings = byFile.get(file) ?? settingsFor(context, file);
    byFile.set(file, settings);
    const level = settings.rules[finding.code] ?? finding.severity;
    const isSilenced = level === 'off' || isSuppressed(linesOf(context, file), range.start.line, finding.code);
    if (settings.isExcluded && !context.named?.has(file)) return [];
    // Nothing that is broken may pass, so it is still counted when its finding is not shown.
    if (isSilenced) return finding.problem?.kind === 'broken' ? [{ ...finding, isHidden: true }] : [];
    return [level === finding.severity ? finding : { ...finding, severity: level }];
  });
  return hideAccepted(context, inForce);
}
