import type { ReportData } from '../../workspace/report';
import type { Place } from '../../deployment/context';
import type { RolloutStep } from '../../check/rollout-step';
import { printable } from '../../base/quote';
import { outlineSource } from '../../remote/source';
import type { Invocation } from '../invocation';

export async function reportAsJson(invocation: Invocation, report: ReportData): Promise<string> {
  return asJson(await reportAsData(invocation, report));
}

/** The fields are a public contract: docs/command-line.md lists them. */
export async function reportAsData(invocation: Invocation, report: ReportData): Promise<{ findings: object[] }> {
  const { pathOf } = invocation;
  const startOf = (place: Place): object => startAsJson(invocation, place);
  const findings = [];
  for (const finding of report.findings) {
    const { code, severity, message, at, resource, list, key, related, when, template, rollout, deployments } = finding;
    const fixes = await report.fixesFor(finding);
    findings.push({
      code,
      severity,
      message,
      ...startOf(at),
      endLine: at.range.end.line + 1,
      endColumn: at.range.end.character + 1,
      resource,
      list,
      key,
      related: related.map((note) => ({ ...startOf(note.at), message: note.message })),
      when: when && { valuesFiles: when.valuesFiles.map(pathOf), set: when.set },
      template,
      deployments,
      rollout: rolloutAsJson(rollout),
      fixes: fixes.map((fix) => ({ title: fix.title, safe: fix.isSafe, rollout: rolloutAsJson(fix.rollout) })),
    });
  }
  const skipped = report.skipped.map(({ at, reason, kind }) => ({ ...startOf(at), reason, kind }));
  const deployments = deploymentsAsJson(invocation, report);
  const data = { version: 1, findings, skipped, deployments, checked: report.counts, accepted: report.accepted };
  return data;
}

export function deploymentsAsJson({ pathOf }: Pick<Invocation, 'pathOf'>, { deployments }: ReportData): object[] {
  return deployments.map(({ id, name, variant, tool, parent, at, state, gap, isAccepted, sources }) => ({
    id,
    name,
    variant,
    tool,
    parent,
    file: pathOf(at.file),
    line: at.range.start.line + 1,
    state,
    reason: gap?.reason,
    accepted: isAccepted || undefined,
    sources:
      sources.length > 0 ? sources.map(({ source, version }) => ({ ...outlineSource(source), version })) : undefined,
  }));
}

export function startAsJson({ pathOf }: Invocation, { file, range: { start } }: Place): object {
  return { file: pathOf(file), line: start.line + 1, column: start.character + 1 };
}

export function rolloutAsJson(step: RolloutStep | undefined): object | undefined {
  return step && { text: step.text, command: step.command, caveat: step.caveat };
}

/** JSON escapes only some of the characters that can steer a terminal. */
export function asJson(data: object): string {
  return `${JSON.stringify(data, undefined, 2).replace(/[^\n -~]+/g, printable)}\n`;
}
