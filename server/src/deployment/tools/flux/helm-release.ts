import { join } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { repositoryName } from '../../../remote/this-repository';
import { fieldOf, itemsAt, pairOf, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration, DeclaredDeploy } from '../../deployment';
import { findNamedChart, type ChartLocation, type NamedChart } from '../chart-location';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import {
  fileValues,
  helmName,
  joinValues,
  mappingValues,
  NO_VALUES,
  notApplied,
  setValue,
  stringValues,
  type ReleaseValues,
} from '../release-values';
import { findPinnedSource, findReferenced, isLocalSource } from './references';

const FIELD_TYPES = {
  values: 'mapping',
  valuesFrom: 'sequence',
  postRenderers: 'sequence',
  'chart.spec.valuesFiles': 'sequence',
} as const;

export function declareHelmRelease(context: Context, resource: Resource, siblings: readonly Resource[]): Declaration {
  const spec = fieldOf(resource.root, 'spec');
  const { pinned = [], ...named } = readChartName(context, resource, siblings);
  const location = findNamedChart(context, named);
  const target = stringAt(spec, 'targetNamespace');
  const release = {
    release: helmName(stringAt(spec, 'releaseName') ?? (target ? `${target}-${resource.name}` : resource.name)),
    namespace: helmName(target ?? resource.namespace),
  };
  const references = itemsAt(spec, 'valuesFrom');
  const hasTarget = (reference: YamlNode): boolean => Boolean(stringAt(reference, 'targetPath'));
  const referenced = (reference: YamlNode): ReleaseValues => referencedValues(context, resource, siblings, reference);
  const { omitsDefaults, ...files } = chartFileValues(context, resource, named, location);
  const { layers, problems } = joinValues([
    files,
    ...references.filter((reference) => !hasTarget(reference)).map(referenced),
    mappingValues(resource.source, fieldOf(spec, 'values')),
    // One scalar can change what a chart renders, but it cannot repeat an entry by itself.
    ...(location.chart === undefined ? [] : references.filter(hasTarget).map(referenced)),
  ]);
  const renderers = pairOf(spec, 'postRenderers');
  const isPatched = renderers && itemsAt(renderers.value).length > 0;
  return {
    ...declaredBy(resource),
    tool: 'flux',
    source: { kind: 'chart', chart: location.chart, namedAt: named.at, values: layers, omitsDefaults, release },
    transforms: isPatched ? [{ kind: 'patches', at: resource.source.originOf(renderers.key) }] : [],
    deploy: readDeploy(spec),
    problems: [
      ...location.problems,
      ...findMistypedFields(resource, spec, FIELD_TYPES),
      ...problems,
      ...(location.chart ? pinned : []),
    ],
  };
}

/** From the release's own template of a HelmChart, or from the object that `chartRef` names. */
function readChartName(
  context: Context,
  resource: Resource,
  siblings: readonly Resource[],
): NamedChart & { pinned?: Problem[] } {
  const { root } = resource;
  const reference = fieldOf(root, 'spec', 'chartRef');
  const written = fieldOf(root, 'spec', 'chart', 'spec', 'chart') ?? fieldOf(reference, 'name');
  const at = resource.source.originOf(written ?? fieldOf(root, 'kind') ?? root);
  const [referenced] = reference ? findReferenced(context, resource, siblings, reference) : [];
  const spec = referenced ? fieldOf(referenced.root, 'spec') : fieldOf(root, 'spec', 'chart', 'spec');
  const url = stringAt(spec, 'url');
  const names = [...new Set([url ? repositoryName(url) : stringAt(spec, 'chart'), stringAt(written)])].filter(
    (name) => name !== undefined,
  );
  const source = fieldOf(spec, 'sourceRef');
  if (!['GitRepository', 'Bucket'].includes(stringAt(source, 'kind') ?? '')) {
    // An OCI tag cannot hold a plus sign.
    const version =
      textAt(spec, 'version') || textAt(spec, 'ref', 'semver') || textAt(spec, 'ref', 'tag').replace('_', '+');
    return { at, names, version, hasOnlyDigest: !version && fieldOf(spec, 'ref', 'digest') !== undefined };
  }
  const sources = findReferenced(context, referenced ?? resource, siblings, source);
  return isLocalSource(context, source, sources)
    ? { at, names, localPath: names[0], pinned: findPinnedSource(at, sources) }
    : { at, names };
}

