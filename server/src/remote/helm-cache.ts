import { createHash } from 'node:crypto';
import { join } from 'pathe';
import { readableText, UnreadableFile } from '../base/files';
import { itemsAt, stringAt } from '../syntax/yaml/tree';
import type { Fetched } from './cache';
import { readChartIndex, type ChartIndex } from './fetch/chart-index';
import { FetchFailure } from './fetch/failure';
import { chooseVersion } from './fetch/versions';
import type { Downloaded } from './locate';
import { outlineSource, type IndexedChart } from './source';

/** The URL of a repository that the user has added to Helm. */
export function findRepositoryUrl(downloaded: Downloaded, name: string): string | undefined {
  return listRepositories(downloaded).find((repository) => repository.name === name)?.url;
}

/**
 * An archive that Helm 3 or 4 has downloaded from the same repository. Neither records where one came from, so it must
 * have the digest that Helm's copy of that repository's index gives.
 */
export function findInHelmCache(downloaded: Downloaded, source: IndexedChart): Fetched | undefined {
  const { files, helmFolders } = downloaded;
  const plain = (url: string): string => outlineSource({ kind: 'file', url }).url.replace(/\/+$/, '');
  const repository = listRepositories(downloaded).find(({ url }) => plain(url) === plain(source.url));
  if (!repository) return undefined;
  const ofHelm3 = files.list(helmFolders.repository).filter((name) => name.endsWith('.tgz'));
  // An index is large, and most people add repositories without installing from them.
  if (ofHelm3.length + files.list(helmFolders.content).length === 0) return undefined;
  try {
    const entries = loadIndex(files.bytes(join(helmFolders.repository, `${repository.name}-index.yaml`)))?.(
      source.chart,
    );
    const version = chooseVersion(entries?.map((entry) => entry.version) ?? [], source.version);
    const stated = entries?.find((entry) => entry.version === version)?.readArchive().digest ?? '';
    const digest = /^(?:sha256:)?([\da-f]{64})$/.exec(stated)?.[1];
    if (version === undefined || digest === undefined) return undefined;
    const path = [
      join(helmFolders.content, digest.slice(0, 2), `${digest}.chart`),
      ...ofHelm3.filter((name) => name.includes(source.chart)).map((name) => join(helmFolders.repository, name)),
    ].find((file) => hashOf(files.bytes(file)) === digest);
    return path === undefined ? undefined : { path, version };
  } catch (error) {
    if (error instanceof UnreadableFile || error instanceof FetchFailure) return undefined;
    throw error;
  }
}

function listRepositories({ files, documents, helmFolders }: Downloaded): { name: string; url: string }[] {
  return documents
    .parseStream(readableText(files, helmFolders.repositoriesFile) ?? '')
    .flatMap(({ document }) => itemsAt(document.root, 'repositories'))
    .map((entry) => ({ name: stringAt(entry, 'name') ?? '', url: stringAt(entry, 'url') ?? '' }));
}

const indexes = new WeakMap<Uint8Array, ChartIndex | undefined>();

function loadIndex(bytes: Uint8Array | undefined): ChartIndex | undefined {
  if (bytes && !indexes.has(bytes)) indexes.set(bytes, readChartIndex(Buffer.from(bytes)));
  return bytes && indexes.get(bytes);
}

function hashOf(bytes: Uint8Array | undefined): string | undefined {
  return bytes && createHash('sha256').update(bytes).digest('hex');
}
