import { posix } from 'node:path';
import { DOWNLOAD_LIMITS, LIMITS } from '../../base/limits';
import { quoted } from '../../base/quote';
import { chartInRepository, type IndexedChart, type RemoteFile } from '../source';
import { readChartIndex, type ChartIndex } from './chart-index';
import { request, requireBody, requireWebUrl } from './client';
import { FetchFailure } from './failure';
import { basicAuthorization, findRepositoryLogin } from './logins';
import { applyMirrors } from './policy';
import { downloadArtifact } from './registry';
import { computeDigest, DIGEST, keepFile, verifyDigest, type Download, type Session } from './session';
import { chooseVersion, noSuchVersion } from './versions';

const HOW_TO_LOG_IN = 'Add the repository with `helm repo add --username`.';

/** `address` is the source's URL after mirrors. */
export async function downloadChart(session: Session, source: IndexedChart, address: string): Promise<Download> {
  const mirrored = chartInRepository(address, source.chart, source.version);
  const { path, version } = await (mirrored.kind === 'oci'
    ? downloadArtifact(session, { ...mirrored, tagFilter: undefined }, mirrored.url)
    : downloadFromIndex(session, mirrored));
  return { path, version, exact: { ...source, version } };
}

export async function downloadFile(session: Session, source: RemoteFile, address: string): Promise<Download> {
  const url = requireWebUrl(address);
  const content = await get(session, url, authorize(session, url), 'the file');
  const digest = computeDigest(content);
  const name = posix.basename(source.url.replace(/[?#].*/s, '').replace(/^[^/]*\/\/[^/]*/, '')) || 'file';
  // A chart archive is known by its name.
  const suffix = content.toString('hex', 0, 2) === '1f8b' && !name.endsWith('.tgz') ? '.tgz' : '';
  return { version: digest.slice(0, 19), path: await keepFile(session, digest, name + suffix, async () => content) };
}

async function downloadFromIndex(session: Session, { url, chart, version: wanted }: IndexedChart): Promise<Download> {
  const repository = requireWebUrl(url);
  repository.pathname = repository.pathname.replace(/\/?$/, '/');
  const entries = (await loadIndex(session, repository))(chart);
  if (entries.length === 0) throw new FetchFailure(`The index has no chart ${quoted(chart)}. Check its name.`);
  const versions = entries.map((entry) => entry.version);
  const version = chooseVersion(versions, wanted);
  if (version === undefined) throw noSuchVersion('The index', versions, wanted);
  const { url: named, digest = '' } = entries[versions.indexOf(version)]?.readArchive() ?? {};
  if (!named) throw new FetchFailure(`The index gives no URL for version ${quoted(version)}. Choose another version.`);

  const address = applyMirrors(session.policy, named);
  if (named.startsWith('oci://') || address.startsWith('oci://')) {
    const artifact = { kind: 'oci', url: named, reference: { kind: 'tag', value: version } } as const;
    return { version, path: (await downloadArtifact(session, artifact, address)).path };
  }
  const archive = requireWebUrl(address, repository);
  // Helm hands a repository's query on, since some hold a token.
  if (!URL.canParse(address) && archive.origin === repository.origin) archive.search ||= repository.search;
  const authorizations = new Map([...authorize(session, archive), ...authorize(session, repository)]);
  const download = (): Promise<Buffer> => get(session, archive, authorizations, 'the archive');
  const [name, stated] = [`${chart}-${version}.tgz`, digest.toLowerCase().replace(/^(?!sha)/, 'sha256:')];
  if (DIGEST.test(stated)) {
    const verified = async (): Promise<Buffer> => verifyDigest(await download(), stated, 'The archive', archive);
    return { version, path: await keepFile(session, stated, name, verified) };
  }
  const content = await download();
  return { version, path: await keepFile(session, computeDigest(content), name, async () => content) };
}

function loadIndex(session: Session, repository: URL): Promise<ChartIndex> {
  const index = session.indexes.get(repository.href) ?? downloadIndex(session, repository);
  session.indexes.set(repository.href, index);
  return index;
}

async function downloadIndex(session: Session, repository: URL): Promise<ChartIndex> {
  const reply = await request(session, new URL(`index.yaml${repository.search}`, repository), {
    byteLimit: DOWNLOAD_LIMITS.indexBytes,
    headers: { 'accept-encoding': 'gzip' },
    authorizations: authorize(session, repository),
  });
  const index = readChartIndex(requireBody(reply, '`index.yaml`', HOW_TO_LOG_IN));
  if (index) return index;
  throw new FetchFailure(`The \`index.yaml\` of ${quoted(reply.url.host)} is not an index of charts. Check the URL.`);
}

function authorize({ host }: Session, url: URL): Map<string, string> {
  return basicAuthorization(url, findRepositoryLogin(host, url));
}

async function get(session: Session, url: URL, authorizations: Map<string, string>, wanted: string): Promise<Buffer> {
  const reply = await request(session, url, { byteLimit: LIMITS.fileBytes, authorizations });
  return requireBody(reply, wanted, HOW_TO_LOG_IN);
}
