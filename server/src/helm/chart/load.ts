import { relative, resolve } from 'pathe';
import type { Files } from '../../base/files';
import { LIMITS } from '../../base/limits';
import { Ownership } from '../../base/origin';
import { downloadHolding, isInside, isReadOnly } from '../../base/paths';
import { quoted } from '../../base/quote';
import { startOfFile } from '../../base/span';
import type { HelmCache } from '../cache';
import { spend } from '../go/budget';
import type { Dict } from '../go/value';
import { parseVersion, satisfies } from '../go/version';
import type { HelmRequest } from '../request';
import { broken, Stop } from '../stop';
import { unpacksTooLarge } from './archive';
import { ChartFolder } from './folder';
import { pinDependency } from './lock';
import { readMetadata, textAt, type Dependency, type Metadata } from './metadata';

export interface Chart {
  /** Its alias, or else its name. */
  readonly name: string;
  readonly metadata: Metadata;
  readonly folder: ChartFolder;
  /** Of its templates and other files. */
  readonly ownership: number;
  readonly defaults: Dict;
  readonly subcharts: readonly Chart[];
  /** The dependencies that are not vendored, downloaded or in the repository in a version that fits. */
  readonly absent: readonly AbsentDependency[];
  /** Set for a subchart that was found by its name elsewhere in the repository. */
  readonly borrowed?: { readonly dependency: Dependency; readonly path: string };
  /** Set for a vendored subchart whose version does not meet the dependency of its name. */
  readonly unmetDependency?: Dependency;
}

export interface AbsentDependency extends Dependency {
  /** A chart of that name in the repository whose version does not fit. */
  readonly mismatch?: { readonly path: string; readonly version: string };
  /** Set where `fetch` can bring it. */
  readonly isRemote?: boolean;
}

interface Loading {
  readonly cache: HelmCache;
  readonly request: HelmRequest;
  /** Of all the archives in this chart together. */
  unpackedBytes: number;
}

const STEPS_PER_CHART = 2000;

/** Reads a chart and all its subcharts, enabled or not. Throws `Stop`. */
export function loadChart(cache: HelmCache, files: Files, request: HelmRequest): Chart {
  const loading = { cache, request, unpackedBytes: 0 };
  return load(loading, open(loading, files, request.chart), []);
}

function open(loading: Loading, files: Files, path: string): ChartFolder {
  const bytes = files.kind(path) === 'file' ? files.bytes(path) : undefined;
  if (!bytes) return ChartFolder.onDisk(files, path);
  const archive = loading.cache.archive(path, bytes);
  loading.unpackedBytes += archive.size;
  if (loading.unpackedBytes > LIMITS.unpackedArchiveBytes) throw unpacksTooLarge(path);
  return ChartFolder.inArchive(archive.files, archive.root);
}

/** `ancestors` holds the real paths of the charts around this one. */
function load(loading: Loading, folder: ChartFolder, ancestors: readonly string[]): Chart {
  const { cache, request } = loading;
  spend(STEPS_PER_CHART);
  const metadata = readMetadata(cache.documents, folder);
  const [ownership, valuesOwnership] = ownershipsOf(folder, ancestors);
  const defaultsText = request.omitsDefaults && ancestors.length === 0 ? '' : (folder.text('values.yaml') ?? '');
  const defaults = cache.values(folder.absolute('values.yaml'), defaultsText, valuesOwnership);
  const lineage = [...ancestors, folder.files.realPath(folder.path)];
  const vendored = vendoredFolders(loading, folder).flatMap(
    (inner) => loadUnlessLooping(loading, inner, lineage) ?? [],
  );
  const dependencies = metadata.dependencies ?? [];
  // Helm renders a vendored chart that meets no dependency too, under its own name.
  const subcharts: Chart[] = vendored
    .filter((chart) => !dependencies.some((dependency) => meets(chart, dependency)))
    .map((chart) => ({ ...chart, unmetDependency: dependencies.find(({ name }) => name === chart.name) }));
  const absent: AbsentDependency[] = [];
  for (const [index, dependency] of dependencies.entries()) {
    const own = vendored.find((candidate) => meets(candidate, dependency));
    if (!own && vendored.some(({ name }) => name === dependency.name)) continue;
    const found = own ?? loadUnvendored(loading, folder, dependency, index, lineage);
    if ('metadata' in found) subcharts.push({ ...found, name: dependency.key });
    else absent.push(found);
  }
  return { name: metadata.name, metadata, folder, ownership, defaults, subcharts, absent };
}

