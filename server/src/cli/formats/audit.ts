import { groupBy } from '../../base/group';
import { firstFew, listed, printable, quoted } from '../../base/quote';
import type { Audit } from '../audit/audit';
import type { AuditFinding, AuditGroup, Gap } from '../audit/group';
import { idOf, summarise, type AuditReport } from '../audit/report';
import type { Invocation } from '../invocation';
import type { Colors } from '../terminal';
import { asJson, reportAsData, rolloutAsJson } from './json';
import { COLOR_OF, rolloutAsText, styled } from './text';

const VERDICTS = {
  ready: 'ready for server-side apply',
  refused: 'a server-side upgrade will be refused',
  unknown: 'not known to be ready',
};

const SECRETS_NOTE = 'No live Secret was read, so an edit by hand to one that a release holds would not show.';
const MOST_RELEASES_NAMED = 10;

/** It has no code frames, since a release's manifest may hold passwords. */
export function auditAsText({ terminal: { colors } }: Invocation, audit: Audit): string {
  const quiet = audit.groups.filter(({ findings }) => findings.length === 0);
  const alike = groupBy(
    quiet.flatMap((group) => group.gaps.map((gap) => ({ group, gap }))),
    ({ gap }) => gap.reason,
  );
  const unchecked = [
    ...audit.gaps.map(({ reason }) => reason),
    ...Array.from(alike, ([reason, own]) => {
      const names = own.map(({ group }) => quoted(`${group.namespace}/${group.name}`));
      return `Release ${listed(firstFew(names, MOST_RELEASES_NAMED))}: ${reason}`;
    }),
  ].map((reason) => gapAsText(colors, { reason }));
  const sentences = summarise(audit).map(printable);
  return [
    ...audit.groups.filter(({ findings }) => findings.length > 0).map((group) => groupAsText(colors, group)),
    unchecked.join('') + (audit.hasSecrets ? `${SECRETS_NOTE}\n` : ''),
    `${sentences.slice(0, -1).join(' ')}\n${colors.bold(sentences.at(-1))}\n`,
  ]
    .filter(Boolean)
    .join('\n');
}

function groupAsText(colors: Colors, { kind, name, namespace, release, findings, gaps, repairs }: AuditGroup): string {
  const facts =
    release?.revision === undefined ? '' : ` (revision ${release.revision} of ${release.chart}, ${release.method})`;
  const heading =
    `${release ? 'Release' : kind} ${quoted(name)}${namespace ? ` in ${quoted(namespace)}` : ''}` +
    (release ? `${facts}: ${VERDICTS[release.verdict]}` : '');
  const objects = groupBy(findings, (finding) => describeObject(finding, namespace));
  const lines = [...objects].flatMap(([object, own]) => {
    const isHeaded = object !== '' && object !== `${kind}/${name}`;
    const line = ({ severity, code, message }: AuditFinding): string =>
      `${isHeaded ? '    ' : '  '}${colors[COLOR_OF[severity]](`${severity}[${code}]`)} ${styled(colors, message)}\n`;
    return [...(isHeaded ? [`  ${printable(object)}\n`] : []), ...own.map(line)];
  });
  return [
    `${colors.bold(printable(heading))}\n`,
    ...lines,
    ...gaps.map((gap) => `  ${gapAsText(colors, gap)}`),
    ...repairs.map((step) => rolloutAsText(colors, step)),
  ].join('');
}

function describeObject(
  { resource = '', namespace, template, isHook }: AuditFinding,
  usual: string | undefined,
): string {
  const elsewhere = namespace && namespace !== usual ? ` in ${namespace}` : '';
  return `${resource}${elsewhere}${isHook ? ', a hook' : ''}${template ? `, from ${template}` : ''}`;
}

function gapAsText(colors: Colors, { reason }: Pick<Gap, 'reason'>): string {
  return `${colors[COLOR_OF.info]('info[not-checked]')} ${styled(colors, reason)}\n`;
}

/** The fields of `check`, and more. They are a public contract: docs/audit.md lists them. */
export async function auditAsJson(invocation: Invocation, audit: Audit, report: AuditReport): Promise<string> {
  const data = await reportAsData(invocation, report);
  const findings = data.findings.map((finding, index) => {
    const { namespace, isHook } = report.findings[index] ?? {};
    return { ...finding, namespace, hook: isHook };
  });
  const releases = audit.groups.flatMap((group) => {
    const { name, namespace, release, repairs } = group;
    if (!release) return [];
    const { verdict, ...facts } = release;
    return {
      id: idOf(group),
      name,
      namespace,
      ...facts,
      ready: verdict === 'ready',
      verdict,
      repairs: repairs.map(rolloutAsJson),
    };
  });
  return asJson({ ...data, findings, context: audit.context, releases, notes: audit.hasSecrets ? [SECRETS_NOTE] : [] });
}
