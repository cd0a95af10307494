import type { ListedDeployment, ReportData } from '../../workspace/report';
import type { Finding } from '../../check/finding';
import { groupBy } from '../../base/group';
import { printable } from '../../base/quote';
import type { Invocation } from '../invocation';
import { fails, type Threshold } from '../status';
import { findingsAndSkipped } from './review';
import { summaryOf } from './summary';
import { locationOf } from './text';

type CaseOutcome = 'error' | 'failure' | 'skipped' | 'system-out';

/** A suite of findings for each file, and one of all deployments. A case fails exactly where it would fail the command. */
export function reportAsJunit(invocation: Invocation, report: ReportData, threshold: Threshold): string {
  const outcomeOf = (finding: Finding): CaseOutcome => {
    const kind = finding.problem?.kind;
    if (kind === 'broken' || (kind === 'out-of-reach' && threshold.strict)) return 'error';
    if (fails(finding, threshold) && !finding.isHidden) return 'failure';
    return kind === 'out-of-reach' ? 'skipped' : 'system-out';
  };
  const findings = findingsAndSkipped(report).map((finding): TestCase => {
    const outcome = outcomeOf(finding);
    return { suite: invocation.pathOf(finding.at.file), outcome, xml: caseOf(invocation, finding, outcome) };
  });
  const deployments = report.deployments.map((deployment) => deploymentCase(invocation, deployment, threshold));
  // Some CI systems fail on a report with no case.
  const passed = `    <testcase ${attributes({ name: summaryOf(report), classname: 'mergelint' })}/>\n`;
  const cases =
    findings.length + deployments.length > 0 ? [...findings, ...deployments] : [{ suite: 'mergelint', xml: passed }];
  const suites = [...groupBy<TestCase, string>(cases, ({ suite }) => suite)].map(
    ([name, own]) =>
      `  <testsuite ${attributes({ name })} ${totals(own)}>\n${own.map(({ xml }) => xml).join('')}  </testsuite>\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="mergelint" ${totals(cases)}>\n${suites.join('')}</testsuites>\n`;
}

interface TestCase {
  readonly suite: string;
  readonly outcome?: CaseOutcome;
  readonly xml: string;
}

function totals(cases: readonly TestCase[]): string {
  const count = (wanted: CaseOutcome): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return attributes({
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
  });
}

/** It passes where the deployment was checked, whatever was found in it. */
function deploymentCase(
  { pathOf }: Invocation,
  { id, at, state, gap, isAccepted }: ListedDeployment,
  { strict }: Threshold,
): TestCase {
  const opening = `    <testcase ${attributes({ name: id, classname: 'deployments', file: pathOf(at.file), line: at.range.start.line + 1 })}`;
  if (!gap) return { suite: 'deployments', xml: `${opening}/>\n` };
  const outcome = !isAccepted && (strict || gap.kind === 'broken') ? 'error' : 'skipped';
  const xml = `${opening}>\n      <${outcome} ${attributes({ message: `${state}: ${gap.reason}` })}/>\n    </testcase>\n`;
  return { suite: 'deployments', outcome, xml };
}

function caseOf(
  invocation: Invocation,
  { at, code, severity, message, related }: Finding,
  outcome: CaseOutcome,
): string {
  const file = invocation.pathOf(at.file);
  const name = `${code} at ${locationOf(invocation, at)}`;
  const body = [{ at, message }, ...related].map((note) =>
    escaped(`${locationOf(invocation, note.at)}: ${note.message}`),
  );
  const details = { error: { message, type: code }, failure: { message, type: severity }, skipped: { message } };
  const opening = outcome === 'system-out' ? outcome : `${outcome} ${attributes(details[outcome])}`;
  return (
    `    <testcase ${attributes({ name, classname: file, file, line: at.range.start.line + 1 })}>\n` +
    `      <${opening}>${body.join('\n')}</${outcome}>\n    </testcase>\n`
  );
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(' ');
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML has no way to write the last two code points of a plane. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"\uFFFE\uFFFF]/g, (character) => ENTITIES[character] ?? '\uFFFD');
}
