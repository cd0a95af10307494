import { basename } from 'pathe';
import { isReadOnly } from '../../base/paths';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import type { Span } from '../../base/span';
import { BadSettings } from '../../settings/file';
import { textOf, type Place } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import type { Session } from '../session/session';
import { changesPreview, type ChangesPreviewRequest } from './changes';
import { deployPreview, type DeployPreviewRequest } from './deploy';
import { renderPreview, type RenderPreviewRequest } from './render';

/** Plain data, which names a preview for as long as its tab is open. */
export type PreviewRequest =
  | RenderPreviewRequest
  | DeployPreviewRequest
  | ChangesPreviewRequest
  | { readonly kind: 'read-only'; readonly file: string };

/** A read-only document. */
export interface Preview {
  readonly text: string;
  /** The rendered objects, without the notes above them. */
  readonly body?: string;
  /** Each with its place in `text`. */
  readonly findings?: readonly { readonly finding: Finding; readonly at: Span }[];
  /** Where the text at an offset was written. */
  originsAt?(offset: number): Place[];
}

/** From the buffers as they are now. What stands in the way is said in the text. */
export async function previewOf(session: Session, request: PreviewRequest, former?: Preview): Promise<Preview> {
  const view = await session.view(request.file);
  const { context } = view;
  try {
    if (request.kind === 'render') return await renderPreview(view, request, former);
    if (request.kind === 'changes') return await changesPreview(view, request);
    if (request.kind === 'deploy') return await deployPreview(view, request);
    return { text: isReadOnly(request.file) ? textOf(context, request.file) : '' };
  } catch (error) {
    if (!(error instanceof BadSettings || error instanceof UsageError)) throw error;
    return { text: `# ${printable(error.message)}\n` };
  }
}

/** A file name for its tab, whose extension gives it colours. */
export function previewName(request: PreviewRequest): string {
  if (request.kind === 'read-only') return basename(request.file);
  const name =
    request.label?.replace(/[^\w.-]+/g, '-').replace(/-$/, '') ?? basename(request.file).replace(/\.\w+$/, '');
  if (request.kind === 'render') return `${name}.rendered.yaml`;
  return `${name}.${request.side === 'both' ? 'diff' : `${request.side}.yaml`}`;
}
