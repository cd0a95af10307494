import { basename } from 'pathe';
import { UnreadableFile } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { holdsUnknown } from '../../../base/unknown';
import { textAt } from '../../../helm/chart/metadata';
import { withBudget } from '../../../helm/go/budget';
import { Failure } from '../../../helm/go/failure';
import { Stop } from '../../../helm/stop';
import type { Resource } from '../../../kube/resource';
import { fieldOf } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findFolderBelow, findNamedChart } from '../chart-location';
import { findMistypedFields } from '../field-types';
import { noSuchFolder } from '../synced-folder';
import { BuildVariables } from './build-variables';
import { unavailable, type ApplicationSource, type DeclaredSource } from './declared-source';
import { listStatedTypes, needsPlugin, readFolder } from './folder-source';
import { readHelmSource } from './helm-source';
import { locateRepository, nameChart, unknownSource, type RepositoryLocation } from './repository';
import { listPossibleInputs } from './possible-inputs';

/** One source of an Application, as a chart, a kustomization or a folder of files. */
export function readSource(context: Context, application: Resource, source: Resource): DeclaredSource {
  const { root } = source;
  const at = source.source.originOf(fieldOf(root, 'chart') ?? fieldOf(root, 'path') ?? root);
  const [mistyped] = findMistypedFields(source, root, { path: 'scalar', chart: 'scalar', repoURL: 'scalar' });
  if (mistyped) return unavailable(mistyped);
  if (fieldOf(root, 'plugin')) return needsPlugin(at);
  const variables = new BuildVariables(application, root);
  const read = textAt(root, 'chart') ? readPackagedChart : readPath;
  try {
    const declared = withBudget(() => read(context, { application, source, variables }, at));
    const problems = [...declared.problems, ...variables.problems];
    const isHiding = problems.some(({ need }) => need === 'substitution');
    const possibleInputs = isHiding ? listPossibleInputs(root) : undefined;
    return { ...declared, problems, unknowns: variables.unknowns, possibleInputs };
  } catch (error) {
    if (error instanceof UnreadableFile || error instanceof Stop) return unavailable(error.problem);
    if (!(error instanceof Failure)) throw error;
    return unavailable({ at, kind: 'broken', reason: `This source was not read, since ${error.message}.` });
  }
}

function readPackagedChart(context: Context, own: ApplicationSource, at: SourceSpan): DeclaredSource {
  const { root } = own.source;
  const [url, chart, version] = [textAt(root, 'repoURL'), textAt(root, 'chart'), textAt(root, 'targetRevision')];
  const isUnknown = holdsUnknown(url + chart + version);
  // A URL in the place of a name may hold a password, which the name of a source would show.
  const remote = url && !isUnknown && !chart.includes(':') ? nameChart(url, chart, version) : undefined;
  const location = findNamedChart(context, { at, names: [chart], version, remote });
  const problems = isUnknown && location.chart === undefined ? [unknownSource(at)] : location.problems;
  // Such a chart is all that its source holds.
  const base = location.chart ?? location.base;
  return readHelmSource(context, own, (location.remotes && pinnedAt(own)) ?? at, { ...location, base, problems });
}

function readPath(context: Context, own: ApplicationSource, at: SourceSpan): DeclaredSource {
  const { root } = own.source;
  const [url, revision, path] = [textAt(root, 'repoURL'), textAt(root, 'targetRevision'), textAt(root, 'path') || '.'];
  const repository = locateRepository(context, { url, revision, at, sample: path });
  const { isHere, problems, remotes } = repository;
  const namedAt = (isHere ? undefined : pinnedAt(own)) ?? at;
  const [found] = repository.bases.flatMap((base) => {
    const folder = findFolderBelow(context, base, path);
    return folder === undefined ? [] : { folder, base };
  });
  if (found) {
    const read = readFolder(context, own, { ...found, at, namedAt });
    return { ...read, problems: [...read.problems, ...problems], remotes: [...remotes, ...(read.remotes ?? [])] };
  }
  // An artifact may be a chart archive, and the `charts` setting may have a copy of a chart that is elsewhere.
  const isArtifact = url.startsWith('oci://');
  const named = isArtifact ? { names: [basename(url)], version: revision } : { names: [path] };
  const location = findNamedChart(context, { at, ...named, remote: remotes[0]?.source, remotePath: path });
  const missing = repository.bases.length === 0 ? problems : [missingFolder(at, path, repository)];
  const [type = location.chart && 'helm'] = listStatedTypes(root);
  if (type !== 'helm') return { ...unavailable(...missing), remotes };
  const isUnknown = holdsUnknown(url + revision + path);
  const gaps = location.chart === undefined && (remotes.length > 0 || isUnknown) ? missing : location.problems;
  const base = (isArtifact ? location.chart : undefined) ?? location.base;
  return readHelmSource(context, own, location.remotes ? namedAt : at, { ...location, base, problems: gaps });
}

function pinnedAt({ source: { source, root } }: ApplicationSource): SourceSpan | undefined {
  const revision = fieldOf(root, 'targetRevision');
  return revision && source.originOf(revision);
}

function missingFolder(at: SourceSpan, path: string, { isHere }: RepositoryLocation): Problem {
  if (isHere || holdsUnknown(path)) return noSuchFolder(at, path);
  const reason = `The downloaded revision has no folder ${quoted(path)}. Correct the path, or run \`mergelint fetch\` again.`;
  return { at, kind: 'out-of-reach', need: 'repository', reason };
}
