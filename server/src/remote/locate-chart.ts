import { basename, join, resolve } from 'pathe';
import compare from 'semver/functions/compare-loose';
import valid from 'semver/functions/valid';
import { identifyArchive, type ChartIdentity } from '../helm/chart/identity';
import type { DocumentCache } from '../syntax/yaml/documents';
import type { Files } from '../base/files';
import type { HelmFolders } from '../base/host';
import { parseVersion, satisfies } from '../helm/go/version';
import { textAt } from '../helm/chart/metadata';
import { CHART_FILE, isChartArchive, isChartFolder } from '../helm/chart/layout';

interface ChartSources {
  readonly files: Files;
  readonly documents: DocumentCache;
  readonly helmFolders: HelmFolders;
}

interface ChartReference {
  /** A folder or archive from `folder`, or a name in Helm's cache, with or without its repository. */
  readonly chart: string;
  readonly version?: string;
  readonly folder: string;
}

interface CachedChart {
  readonly file: string;
  readonly version: string;
}

/** The folder or archive that a setting means. */
export function locateChart(sources: ChartSources, { chart, version, folder }: ChartReference): string | undefined {
  const { files } = sources;
  const path = resolve(folder, chart);
  if (isChartFolder(files, path) || (isChartArchive(path) && files.kind(path) === 'file')) return path;
  if (/^[./]/.test(chart)) return undefined;
  const name = basename(chart);
  return [...inContentCache(sources, name), ...inRepositoryCache(sources, name)]
    .filter((found) => valid(found.version, true) && (!version || fitsVersion(found.version, version)))
    .sort((a, b) => compare(a.version, b.version))
    .at(-1)?.file;
}

/** Undefined where the chart cannot be read, which its render then reports. */
export function chartVersion({ files, documents }: ChartSources, chart: string): string | undefined {
  if (isChartArchive(chart)) return identifyArchive(documents, files, chart)?.version;
  const parsed = documents.parseStream(files.text(join(chart, CHART_FILE)) ?? '');
  return textAt(parsed.find(({ document }) => document.root)?.document.root, 'version') || undefined;
}

/** Whether a version is the wanted one, or in the wanted range. */
export function fitsVersion(version: string, wanted: string): boolean {
  const parsed = parseVersion(version);
  return version === wanted || (parsed !== undefined && satisfies(parsed, wanted) === true);
}

function inRepositoryCache({ files, helmFolders: { repository } }: ChartSources, name: string): CachedChart[] {
  return files
    .list(repository)
    .filter((entry) => entry.startsWith(`${name}-`) && entry.endsWith('.tgz'))
    .map((entry) => ({ file: join(repository, entry), version: entry.slice(name.length + 1, -'.tgz'.length) }));
}

/** A file there is named after its content, so each is opened once. */
const identities = new Map<string, ChartIdentity | undefined>();

/** Only the archive itself tells its name: a chart that came by `--repo` is in no cached index. */
function inContentCache({ files, documents, helmFolders: { content } }: ChartSources, name: string): CachedChart[] {
  const below = (folder: string): string[] => files.list(folder).map((entry) => join(folder, entry));
  return below(content)
    .flatMap(below)
    .filter(isChartArchive)
    .flatMap((file) => {
      if (!identities.has(file)) identities.set(file, identifyArchive(documents, files, file));
      const identity = identities.get(file);
      return identity?.name === name ? { file, version: identity.version } : [];
    });
}
