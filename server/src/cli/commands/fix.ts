import type { Report } from '../../workspace/report';
import type { FileChange } from '../../workspace/fix-all';
import type { AppliedFix } from '../../check/fix/fix-step';
import { UnreadableFile } from '../../base/files';
import { groupBy } from '../../base/group';
import { UsageError } from '../../base/problem';
import { counted, printable, quoted } from '../../base/quote';
import { connectIfAsked, type ClusterFlags } from '../connect';
import { fileDiff } from '../formats/diff';
import { summaryOf } from '../formats/summary';
import { findingsAsText, locationOf, rolloutAsText, styled } from '../formats/text';
import { selectionOf, STANDARD_INPUT_ARGUMENT, type Invocation, type SelectionFlags } from '../invocation';
import { withProgress } from '../progress';
import { Status, statusOf, type Threshold } from '../status';

interface FixFlags extends SelectionFlags, ClusterFlags, Threshold {
  readonly unsafe?: boolean;
  readonly diff?: boolean;
}

export async function fix(invocation: Invocation, paths: string[], flags: FixFlags): Promise<Status> {
  const { terminal, service } = invocation;
  if (paths.includes(STANDARD_INPUT_ARGUMENT)) throw new UsageError('fix changes files, and takes no standard input.');
  const selection = {
    ...(await selectionOf(terminal, paths, flags)),
    cluster: await connectIfAsked(invocation, flags),
  };
  const allow = flags.unsafe ? 'unsafe' : 'safe';
  const planned = await withProgress(terminal, 'Fixing', (onProgress) => service.fix(selection, allow, onProgress));
  if (selection.cluster) terminal.warn(`${selection.cluster.describeSought()}\n`);

  const failed = flags.diff ? new Set<string>() : await writeAll(invocation, planned.changes);
  const changes = planned.changes.filter(({ file }) => !failed.has(file));
  const applied = planned.applied.filter(({ finding }) => !failed.has(finding.at.file));
  const remaining = failed.size > 0 ? await service.check(selection) : planned.remaining;
  const done =
    changes.length === 0
      ? 'Changed nothing.'
      : `${flags.diff ? 'Would apply' : 'Applied'} ${counted(applied.length, 'fix', 'fixes')} ` +
        `to ${counted(changes.length, 'file')}.`;
  const hint = !flags.unsafe && (await hasUnsafeFix(remaining)) ? UNSAFE_HINT : '';
  const notes =
    (flags.diff ? '' : findingsAsText(invocation, remaining)) +
    appliedAsText(invocation, applied) +
    hint +
    `${terminal.colors.bold(`${done} ${summaryOf(remaining)}`)}\n`;

  if (flags.diff) terminal.print(changes.map((change) => fileDiff(invocation, change)).join(''));
  // Only the diff goes to standard output, so that it can be piped to `git apply`.
  (flags.diff ? terminal.warn : terminal.print)(notes);
  const status = failed.size > 0 ? Status.trouble : statusOf(remaining, flags);
  return status === Status.clean && flags.diff && changes.length > 0 ? Status.findings : status;
}

const UNSAFE_HINT =
  'More can be fixed with --unsafe. Where the duplicate is deployed, such a fix needs a rollout step, or the next\n' +
  'client-side deploy also deletes the entry that stays. Preview both with --unsafe --diff.\n\n';

/** Gives the files that could not be written. */
async function writeAll({ host, terminal, pathOf }: Invocation, changes: readonly FileChange[]): Promise<Set<string>> {
  const failed = new Set<string>();
  for (const { file, before, after, root } of changes) {
    try {
      await host.write(file, after, { was: before, within: root });
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      terminal.warn(`mergelint: ${printable(pathOf(file))}: ${error.reason}\n`);
      failed.add(file);
    }
  }
  return failed;
}

async function hasUnsafeFix(report: Report): Promise<boolean> {
  for (const finding of report.findings) {
    if ((await report.fixesFor(finding)).some(({ isAutomatic, isSafe }) => isAutomatic && !isSafe)) return true;
  }
  return false;
}

/** The fixes that share their rollout steps stand together, above them. */
function appliedAsText(invocation: Invocation, applied: readonly AppliedFix[]): string {
  const { colors } = invocation.terminal;
  const lineOf = ({ finding: { at, code, key }, title, rollouts }: AppliedFix): string => {
    const label = rollouts.length > 0 ? colors.yellow(`unsafe fix[${code}]`) : colors.green(`fix[${code}]`);
    const subject = key ? `${quoted(key)}: ` : '';
    return `${colors.bold(`${locationOf(invocation, at)}: ${label}`)} ${styled(colors, `${subject}${title}.`)}\n`;
  };
  return [...groupBy(applied, ({ rollouts }) => rollouts.map(({ text }) => text).join()).values()]
    .map((group) => {
      // A caveat that several steps share is given once, after the last.
      const steps = group[0].rollouts.map((step, index, all) =>
        rolloutAsText(colors, step.caveat === all[index + 1]?.caveat ? { ...step, caveat: undefined } : step),
      );
      return `${group.map(lineOf).join('')}${steps.join('')}\n`;
    })
    .join('');
}
