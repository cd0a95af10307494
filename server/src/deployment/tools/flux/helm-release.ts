import { quoted } from '../../../base/quote';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairOf, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration, DeclaredDeploy } from '../../deployment';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import {
  helmName,
  joinValues,
  mappingValues,
  NO_VALUES,
  notApplied,
  setValue,
  stringValues,
  type ReleaseValues,
} from '../release-values';
import { findReferenced } from './references';
import { findReleaseChart } from './release-chart';

const FIELD_TYPES = {
  values: 'mapping',
  valuesFrom: 'sequence',
  postRenderers: 'sequence',
  'chart.spec.valuesFiles': 'sequence',
} as const;

export function declareHelmRelease(context: Context, resource: Resource, siblings: readonly Resource[]): Declaration {
  const spec = fieldOf(resource.root, 'spec');
  const location = findReleaseChart(context, resource, (holder, reference) =>
    findReferenced(context, holder, siblings, reference),
  );
  const { chart, namedAt, omitsDefaults, remotes } = location;
  const target = stringAt(spec, 'targetNamespace');
  const release = {
    release: helmName(stringAt(spec, 'releaseName') ?? (target ? `${target}-${resource.name}` : resource.name)),
    namespace: helmName(target ?? resource.namespace),
  };
  const references = itemsAt(spec, 'valuesFrom');
  const hasTarget = (reference: YamlNode): boolean => Boolean(stringAt(reference, 'targetPath'));
  const referenced = (reference: YamlNode): ReleaseValues => referencedValues(context, resource, siblings, reference);
  const { layers, problems } = joinValues([
    location.values,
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
    source: { kind: 'chart', chart, namedAt, values: layers, omitsDefaults, release },
    transforms: isPatched ? [{ kind: 'patches', at: resource.source.originOf(renderers.key) }] : [],
    deploy: readDeploy(spec),
    problems: [...location.problems, ...findMistypedFields(resource, spec, FIELD_TYPES), ...problems],
    remotes,
  };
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
