import { codeFrameColumns } from '@babel/code-frame';
import type { Report } from '../../workspace/report';
import { textOf, type Place } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import type { RolloutStep } from '../../check/rollout-step';
import type { Severity } from '../../base/codes';
import { printable, shellWord } from '../../base/quote';
import type { Invocation } from '../invocation';
import type { Colors } from '../terminal';
import { maskedLine, type MaskedLine } from './mask';
import { findingsAndSkipped } from './review';
import { groupBy } from '../../base/group';
import { NEEDS, summaryOf } from './summary';

export const COLOR_OF = { error: 'red', warning: 'yellow', info: 'cyan' } as const satisfies Record<
  Severity,
  keyof Colors
>;

/** Nobody reads more, and a frame costs more than its finding. */
const MOST_FRAMED = 1000;
const MOST_ALIKE = 3;

export function reportAsText(invocation: Invocation, report: Report): string {
  return `${findingsAsText(invocation, report)}${invocation.terminal.colors.bold(summaryOf(report))}\n`;
}

/** Each finding with its code frames, then what was not checked. Every block ends with an empty line. */
export function findingsAsText(invocation: Invocation, report: Report): string {
  const framed = report.findings.filter(({ problem }) => !problem);
  const unchecked = uncheckedAsText(
    invocation,
    findingsAndSkipped(report).filter(({ problem }) => problem),
  );
  return [
    ...framed.map((finding, index) =>
      index < MOST_FRAMED ? blockOf(invocation, report, finding) : [headline(invocation, finding)],
    ),
    ...(unchecked.length > 0 ? [unchecked] : []),
  ]
    .map((lines) => `${lines.join('\n')}\n\n`)
    .join('');
}

/** Of many with a like reason, the first few. What is broken is always printed, since it fails the run. */
function uncheckedAsText(invocation: Invocation, findings: readonly Finding[]): string[] {
  const { colors } = invocation.terminal;
  const groups = groupBy(findings, (finding) =>
    finding.problem?.kind === 'broken' ? finding : (finding.problem?.need ?? finding.message.replace(/`[^`]*`/g, '')),
  );
  return [...groups.values()].flatMap((group) => {
    const lines = group
      .slice(0, MOST_ALIKE + 1)
      .map((finding) =>
        [
          headline(invocation, finding),
          ...finding.related.map(({ at }) => `  ${colors.dim('-->')} ${locationOf(invocation, at)}`),
        ].join('\n'),
      );
    if (group.length <= MOST_ALIKE + 1) return lines;
    const need = group[0].problem?.need;
    const rest = `${group.length - MOST_ALIKE} more ${need ? `need ${NEEDS[need]}` : 'are like these'}.`;
    return [
      ...lines.slice(0, MOST_ALIKE),
      `  ${colors.dim('=')} ${styled(colors, `${rest} \`mergelint list\` and \`--format json\` name them.`)}`,
    ];
  });
}

export function locationOf({ pathOf }: Invocation, { file, range: { start } }: Place): string {
  return `${printable(pathOf(file))}:${start.line + 1}:${start.character + 1}`;
}

/** A message for a terminal, with its code spans standing out. */
export function styled({ bold }: Colors, message: string): string {
  return printable(message).replace(/`[^`]+`/g, (code) => bold(code));
}

/** The step, and below it what the step costs. */
export function rolloutAsText(colors: Colors, { text, caveat }: RolloutStep): string {
  return `  ${colors.dim('=')} ${styled(colors, text)}\n${caveat ? `    ${styled(colors, caveat)}\n` : ''}`;
}

export function headline(invocation: Invocation, finding: Finding): string {
  const { colors } = invocation.terminal;
  const { at, code, severity, message } = finding;
  const label = colors[COLOR_OF[severity]](`${severity}[${code}]`);
  return `${colors.bold(`${locationOf(invocation, at)}: ${label}`)} ${styled(colors, message)}`;
}

function blockOf(invocation: Invocation, report: Report, finding: Finding): string[] {
  const { colors } = invocation.terminal;
  const { at, related, severity, when } = finding;
  const width = Math.max(...[finding, ...related].map((each) => String(each.at.range.start.line + 1).length));
  const frameAt = ({ at: place, message }: { at: Place; message?: string }): string => {
    const context = report.contextOf(finding);
    const source = maskedLine(context.documents, textOf(context, place.file), place, finding);
    return frameOf(colors, source, place.range.start.line + 1, width, (carets) =>
      message === undefined
        ? colors[COLOR_OF[severity]](carets)
        : colors.blue(`${'-'.repeat(carets.length)} ${printable(message)}`),
    );
  };
  const here = [{ at }, ...related.filter((note) => note.at.file === at.file)];
  const elsewhere = related.filter((note) => note.at.file !== at.file);
  // The message of the search holds its arguments already.
  const valuesArguments = when && finding.enablingSet === undefined ? argumentsOf(invocation, when) : '';
  return [
    headline(invocation, finding),
    ...here.sort((a, b) => a.at.start - b.at.start).map(frameAt),
    ...elsewhere.flatMap((note) => [
      `${' '.repeat(width + 1)}${colors.dim('-->')} ${locationOf(invocation, note.at)}`,
      frameAt(note),
    ]),
    ...(valuesArguments ? [`${' '.repeat(width + 3)}${colors.dim('=')} rendered with ${valuesArguments}`] : []),
  ];
}

/** One line and a pointer below it, with the line's number padded to `width`. */
function frameOf(
  colors: Colors,
  { text, mark }: MaskedLine,
  line: number,
  width: number,
  pointer: (carets: string) => string,
): string {
  const location = { start: { line, column: mark.start + 1 }, end: { line, column: mark.end + 1 } };
  const onlyThisLine = { startLine: line, linesAbove: 0, linesBelow: 0 };
  const [source = '', marker = ''] = codeFrameColumns(text, location, onlyThisLine).split('\n');
  const padding = ' '.repeat(width - String(line).length + 1);
  return [source, marker.replace(/\^+/, pointer)]
    .map((row) => row.replace(/^.([^|]*\|)/, (_, gutter: string) => colors.dim(padding + gutter)))
    .join('\n');
}

function argumentsOf({ pathOf }: Invocation, { valuesFiles, set }: NonNullable<Finding['when']>): string {
  return [
    ...valuesFiles.map((file) => `-f ${shellWord(pathOf(file))}`),
    ...set.map((argument) => `--set ${shellWord(argument.replace(/…$/, ''))}…`),
  ].join(' ');
}
