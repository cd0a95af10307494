import type { Report } from '../../workspace/report';
import type { Finding } from '../../check/finding';
import { groupBy } from '../../base/group';
import { printable } from '../../base/quote';
import type { Invocation } from '../invocation';
import { fails, type Threshold } from '../status';
import { findingsAndSkipped } from './review';
import { summaryOf } from './summary';
import { locationOf } from './text';

type Outcome = 'error' | 'failure' | 'skipped' | 'system-out';

/** A suite for each file and a case for each finding. A case fails exactly where it would fail the command. */
export function reportAsJunit(invocation: Invocation, report: Report, threshold: Threshold): string {
  const outcomeOf = (finding: Finding): Outcome => {
    const kind = finding.problem?.kind;
    if (kind === 'broken' || (kind === 'out-of-reach' && threshold.strict)) return 'error';
    if (fails(finding, threshold) && !finding.isHidden) return 'failure';
    return kind === 'out-of-reach' ? 'skipped' : 'system-out';
  };
  const totals = (findings: readonly Finding[]): string => {
    const count = (outcome: Outcome): number => findings.filter((finding) => outcomeOf(finding) === outcome).length;
    const tests = Math.max(findings.length, 1);
    return attributes({ tests, failures: count('failure'), errors: count('error'), skipped: count('skipped') });
  };
  const suite = (name: string, findings: readonly Finding[], cases: string): string =>
    `  <testsuite ${attributes({ name })} ${totals(findings)}>\n${cases}  </testsuite>\n`;

  const findings = findingsAndSkipped(report);
  const suites = [...groupBy(findings, ({ at }) => invocation.pathOf(at.file))].map(([path, own]) =>
    suite(path, own, own.map((finding) => caseOf(invocation, finding, outcomeOf(finding))).join('')),
  );
  // Some CI systems fail on a report with no case.
  const passed = `    <testcase ${attributes({ name: summaryOf(report), classname: 'mergelint' })}/>\n`;
  return (
    `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="mergelint" ${totals(findings)}>\n` +
    `${suites.join('') || suite('mergelint', [], passed)}</testsuites>\n`
  );
}

function caseOf(invocation: Invocation, { at, code, severity, message, related }: Finding, outcome: Outcome): string {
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
