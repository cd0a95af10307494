import { join, resolve } from 'pathe';
import { filesBelow } from '../../../base/files';
import { isInside } from '../../../base/paths';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { startOfFile, type SourceSpan } from '../../../base/span';
import { isChartArchive, isChartFolder } from '../../../helm/chart/layout';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { fitsVersion } from '../../../remote/locate-chart';
import type { RemoteSource } from '../../../remote/source';
import { fieldOf, itemsAt, stringAt } from '../../../syntax/yaml/tree';
import { textAt } from '../../../helm/chart/metadata';
import { textOf, type Context } from '../../context';
import { NO_MANIFESTS, type ManifestsSource } from '../../deployment';
import { findNamedChart, otherVersion, type ChartLocation } from '../chart-location';
import { asRemoteChart, shortChartName } from '../remote-chart';
import { itemsIn } from '../value-fields';
import type { Release } from './release';
import { flagIn, isInRepository, isRemotePath, placeIn, writtenText } from './scope';

/** A release's chart as its helmfile names it. It is plain data. */
export interface ChartReference {
  readonly at: SourceSpan;
  readonly helmfile: string;
  readonly chart: string;
  readonly version: string;
  /** The URL of the entry of `repositories` that it starts with. */
  readonly repository?: string;
  readonly lockFile: string;
}

/** Undefined where a part of it is not known. */
export function readChartReference({ scope, fields, state }: Release): ChartReference | undefined {
  const chart = writtenText(fields, 'chart') || writtenText(fields, 'directory');
  const version = writtenText(fields, 'version');
  const entry = itemsIn(state, 'repositories').findLast((each) => chart.startsWith(`${writtenText(each, 'name')}/`));
  const url = writtenText(entry, 'url');
  const path = resolve(scope.file, '..', chart);
  const isLocal = !entry && isInRepository(scope.context, path) && scope.context.files.kind(path) !== undefined;
  const [hidden] = scope.unknowns.findIn(chart + url + (isLocal ? '' : version));
  if (hidden) {
    const reason =
      'The chart was not rendered, since its name, repository or version depends on this value, which is not known ' +
      'here. Write it out, or give it a default.';
    scope.problems.unshift({ at: hidden.gap.at, kind: 'out-of-reach', need: 'chart', reason });
    return undefined;
  }
  const scheme = flagIn(entry, 'oci') && !url.includes('://') ? 'oci://' : '';
  const lock = writtenText(state, 'lockFilePath') || scope.file.replace(/\.ya?ml(\.gotmpl)?$|\.gotmpl$|$/, '.lock');
  return {
    at: placeIn(scope, (entry && fields.get('version')) ?? fields.get('chart') ?? fields),
    helmfile: scope.file,
    chart,
    version,
    repository: entry ? scheme + url : undefined,
    lockFile: resolve(scope.file, '..', lock),
  };
}

export type FoundChart = Omit<ChartLocation, 'base'> & {
  /** Set for a kustomization or a folder of manifests, of which helmfile makes a chart. */
  readonly manifests?: ManifestsSource;
  readonly files?: readonly string[];
};

/** Throws `BadSettings`. */
export function findChart(context: Context, reference: ChartReference): FoundChart {
  const { at, chart, repository } = reference;
  const failed = (reason: string): FoundChart => ({
    chart: undefined,
    problems: [{ at, kind: 'out-of-reach', need: 'chart', reason }],
  });
  if (chart === '') return failed('This release names no chart. Give it a `chart`.');
  const path = resolve(reference.helmfile, '..', chart);
  const isPath = !isRemotePath(chart) && isInRepository(context, path);
  const local = isPath ? findLocalChart(context, path) : undefined;
  if (local && (local.chart || repository === undefined)) return local;
  const version = findLockedVersion(context, reference) ?? (reference.version || undefined);
  const { remote, remotePath } = findRemote({ ...reference, version: version ?? '' });
  const names = [shortChartName(remotePath ?? chart), chart];
  const isInUnknownRepository = !remote && /^\w[\w.-]*\/[\w.-]+$/.test(chart);
  const isPinned = remote !== undefined || isInUnknownRepository;
  const named = findNamedChart(context, { at, names, version: isPinned ? version : undefined, remote, remotePath });
  const files = version !== undefined && version !== reference.version ? [reference.lockFile] : [];
  if (named.chart !== undefined || remote) return { ...named, files };
  if (isInUnknownRepository) return findNamesake(context, reference) ?? named;
  return failed(
    `This repository has no chart at ${quoted(isRemotePath(chart) ? names[0]! : chart)}. Correct the path.`,
  );
}

