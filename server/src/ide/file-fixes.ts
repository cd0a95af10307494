import { diffLines } from 'diff';
import { join } from 'pathe';
import { overlayFiles } from '../base/files';
import type { FileEdit } from '../base/span';
import { isChartArchive } from '../helm/chart/layout';
import { textOf, type Context } from '../deployment/context';
import type { Evidence, Finding } from '../check/finding';
import { fixAll, fixesFor, type OfferedFix } from '../check/fix/fixes';
import type { FileView } from './session/session';

/** Each check makes new evidence, so none of these can be stale. */
const fixesByEvidence = new WeakMap<Evidence, Promise<OfferedFix[]>>();

/** The fixes for a finding in an open file, worked out once for its hover and every move of the cursor. */
export async function fixesIn(view: FileView, finding: Finding): Promise<OfferedFix[]> {
  const { evidence } = finding;
  const outcome = evidence && view.outcomeOf(evidence.target);
  if (!evidence || !outcome) return [];
  const fixes =
    fixesByEvidence.get(evidence) ??
    fixesFor(view.context, outcome, finding, areFixesSlow(view, finding) ? 1 : Infinity);
  fixesByEvidence.set(evidence, fixes);
  return fixes;
}

/** Confirming a fix parses its document again, and makes all of the file's findings again. */
export function areFixesSlow({ findings }: FileView, { evidence }: Finding): boolean {
  return findings.length > MANY_FINDINGS || (evidence?.resource.source.document.text.length ?? 0) > LONG_DOCUMENT;
}

const MANY_FINDINGS = 500;
const LONG_DOCUMENT = 100_000;

/** The edits that apply every safe, automatic fix in an open file. */
export async function safeEditsIn({ file, context, findings }: FileView): Promise<FileEdit[]> {
  const before = textOf(context, file);
  let after = before;
  for (const target of new Set(findings.flatMap(({ evidence }) => (evidence?.hazard.fixes ? evidence.target : [])))) {
    const files = overlayFiles(context.files, new Map([[file, after]]));
    const mayFix = ({ at }: Finding): boolean => at.file === file;
    after = (await fixAll({ ...context, files }, target, { allow: 'safe', mayFix })).texts.get(file) ?? after;
  }
  return editsBetween(file, before, after);
}

/** Past this, one edit of the whole text is better than a wait. */
const DIFF_TIME_MS = 200;

function editsBetween(file: string, before: string, after: string): FileEdit[] {
  const parts = diffLines(before, after, { timeout: DIFF_TIME_MS });
  if (!parts) return [{ file, start: 0, end: before.length, text: after }];
  const edits: FileEdit[] = [];
  let offset = 0;
  for (const { value, added, removed } of parts) {
    const end = offset + (added ? 0 : value.length);
    if (added || removed) {
      const adjoining = edits.at(-1)?.end === offset ? edits.pop() : undefined;
      edits.push({
        file,
        start: adjoining?.start ?? offset,
        end,
        text: (adjoining?.text ?? '') + (added ? value : ''),
      });
    }
    offset = end;
  }
  return edits;
}

/** A new file under `ci/` for the values that bring a finding about, named after its key. */
export function enablingValuesFile(
  { files }: Context,
  { enablingValues: text, evidence, key = '' }: Finding,
): { chart: string; file: string; text: string } | undefined {
  const subject = evidence?.rendering.subject;
  if (text === undefined || subject?.kind !== 'chart' || isChartArchive(subject.request.chart)) return undefined;
  const { chart } = subject.request;
  const stem = ['duplicate', ...(key.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-').slice(0, 60);
  for (let number = 1; ; number++) {
    const file = join(chart, 'ci', `${stem}${number > 1 ? `-${number}` : ''}-values.yaml`);
    if (files.kind(file) === undefined) return { chart, file, text };
  }
}
