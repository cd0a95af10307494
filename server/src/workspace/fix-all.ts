import { EditedFiles } from '../base/edited-files';
import type { PathSet } from '../base/paths';
import { findFixStep, type AppliedFix, type FixPolicy } from '../check/fix/fix-step';
import type { Finding } from '../check/finding';
import { textOf } from '../deployment/context';
import { mainFileOf } from '../deployment/deployment';
import type { WorkItem } from './work-items';
import type { OnProgress, Worklist } from './worklist';

export interface FileChange {
  readonly file: string;
  readonly before: string;
  readonly after: string;
  /** The repository that it must not lead out of. */
  readonly root: string;
}

export interface FixedFiles {
  readonly changes: readonly FileChange[];
  readonly applied: readonly AppliedFix[];
  /** The repository as it is with the changes. */
  readonly worklist: Worklist;
}

interface FixAllPolicy extends Pick<FixPolicy, 'allow'> {
  mayFix(finding: Finding, item: WorkItem): boolean;
}

/** Applies automatic fixes in a scope until none is left. Writes nothing. */
export async function fixAll(
  original: Worklist,
  scope: PathSet,
  policy: FixAllPolicy,
  onProgress?: OnProgress,
): Promise<FixedFiles> {
  const { context } = original;
  const [files, texts] = [new EditedFiles(context.files), new Map<string, string>()];
  const worklist = original.fork(files, () => [...texts.keys()]);
  const namesByTarget = new Map<string, string>();
  const applied: AppliedFix[] = [];
  await worklist.discoverAll(scope, onProgress);
  let items = new Map<string, WorkItem>();
  let listed: readonly WorkItem[] = [];
  const current = (id: string): WorkItem | undefined => {
    const now = worklist.listItems(scope);
    if (now !== listed) [listed, items] = [now, new Map(now.map((item) => [item.id, item]))];
    return items.get(id);
  };
  const ids = worklist.listItems(scope).flatMap(({ id, task }) => (task === 'check' ? id : []));
  for (const [index, id] of ids.entries()) {
    for (let item = current(id); item; item = current(id)) {
      const own = item;
      onProgress?.(index, ids.length, mainFileOf(own.deployment));
      const inspection = await worklist.check(own);
      const mayFix = (finding: Finding): boolean => policy.mayFix(finding, own);
      const step = inspection && (await findFixStep(worklist.fixScope(), inspection, { ...policy, mayFix }));
      if (!step) break;
      for (const [file, text] of step.texts) {
        // Two links to one file are one change.
        const name = namesByTarget.get(files.realPath(file)) ?? file;
        namesByTarget.set(files.realPath(file), name);
        texts.set(name, text);
        files.set(file, text);
      }
      for (const fix of step.applied) applied.push(fix);
      worklist.edited([...step.texts.keys()], 'keep');
      await worklist.discoverAll(scope);
    }
  }
  const changes = [...texts].map(([file, after]) => ({
    file,
    before: textOf(context, file),
    after,
    root: context.root,
  }));
  return { changes, applied, worklist };
}
