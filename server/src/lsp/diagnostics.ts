import { basename } from 'pathe';
import {
  DiagnosticSeverity,
  DiagnosticTag,
  Range,
  type Diagnostic,
  type DiagnosticRelatedInformation,
} from 'vscode-languageserver';
import type { Finding } from '../check/finding';
import { SEVERITIES, type Severity } from '../base/codes';
import { groupBy } from '../base/group';
import { counted, quoted } from '../base/quote';
import { locationOf, type Editor } from './editor';
import type { DiagnosticData } from './protocol';

const SOURCE = 'mergelint';

/** VS Code shows no more than this for one file, and more would slow each keystroke. */
const MOST_FINDINGS = 1000;

const LEVELS: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

/** Pushes the findings of each file. */
export class Diagnostics {
  /** A file may be opened under another spelling than the one that its findings went out with. */
  private readonly urisInUse = new Map<string, string>();

  publish(editor: Editor, file: string, findings: readonly Finding[]): void {
    const { connection, uris, buffers } = editor;
    const [uri, version] = [uris.uriOf(file), buffers.versionOf(file)];
    const former = this.urisInUse.get(file);
    if (former !== undefined && former !== uri) void connection.sendDiagnostics({ uri: former, diagnostics: [] });
    // The YAML extension shows syntax errors, but only in open files.
    const own = version === undefined ? findings : findings.filter(({ problem }) => !problem?.isYamlSyntax);
    if (own.length > 0) this.urisInUse.set(file, uri);
    else this.urisInUse.delete(file);
    void connection.sendDiagnostics({ uri, version, diagnostics: diagnosticsOf(editor, own) });
  }
}

function diagnosticsOf(editor: Editor, findings: readonly Finding[]): Diagnostic[] {
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
  const isTooMany = findings.length > MOST_FINDINGS;
  const shown = isTooMany ? findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_FINDINGS - 1) : findings;
  const diagnostics = shown.map((finding) => diagnosticOf(editor, finding));
  if (isTooMany) {
    const message = `This file has ${counted(findings.length - shown.length, 'more finding')}; \`mergelint check\` lists them all.`;
    diagnostics.push({ range: Range.create(0, 0, 0, 0), severity: LEVELS.info, source: SOURCE, message });
  }
  return editor.client.fades ? [...diagnostics, ...fadesOf(editor, shown)] : diagnostics;
}

export function diagnosticOf(editor: Editor, finding: Finding): Diagnostic {
  const { at, severity, code, message, related, foundIn } = finding;
  // A chart's values and templates have no Kubernetes schema.
  const isSchemaError = code === 'unknown-field' && foundIn !== 'chart';
  return {
    range: editor.buffers.clientRange(at.file, at.range),
    severity: LEVELS[severity],
    source: SOURCE,
    code,
    message,
    relatedInformation: related.length > 0 ? related.map((note) => relatedOf(editor, finding, note)) : undefined,
    data: isSchemaError ? ({ isSchemaError } satisfies DiagnosticData) : undefined,
  };
}

function relatedOf(editor: Editor, finding: Finding, note: Finding['related'][number]): DiagnosticRelatedInformation {
  const location = locationOf(editor, note.at);
  if (location) return { location, message: note.message };
  const { file, range } = finding.at;
  return {
    location: { uri: editor.uris.uriOf(file), range: editor.buffers.clientRange(file, range) },
    message: `Line ${note.at.range.start.line + 1} of ${quoted(basename(note.at.file))}, in a chart archive: ${note.message}`,
  };
}

function fadesOf({ buffers }: Editor, findings: readonly Finding[]): Diagnostic[] {
  const spans = groupBy(
    findings.flatMap(({ unused }) => unused ?? []),
    ({ start }) => start,
  );
  return [...spans.values()].map(([{ file, range }]) => ({
    range: buffers.clientRange(file, range),
    severity: DiagnosticSeverity.Hint,
    tags: [DiagnosticTag.Unnecessary],
    source: SOURCE,
    message: 'This has no effect.',
  }));
}
