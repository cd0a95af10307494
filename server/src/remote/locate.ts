import type { Files } from '../base/files';
import type { HelmFolders } from '../base/host';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import type { DocumentCache } from '../syntax/yaml/documents';
import { findFetched } from './cache';
import { findInHelmCache } from './helm-cache';
import { describeSource, type RemoteSource, type RemoteUse } from './source';

/** Where what was downloaded can be found. */
export interface Downloaded {
  readonly files: Files;
  readonly documents: DocumentCache;
  readonly cacheFolder: string;
  readonly helmFolders: HelmFolders;
}

export interface RemoteLocation {
  /** A chart archive, a single file, or the root of a git revision or an artifact. Undefined where it is not here. */
  readonly path: string | undefined;
  readonly problems: readonly Problem[];
  /** For the `remotes` of a declaration or a rendering, by which `fetch` learns of the source. */
  readonly remotes: readonly RemoteUse[];
}

/** Finds a source among what is downloaded, with no request. `at` is where the repository names it. */
export function locateRemote(downloaded: Downloaded, source: RemoteSource, at: SourceSpan): RemoteLocation {
  const found =
    findFetched(downloaded.files, downloaded.cacheFolder, source) ??
    (source.kind === 'helm-repository' ? findInHelmCache(downloaded, source) : undefined);
  const remotes = [{ source, at, path: found?.path, version: found?.version }];
  if (found) return { path: found.path, problems: [], remotes };
  const reason = `${quoted(describeSource(source))} is not downloaded. Run \`mergelint fetch\`.`;
  return { path: undefined, problems: [{ at, kind: 'out-of-reach', need: 'fetch', reason }], remotes };
}
