import { basename, join } from 'pathe';
import type { Deploy } from '../../../kube/deploy';
import { groupOf, type Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairOf, pairsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { methodOfSyncOptions } from './sync-options';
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

interface Application {
  readonly root: YamlNode | undefined;
  readonly sources: readonly YamlNode[];
  readonly deploy: Deploy;
  /** True for the parts of an ApplicationSet's template that its generators fill in. */
  isGenerated(node: YamlNode | undefined): boolean;
}

/** An Application, or the template of an ApplicationSet. */
export function applicationOf({ apiVersion, kind, root: object }: Resource): Application | undefined {
  if (groupOf(apiVersion) !== 'argoproj.io' || (kind !== 'Application' && kind !== 'ApplicationSet')) return undefined;
  const root = kind === 'Application' ? object : fieldOf(object, 'spec', 'template');
  const several = itemsAt(root, 'spec', 'sources');
  const isGenerated = (node: YamlNode | undefined): boolean => kind === 'ApplicationSet' && hasPlaceholder(node);
  const options = fieldOf(root, 'spec', 'syncPolicy', 'syncOptions');
  const isStated = !isGenerated(options) && !fieldOf(object, 'spec', 'templatePatch');
  const method = isStated ? methodOfSyncOptions(stringsIn(options), 'client-side') : undefined;
  return {
    root,
    sources: several.length > 0 ? several : [fieldOf(root, 'spec', 'source') ?? []].flat(),
    deploy: { tool: 'argo-cd', ...(method && { method }) },
    isGenerated,
  };
}

export function argoReleases(context: GitOpsContext, resource: Resource): GitOpsRelease[] {
  const application = applicationOf(resource);
  if (!application) return [];
  const { root, sources, deploy, isGenerated } = application;
  return sources.flatMap((source): GitOpsRelease[] => {
    const helm = pairOf(source, 'helm');
    const place = fieldOf(source, 'chart') ?? fieldOf(source, 'path') ?? helm?.key;
    const isOtherTool = ['kustomize', 'directory', 'plugin'].some((tool) => fieldOf(source, tool));
    if (!place || (isOtherTool && !helm)) return [];
    const at = resource.source.originOf(place);
    if (isGenerated(place) || isGenerated(helm?.value)) {
      const reason = "These values were not applied: the ApplicationSet's generators fill in this source.";
      return helm ? [{ resource, at, deploy, chart: {}, values: () => notApplied(resource, helm.key, reason) }] : [];
    }
    const apiVersions = stringsIn(fieldOf(helm?.value, 'apiVersions'));
    return [
      {
        resource,
        at,
        deploy,
        chart: chartOf(source),
        release: helmName(stringAt(helm?.value, 'releaseName') ?? stringAt(root, 'metadata', 'name')),
        namespace: helmName(stringAt(helm?.value, 'namespace') ?? stringAt(root, 'spec', 'destination', 'namespace')),
        kubeVersion: scalarAt(helm?.value, 'kubeVersion')?.toString(),
        apiVersions: apiVersions.length > 0 ? apiVersions : undefined,
        values: (chartFolder, repository) => valuesOf(context, resource, helm?.value, chartFolder, repository),
      },
    ];
  });
}

function chartOf(source: YamlNode): GitOpsRelease['chart'] {
  const name = stringAt(source, 'chart');
  const url = stringAt(source, 'repoURL') ?? '';
  if (name) return { name };
  // The path of an OCI source is inside the artifact.
  return url.startsWith('oci://') ? { name: basename(url) } : { path: stringAt(source, 'path') };
}

function valuesOf(
  context: GitOpsContext,
  resource: Resource,
  helm: YamlNode | undefined,
  chartFolder: string | undefined,
  root: string,
): ReleaseValues {
  const { source } = resource;
  const isOptional = scalarAt(helm, 'ignoreMissingValueFiles') === true;
  const files = itemsAt(helm, 'valueFiles').map((node, index) => {
    const file = valueFileOf(stringAt(node) ?? '', chartFolder, root);
    // A chart starts from its defaults anyway.
    if (index === 0 && stringAt(node) === 'values.yaml') return NO_VALUES;
    return fileValues(context, resource, { node, file, root, isOptional });
  });
  // With `valuesObject`, Argo CD does not read `values` at all.
  const object = fieldOf(helm, 'valuesObject');
  const text = object?.kind === 'mapping' ? undefined : fieldOf(helm, 'values');
  const inline = text?.kind === 'scalar' ? stringValues(context, source, text) : inlineValues(source, object);
  const parameters = itemsAt(helm, 'parameters').map((parameter) => {
    const [name, value] = [stringAt(parameter, 'name'), fieldOf(parameter, 'value')];
    const isString = scalarAt(parameter, 'forceString') === true;
    return name
      ? setValue(name, String(scalarAt(value) ?? ''), isString, source.originOf(value ?? parameter))
      : NO_VALUES;
  });
  const unapplied = [
    pairOf(helm, 'fileParameters'),
    helm && pairOf(fieldOf(resource.root, 'spec'), 'templatePatch'),
  ].map((pair) =>
    pair && (stringAt(pair.value) || itemsAt(pair.value).length > 0)
      ? notApplied(resource, pair.key, `The release was checked without its \`${pair.name}\`.`)
      : NO_VALUES,
  );
  return joinValues([...files, inline, ...parameters, ...unapplied]);
}

/** `$name/` stands for the root of another source's repository, which is taken to be this one. */
export function valueFileOf(written: string, chartFolder: string | undefined, root: string): string | undefined {
  const fromRoot = /^(?:\$[\w-]+)?\/(.*)/.exec(written)?.[1];
  if (written.includes('://')) return undefined;
  if (fromRoot !== undefined) return join(root, fromRoot);
  return chartFolder === undefined ? undefined : join(chartFolder, written);
}

function stringsIn(list: YamlNode | undefined): string[] {
  return itemsAt(list).flatMap((item) => stringAt(item) ?? []);
}

function hasPlaceholder(node: YamlNode | undefined): boolean {
  if (node?.kind === 'scalar') return String(node.value).includes('{{');
  return [...itemsAt(node), ...pairsAt(node).flatMap(({ key, value }) => [key, value])].some(hasPlaceholder);
}
