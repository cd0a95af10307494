import type { Report } from '../../workspace/report';
import { SEVERITIES } from '../../base/codes';
import { counted, listed } from '../../base/quote';

/** One line that counts what was checked, found and not checked. */
export function summaryOf({ findings, skipped, counts, accepted }: Report): string {
  const some = (count: number, noun: string): string[] => (count > 0 ? [counted(count, noun)] : []);
  const renders = counts.renders > counts.charts ? ` (${counted(counts.renders, 'render')})` : '';
  const sources = [
    ...some(counts.manifests, 'file'),
    ...some(counts.charts, 'chart').map((charts) => charts + renders),
    ...some(counts.overlays, 'overlay'),
  ];
  const checked = [
    ...(sources.length > 0 ? [`${counted(counts.objects, 'object')} in ${listed(sources)}`] : []),
    ...some(counts.looseValues, 'values file').map((files) => `${files} with no chart`),
  ];
  const hazards = findings.filter(({ problem }) => !problem);
  const found = SEVERITIES.flatMap((level) =>
    some(hazards.filter(({ severity }) => severity === level).length, level === 'info' ? 'info finding' : level),
  );
  const broken = skipped.filter(({ kind }) => kind === 'broken').length;
  const unchecked = [
    ...(broken > 0 ? [`${broken} broken`] : []),
    ...(skipped.length > broken ? [`${skipped.length - broken} out of reach`] : []),
  ];
  return [
    checked.length + found.length + accepted > 0
      ? `Checked ${checked.join(', and ') || '0 objects'}: ${listed(found) || (accepted > 0 ? 'no new findings' : 'no findings')}.`
      : 'Checked no Kubernetes objects.',
    ...(accepted > 0 ? [`Accepted earlier: ${accepted.toLocaleString('en')}.`] : []),
    ...(unchecked.length > 0 ? [`Not checked: ${listed(unchecked)}.`] : []),
  ].join(' ');
}
