import { join } from 'pathe';
import { counted, listed, quoted } from '../../base/quote';
import type { Finding } from '../../check/finding';
import type { Place } from '../../deployment/context';
import type { ListedDeployment, ReportData, SkippedPart } from '../../workspace/report';
import { countBySeverity } from '../formats/summary';
import type { Audit } from './audit';
import type { AuditFinding, AuditGroup, Gap } from './group';

export interface AuditReport extends ReportData {
  readonly findings: readonly (Finding & Pick<AuditFinding, 'namespace' | 'isHook'>)[];
}

/** In place of a file, as `<stdin>` is. */
const CLUSTER = '<cluster>';

/** An audit in the form of a check's report. Each group stands for a file, such as `<cluster>/shop/release/api`. */
export function toReport(workingFolder: string, audit: Audit): AuditReport {
  const placeOf = (group?: AuditGroup): Place => {
    const names = group ? [group.namespace || [], group.kind, group.name].flat() : [];
    const start = { line: 0, character: 0 };
    // An annotation chooses some of these names.
    const file = join(workingFolder, CLUSTER, ...names.map((name) => name.replace(/^\.+$|[/\\]/g, '_')));
    return { file, start: 0, end: 0, range: { start, end: start } };
  };
  const skip = (group: AuditGroup | undefined, { kind, reason }: Gap): SkippedPart => ({
    at: placeOf(group),
    reason,
    kind,
    need: undefined,
    isInDeployment: group !== undefined,
  });
  const skipped = [
    ...audit.gaps.map((gap) => skip(undefined, gap)),
    ...audit.groups.flatMap((group) => group.gaps.map((gap) => skip(group, gap))),
  ];
  const findings = audit.groups.flatMap((group) => {
    const repair = group.repairs.at(-1);
    const steps = group.repairs.map(({ text }) => ` ${text}`).join('');
    return group.findings.map((finding) => {
      const subject = finding.resource ? `In ${finding.isHook ? 'the hook ' : ''}${quoted(finding.resource)}: ` : '';
      const isDue = finding.severity !== 'info' && finding.resource !== undefined;
      return {
        ...finding,
        message: `${subject}${finding.message}${isDue ? steps : ''}`,
        at: placeOf(group),
        related: [],
        foundBy: idOf(group),
        deployments: group.release ? [idOf(group)] : [],
        rollout: isDue ? repair : undefined,
      };
    });
  });
  const unchecked = skipped.map(({ at, reason, kind }): Finding => ({
    code: 'not-checked',
    severity: 'info',
    message: reason,
    at,
    related: [],
    foundBy: '',
    deployments: [],
    problem: { at, reason, kind },
  }));
  return {
    findings: [...findings, ...unchecked],
    skipped,
    deployments: audit.groups.flatMap((group) => (group.release ? listRelease(group, placeOf(group)) : [])),
    counts: { objects: audit.objects, manifests: 0, charts: 0, renders: 0, overlays: 0, looseValues: 0 },
    accepted: 0,
    summary: summarise(audit).join(' '),
    fixesFor: async () => [],
  };
}

export function idOf({ namespace, kind, name }: AuditGroup): string {
  return `cluster:${[namespace, kind, name].filter(Boolean).join('/')}`;
}

function listRelease(group: AuditGroup, at: Place): ListedDeployment {
  const [gap] = group.gaps;
  return {
    id: idOf(group),
    name: group.name,
    variant: undefined,
    tool: 'helm',
    parent: undefined,
    at,
    state: gap ? 'partial' : 'checked',
    gap: gap && { ...gap, at },
    isAccepted: false,
    sources: [],
  };
}

/** Its sentences. */
export function summarise({ context, groups, gaps, objects }: Audit): string[] {
  const found = listed(countBySeverity(groups.flatMap(({ findings }) => findings))) || 'no findings';
  const verdicts = groups.flatMap(({ release }) => release?.verdict ?? []);
  const count = (wanted: string): number => verdicts.filter((verdict) => verdict === wanted).length;
  return [
    `Checked ${counted(objects, 'object')} in context ${quoted(context)}: ${found}.`,
    ...(gaps.length > 0 ? ['Some of the cluster was not read.'] : []),
    ...(count('unknown') > 0 ? [`${counted(count('unknown'), 'release')} could not be checked in full.`] : []),
    `${count('ready')} of ${verdicts.length} releases are ready for server-side apply.`,
  ];
}