/** Flux makes a chart's defaults of the `valuesFiles` alone, so `values.yaml` counts only if it is among them. */
function chartFileValues(
  context: Context,
  resource: Resource,
  { localPath }: NamedChart,
  { chart, base }: ChartLocation,
): ReleaseValues & { omitsDefaults: boolean } {
  const template = fieldOf(resource.root, 'spec', 'chart', 'spec');
  const folder = localPath === undefined ? chart : base;
  if (folder === undefined) return { ...NO_VALUES, omitsDefaults: false };
  const isOptional = scalarAt(template, 'ignoreMissingValuesFiles') === true;
  const listed = [fieldOf(template, 'valuesFile') ?? [], itemsAt(template, 'valuesFiles')].flat().map((node) => ({
    node,
    file: join(folder, stringAt(node) ?? ''),
    root: base,
    isOptional,
  }));
  const startsWithDefaults = chart !== undefined && listed[0]?.file === join(chart, 'values.yaml');
  const found = joinValues(listed.slice(startsWithDefaults ? 1 : 0).map((file) => fileValues(context, resource, file)));
  // Where a file is not here, the defaults are the best guess at what it holds.
  return { ...found, omitsDefaults: !startsWithDefaults && found.layers.length > 0 && found.problems.length === 0 };
}

/** Unless `upgrade` states a method, an upgrade keeps that of the last release, which no file shows. */
function readDeploy(spec: YamlNode | undefined): DeclaredDeploy {
  const methodOf = (setting: unknown): DeclaredDeploy['method'] => {
    if (setting === true || setting === 'enabled') return 'server-side';
    return setting === false || setting === 'disabled' ? 'client-side' : undefined;
  };
  return {
    tool: 'flux-helm',
    method: methodOf(scalarAt(spec, 'upgrade', 'serverSideApply')),
    installMethod: methodOf(scalarAt(spec, 'install', 'serverSideApply')),
    isForced: scalarAt(spec, 'upgrade', 'force') === true,
  };
}

function referencedValues(
  context: Context,
  resource: Resource,
  siblings: readonly Resource[],
  reference: YamlNode,
): ReleaseValues {
  const name = stringAt(reference, 'name') ?? '';
  const key = stringAt(reference, 'valuesKey') ?? 'values.yaml';
  const at = fieldOf(reference, 'name') ?? reference;
  const skipped = (kind: string, cause: string): ReleaseValues =>
    notApplied(resource, at, `The values in ${kind} ${quoted(name)} were not applied: ${cause}.`);
  if (stringAt(reference, 'kind') === 'Secret') {
    return skipped('Secret', 'mergelint reads no Secrets. If they hold no list entries, silence this line');
  }
  const found = findReferenced(context, resource, siblings, reference);
  const [configMap] = found;
  if (!(configMap && siblings.includes(configMap)) && context.inventory.findKustomizationNaming(context, name)) {
    return skipped('ConfigMap', 'another overlay generates or patches it. Deploy it together with this release');
  }
  if (!configMap) {
    const isOptional = scalarAt(reference, 'optional') === true;
    return isOptional ? NO_VALUES : skipped('ConfigMap', 'it is not in this repository. Add it, or silence this line');
  }
  if (new Set(found.map(({ root }) => stringAt(root, 'data', key))).size > 1) {
    return skipped('ConfigMap', 'the repository has several of that name. Deploy it together with this release');
  }
  const data = fieldOf(configMap.root, 'data', key);
  if (data?.kind !== 'scalar') return skipped('ConfigMap', `it has no key ${quoted(key)}. Correct \`valuesKey\``);
  const path = stringAt(reference, 'targetPath');
  if (!path) return stringValues(context, configMap.source, data);
  const text = String(data.value ?? '');
  const unquoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  return setValue(path, unquoted ?? text, unquoted !== undefined, configMap.source.originOf(data));
}
