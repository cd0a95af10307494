import { createTwoFilesPatch } from 'diff';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import { leavesGap } from '../../check/result';
import type { Context } from '../../deployment/context';
import type { Declaration } from '../../deployment/deployment';
import { printObjects } from '../../deployment/print';
import { renderDeployment } from '../../deployment/render';
import type { FileView } from '../session/session';
import type { Preview } from './preview';

export interface ChangesPreviewRequest {
  readonly kind: 'changes';
  /** The one that declares the deployment. */
  readonly file: string;
  readonly deployment: string;
  readonly label: string;
  /** `both` is a unified diff of the other two. */
  readonly side: 'before' | 'after' | 'both';
}

/** A deployment's objects at the oldest baseline, and now. */
export async function changesPreview(
  view: FileView,
  { deployment: id, label, side }: ChangesPreviewRequest,
): Promise<Preview> {
  const job = (await view.inspect({ foundBy: id }))?.job;
  if (!job) throw new UsageError(`${label} is no longer deployed here.`);
  const former = job.formers.at(-1);
  if (!former) throw new UsageError('There is no baseline to compare with.');
  const { baseline, context, declaration, unseenCause } = former;
  const note = unseenCause
    ? `What ${baseline.ref} deployed cannot be seen: ${unseenCause}.`
    : `${baseline.ref} did not deploy this.`;
  const before = async (): Promise<string> => (declaration ? print(context, declaration) : `# ${printable(note)}\n`);
  const after = (): Promise<string> => print(view.context, job.deployment);
  if (side !== 'both') return { text: await (side === 'before' ? before : after)() };
  return {
    text: createTwoFilesPatch(`${label} at ${printable(baseline.ref)}`, `${label} now`, await before(), await after()),
  };
}

async function print(context: Context, deployment: Declaration): Promise<string> {
  const { renderings, problems } = await renderDeployment(context, deployment, 'print');
  const notes = problems.filter(leavesGap).map(({ reason }) => `# ${printable(reason)}\n`);
  return notes.join('') + printObjects(deployment, renderings);
}
