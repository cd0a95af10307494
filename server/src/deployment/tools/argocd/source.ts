import { basename } from 'pathe';
import { UnreadableFile } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { isChartFolder } from '../../../helm/chart/layout';
import { textAt } from '../../../helm/chart/metadata';
import { withBudget } from '../../../helm/go/budget';
import { Failure } from '../../../helm/go/failure';
import { Stop } from '../../../helm/stop';
import type { Resource } from '../../../kube/resource';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findFolderBelow, findLocalFolder, findNamedChart } from '../chart-location';
import { findMistypedFields } from '../field-types';
import { noSuchFolder } from '../synced-folder';
import { BuildVariables } from './build-variables';
import { unavailable, type ApplicationSource, type DeclaredSource } from './declared-source';
import { listDirectory } from './directory';
import { readHelmSource } from './helm-source';
import { readKustomizeSource } from './kustomize-source';
import { applyOverrides } from './overrides';
import { locateRepository, nameChart, nameRepository, unknownSource } from './repository';
import { hasUnknown, listPossibleInputs } from './unknowns';

const TYPES = ['helm', 'kustomize', 'directory'] as const;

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
  const [url, chart, version] = ['repoURL', 'chart', 'targetRevision'].map((name) => textAt(own.source.root, name)) as [
    string,
    string,
    string,
  ];
  const isUnknown = hasUnknown(url + chart + version);
  const remote = url && !isUnknown ? nameChart(url, chart, version) : undefined;
  const location = findNamedChart(context, { at, names: [chart], version, remote });
  const problems = isUnknown && location.chart === undefined ? [unknownSource(at)] : location.problems;
  // Such a chart is all that its source holds.
  const base = location.chart ?? location.base;
  return readHelmSource(context, own, pinnedAt(own) ?? at, { ...location, base, problems });
}

function readPath(context: Context, own: ApplicationSource, at: SourceSpan): DeclaredSource {
  const { root } = own.source;
  const [url, revision] = [textAt(root, 'repoURL'), textAt(root, 'targetRevision')];
  const path = textAt(root, 'path') || '.';
  const { bases, isHere, problems, remotes } = locateRepository(context, { url, revision, at, sample: path });
  const [base] = bases;
  const namedAt = (isHere ? undefined : pinnedAt(own)) ?? at;
  const fetched = base === undefined || isHere ? undefined : findFolderBelow(context, base, path);
  const found = isHere ? findLocalFolder(context, path) : base && fetched && { folder: fetched, base };
  if (found) {
    const declared = readFolder(context, own, { ...found, at, namedAt });
    const all = { problems: [...declared.problems, ...problems], remotes: [...remotes, ...(declared.remotes ?? [])] };
    return { ...declared, ...all };
  }
  // An artifact may be a chart archive, and the `charts` setting may have a copy of a chart that is elsewhere.
  const isArtifact = url.startsWith('oci://');
  const remote = remotes.length > 0 ? nameRepository(url, revision) : undefined;
  const named = isArtifact ? { names: [basename(url)], version: revision } : { names: [path] };
  const location = findNamedChart(context, { at, ...named, remote, remotePath: path });
  const missing = isHere ? [noSuchFolder(at, path)] : base === undefined ? problems : [notInRepository(at, path)];
  const [type = location.chart === undefined ? undefined : 'helm'] = listStatedTypes(root);
  if (type !== 'helm') return { ...unavailable(...missing), remotes };
  const gaps = location.chart === undefined && !isHere ? missing : location.problems;
  const chartBase = (isArtifact ? location.chart : undefined) ?? location.base;
  return readHelmSource(context, own, namedAt, { ...location, base: chartBase, problems: gaps });
}

interface SourceFolder {
  readonly folder: string;
  /** The root of its repository. */
  readonly base: string;
  readonly at: SourceSpan;
  readonly namedAt: SourceSpan;
}

function readFolder(context: Context, written: ApplicationSource, place: SourceFolder): DeclaredSource {
  const { source, files, problems } = applyOverrides(context, written.source, place.folder, place.base);
  const declared = readByType(context, { ...written, source }, place);
  return { ...declared, problems: [...problems, ...declared.problems], referencedFiles: files };
}

function readByType(context: Context, own: ApplicationSource, place: SourceFolder): DeclaredSource {
  const { folder, base, at, namedAt } = place;
  const { root } = own.source;
  if (fieldOf(root, 'plugin')) return needsPlugin(at);
  const kustomization = kustomizationFileOf(context.files, folder);
  const isChart = isChartFolder(context.files, folder);
  const [type = kustomization ? 'kustomize' : isChart ? 'helm' : 'directory', second] = listStatedTypes(root);
  const refuse = (cause: string): DeclaredSource =>
    unavailable({ at, kind: 'out-of-reach', reason: `Argo CD renders nothing of this source, since ${cause}.` });
  if (second) return refuse(`it has both \`${type}\` and \`${second}\`. Remove one`);
  if (type === 'directory') return listDirectory(context, at, own.source, folder);
  if (type === 'kustomize') {
    if (kustomization) return readKustomizeSource(context, own, kustomization);
    return refuse('it has `kustomize`, and its folder has no kustomization. Correct the path');
  }
  if (!isChart) return refuse('it has `helm`, and its folder has no `Chart.yaml`. Correct the path');
  const mapped = findNamedChart(context, { at, names: [stringAt(root, 'path') ?? '.'] }).chart;
  return readHelmSource(context, own, namedAt, { chart: mapped ?? folder, base, problems: [] });
}

/** Argo CD drops a block in which nothing is set, such as `directory: { recurse: false }`. */
function listStatedTypes(source: YamlNode): (typeof TYPES)[number][] {
  const isSet = (node: YamlNode): boolean =>
    node.kind === 'scalar'
      ? Boolean(node.value)
      : itemsAt(node).length > 0 || pairsAt(node).some(({ name, value }) => name === 'valuesObject' || isSet(value));
  return TYPES.filter((type) => pairsAt(source).some(({ name, value }) => name === type && isSet(value)));
}

function pinnedAt({ source: { source, root } }: ApplicationSource): SourceSpan | undefined {
  const revision = fieldOf(root, 'targetRevision');
  return revision && source.originOf(revision);
}

function needsPlugin(at: SourceSpan): DeclaredSource {
  const reason = 'A plugin renders this source, and mergelint runs none. Pipe its output to `mergelint check -`.';
  return unavailable({ at, kind: 'out-of-reach', need: 'plugin', reason });
}

function notInRepository(at: SourceSpan, path: string): Problem {
  if (hasUnknown(path)) return noSuchFolder(at, path);
  const reason = `The downloaded revision has no folder ${quoted(path)}. Correct the path, or run \`mergelint fetch\` again.`;
  return { at, kind: 'out-of-reach', need: 'repository', reason };
}
