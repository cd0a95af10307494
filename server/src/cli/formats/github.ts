import { resolve } from 'pathe';
import type { ReportData } from '../../workspace/report';
import type { Place } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { UnreadableFile } from '../../base/files';
import { messageAsMarkdown } from '../../base/markdown';
import { asCode, counted, printable } from '../../base/quote';
import type { Invocation } from '../invocation';
import { repositoryPath, worstFirst } from './review';
import { summaryOf } from './summary';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;
/** GitHub drops a step's summary that is larger than 1 MiB. */
const MOST_SUMMARY_BYTES = 1_000_000;

/** Workflow commands that annotate the pull request. A step shows only ten of a kind, so the job summary has all. */
export async function reportToGitHub(invocation: Invocation, report: ReportData): Promise<string> {
  const findings = worstFirst(report);
  await addToJobSummary(invocation, (room) => {
    // The table of deployments has these already.
    const own = findings.filter(
      ({ problem, deployments }) => !problem || problem.kind === 'broken' || deployments.length === 0,
    );
    return jobSummary(invocation, report, own, room);
  });
  return [...findings.map((finding) => annotationOf(invocation, finding)), summaryOf(report), ''].join('\n');
}

function annotationOf(invocation: Invocation, { at, severity, code, message, related }: Finding): string {
  const { start, end } = at.range;
  const properties = Object.entries({
    file: printable(repositoryPath(invocation, at.file)),
    line: start.line + 1,
    endLine: end.line + 1,
    // GitHub takes columns only within one line.
    ...(start.line === end.line && { col: start.character + 1, endColumn: end.character + 1 }),
    title: `mergelint (${code})`,
  }).map(([name, value]) => `${name}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`);
  // The log shows the message alone, so that names the place too.
  const lines = [{ at, message }, ...related].map((note) => `${placeAsText(invocation, note.at)}: ${note.message}`);
  const text = lines.map((line) => printable(line).replaceAll('%', '%25')).join('%0A');
  return `::${COMMANDS[severity]} ${properties.join(',')}::${text}`;
}

function placeAsText(invocation: Invocation, { file, range }: Place): string {
  return `${repositoryPath(invocation, file)}:${range.start.line + 1}`;
}

function jobSummary(invocation: Invocation, report: ReportData, findings: readonly Finding[], room: number): string {
  const asRow = (cells: readonly string[]): string =>
    // A bar ends a cell even inside a code span.
    `| ${cells.map((cell) => cell.replace(/\\?\|/g, '\\|')).join(' | ')} |\n`;
  const rows: string[] = [];
  for (const { at, severity, code, message } of findings) {
    const cells = [severity, asCode(placeAsText(invocation, at)), asCode(code), messageAsMarkdown(printable(message))];
    const row = asRow(cells);
    if ((room -= Buffer.byteLength(row)) < 0) break;
    rows.push(row);
  }
  const table = rows.length > 0 ? `\n| Severity | Place | Rule | Finding |\n|---|---|---|---|\n${rows.join('')}` : '';
  const leftOut = findings.length - rows.length;
  const rest = leftOut > 0 ? `\nThe log has ${counted(leftOut, 'more finding')}, which did not fit here.\n` : '';
  const gaps = report.deployments
    .flatMap(({ name, tool, at, state, gap }) =>
      gap ? asRow([asCode(name), tool, asCode(placeAsText(invocation, at)), state, messageAsMarkdown(gap.reason)]) : [],
    )
    .filter((row) => (room -= Buffer.byteLength(row)) >= 0);
  const coverage =
    gaps.length > 0
      ? `\n| Deployment | Tool | Place | State | What to do |\n|---|---|---|---|---|\n${gaps.join('')}`
      : '';
  return `## mergelint\n\n${summaryOf(report)}\n${table}${rest}${coverage}`;
}

async function addToJobSummary({ host, terminal }: Invocation, within: (room: number) => string): Promise<void> {
  const named = terminal.environment.GITHUB_STEP_SUMMARY;
  if (!named) return;
  const file = resolve(host.workingFolder, named);
  try {
    const earlier = host.disk.text(file)?.replace(/[^]$/, '$&\n') ?? '';
    await host.write(file, earlier + within(MOST_SUMMARY_BYTES - Buffer.byteLength(earlier)));
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    terminal.warn(`mergelint: The job summary was not written. ${error.reason}\n`);
  }
}
