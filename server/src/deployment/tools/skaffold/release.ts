import { resolve } from 'pathe';
import { resolvesInside } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { isChartArchive, isChartFolder } from '../../../helm/chart/layout';
import { fieldOf, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findNamedChart, type ChartLocation } from '../chart-location';
import { findMistypedFields } from '../field-types';
import { asRemoteChart, shortChartName } from '../remote-chart';
import { helmName } from '../release-values';
import { globForPlaceholders } from '../synced-folder';
import {
  FIELDS,
  isTemplated,
  kubectlDeploy,
  listItems,
  outOfReach,
  TEMPLATED_PATH,
  type Pipeline,
  type PipelinePart,
} from './pipeline';
import { readValues } from './values';

const FIELD_TYPES = {
  valuesFiles: 'sequence',
  overrides: 'mapping',
  setValues: 'mapping',
  setValueTemplates: 'mapping',
  setFiles: 'mapping',
} as const;

/** Throws `BadSettings`. */
export function declareReleases(context: Context, pipeline: Pipeline): PipelinePart[] {
  const { root, source } = pipeline;
  // With no Helm deployer, what `helm template` prints goes to kubectl.
  const deploy = fieldOf(root, 'deploy', 'helm') ? { tool: 'helm' as const } : kubectlDeploy(pipeline);
  return listItems(root, FIELDS.releases).map((release) => {
    const [name, namespace] = [textAt(pipeline, release, 'name'), textAt(pipeline, release, 'namespace')];
    const { chart, namedAt, problems, remotes } = locateChart(context, pipeline, release);
    const values = readValues(context, pipeline, release);
    const templatedPaths = listItems(release, ['chartPath', 'valuesFiles'])
      .flatMap((node) => stringAt(node) ?? [])
      .filter(isTemplated);
    return {
      name: name ?? 'release',
      localId: ['helm', namespace ?? [], name ?? []].flat().join('/'),
      declaredAt: source.originOf(fieldOf(release, 'name') ?? release),
      source: {
        kind: 'chart',
        chart,
        namedAt,
        values: values.layers,
        release: { release: helmName(name), namespace: helmName(namespace) },
      },
      deploy,
      problems: [
        ...problems,
        ...findMistypedFields(pipeline, release, FIELD_TYPES),
        ...values.problems,
        ...findTemplatedNames(pipeline, release),
        ...findUnappliedFlags(pipeline),
      ],
      remotes,
      unknowns: values.unknowns,
      possibleInputs: templatedPaths.length > 0 ? templatedPaths.map(globForPlaceholders) : undefined,
    };
  });
}

/** A number counts as it is written, so that version `1.10` stays that. */
function textAt({ source }: Pipeline, release: YamlNode, field: string): string | undefined {
  const node = fieldOf(release, field);
  const { start, end } = node?.aliasOf ?? node ?? release;
  return (typeof scalarAt(node) === 'number' ? source.document.text.slice(start, end) : stringAt(node)) || undefined;
}

function locateChart(
  context: Context,
  pipeline: Pipeline,
  release: YamlNode,
): Omit<ChartLocation, 'base'> & { readonly namedAt: SourceSpan } {
  const { files, root } = context;
  const node = fieldOf(release, 'chartPath') ?? fieldOf(release, 'remoteChart') ?? release;
  const chart = stringAt(node) ?? '';
  const [repository, version] = [textAt(pipeline, release, 'repo'), textAt(pipeline, release, 'version')];
  const isRemote = node === fieldOf(release, 'remoteChart') || scalarAt(release, 'remote') === true;
  const namedAt = pipeline.source.originOf((isRemote ? fieldOf(release, 'version') : undefined) ?? node);
  const failed = (reason: string): ReturnType<typeof locateChart> => ({
    chart: undefined,
    namedAt,
    problems: [{ at: namedAt, kind: 'out-of-reach', need: 'chart', reason }],
  });
  if (chart === '') return failed('This release names no chart. Give it a `chartPath` or a `remoteChart`.');
  if (isTemplated(isRemote ? [chart, repository, version].join() : chart)) return failed(TEMPLATED_PATH);
  const path = resolve(pipeline.folder, chart);
  const isHere = isChartFolder(files, path) || (isChartArchive(path) && files.kind(path) === 'file');
  if (isHere && resolvesInside(files, root, path) && !(isRemote && repository))
    return { chart: path, namedAt, problems: [] };
  if (!isRemote) return failed(`This repository has no chart at ${quoted(chart)}. Correct the path.`);
  const remote = asRemoteChart({ chart, repository, version });
  return {
    ...findNamedChart(context, { at: namedAt, names: [shortChartName(chart), chart], version, remote }),
    namedAt,
  };
}

function findTemplatedNames(pipeline: Pipeline, release: YamlNode): Problem[] {
  const reason =
    "mergelint reads no environment variables, so Helm's default took the place of this name. If no list entry depends " +
    'on it, silence this line.';
  return listItems(release, ['name', 'namespace'])
    .filter((node) => isTemplated(stringAt(node) ?? ''))
    .map((node) => outOfReach(pipeline, node, reason, 'values'));
}

function findUnappliedFlags(pipeline: Pipeline): Problem[] {
  const lists = ['manifests', 'deploy'].flatMap((section) =>
    ['global', 'install', 'upgrade', 'template'].map((command) => `${section}.helm.flags.${command}`),
  );
  const reason = "This flag changes what Helm renders, and was not applied. Give values in the release's own fields.";
  return listItems(pipeline.root, lists)
    .filter((flag) => /^(-f|--values|--set|--post-renderer)/.test(stringAt(flag) ?? ''))
    .map((flag) => outOfReach(pipeline, flag, reason, 'values'));
}
