import type { SourceSpan } from '../../../base/span';
import { holdsUnknown } from '../../../base/unknown';
import { textAt } from '../../../helm/chart/metadata';
import { approximate } from '../../../helm/trace/pieces';
import { fieldOf, itemsAt, scalarAt, stringAt } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { ChartLocation } from '../chart-location';
import { findMistypedFields } from '../field-types';
import { inlineValues } from '../../values';
import { helmName, joinValues, NO_VALUES, setValue, stringValues, type ReleaseValues } from '../release-values';
import type { ApplicationSource, DeclaredSource } from './declared-source';
import { ValueFiles } from './value-files';

const FIELD_TYPES = {
  helm: 'mapping',
  'helm.valueFiles': 'sequence',
  'helm.values': 'scalar',
  'helm.valuesObject': 'mapping',
  'helm.parameters': 'sequence',
  'helm.fileParameters': 'sequence',
} as const;

export function readHelmSource(
  context: Context,
  own: ApplicationSource,
  namedAt: SourceSpan,
  location: ChartLocation,
): DeclaredSource {
  const { application, source } = own;
  const helm = fieldOf(source.root, 'helm');
  const apiVersions = itemsAt(helm, 'apiVersions').flatMap((item) => stringAt(item) ?? []);
  const kubeVersion = textAt(helm, 'kubeVersion');
  const release = {
    release: helmName(textAt(helm, 'releaseName') || application.name),
    namespace: helmName(textAt(helm, 'namespace') || stringAt(application.root, 'spec', 'destination', 'namespace')),
    kubeVersion:
      kubeVersion === '' || kubeVersion.startsWith('$') || holdsUnknown(kubeVersion) ? undefined : kubeVersion,
    apiVersions: apiVersions.length > 0 ? apiVersions : undefined,
    skipsTests: scalarAt(helm, 'skipTests') === true || undefined,
  };
  const files = new ValueFiles(context, own, location);
  // In Argo CD's order of precedence, the weakest first.
  const { layers, problems } = joinValues([
    files.readValueFiles(),
    readInlineValues(context, own),
    ...readParameters(own),
    files.readFileParameters(),
  ]);
  return {
    source: { kind: 'chart', chart: location.chart, namedAt, values: layers, release },
    transforms: [],
    problems: [...location.problems, ...findMistypedFields(source, source.root, FIELD_TYPES), ...problems],
    remotes: [...(location.remotes ?? []), ...files.remotes],
  };
}

/** With `valuesObject`, Argo CD does not read `values` at all. */
function readInlineValues(context: Context, { source: { source, root } }: ApplicationSource): ReleaseValues {
  const object = fieldOf(root, 'helm', 'valuesObject');
  if (object?.kind === 'mapping')
    return { layers: [{ ...inlineValues(source, object), mayLoseNulls: true }], problems: [] };
  const text = fieldOf(root, 'helm', 'values');
  return text?.kind === 'scalar' ? stringValues(context, source, text) : NO_VALUES;
}

/** Helm applies every `--set` before any `--set-string`. */
function readParameters({ source: { source, root }, variables }: ApplicationSource): ReleaseValues[] {
  return [false, true].flatMap((isString) =>
    itemsAt(root, 'helm', 'parameters').flatMap((parameter) => {
      const name = stringAt(parameter, 'name');
      if (!name || (scalarAt(parameter, 'forceString') === true) !== isString) return [];
      const origin = source.originOf(fieldOf(parameter, 'value') ?? parameter);
      const written = textAt(parameter, 'value');
      const value = variables.expand(written, origin);
      return setValue(name, value, isString, value === written ? origin : approximate(origin));
    }),
  );
}
