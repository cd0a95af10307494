import type { SourceSpan } from '../base/span';

/** Something outside the repository that a deployment needs. It is plain data, with its URL as the repository has it. */
export type RemoteSource = IndexedChart | OciArtifact | GitRevision | RemoteFile;

/** A chart in a repository that has an `index.yaml`. */
export interface IndexedChart {
  readonly kind: 'helm-repository';
  readonly url: string;
  readonly chart: string;
  /** A version or a range; empty for the latest. */
  readonly version: string;
}

/** A chart, or an archive of files, in a registry. */
export interface OciArtifact {
  readonly kind: 'oci';
  /** `oci://HOST/REPOSITORY`, up to and with the chart's name. */
  readonly url: string;
  readonly reference: { readonly kind: 'digest' | 'tag' | 'range'; readonly value: string };
  /** A regular expression that the tags of a range must match. */
  readonly tagFilter?: string;
  /** The layer to take. By default a chart's, or else the first. */
  readonly mediaType?: string;
}

export interface GitRevision {
  readonly kind: 'git';
  readonly url: string;
  readonly reference: {
    /** `name` is a whole name, such as `refs/pull/1/head`. `any` is one of the others, or empty for `HEAD`. */
    readonly kind: 'commit' | 'name' | 'tag' | 'branch' | 'range' | 'any';
    readonly value: string;
  };
}

/** A manifest, a values file or a chart archive that is named by its own URL. */
export interface RemoteFile {
  readonly kind: 'file';
  readonly url: string;
}

/** A source that a deployment uses. */
export interface RemoteUse {
  readonly source: RemoteSource;
  /** Where it is named. */
  readonly at: SourceSpan;
  /** Undefined where it is not downloaded. */
  readonly path: string | undefined;
  /** The version, tag or commit that stood for it. */
  readonly version: string | undefined;
}

const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

export function isExactVersion(version: string): boolean {
  return EXACT_VERSION.test(version);
}

/** A chart as Helm names one: by a repository's URL, which may be `oci://`, a name, and a version or a range. */
export function chartInRepository(url: string, chart: string, version = ''): IndexedChart | OciArtifact {
  const repository = url.replace(/\/+$/, '');
  if (!repository.startsWith('oci://')) return { kind: 'helm-repository', url: repository, chart, version };
  return ociChart(`${repository}/${chart}`, version);
}

export function ociChart(url: string, version = ''): OciArtifact {
  if (version.startsWith('sha256:')) return { kind: 'oci', url, reference: { kind: 'digest', value: version } };
  // A tag cannot hold a plus sign.
  if (isExactVersion(version))
    return { kind: 'oci', url, reference: { kind: 'tag', value: version.replace('+', '_') } };
  // For a range, Helm passes over tags such as `v1.2.3`.
  return { kind: 'oci', url, reference: { kind: 'range', value: version || '*' }, tagFilter: '^[^v]' };
}

/** Whether a source is taken never to change, so that it is not asked for again once it is cached. */
export function isPinned(source: RemoteSource): boolean {
  if (source.kind === 'helm-repository') return isExactVersion(source.version);
  if (source.kind === 'file') return outlineSource(source).url.split('/').slice(3).some(namesOneRevision);
  const { kind, value } = source.reference;
  if (source.kind === 'oci') return kind === 'digest' || value.includes('@') || isExactVersion(value.replace('_', '+'));
  if (kind === 'name' || kind === 'any') return value.startsWith('refs/tags/') || namesOneRevision(value);
  return kind === 'commit' || kind === 'tag';
}

/** A commit, a version, or a chart archive with a version in its name. */
function namesOneRevision(name: string): boolean {
  return /^[\da-f]{40}$|-v?\d+\.\d+\.\d+([-+][\w.+-]+)?\.tgz$/i.test(name) || isExactVersion(name);
}

/** Equal for two sources that mean the same content. It holds no credentials. */
export function sourceKey(source: RemoteSource): string {
  const url = withoutCredentials(source.url).replace(/\/+$/, '');
  if (source.kind === 'file') return JSON.stringify([source.kind, url]);
  if (source.kind === 'helm-repository') return JSON.stringify([source.kind, url, source.chart, source.version]);
  const { kind, value } = source.reference;
  const choice = source.kind === 'oci' ? [source.tagFilter ?? '', source.mediaType ?? ''] : [];
  return JSON.stringify([source.kind, url, kind, value, ...choice]);
}

/** What may be printed of a source: a URL's login and query may be secret. */
export function outlineSource(source: RemoteSource): { url: string; chart?: string; requested?: string } {
  const url = withoutSecrets(source.url);
  if (source.kind === 'file') return { url };
  if (source.kind === 'helm-repository')
    return { url, chart: withoutSecrets(source.chart), requested: source.version || undefined };
  return { url, requested: source.reference.value || undefined };
}

/** The source in a few words. `version` is what a range, a branch or a digest turned out to mean. */
export function describeSource(source: RemoteSource, version?: string): string {
  const { url, chart, requested } = outlineSource(source);
  const shown = source.kind === 'file' ? undefined : (version ?? requested);
  if (chart !== undefined) return [chart, shown ?? [], 'from', url].flat().join(' ');
  return shown === undefined ? url : `${url} at ${shown}`;
}

/** Whether it holds more than may be printed of it. */
export function mayHoldSecret(source: RemoteSource): boolean {
  const texts = source.kind === 'helm-repository' ? [source.url, source.chart] : [source.url];
  // `ssh://git@` is no login.
  return texts.some((text) => withoutSecrets(text) !== text.replace('://git@', '://'));
}

function withoutCredentials(url: string): string {
  return url.replace(/^([\w+.-]+:\/\/)[^/]*@/, '$1');
}

/** A URL may stand where a chart's name belongs, and so end up inside another. */
function withoutSecrets(text: string): string {
  return text.replace(/:\/\/[^/]*@/g, '://').replace(/[?#].*/s, '');
}
