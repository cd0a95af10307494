import { diffLines } from 'diff';
import { PathSet } from '../base/paths';
import { encloses, type FileEdit } from '../base/span';
import { findingKey, type Finding } from '../check/finding';
import type { FixScope } from '../check/fix/effects';
import { findExcerpt } from '../check/fix/excerpt';
import { offerFixes, traceFinding, type OfferedFix } from '../check/fix/fixes';
import { needsKustomize } from '../deployment/deployment';
import { fixAll } from '../workspace/fix-all';
import type { FileView } from './session/session';

/** Each change makes a new scope, so none of these can be stale. */
const fixesByScope = new WeakMap<FixScope, Map<string, Promise<OfferedFix[]>>>();

/** The fixes for a finding in an open file, worked out once for its hover and every move of the cursor. */
export async function fixesIn(view: FileView, finding: Finding): Promise<OfferedFix[]> {
  if (!finding.hasFixes) return [];
  const scope = view.repository.worklist.fixScope();
  const known = fixesByScope.get(scope) ?? new Map<string, Promise<OfferedFix[]>>();
  const offer = async (): Promise<OfferedFix[]> => {
    const inspection = await view.inspect(finding);
    return inspection ? offerFixes(scope, inspection, finding, isLarge(view, finding) ? 1 : Infinity) : [];
  };
  const fixes = known.get(findingKey(finding)) ?? offer();
  fixesByScope.set(scope, known.set(findingKey(finding), fixes));
  return fixes;
}

/** Whether confirming a fix takes too long for a hover. It renders all that reads the file. */
export function areFixesSlow(view: FileView, finding: Finding): boolean {
  const { file, items, repository } = view;
  return (
    isLarge(view, finding) ||
    items.length > MANY_READERS ||
    items.some(({ deployment }) => needsKustomize(deployment)) ||
    repository.worklist.listDiscoveries(new PathSet([file])).length > 0
  );
}

/** Confirming a fix checks its object again, and in a render all the others too. */
function isLarge({ context, findings, inspections }: FileView, finding: Finding): boolean {
  const own = inspections.find(({ job }) => job.deployment.id === finding.foundBy);
  const evidence = own && traceFinding(own, finding)?.evidence;
  const excerpt = evidence && findExcerpt(context, evidence);
  const checked = excerpt ? findings.filter(({ at }) => encloses(excerpt, at)) : findings;
  const length = excerpt ? excerpt.end - excerpt.start : (evidence?.resource.source.document.text.length ?? 0);
  return checked.length > MANY_FINDINGS || length > LONG_DOCUMENT;
}

const MANY_FINDINGS = 500;
const MANY_READERS = 8;
const LONG_DOCUMENT = 100_000;

/** The edits that apply every safe, automatic fix in an open file. */
export async function safeEditsIn({ file, repository, findings }: FileView): Promise<FileEdit[]> {
  if (!findings.some(({ hasFixes }) => hasFixes)) return [];
  const policy = { allow: 'safe', mayFix: ({ at }: Finding) => at.file === file } as const;
  const [change] = (await fixAll(repository.worklist, new PathSet([file]), policy)).changes;
  return change ? editsBetween(file, change.before, change.after) : [];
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
