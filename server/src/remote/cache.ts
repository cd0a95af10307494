import { createHash } from 'node:crypto';
import { join } from 'pathe';
import * as v from 'valibot';
import { readableText, type Files } from '../base/files';
import { isFetched } from '../base/paths';
import { sourceKey, type RemoteSource } from './source';

/**
 * The cache has two parts, and both are only ever renamed into place.
 * - `content/HASH.fetched/` holds one chart archive, one file or one tree. It never changes.
 * - `sources/HASH.json` says which content a source last resolved to.
 */
const SourceRecord = v.object({
  version: v.string(),
  /** From the cache's folder. */
  path: v.pipe(v.string(), v.regex(/^content\/[\da-f]{32}\.fetched(\/[^/\\]+)?$/)),
});

export type SourceRecord = v.InferOutput<typeof SourceRecord>;

/** A chart archive, a single file, or the folder of a git revision or of an artifact. */
export interface Fetched {
  readonly path: string;
  readonly version: string;
}

export function recordPath(source: RemoteSource): string {
  return `sources/${shortHash(sourceKey(source))}.json`;
}

/** `identity` is a digest, or a repository with a commit. */
export function contentPath(identity: string): string {
  return `content/${shortHash(identity)}.fetched`;
}

/** Undefined also where the record is damaged or its content is gone, so that `fetch` brings it again. */
export function findFetched(files: Files, cacheFolder: string, source: RemoteSource): Fetched | undefined {
  const text = readableText(files, join(cacheFolder, recordPath(source)));
  const record = v.safeParse(v.pipe(v.string(), v.parseJson(), SourceRecord), text);
  if (!record.success) return undefined;
  const path = join(cacheFolder, record.output.path);
  return isFetched(path) && files.kind(path) ? { path, version: record.output.version } : undefined;
}

/** Short enough for the paths of Windows. */
function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
