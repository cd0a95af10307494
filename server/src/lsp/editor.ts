import {
  ErrorCodes,
  LSPErrorCodes,
  ResponseError,
  type Connection,
  type Location,
  type Range,
} from 'vscode-languageserver';
import { placeOf, type Context, type Place } from '../deployment/context';
import type { Downloads } from '../ide/downloads';
import type { FileView, Session, ViewNeed } from '../ide/session/session';
import { archiveHolding, isReadOnly } from '../base/paths';
import { UsageError } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { RolloutStep } from '../check/rollout-step';
import type { Buffers } from './buffers';
import type { Client } from './client';
import { logFault } from './messages';
import { previewUri } from './preview-uri';
import type { Uris } from './uris';

export type RolloutNotice = Omit<RolloutStep, 'brief'>;

/** One connection, and what its handlers share. */
export interface Editor {
  readonly connection: Connection;
  readonly client: Client;
  readonly isTrusted: boolean;
  readonly uris: Uris;
  readonly buffers: Buffers;
  readonly session: Session;
  readonly downloads: Downloads;
  /** The step of the last unsafe fix that was applied to each open file. `isTold` is unset until that is saved. */
  readonly heldRollouts: Map<string, RolloutNotice & { readonly isTold?: true }>;
}

/** Answers a request about an open document from the version that it was asked of. Null for any other document. */
export async function answer<Result>(
  { connection, uris, buffers, session }: Editor,
  uri: string,
  work: (view: FileView) => Result | Promise<Result>,
  need: ViewNeed = 'complete',
): Promise<Result | null> {
  const file = uris.pathOf(uri);
  const version = file === undefined ? undefined : buffers.versionOf(file);
  if (file === undefined || version === undefined) return null;
  try {
    const view = await session.view(file, need);
    if (buffers.versionOf(file) !== version) throw contentModified();
    const result = await work(view);
    if (buffers.versionOf(file) !== version) throw contentModified();
    return result;
  } catch (error) {
    if (error instanceof ResponseError) throw error;
    if (error instanceof UsageError) throw new ResponseError(LSPErrorCodes.RequestFailed, error.message);
    logFault(connection, error);
    throw new ResponseError(ErrorCodes.InternalError, 'mergelint failed here; its log has the place.');
  }
}

export function contentModified(): ResponseError {
  return new ResponseError(LSPErrorCodes.ContentModified, 'The text has changed meanwhile.');
}

export function rangeOf({ buffers }: Editor, context: Context, span: SourceSpan): Range {
  return buffers.clientRange(span.file, placeOf(context, span).range);
}

/** A downloaded or archived file opens read-only. Undefined for an archived one, where the client could not open it. */
export function locationOf({ client, uris, buffers }: Editor, { file, range }: Place): Location | undefined {
  if (isReadOnly(file) && client.readsPreviews) return { uri: previewUri({ kind: 'read-only', file }), range };
  return archiveHolding(file) ? undefined : { uri: uris.uriOf(file), range: buffers.clientRange(file, range) };
}