function findLocalChart(context: Context, path: string): FoundChart | undefined {
  const { files } = context;
  if (isChartFolder(files, path) || (isChartArchive(path) && files.kind(path) === 'file'))
    return { chart: path, problems: [] };
  if (files.kind(path) !== 'folder') return undefined;
  const kustomization = kustomizationFileOf(files, path);
  if (kustomization)
    return { chart: undefined, problems: [], manifests: { ...NO_MANIFESTS, kustomizations: [kustomization] } };
  const all = filesBelow(files, path).filter(
    (file) => isInRepository(context, file) && !isInside(join(path, '.git'), file),
  );
  const reason =
    'This template was not rendered: mergelint reads only the plain files of a folder that is not a chart. To check it, ' +
    'pipe `helmfile template` to `mergelint check -`.';
  const problems = all
    .filter((file) => file.endsWith('.gotmpl'))
    .map((file): Problem => ({ at: startOfFile(file), kind: 'out-of-reach', need: 'transform', reason }));
  const manifests = { ...NO_MANIFESTS, files: all.filter((file) => /\.ya?ml$/.test(file)) };
  return manifests.files.length + problems.length > 0 ? { chart: undefined, problems, manifests } : undefined;
}

function findRemote({ chart, repository, version }: ChartReference): { remote?: RemoteSource; remotePath?: string } {
  const [, url, remotePath, query = ''] = /^git::(\w+:\/\/(?:[^/]*@)?[^@?]+)@([^?]*)(?:\?(.*))?$/.exec(chart) ?? [];
  if (url !== undefined) {
    const value = new URLSearchParams(query).get('ref') ?? '';
    return { remote: { kind: 'git', url, reference: { kind: 'any', value } }, remotePath };
  }
  const name = repository === undefined ? chart : chart.slice(chart.indexOf('/') + 1);
  return { remote: asRemoteChart({ chart: name, repository, version: version || undefined }) };
}

/** `helmfile deps` writes down what each range meant. */
function findLockedVersion(
  context: Context,
  { chart, repository, version, lockFile }: ChartReference,
): string | undefined {
  if (repository === undefined || !isInRepository(context, lockFile)) return undefined;
  const [first] = context.documents.parseStream(textOf(context, lockFile));
  return itemsAt(first?.document.root, 'dependencies')
    .filter((entry) => stringAt(entry, 'name') === chart.slice(chart.indexOf('/') + 1))
    .map((entry) => textAt(fieldOf(entry, 'version')))
    .find((locked) => fitsVersion(locked, version || '*'));
}

/** A repository that only the user's own Helm knows often serves the charts that are kept beside the helmfile. */
function findNamesake(context: Context, { at, chart, version, helmfile }: ChartReference): FoundChart | undefined {
  const [alias = '', name = ''] = chart.split('/');
  const folder = context.inventory.findChart(context, name, helmfile);
  if (folder === undefined) return undefined;
  const mismatch = otherVersion(context, folder, version, at);
  if (mismatch) return { chart: undefined, problems: [mismatch] };
  const reason =
    `No helmfile says where ${quoted(alias)} is, so this repository's chart ${quoted(name)} stood in. If that is the one, ` +
    'name it under `charts` in `.mergelint.yaml`.';
  return { chart: folder, problems: [{ at, kind: 'assumed', need: 'chart', reason }] };
}
