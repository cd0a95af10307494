import { join } from 'pathe';
import { resolvesInside } from '../../../base/files';
import { isFetched, isInside } from '../../../base/paths';
import { quoted } from '../../../base/quote';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { NotAvailable, UNAVAILABLE, unavailableFor } from '../../../kustomize/omissions';
import type { UrlReference } from '../../../kustomize/request';
import { locateRemote } from '../../../remote/locate';
import { describeSource, type RemoteUse } from '../../../remote/source';
import { isThisRepository, looksPinned } from '../../../remote/this-repository';
import type { Context } from '../../context';
import { parseKustomizeUrl } from './remote-url';

/** The local copy of a remote base or file. Adds its source to `remotes`. Throws `NotAvailable`. */
export function locateUrl(
  context: Context,
  remotes: RemoteUse[],
  { url, mayBeFolder, folder, at }: UrlReference,
): string {
  const named = parseKustomizeUrl(url, mayBeFolder);
  if (!named) throw new NotAvailable(UNAVAILABLE.remote);
  const own = findInWorkingTree(context, url, folder);
  if (own !== undefined) return own;
  const { files } = context;
  const location = locateRemote(context, named.source, at);
  remotes.push(...location.remotes);
  if (location.path === undefined) throw new NotAvailable(unavailableFor(location.problems[0]!));
  if (!('path' in named)) return location.path;
  const path = join(location.path, named.path, '.').replace(/\/$/, '');
  if (files.kind(path) && resolvesInside(files, location.path, path)) return path;
  const cause = `${quoted(describeSource(named.source))} has no folder ${quoted(named.path)}`;
  throw new NotAvailable({ cause, remedy: 'Correct the path, or the revision.' });
}

/** The folder that a URL in `folder` means, if it names this repository at a branch: the working tree is headed there. */
export function findInWorkingTree({ files, root }: Context, url: string, folder: string): string | undefined {
  const named = parseKustomizeUrl(url, true);
  if (!named || !('path' in named) || looksPinned(named.source.reference.value) || isFetched(folder)) return undefined;
  const path = join(root, named.path, '.').replace(/(?<=[^:])\/$/, '');
  // A kustomization that names its own folder, or one above it, builds on another repository of that layout.
  if (!isInside(root, path) || isInside(path, folder) || !kustomizationFileOf(files, path)) return undefined;
  return resolvesInside(files, root, path) && isThisRepository(files, root, named.source.url) ? path : undefined;
}
