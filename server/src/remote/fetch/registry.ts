import { posix } from 'node:path';
import * as v from 'valibot';
import { DOWNLOAD_LIMITS, LIMITS } from '../../base/limits';
import { quoted } from '../../base/quote';
import { loadRe2 } from '../../helm/libraries';
import { isExactVersion, type OciArtifact } from '../source';
import { requireWebUrl } from './client';
import { FetchFailure } from './failure';
import { parseJson } from './json';
import { DOCKER_HUB, registryHost } from './logins';
import { RegistryClient } from './registry-client';
import { DIGEST, keepFile, keepTree, verifyDigest, type Download, type Session } from './session';
import { unpackTree } from './tree';
import { chooseTag, noSuchVersion } from './versions';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
];
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
/** Before Helm 3.7, a chart's layer had a general type, and only the configuration told that it is a chart. */
const OLD_CHART = { config: 'application/vnd.cncf.helm.config.v1+json', layer: 'application/tar+gzip' };
const TAG = /^\w[\w.-]{0,127}$/;

const Manifest = v.object({
  config: v.optional(v.object({ mediaType: v.optional(v.string()) })),
  layers: v.array(v.object({ mediaType: v.string(), digest: v.pipe(v.string(), v.regex(DIGEST)) })),
  annotations: v.fallback(v.record(v.string(), v.string()), {}),
});
type Manifest = v.InferOutput<typeof Manifest>;

const TagPage = v.object({ tags: v.nullish(v.array(v.string()), []) });

/** `address` is the source's URL after mirrors. A tag or a digest at its end wins over the source's. */
export async function downloadArtifact(session: Session, source: OciArtifact, address: string): Promise<Download> {
  const { registry, repository, named } = parseOciUrl(address);
  const client = new RegistryClient(session, registry, repository);
  const { kind, value } = source.reference;
  const isRange = !named && kind === 'range' && !value.includes('@');
  const reference = named ?? (isRange ? await resolveRange(client, source) : value);
  // Renovate pins both: `1.2.3@sha256:…`.
  const [, version = '', digest] = /^(.*?)@?(sha\d+:.*)?$/s.exec(reference) ?? [];
  const tag = version.replace('+', '_');
  if (digest ? !DIGEST.test(digest) : !TAG.test(tag)) {
    throw new FetchFailure(`${quoted(reference)} is not a valid tag or digest. Correct it.`);
  }
  const manifest = await downloadManifest(client, digest ?? tag);
  const { layer, isChart } = chooseLayer(manifest, source.mediaType);
  const downloadLayer = async (byteLimit: number): Promise<Buffer> => {
    const { url, body } = await client.get(`blobs/${layer}`, 'the archive', { byteLimit });
    return verifyDigest(body, layer, 'The archive', url);
  };

  const stated = isChart ? manifest.annotations['org.opencontainers.image.version'] : undefined;
  const shown = [tag.replace('_', '+'), stated ?? ''].find(isExactVersion) ?? (tag || reference.slice(0, 19));
  const path = await (isChart
    ? keepFile(session, layer, `${posix.basename(repository)}-${shown}.tgz`, () => downloadLayer(LIMITS.fileBytes))
    : keepTree(session, layer, async () => unpackTree(await downloadLayer(DOWNLOAD_LIMITS.treeBytes))));
  const exact: OciArtifact = { ...source, tagFilter: undefined, reference: { kind: 'tag', value: tag } };
  return { version: shown, path, exact: isRange ? exact : undefined };
}

export function parseOciUrl(address: string): { registry: URL; repository: string; named: string | undefined } {
  const registry = requireWebUrl(address);
  registry.host = registryHost(registry.host);
  const [, path, named] = /^\/+([\w.-]+(?:\/[\w.-]+)*)\/*(?:[:@](.+))?$/.exec(registry.pathname) ?? [];
  if (!path) throw new FetchFailure('Its URL is not of the form `oci://HOST/REPOSITORY`. Correct it.');
  const repository = registry.host === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { registry, repository, named };
}

async function resolveRange(client: RegistryClient, { reference, tagFilter }: OciArtifact): Promise<string> {
  const isWanted = compileFilter(tagFilter);
  const tags = await listTags(client);
  const toVersion = (tag: string): string => tag.replace('_', '+');
  const version = chooseTag(tags.filter(isWanted).map(toVersion), reference.value);
  if (version !== undefined) return version;
  const passedOver = chooseTag(tags.map(toVersion), reference.value);
  if (passedOver === undefined) throw noSuchVersion('The registry', tags.map(toVersion), reference.value);
  throw new FetchFailure(
    `Only tags such as ${quoted(passedOver)} are in the range, and a filter or Helm's rule against a leading \`v\` leaves them out. Pin a version.`,
  );
}

function compileFilter(pattern: string | undefined): (tag: string) => boolean {
  if (!pattern) return () => true;
  try {
    const regexp = loadRe2().RE2JS.compile(pattern);
    return (tag) => regexp.matcher(tag).find();
  } catch {
    throw new FetchFailure(`The filter of tags ${quoted(pattern)} is not a valid regular expression. Correct it.`);
  }
}

async function listTags(client: RegistryClient): Promise<string[]> {
  const pages: string[][] = [];
  let path = 'tags/list';
  while (pages.length < DOWNLOAD_LIMITS.tagPages) {
    const { url, headers, body } = await client.get(path, 'the list of tags', {
      byteLimit: DOWNLOAD_LIMITS.answerBytes,
    });
    const page = parseJson(TagPage, body.toString());
    if (!page) throw new FetchFailure(`${quoted(url.host)} did not answer with a list of tags. Check the URL.`);
    pages.push(page.tags);
    const next = /<([^<>]*)>[^,<]*rel="?next/.exec(headers.link ?? '')?.[1];
    if (next === undefined) return pages.flat();
    path = requireWebUrl(next, url).href;
  }
  throw new FetchFailure(`The list of tags is longer than the limit of ${pages.length} pages. Pin a version.`);
}

async function downloadManifest(client: RegistryClient, reference: string): Promise<Manifest> {
  const { url, headers, body } = await client.get(`manifests/${reference}`, `the manifest of ${quoted(reference)}`, {
    byteLimit: DOWNLOAD_LIMITS.answerBytes,
    headers: { accept: MANIFEST_TYPES.join(', ') },
  });
  const digest = [reference, headers['docker-content-digest'] ?? ''].find((text) => DIGEST.test(text));
  const manifest = parseJson(Manifest, (digest ? verifyDigest(body, digest, 'The manifest', url) : body).toString());
  if (manifest) return manifest;
  throw new FetchFailure(`${quoted(url.host)} did not answer with the manifest of a chart or artifact. Check the URL.`);
}

function chooseLayer({ config, layers }: Manifest, wanted: string | undefined): { layer: string; isChart: boolean } {
  const isChart = ({ mediaType }: { mediaType: string }): boolean =>
    mediaType === CHART_LAYER || (mediaType === OLD_CHART.layer && config?.mediaType === OLD_CHART.config);
  const layer = wanted ? layers.find(({ mediaType }) => mediaType === wanted) : (layers.find(isChart) ?? layers[0]);
  if (layer) return { layer: layer.digest, isChart: isChart(layer) };
  throw new FetchFailure(
    `The artifact has no layer${wanted ? ` of type ${quoted(wanted)}` : ''}. Check what it holds.`,
  );
}
