import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { locateRemote } from '../../../remote/locate';
import { describeSource, type RemoteUse } from '../../../remote/source';
import { stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findFolderBelow, findLocalFolder } from '../chart-location';
import { inOtherRepository, noSuchFolder } from '../synced-folder';
import type { SourcePath } from './generated-artifact';
import { chooseSource, findPinnedSource, isSurelyLocal, mayBeLocal, readArtifactSource } from './source';

export interface SourceFolder {
  /** Undefined where it is not here. */
  readonly folder: string | undefined;
  /** The root of the source: this repository, or a downloaded one. */
  readonly base: string;
  readonly problems: readonly Problem[];
  readonly remotes?: readonly RemoteUse[];
}

/** The folder that a Kustomization's `path` means. */
export function findSourceFolder(
  context: Context,
  at: SourceSpan,
  { reference, sources, path }: SourcePath,
): SourceFolder {
  const local = mayBeLocal(context, reference, sources) ? findLocalFolder(context, path) : undefined;
  if (local) return { ...local, problems: findPinnedSource(at, sources) };
  const missing = (problem: Problem): SourceFolder => ({ folder: undefined, base: context.root, problems: [problem] });
  if (isSurelyLocal(context, reference, sources) || path.includes('${')) return missing(noSuchFolder(at, path));
  const { remote, problem } = chooseSource(at, sources, readArtifactSource);
  if (!remote) return missing(problem ?? inOtherSource(at, reference));
  const { path: base, problems, remotes } = locateRemote(context, remote, at);
  if (base === undefined) return { folder: undefined, base: context.root, problems, remotes };
  const folder = findFolderBelow(context, base, path);
  const reason = `${quoted(describeSource(remote))} has no folder ${quoted(path)}. Correct the path.`;
  return { folder, base, problems: folder === undefined ? [{ at, kind: 'out-of-reach', reason }] : problems, remotes };
}

function inOtherSource(at: SourceSpan, reference: YamlNode | undefined): Problem {
  if (stringAt(reference, 'kind') !== 'ExternalArtifact') return inOtherRepository(at);
  const reason =
    'This deploys an ExternalArtifact that is not a plain copy of folders of one source, and mergelint does not build it. If those are checked on their own, silence this line.';
  return { at, kind: 'out-of-reach', need: 'generator', reason };
}
