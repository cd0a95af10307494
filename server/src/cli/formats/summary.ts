import { groupBy } from '../../base/group';
import type { Need } from '../../base/problem';
import type { ListedDeployment, ReportData } from '../../workspace/report';
import { SEVERITIES, type Severity } from '../../base/codes';
import { counted, listed } from '../../base/quote';

/** One line that counts what was checked, found and not checked. */
export function summaryOf({ findings, skipped, counts, accepted, deployments, summary }: ReportData): string {
  if (summary) return summary;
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
  const found = countBySeverity(findings.filter(({ problem }) => !problem));
  const gaps = describeGaps(deployments);
  const ofFiles = skipped.filter(({ isInDeployment }) => gaps.length === 0 || !isInDeployment);
  const broken = ofFiles.filter(({ kind }) => kind === 'broken').length;
  const unchecked = [
    ...(broken > 0 ? [`${broken} broken`] : []),
    ...(ofFiles.length > broken ? [`${ofFiles.length - broken} not available`] : []),
  ];
  const whole = deployments.filter(({ state }) => state === 'checked').length;
  const extent = gaps.length > 0 ? `${whole} of ${counted(deployments.length, 'deployment')}` : checked.join(', and ');
  return [
    extent !== '' || found.length + accepted > 0
      ? `Checked ${extent || '0 objects'}: ${listed(found) || (accepted > 0 ? 'no new findings' : 'no findings')}.`
      : 'Checked no Kubernetes objects.',
    ...gaps,
    ...(accepted > 0 ? [`Accepted earlier: ${accepted.toLocaleString('en')}.`] : []),
    ...(unchecked.length > 0 ? [`Not checked: ${listed(unchecked)}.`] : []),
  ].join(' ');
}

/** Such as `2 errors`, for each severity that occurs. */
export function countBySeverity(findings: readonly { readonly severity: Severity }[]): string[] {
  return SEVERITIES.flatMap((level) => {
    const count = findings.filter(({ severity }) => severity === level).length;
    return count > 0 ? counted(count, level === 'info' ? 'info finding' : level) : [];
  });
}

export const NEEDS: Record<Need, string> = {
  fetch: 'a source that is not downloaded',
  chart: 'a chart that is not here',
  'overlay-part': 'a base or file that is not available',
  kustomize: 'kustomize or kubectl',
  repository: 'a folder that is not in this repository',
  revision: 'a revision that is not checked out',
  values: 'values that are not here',
  transform: 'patches that were not applied',
  substitution: 'variables that were not substituted',
  generator: 'generators that were not run',
  plugin: 'a plugin or Jsonnet, which mergelint does not run',
  stack: 'a stack in .mergelint.yaml',
  baseline: 'an old version that could not be seen',
};

/** A sentence for each reason why some deployments are not checked, the commonest first. */
export function describeGaps(deployments: readonly ListedDeployment[]): string[] {
  const groups = groupBy(
    deployments.filter(({ gap }) => gap),
    (deployment) => describeGap(deployment, 1),
  );
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .map((group) => `${group.length.toLocaleString('en')} ${describeGap(group[0], group.length)}.`);
}

function describeGap({ gap, isAccepted }: ListedDeployment, count: number): string {
  const [is, needs] = count === 1 ? ['is', 'needs'] : ['are', 'need'];
  if (isAccepted) return `${is} accepted as not checked`;
  if (gap?.kind === 'broken') return `${is} broken`;
  return gap?.need ? `${needs} ${NEEDS[gap.need]}` : 'could not be read or rendered in full';
}