function ownershipsOf(folder: ChartFolder, ancestors: readonly string[]): [templates: number, values: number] {
  if (isReadOnly(`${folder.path}/`)) return [Ownership.archive, Ownership.archive];
  if (ancestors.length > 0) return [Ownership.subchartTemplate, Ownership.subchartDefaults];
  return [Ownership.template, Ownership.chartDefaults];
}

function loadUnlessLooping(loading: Loading, folder: ChartFolder, lineage: readonly string[]): Chart | undefined {
  return lineage.includes(folder.files.realPath(folder.path)) ? undefined : load(loading, folder, lineage);
}

function vendoredFolders(loading: Loading, folder: ChartFolder): ChartFolder[] {
  return folder.list('charts').flatMap(({ path, isFolder }) => {
    if (/^charts\/[_.]|\.prov$/.test(path)) return [];
    if (!isFolder && path.endsWith('.tgz')) return [open(loading, folder.files, folder.absolute(path))];
    const inner = folder.subfolder(path);
    if (isFolder && inner.text('Chart.yaml') !== undefined) return [inner];
    if (loading.request.mode === 'lenient' || (isFolder && inner.walk('').length === 0)) return [];
    throw broken(
      startOfFile(folder.absolute('Chart.yaml')),
      `${quoted(path)} is not a chart. Move it, or name it in \`.helmignore\`.`,
    );
  });
}

function meets({ metadata }: Chart, { name, node }: Dependency): boolean {
  const version = name === metadata.name ? parseVersion(metadata.version) : undefined;
  return version !== undefined && satisfies(version, textAt(node, 'version')) === true;
}

/** From what is downloaded, or else from the repository. */
function loadUnvendored(
  loading: Loading,
  from: ChartFolder,
  dependency: Dependency,
  index: number,
  lineage: readonly string[],
): Chart | AbsentDependency {
  const { cache, request } = loading;
  if (request.mode === 'strict' || from.isArchived) return dependency;
  const download = request.findDownloaded?.(pinDependency(cache.documents, from, dependency, index));
  if (download?.path !== undefined) return load(loading, open(loading, from.files, download.path), lineage);
  const chart = findInRepository(loading, from, dependency, lineage);
  if (chart && meets(chart, dependency)) return chart;
  const isNamesake = chart?.name === dependency.name;
  const mismatch = isNamesake
    ? { path: relative(from.path, chart.folder.path), version: chart.metadata.version }
    : undefined;
  return { ...dependency, mismatch, isRemote: download !== undefined };
}

/** The chart that a `file://` dependency names, or else one of that name in the repository, in any version. */
function findInRepository(
  loading: Loading,
  from: ChartFolder,
  dependency: Dependency,
  lineage: readonly string[],
): Chart | undefined {
  const { files } = from;
  const repository = textAt(dependency.node, 'repository');
  const named = repository.startsWith('file://') ? resolve(from.path, repository.slice('file://'.length)) : undefined;
  // A downloaded chart reaches nothing but what came with it.
  const download = downloadHolding(from.path);
  if (named && files.kind(`${named}/Chart.yaml`) && (!download || isInside(download, named)))
    return loadUnlessLooping(loading, ChartFolder.onDisk(files, named), lineage);
  const found = download ? undefined : loading.request.findChart?.(dependency.name, from.path);
  try {
    const chart =
      found === undefined ? undefined : loadUnlessLooping(loading, ChartFolder.onDisk(files, found), lineage);
    return chart && { ...chart, borrowed: { dependency, path: relative(from.path, chart.folder.path) } };
  } catch (error) {
    // A broken chart that only shares the name is not this chart's fault.
    if (error instanceof Stop) return undefined;
    throw error;
  }
}

/** A chart and its subcharts, at every depth. */
export function chartsIn(chart: Chart): Chart[] {
  return [chart, ...chart.subcharts.flatMap(chartsIn)];
}
