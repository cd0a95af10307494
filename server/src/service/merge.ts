import { relative } from 'pathe';
import { SEVERITIES } from '../text/codes';
import { groupBy } from '../text/group';
import { quoted } from '../text/quote';
import type { Outcome } from './check-target';
import type { Finding } from './finding';

/** What is kept of a target's outcome once its resources are let go. */
export interface Verdict {
  readonly findings: readonly Finding[];
  /** The chart, where this is its render with nothing but its defaults. */
  readonly defaultsOf: string | undefined;
  /** The charts that rendered here with some values, and without a failure. */
  readonly soundCharts: readonly string[];
}

export function verdictOf({ target, renderings, findings }: Outcome): Verdict {
  const isDefaults = target.kind === 'chart' && target.valuesFiles.length === 0 && target.set.length === 0;
  return {
    findings,
    defaultsOf: isDefaults ? target.chart : undefined,
    soundCharts: renderings.flatMap(({ subject, problems }) =>
      subject.kind === 'chart' && subject.request.values.length > 0 && problems.every(({ kind }) => kind !== 'broken')
        ? [subject.request.chart]
        : [],
    ),
  };
}

/** The findings of many targets, less the failures of a chart's defaults where it renders with some values. */
export function standingFindings(verdicts: readonly Verdict[]): Finding[] {
  const sound = new Set<string | undefined>(verdicts.flatMap(({ soundCharts }) => soundCharts));
  return verdicts.flatMap(({ findings, defaultsOf }) =>
    sound.has(defaultsOf) ? findings.filter(({ problem }) => !problem) : findings,
  );
}

const MOST_NAMED = 3;
const MOST_RELATED = 8;

/** Makes one finding of those that several renders share, and sorts by place. */
export function mergeFindings(workingFolder: string, findings: readonly Finding[]): Finding[] {
  const placeKey = ({ at }: Finding): string => `${at.file}\0${at.start}`;
  // What an overlay does to an entry explains the repeat that its output then has.
  const explained = new Set(findings.filter(({ code }) => code === 'overlay-diverges').map(placeKey));
  const kept = findings.filter(
    (finding) =>
      finding.code === 'overlay-diverges' ||
      finding.evidence?.rendering.subject.kind !== 'overlay' ||
      !explained.has(placeKey(finding)),
  );
  const groups = groupBy(kept, (finding) => `${placeKey(finding)}\0${finding.code}\0${finding.key ?? finding.message}`);
  return [...groups.values()].map((group) => mergeGroup(workingFolder, group)).sort(byPlace);
}

function mergeGroup(workingFolder: string, group: [Finding, ...Finding[]]): Finding {
  const rank = ({ evidence, severity, when }: Finding): number =>
    (evidence?.rendering.subject.kind === 'values' ? 1000 : 0) +
    100 * SEVERITIES.indexOf(severity) +
    (when ? when.valuesFiles.length + when.set.length : 0);
  const [best] = group.sort((a, b) => rank(a) - rank(b));
  const related = groupBy(
    group.slice(0, MOST_RELATED).flatMap((finding) => finding.related),
    ({ at }) => `${at.file}\0${at.start}`,
  );
  const alike = group.filter(
    ({ evidence }) => evidence?.rendering.subject.kind === best.evidence?.rendering.subject.kind,
  );
  const otherResources = [...new Set(alike.flatMap(({ resource }) => resource ?? []))].filter(
    (name) => name !== best.resource,
  );
  const stacks = group.map(
    ({ when }) => when?.valuesFiles.map((file) => relative(workingFolder, file)).join(' + ') ?? '',
  );
  const isSelfEvident = stacks.includes('') || group.every(({ when }) => when?.valuesFiles.join() === best.at.file);
  return {
    ...best,
    message:
      best.message +
      (otherResources.length > 0 ? ` Also in ${some(otherResources, 'and')}.` : '') +
      (isSelfEvident ? '' : ` It appears with ${some([...new Set(stacks)], 'or')}.`),
    related: [...related.values()].map(([note]) => note).slice(0, MOST_RELATED),
  };
}

function some(names: readonly string[], conjunction: 'and' | 'or'): string {
  const shown = names.slice(0, MOST_NAMED).map(quoted);
  const all = names.length > MOST_NAMED ? [...shown, `${names.length - MOST_NAMED} more`] : shown;
  return all.length === 1 ? all.join() : `${all.slice(0, -1).join(', ')} ${conjunction} ${all.at(-1)}`;
}

function byPlace(a: Finding, b: Finding): number {
  if (a.at.file !== b.at.file) return a.at.file < b.at.file ? -1 : 1;
  return a.at.start - b.at.start || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
