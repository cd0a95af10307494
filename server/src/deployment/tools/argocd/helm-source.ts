import { join } from 'pathe';
import type { SourceSpan } from '../../../base/span';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { isThisRepository } from '../../../remote/this-repository';
import { fieldOf, itemsAt, pairOf, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import type { ChartLocation } from '../chart-location';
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

interface ApplicationSource {
  readonly application: YamlNode | undefined;
  readonly source: YamlNode;
  /** Where it names its chart. */
  readonly at: SourceSpan;
  readonly location: ChartLocation;
}

const FIELD_TYPES = {
  helm: 'mapping',
  'helm.valueFiles': 'sequence',
  'helm.values': 'scalar',
  'helm.valuesObject': 'mapping',
  'helm.parameters': 'sequence',
} as const;

export function helmSource(
  context: Context,
  resource: Resource,
  own: ApplicationSource,
): Pick<Declaration, 'source' | 'problems'> {
  const { application, source, at, location } = own;
  const helm = fieldOf(source, 'helm');
  const apiVersions = itemsAt(helm, 'apiVersions').flatMap((item) => stringAt(item) ?? []);
  const release = {
    release: helmName(stringAt(helm, 'releaseName') ?? stringAt(application, 'metadata', 'name')),
    namespace: helmName(stringAt(helm, 'namespace') ?? stringAt(application, 'spec', 'destination', 'namespace')),
    kubeVersion: textAt(helm, 'kubeVersion').replace(/^\$.*/, '') || undefined,
    apiVersions: apiVersions.length > 0 ? apiVersions : undefined,
  };
  const { layers, problems } = readValues(context, resource, own);
  return {
    source: { kind: 'chart', chart: location.chart, namedAt: at, values: layers, release },
    problems: [...location.problems, ...findMistypedFields(resource, source, FIELD_TYPES), ...problems],
  };
}

/** In Argo CD's order of precedence, the weakest first. */
function readValues(context: Context, resource: Resource, own: ApplicationSource): ReleaseValues {
  const { source } = resource;
  const helm = fieldOf(own.source, 'helm');
  const isOptional = scalarAt(helm, 'ignoreMissingValueFiles') === true;
  const files = itemsAt(helm, 'valueFiles').map((node, index) => {
    const written = stringAt(node) ?? '';
    // A chart starts from its defaults anyway, and the files inside a missing chart are missing with it.
    if (index === 0 && written === 'values.yaml') return NO_VALUES;
    if (own.location.chart === undefined && !/^[$/]|:\/\//.test(written)) return NO_VALUES;
    if (/\$\{?(ARGOCD|KUBE)_|\*/.test(written)) {
      return notApplied(
        resource,
        node,
        'A variable or a pattern in this path was not expanded, so these values were not applied. Write the path out.',
      );
    }
    const file = resolveValueFile(context, own, written);
    return fileValues(context, resource, { node, file, root: own.location.base, isOptional });
  });
  // With `valuesObject`, Argo CD does not read `values` at all.
  const object = fieldOf(helm, 'valuesObject');
  const text = object?.kind === 'mapping' ? undefined : fieldOf(helm, 'values');
  const inline = text?.kind === 'scalar' ? stringValues(context, source, text) : mappingValues(source, object);
  const parameters = itemsAt(helm, 'parameters').map((parameter) => {
    const [name, value] = [stringAt(parameter, 'name'), fieldOf(parameter, 'value')];
    const isString = scalarAt(parameter, 'forceString') === true;
    return name
      ? setValue(name, String(scalarAt(value) ?? ''), isString, source.originOf(value ?? parameter))
      : NO_VALUES;
  });
  const fromFiles = pairOf(helm, 'fileParameters');
  const reason = 'The release was checked without its `fileParameters`. Move them into a values file.';
  const unapplied =
    fromFiles && itemsAt(fromFiles.value).length > 0 ? [notApplied(resource, fromFiles.key, reason)] : [];
  return joinValues([...files, inline, ...parameters, ...unapplied]);
}

/** `$name/` stands for the root of the source with that `ref`, and `/` for that of the chart's own. */
function resolveValueFile(
  { files, root }: Context,
  { application, source, location: { chart, base } }: ApplicationSource,
  written: string,
): string | undefined {
  if (written.includes('://')) return undefined;
  const [, ref, fromRoot] = /^(?:\$([\w-]+))?\/(.*)/.exec(written) ?? [];
  if (fromRoot === undefined) return chart === undefined ? undefined : join(chart, written);
  const lender = ref ? itemsAt(application, 'spec', 'sources').find((each) => stringAt(each, 'ref') === ref) : source;
  return isThisRepository(files, root, stringAt(lender, 'repoURL')) ? join(base, fromRoot) : undefined;
}
