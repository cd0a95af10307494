import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { sourceKey, type GitRevision, type OciArtifact, type RemoteSource } from '../../../remote/source';
import { hasRemotes, isThisRepository } from '../../../remote/this-repository';
import { fieldOf, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { workingTreeFor } from '../synced-folder';

/** What the objects that a reference may mean say about where their content is. */
export interface NamedSource {
  readonly remote?: RemoteSource;
  /** The version, tag, branch or digest. */
  readonly pinnedAt?: SourceSpan;
  /** Why `remote` cannot be told. */
  readonly problem?: Problem;
}

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

/** The fields of `ref` with what they mean, the strongest first. */
const OCI_REFERENCES = { digest: 'digest', semver: 'range', tag: 'tag' } as const;
const GIT_REFERENCES = { commit: 'commit', name: 'name', semver: 'range', tag: 'tag', branch: 'branch' } as const;

/** A GitRepository or an OCIRepository. */
export function readArtifactSource({ kind, root, source }: Resource): NamedSource {
  const spec = fieldOf(root, 'spec');
  const url = stringAt(spec, 'url');
  if (!url || !['GitRepository', 'OCIRepository'].includes(kind)) return {};
  const ref = fieldOf(spec, 'ref');
  const fields = Object.keys(kind === 'GitRepository' ? GIT_REFERENCES : OCI_REFERENCES);
  const field = fields.find((name) => textAt(ref, name));
  const pinned = field === undefined ? undefined : fieldOf(ref, field);
  const remote = kind === 'GitRepository' ? gitRevision(url, ref, field) : ociArtifact(url, spec, field);
  return { remote, pinnedAt: pinned && source.originOf(pinned) };
}

function gitRevision(url: string, ref: YamlNode | undefined, field = ''): GitRevision {
  const kind = GIT_REFERENCES[field as keyof typeof GIT_REFERENCES] ?? 'branch';
  return { kind: 'git', url, reference: { kind, value: textAt(ref, field) || 'master' } };
}

function ociArtifact(url: string, spec: YamlNode | undefined, field = ''): OciArtifact {
  const kind = OCI_REFERENCES[field as keyof typeof OCI_REFERENCES] ?? 'tag';
  const tagFilter = kind === 'range' ? stringAt(spec, 'ref', 'semverFilter') : undefined;
  const mediaType = stringAt(spec, 'layerSelector', 'mediaType');
  return {
    kind: 'oci',
    url,
    reference: { kind, value: textAt(spec, 'ref', field) || 'latest' },
    tagFilter,
    // That is the default, and one download then serves both ways to say it.
    mediaType: mediaType === CHART_LAYER ? undefined : mediaType,
  };
}

/** What all the candidates for a source agree on. `at` is where it is used. */
export function chooseSource(
  at: SourceSpan,
  candidates: readonly Resource[],
  read: (source: Resource) => NamedSource,
): NamedSource {
  const named = candidates.map(read);
  const [[first = {}], [object]] = [named, candidates];
  if (!object) return {};
  const keys = new Set(named.map(({ remote }) => remote && sourceKey(remote)));
  const label = `${object.kind} ${quoted(object.name)}`;
  if (keys.size > 1) {
    const reason = `The repository has several of ${label}, which differ. Deploy one in the same cluster as this.`;
    return { problem: { at, kind: 'out-of-reach', need: 'repository', reason } };
  }
  if ([...keys].join().includes('${')) {
    const reason = `What to take from ${label} depends on a variable that is not known. Set it in a ConfigMap.`;
    return { problem: { at, kind: 'out-of-reach', need: 'substitution', reason } };
  }
  return first;
}

/** Where the source is not declared, a path that exists here is taken to be meant. */
export function mayBeLocal(
  { files, root }: Context,
  reference: YamlNode | undefined,
  sources: readonly Resource[],
): boolean {
  // Another controller puts that together, so its paths are not those of any repository.
  if (stringAt(reference, 'kind') === 'ExternalArtifact') return false;
  return (
    sources.length === 0 ||
    sources.some(
      (source) => source.kind !== 'Bucket' && isThisRepository(files, root, stringAt(source.root, 'spec', 'url')),
    )
  );
}

/** For a path that is not here: whether that is a mistake, or a sign that the source is another repository. */
export function isSurelyLocal(
  context: Context,
  reference: YamlNode | undefined,
  sources: readonly Resource[],
): boolean {
  const isKnown = stringAt(reference, 'name') === 'flux-system' || hasRemotes(context.files, context.root);
  return mayBeLocal(context, reference, sources) && (isKnown || sources.length === 0);
}

/** The note for a source of this repository that stays at a tag or a commit. */
export function findPinnedSource(at: SourceSpan, sources: readonly Resource[]): Problem[] {
  const references = sources.flatMap(({ kind, root }) =>
    kind === 'GitRepository' ? (fieldOf(root, 'spec', 'ref') ?? []) : [],
  );
  const [revision] = references.flatMap((reference) =>
    ['commit', 'semver', 'tag'].flatMap((name) => textAt(reference, name) || []),
  );
  return revision === undefined ? [] : [workingTreeFor(at, revision)];
}
