import { overlayFiles } from '../../base/files';
import { runCheck, type OnProgress, type Report } from '../../workspace/report';
import { textOf } from '../../deployment/context';
import { fixAll, type AppliedFix } from './fixes';
import type { Job } from '../../cli/selection';

export interface FileChange {
  readonly file: string;
  readonly before: string;
  readonly after: string;
}

export interface FixReport {
  readonly changes: readonly FileChange[];
  readonly applied: readonly AppliedFix[];
  /** A check of the files as they are with the changes. */
  readonly remaining: Report;
}

/** Works out the automatic fixes for some jobs. Writes nothing. */
export async function runFix(
  jobs: readonly Job[],
  allow: 'safe' | 'unsafe',
  onProgress?: OnProgress,
): Promise<FixReport> {
  const changes = new Map<string, FileChange>();
  const applied: AppliedFix[] = [];
  const withChanges = ({ context, target }: Job): Job => {
    const texts = new Map([...changes].map(([file, { after }]) => [file, after]));
    return { target, context: { ...context, files: overlayFiles(context.files, texts), unsaved: [...texts.keys()] } };
  };
  for (const [index, job] of jobs.entries()) {
    onProgress?.(index, jobs.length, job.target.file);
    const result = await fixAll(withChanges(job).context, job.target, { allow, mayFix: () => true });
    for (const [file, after] of result.texts) changes.set(file, { file, before: textOf(job.context, file), after });
    for (const fix of result.applied) applied.push(fix);
  }
  return { changes: [...changes.values()], applied, remaining: await runCheck(jobs.map(withChanges)) };
}
