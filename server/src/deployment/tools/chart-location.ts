import { join } from 'pathe';
import { resolvesInside } from '../../base/files';
import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import type { SourceSpan } from '../../base/span';
import { isChartFolder } from '../../helm/chart/layout';
import { chartVersion, fitsVersion, locateChart } from '../../remote/locate-chart';
import { locateRemote } from '../../remote/locate';
import { describeSource, type RemoteSource, type RemoteUse } from '../../remote/source';
import { settingsFor } from '../../settings/settings-in-force';
import type { Context } from '../context';

/** A chart as a GitOps object names it: by its name in a chart repository, or by its path in a git repository. */
export interface NamedChart {
  readonly at: SourceSpan;
  /** Its name or path first, then whatever else the `charts` setting may call it. */
  readonly names: readonly string[];
  /** A version or a range. */
  readonly version?: string;
  /** Set where only a digest says which version is meant. */
  readonly hasOnlyDigest?: boolean;
  /** Set where it is in this repository, from the root. */
  readonly localPath?: string;
  /** Set where it is elsewhere. */
  readonly remote?: RemoteSource;
  /** Its folder, where `remote` is a git repository or an archive of files. */
  readonly remotePath?: string;
}

export interface ChartLocation {
  readonly chart: string | undefined;
  /** The root of the repository that holds the chart: this one, or a downloaded one. */
  readonly base: string;
  readonly problems: readonly Problem[];
  readonly remotes?: readonly RemoteUse[];
}

/** By the `charts` setting, by its path, or among what is downloaded. Throws `BadSettings`. */
export function findNamedChart(context: Context, named: NamedChart): ChartLocation {
  const { at, names, version, hasOnlyDigest, localPath, remote, remotePath = '.' } = named;
  const { files, root } = context;
  for (const { settings, folder } of settingsFor(context, at.file).layers.toReversed()) {
    const mapped = new Map(Object.entries(settings.charts ?? {}));
    const reference = names.map((name) => mapped.get(name)).find(Boolean);
    const chart =
      reference &&
      (locateChart(context, { chart: reference, version, folder }) ??
        locateChart(context, { chart: reference, folder }));
    if (!chart) continue;
    const mismatch = otherVersion(context, chart, version, at);
    if (mismatch) return { chart: undefined, base: root, problems: [mismatch] };
    const reason =
      'A local copy stood in for this chart, and cannot be compared with its digest. Add a `tag` beside that.';
    return { chart, base: root, problems: hasOnlyDigest ? [{ at, kind: 'assumed', need: 'chart', reason }] : [] };
  }
  const local = localPath === undefined ? undefined : findLocalFolder(context, localPath);
  if (local && isChartFolder(files, local.folder)) return { chart: local.folder, base: local.base, problems: [] };
  if (remote) {
    const { path, problems, remotes } = locateRemote(context, remote, at);
    if (path === undefined || files.kind(path) === 'file') return { chart: path, base: root, problems, remotes };
    const folder = findFolderBelow(context, path, remotePath);
    if (folder && isChartFolder(files, folder)) return { chart: folder, base: path, problems, remotes };
    const reason = `${quoted(describeSource(remote))} has no chart at ${quoted(remotePath)}. Correct the path.`;
    return { chart: undefined, base: path, problems: [{ at, kind: 'out-of-reach', reason }], remotes };
  }
  const reason =
    `Chart ${quoted(names[0] ?? '')} is not in this repository, so its values were checked only for repeats within ` +
    'one list. Download it, and name it under `charts` in `.mergelint.yaml`.';
  return { chart: undefined, base: root, problems: [{ at, kind: 'out-of-reach', need: 'chart', reason }] };
}

/** The folder that a path from the repository's root means. It never leads out of the repository. */
export function findLocalFolder(
  { files, root, bases }: Context,
  path: string,
): { folder: string; base: string } | undefined {
  return bases
    .map((base) => ({ folder: join(base, path, '.').replace(/(?<=[^:])\/$/, ''), base }))
    .find(({ folder }) => files.kind(folder) === 'folder' && resolvesInside(files, root, folder));
}

/** The folder that a path means in a downloaded repository. It never leads out of that. */
export function findFolderBelow({ files }: Context, base: string, path: string): string | undefined {
  const folder = join(base, path, '.').replace(/\/$/, '');
  return files.kind(folder) === 'folder' && resolvesInside(files, base, folder) ? folder : undefined;
}

/** Why a local chart cannot stand in for a pinned one, if it cannot. */
export function otherVersion(
  context: Context,
  chart: string,
  wanted: string | undefined,
  at: SourceSpan,
): Problem | undefined {
  const version = wanted ? chartVersion(context, chart) : undefined;
  if (!wanted || version === undefined || fitsVersion(version, wanted)) return undefined;
  const reason =
    `The local copy of this chart has version ${quoted(version)}, and ${quoted(wanted)} is asked for, so it was not ` +
    'rendered. Update the copy.';
  return { at, kind: 'out-of-reach', need: 'chart', reason };
}
