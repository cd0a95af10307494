import { basename, join } from 'pathe';
import type { Problem } from '../../../base/problem';
import type { SourceSpan } from '../../../base/span';
import { holdsUnknown } from '../../../base/unknown';
import { locateRemote } from '../../../remote/locate';
import { chartInRepository, ociChart, type RemoteSource, type RemoteUse } from '../../../remote/source';
import { hasRemotes, isThisRepository, looksPinned } from '../../../remote/this-repository';
import type { Context } from '../../context';
import { workingTreeFor } from '../synced-folder';

/** A git repository or an OCI artifact, as a source or a generator names it. */
export interface NamedRepository {
  readonly url: string;
  readonly revision: string;
  readonly at: SourceSpan;
  /** A path that it must have. */
  readonly sample?: string;
}

export interface RepositoryLocation {
  /** Where its paths may count from; none where it is not here. For an artifact that is a chart, the archive. */
  readonly bases: readonly string[];
  readonly isHere: boolean;
  readonly problems: readonly Problem[];
  readonly remotes: readonly RemoteUse[];
}

/** Argo CD has one field for a tag and a range of tags, so this goes by the look of it. */
const RANGE = /[*^~<>=|]|\d\.x\b/i;

/** This repository, or another among what is downloaded. */
export function locateRepository(context: Context, named: NamedRepository): RepositoryLocation {
  const { url, revision, at } = named;
  if (isHere(context, named)) {
    const problems = looksPinned(revision) ? [workingTreeFor(at, revision)] : [];
    return { bases: context.bases, isHere: true, problems, remotes: [] };
  }
  if (holdsUnknown(url + revision)) return { bases: [], isHere: false, problems: [unknownSource(at)], remotes: [] };
  const { path, problems, remotes } = locateRemote(context, nameRepository(url, revision), at);
  return { bases: path === undefined ? [] : [path], isHere: false, problems, remotes };
}

/** In a checkout with no remotes any URL may be its own, so there the path decides. */
function isHere({ files, root, bases }: Context, { url, sample = '.' }: NamedRepository): boolean {
  // Any other stand-in for a URL, such as a cluster's annotation, mostly means the repository that holds the set.
  if (url.startsWith('oci://') || url.includes('${scmProvider.') || !isThisRepository(files, root, url)) return false;
  const isCertain = url === '' || holdsUnknown(url + sample) || hasRemotes(files, root);
  return isCertain || bases.some((base) => files.kind(join(base, sample)));
}

export function nameRepository(url: string, revision: string): RemoteSource {
  const value = revision === 'HEAD' ? '' : revision;
  if (!url.startsWith('oci://')) return { kind: 'git', url, reference: { kind: 'any', value } };
  // Argo CD resolves a range itself, and unlike Helm takes a tag that starts with `v`.
  const artifact = { ...ociChart(url.replace(/\/+$/, ''), value), tagFilter: undefined };
  const isTag = artifact.reference.kind === 'range' && value !== '' && !RANGE.test(value);
  return isTag ? { ...artifact, reference: { kind: 'tag', value } } : artifact;
}

/** A URL with no scheme means a registry. One that starts with `oci://` may have the chart's name in it already. */
export function nameChart(url: string, chart: string, revision: string): RemoteSource {
  if (url.startsWith('oci://')) {
    return nameRepository(basename(url) === chart ? url : `${url.replace(/\/+$/, '')}/${chart}`, revision);
  }
  if (!url.includes('://')) return nameRepository(`oci://${url.replace(/\/+$/, '')}/${chart}`, revision);
  return chartInRepository(url, chart, revision === 'HEAD' ? '' : revision);
}

export function unknownSource(at: SourceSpan): Problem {
  const reason =
    'The URL, name or revision of this source is not known here. Pipe `argocd app manifests` to `mergelint check -`.';
  return { at, kind: 'out-of-reach', need: 'repository', reason };
}
