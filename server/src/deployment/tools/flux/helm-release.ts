import { join } from 'pathe';
import type { DeployMethod } from '../../../kube/deploy';
import { groupOf, type Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairOf, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { quoted } from '../../../base/quote';
import type { GitOpsContext, GitOpsRelease, ReleaseValues } from '../release';
import {
  fileValues,
  helmName,
  inlineValues,
  joinValues,
  NO_VALUES,
  notApplied,
  setValue,
  stringValues,
} from '../values';

export function fluxReleases(context: GitOpsContext, resource: Resource): GitOpsRelease[] {
  if (resource.kind !== 'HelmRelease' || groupOf(resource.apiVersion) !== 'helm.toolkit.fluxcd.io') return [];
  const spec = fieldOf(resource.root, 'spec');
  const template = fieldOf(spec, 'chart', 'spec');
  const chart = fieldOf(template, 'chart') ?? fieldOf(spec, 'chartRef', 'name');
  const isPath = ['GitRepository', 'Bucket'].includes(stringAt(template, 'sourceRef', 'kind') ?? '');
  const target = stringAt(spec, 'targetNamespace');
  const method = methodOf(spec);
  const values = (chartFolder: string | undefined, root: string): ReleaseValues => {
    const references = itemsAt(spec, 'valuesFrom');
    const hasTarget = (reference: YamlNode): boolean => Boolean(stringAt(reference, 'targetPath'));
    // One scalar can change what a chart renders, but it cannot repeat an entry by itself.
    const single = chartFolder === undefined ? [] : references.filter(hasTarget);
    const renderers = pairOf(spec, 'postRenderers');
    const files = chartFileValues(context, resource, { chartFolder, root, isPath });
    const joined = joinValues([
      files,
      ...references.filter((item) => !hasTarget(item)).map((item) => referencedValues(context, resource, item)),
      inlineValues(resource.source, fieldOf(spec, 'values')),
      ...single.map((item) => referencedValues(context, resource, item)),
      renderers && itemsAt(renderers.value).length > 0
        ? notApplied(resource, renderers.key, 'The release was checked without its `postRenderers`.')
        : NO_VALUES,
    ]);
    return { ...joined, omitsDefaults: files.omitsDefaults };
  };
  return [
    {
      resource,
      at: resource.source.originOf(chart ?? fieldOf(resource.root, 'kind') ?? resource.root),
      chart: isPath ? { path: stringAt(chart) } : { name: stringAt(chart) },
      release: helmName(stringAt(spec, 'releaseName') ?? (target ? `${target}-${resource.name}` : resource.name)),
      namespace: helmName(target ?? resource.namespace),
      deploy: { tool: 'flux-helm', ...(method && { method }) },
      values,
    },
  ];
}

/** Flux makes a chart's defaults of the `valuesFiles` alone, so `values.yaml` counts only if it is among them. */
function chartFileValues(
  context: GitOpsContext,
  resource: Resource,
  { chartFolder, root, isPath }: { chartFolder: string | undefined; root: string; isPath: boolean },
): ReleaseValues {
  const template = fieldOf(resource.root, 'spec', 'chart', 'spec');
  const folder = isPath ? root : chartFolder;
  const isOptional = scalarAt(template, 'ignoreMissingValuesFiles') === true;
  const listed = itemsAt(template, 'valuesFiles').map((node) => {
    const file = folder === undefined ? undefined : join(folder, stringAt(node) ?? '');
    return { node, file, root, isOptional };
  });
  const startsWithDefaults = chartFolder !== undefined && listed[0]?.file === join(chartFolder, 'values.yaml');
  const found = joinValues(listed.slice(startsWithDefaults ? 1 : 0).map((file) => fileValues(context, resource, file)));
  // Where a file is out of reach, the defaults are the best guess at what it holds.
  return { ...found, omitsDefaults: !startsWithDefaults && found.layers.length > 0 && found.problems.length === 0 };
}

/** Without one of these settings the method depends on the controller's version, and on the release's history. */
function methodOf(spec: YamlNode | undefined): DeployMethod | undefined {
  const onUpgrade = scalarAt(spec, 'upgrade', 'serverSideApply');
  const onInstall = scalarAt(spec, 'install', 'serverSideApply');
  if (onUpgrade === 'enabled' || (onUpgrade !== 'disabled' && onInstall === true)) return 'server-side';
  if (scalarAt(spec, 'upgrade', 'force') === true) return 'replace';
  return onUpgrade === 'disabled' || onInstall === false ? 'client-side' : undefined;
}

function referencedValues(context: GitOpsContext, resource: Resource, reference: YamlNode): ReleaseValues {
  const name = stringAt(reference, 'name') ?? '';
  const key = stringAt(reference, 'valuesKey') ?? 'values.yaml';
  const at = fieldOf(reference, 'name') ?? reference;
  const skipped = (kind: string, cause: string): ReleaseValues =>
    notApplied(resource, at, `The values in ${kind} ${quoted(name)} were not applied: ${cause}.`);
  if (stringAt(reference, 'kind') === 'Secret') return skipped('Secret', 'mergelint reads no Secrets');
  const found = context
    .configMaps(name)
    .filter(({ namespace }) => !namespace || !resource.namespace || namespace === resource.namespace);
  const [configMap] = found;
  if (!configMap)
    return scalarAt(reference, 'optional') === true ? NO_VALUES : skipped('ConfigMap', 'it is not in this repository');
  if (new Set(found.map(({ root }) => stringAt(root, 'data', key))).size > 1)
    return skipped('ConfigMap', 'the repository has several of that name');
  const data = fieldOf(configMap.root, 'data', key);
  if (data?.kind !== 'scalar') return skipped('ConfigMap', `it has no key ${quoted(key)}`);
  const path = stringAt(reference, 'targetPath');
  if (!path) return stringValues(context, configMap.source, data);
  const text = String(data.value ?? '');
  const unquoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  return setValue(path, unquoted ?? text, unquoted !== undefined, configMap.source.originOf(data));
}
