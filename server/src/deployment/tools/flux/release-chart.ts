import { join } from 'pathe';
import type { Problem } from '../../../base/problem';
import type { SourceSpan } from '../../../base/span';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { chartInRepository } from '../../../remote/source';
import { repositoryName } from '../../../remote/this-repository';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findNamedChart, type ChartLocation, type NamedChart } from '../chart-location';
import { fileValues, joinValues, NO_VALUES, type ReleaseValues } from '../release-values';
import { traceSourcePath, type SourcePath } from './generated-artifact';
import type { References } from './references';
import {
  chooseSource,
  findPinnedSource,
  isSurelyLocal,
  mayBeLocal,
  readArtifactSource,
  type NamedSource,
} from './source';

export interface ReleaseChart extends ChartLocation {
  readonly namedAt: SourceSpan;
  /** Its `valuesFiles`. */
  readonly values: ReleaseValues;
  readonly omitsDefaults: boolean;
}

interface ChartName extends NamedChart, NamedSource {
  /** Set where `valuesFiles` count from the root of the source, and not from the chart. */
  readonly isPath?: boolean;
  /** What holds only if the chart is found in this repository. */
  readonly ifLocal?: readonly Problem[];
}

/** From the release's own template of a HelmChart, or from the object that `chartRef` names. */
export async function findReleaseChart(
  context: Context,
  release: Resource,
  references: References,
): Promise<ReleaseChart> {
  const { root, source } = release;
  const reference = fieldOf(root, 'spec', 'chartRef');
  const template = fieldOf(root, 'spec', 'chart', 'spec');
  const written = fieldOf(template, 'chart') ?? fieldOf(reference, 'name');
  const at = source.originOf(written ?? fieldOf(root, 'kind') ?? root);
  if (stringAt(reference, 'kind') === 'ExternalArtifact') {
    const traced = await traceSourcePath(references, release, reference, '.');
    return locate(context, release, undefined, readChartFolder(context, at, traced), stringAt(written));
  }
  if (!reference && !written) {
    const reason =
      'This release names no chart. If it is meant as a patch, no kustomization uses it: list it in one, or delete it.';
    return locate(context, release, undefined, { at, names: [], problem: { at, kind: 'out-of-reach', reason } });
  }
  const referenced = reference ? await references.findSources(release, reference) : [];
  const helmChart = referenced.find(({ kind }) => kind === 'HelmChart');
  const [holder, spec] = helmChart ? [helmChart, fieldOf(helmChart.root, 'spec')] : [release, template];
  const sources = spec ? await references.findSources(holder, fieldOf(spec, 'sourceRef')) : [];
  const own = spec ? readHelmChart(context, at, holder, spec, sources) : readOciChart(at, referenced);
  return locate(context, holder, spec, own, stringAt(written));
}

function locate(
  context: Context,
  holder: Resource,
  spec: YamlNode | undefined,
  own: ChartName,
  written = '',
): ReleaseChart {
  const named = { ...own, names: [...new Set([...own.names, written])] };
  const location = findNamedChart(context, named);
  const isMissing = location.chart === undefined;
  const isLocal = !isMissing && !location.remotes;
  return {
    ...location,
    ...chartFileValues(context, holder, spec, named, location),
    namedAt: (location.remotes && named.pinnedAt) ?? named.at,
    problems:
      isMissing && named.problem ? [named.problem] : [...location.problems, ...(isLocal ? (named.ifLocal ?? []) : [])],
  };
}

function readOciChart(at: SourceSpan, sources: readonly Resource[]): ChartName {
  const spec = fieldOf(sources[0]?.root, 'spec');
  const url = stringAt(spec, 'url');
  // An OCI tag cannot hold a plus sign.
  const version = textAt(spec, 'ref', 'semver') || textAt(spec, 'ref', 'tag').replace('_', '+');
  const hasOnlyDigest = !version && fieldOf(spec, 'ref', 'digest') !== undefined;
  const names = url ? [repositoryName(url)] : [];
  return { at, names, version, hasOnlyDigest, ...chooseSource(at, sources, readArtifactSource) };
}

function readHelmChart(
  context: Context,
  at: SourceSpan,
  holder: Resource,
  spec: YamlNode,
  sources: readonly Resource[],
): ChartName {
  const chart = stringAt(spec, 'chart') ?? '';
  const reference = fieldOf(spec, 'sourceRef');
  if (['GitRepository', 'Bucket'].includes(stringAt(reference, 'kind') ?? '')) {
    return readChartFolder(context, at, { reference, sources, path: chart });
  }
  const [version, pinned] = [textAt(spec, 'version'), fieldOf(spec, 'version')];
  const source = chooseSource(at, sources, ({ root }) => {
    const url = stringAt(root, 'spec', 'url');
    return url ? { remote: chartInRepository(url, chart, version === '*' ? '' : version) } : {};
  });
  return { at, names: [chart], version, ...source, pinnedAt: pinned && holder.source.originOf(pinned) };
}

function readChartFolder(context: Context, at: SourceSpan, { reference, sources, path }: SourcePath): ChartName {
  return {
    at,
    names: path === '.' ? [] : [path],
    isPath: true,
    ...(mayBeLocal(context, reference, sources) && { localPath: path, ifLocal: findPinnedSource(at, sources) }),
    ...(!isSurelyLocal(context, reference, sources) && chooseSource(at, sources, readArtifactSource)),
    remotePath: path,
  };
}

/** Flux makes a chart's defaults of the `valuesFiles` alone, so `values.yaml` counts only if it is among them. */
function chartFileValues(
  context: Context,
  holder: Resource,
  spec: YamlNode | undefined,
  { isPath, localPath }: ChartName,
  { chart, base, remotes }: ChartLocation,
): Pick<ReleaseChart, 'values' | 'omitsDefaults'> {
  const isInSource = isPath && (remotes ? chart !== undefined : localPath !== undefined);
  const folder = isInSource ? base : chart;
  if (folder === undefined) return { values: NO_VALUES, omitsDefaults: false };
  const isOptional = scalarAt(spec, 'ignoreMissingValuesFiles') === true;
  const listed = [fieldOf(spec, 'valuesFile') ?? [], itemsAt(spec, 'valuesFiles')].flat().map((node) => ({
    node,
    file: join(folder, stringAt(node) ?? ''),
    root: remotes ? folder : base,
    isOptional,
  }));
  const startsWithDefaults = chart !== undefined && listed[0]?.file === join(chart, 'values.yaml');
  const values = joinValues(listed.slice(startsWithDefaults ? 1 : 0).map((file) => fileValues(context, holder, file)));
  // Where a file is not here, the defaults are the best guess at what it holds.
  return { values, omitsDefaults: !startsWithDefaults && values.layers.length > 0 && values.problems.length === 0 };
}
