import type { Finding } from '../../check/finding';
import type { RolloutStep } from '../../check/rollout-step';
import { shownIn } from './shown-results';

const START = { line: 0, character: 0 };

/** Findings are told apart by identity, so each gets one form for as long as its check stands. */
function memoised(change: (finding: Finding) => Finding): (finding: Finding) => Finding {
  const known = new WeakMap<Finding, Finding>();
  return (finding) => {
    const changed = known.get(finding) ?? change(finding);
    known.set(finding, changed);
    return changed;
  };
}

export const outsideArchives = memoised((finding) => {
  const file = shownIn(finding);
  if (file === finding.at.file) return finding;
  const related = [{ at: finding.at, message: 'It is here.' }, ...finding.related];
  return { ...finding, at: { file, start: 0, end: 0, range: { start: START, end: START } }, related };
});

/** A command that ran now would deploy the old text, and the next deploy would then lose the entry. */
export const withoutCommand = memoised((finding) => {
  const { rollout, message } = finding;
  if (!rollout?.command) return finding;
  const withheld = untilSaved(rollout);
  return { ...finding, rollout: withheld, message: message.replace(rollout.text, () => withheld.text) };
});

export function untilSaved({ brief }: Pick<RolloutStep, 'brief'>): RolloutStep {
  return { brief, text: `Save the file to get the command, and then ${brief}.` };
}
