import { SEVERITIES } from '../base/codes';
import { displayPath } from '../base/display-path';
import { groupBy } from '../base/group';
import { asCode, firstFew, listed, quoted } from '../base/quote';
import { compareSpans } from '../base/span';
import { holdsUnknown } from '../base/unknown';
import type { Finding } from './finding';

const MOST_NAMED = 3;
const MOST_COMMANDS = 5;
const MOST_RELATED = 8;

/** Makes one finding of those that several renders share, and sorts by place. */
export function mergeFindings(
  workingFolder: string,
  findings: readonly Finding[],
  { namesBaselines = false } = {},
): Finding[] {
  const placeKey = ({ at }: Finding): string => `${at.file}\0${at.start}`;
  // What an overlay does to an entry explains the repeat that its output then has.
  const explained = new Set(findings.filter(({ code }) => code === 'overlay-diverges').map(placeKey));
  const kept = dropSearchFindingsShownElsewhere(dropUnsubstitutedTwins(findings)).filter(
    (finding) =>
      finding.code === 'overlay-diverges' || finding.foundIn !== 'overlay' || !explained.has(placeKey(finding)),
  );
  const groups = groupBy(kept, (finding) => `${placeKey(finding)}\0${finding.code}\0${finding.key ?? finding.message}`);
  return [...groups.values()]
    .map((group) => {
      const merged = mergeGroup(workingFolder, group);
      const refs = namesBaselines ? [...new Set(group.flatMap(({ baseline }) => baseline ?? []))] : [];
      return refs.length > 0
        ? { ...merged, message: `${merged.message} This holds if ${someOf(refs, 'or')} is deployed.` }
        : merged;
    })
    .sort(byPlace);
}

/** A file is also checked as it is written, where a key may still be a variable. */
function dropUnsubstitutedTwins(findings: readonly Finding[]): readonly Finding[] {
  const idOf = ({ at, code }: Finding): string => `${at.file}\0${at.start}\0${code}`;
  if (!findings.some(({ key }) => holdsUnknown(key))) return findings;
  const substituted = new Set(findings.filter(({ key }) => !holdsUnknown(key)).map(idOf));
  return findings.filter((finding) => !holdsUnknown(finding.key) || !substituted.has(idOf(finding)));
}

/** What the search of switches finds is not news where a deployment shows it already. */
function dropSearchFindingsShownElsewhere(findings: readonly Finding[]): readonly Finding[] {
  const isFromSearch = ({ code }: Finding): boolean => code === 'duplicate-when-enabled';
  if (!findings.some(isFromSearch)) return findings;
  const idOf = ({ at, key }: Finding): string => `${at.file}\0${at.start}\0${key}`;
  const shown = new Set(findings.filter((each) => !isFromSearch(each) && each.code !== 'shared-merge-key').map(idOf));
  return findings.filter((finding) => !isFromSearch(finding) || !shown.has(idOf(finding)));
}

function mergeGroup(workingFolder: string, group: [Finding, ...Finding[]]): Finding {
  const [best] = group.sort(byMerit);
  if (group.length === 1 && best.related.length < 2 && !best.when) return best;
  const related = groupBy(
    group.slice(0, MOST_RELATED).flatMap((finding) => finding.related),
    ({ at }) => `${at.file}\0${at.start}`,
  );
  const alike = group.filter(({ foundIn }) => foundIn === best.foundIn);
  const otherResources = [...new Set(alike.flatMap(({ resource }) => resource ?? []))].filter(
    (name) => name !== best.resource,
  );
  const stacks = group.map(
    ({ when }) => when?.valuesFiles.map((file) => displayPath(workingFolder, file)).join(' + ') ?? '',
  );
  const isSelfEvident = stacks.includes('') || group.every(({ when }) => when?.valuesFiles.join() === best.at.file);
  const commands = new Set(
    group.flatMap(({ rollout, code, deployments }) =>
      code.startsWith('deploy-') && deployments.length < 2 ? (rollout?.command ?? []) : [],
    ),
  );
  const otherCommands = best.rollout?.command
    ? [...commands].filter((command) => command !== best.rollout?.command).map(asCode)
    : [];
  return {
    ...best,
    deployments: [...new Set(group.flatMap(({ deployments }) => deployments))].sort(),
    message:
      best.message +
      (otherCommands.length > 0 ? ` Likewise ${listed(firstFew(otherCommands, MOST_COMMANDS))}.` : '') +
      (otherResources.length > 0 ? ` Also in ${someOf(otherResources, 'and')}.` : '') +
      (isSelfEvident ? '' : ` It appears with ${someOf([...new Set(stacks)], 'or')}.`),
    related: [...related.values()].map(([note]) => note).slice(0, MOST_RELATED),
  };
}

function someOf(names: readonly string[], conjunction: 'and' | 'or'): string {
  return listed(firstFew(names.map(quoted), MOST_NAMED), conjunction);
}

/** A new finding speaks for its group before a hidden one; then one with a chart, the worst, and the simplest. */
function byMerit(a: Finding, b: Finding): number {
  const by = (measure: (finding: Finding) => number): number => measure(a) - measure(b);
  return (
    by(({ isHidden }) => (isHidden ? 1 : 0)) ||
    by(({ foundIn }) => (foundIn === 'values' ? 1 : 0)) ||
    by(({ severity }) => SEVERITIES.indexOf(severity)) ||
    // A base that is checked as written cannot name any one of its overlays in a command.
    by(({ rollout, deployments }) => (rollout && deployments.length > 1 ? 1 : 0)) ||
    by(({ when }) => (when ? when.valuesFiles.length + when.set.length : 0))
  );
}

function byPlace(a: Finding, b: Finding): number {
  return compareSpans(a.at, b.at) || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
