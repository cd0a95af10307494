import { join, resolve } from 'pathe';
import { textAt } from '../helm/chart/metadata';
import { itemsAt, pairsAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { isSameField, itemsOfField, type FileReference } from './references';

const FIELDS = [
  'name',
  'version',
  'repo',
  'devel',
  'releaseName',
  'nameTemplate',
  'namespace',
  'valuesFile',
  'valuesInline',
  'valuesMerge',
  'additionalValuesFiles',
  'includeCRDs',
  'skipHooks',
  'skipTests',
  'apiVersions',
  'kubeVersion',
  'debug',
] as const;

type ChartField = (typeof FIELDS)[number];

/** Those of `helmChartInflationGenerator`. kustomize accepts a few more there, and ignores them. */
const OLDER_NAMES: Partial<Record<ChartField, string>> = {
  name: 'chartName',
  version: 'chartVersion',
  repo: 'chartRepoUrl',
  releaseName: 'releaseName',
  valuesFile: 'values',
  valuesInline: 'valuesLocal',
  valuesMerge: 'valuesMerge',
};

/** A chart that a kustomization has Helm render. */
export interface ChartEntry {
  readonly node: YamlNode;
  readonly fields: Partial<Record<ChartField, YamlNode>>;
  /** Where kustomize looks for the chart before it downloads one, from the kustomization's folder. */
  readonly localPath: string;
  /** The key of a field that kustomize refuses. */
  readonly unknownKey?: YamlNode;
}

export function listChartEntries(kustomization: YamlNode | undefined): ChartEntry[] {
  const older = itemsOfField(kustomization, 'helmChartInflationGenerator');
  const homes = [findField(kustomization, 'helmGlobals'), ...older].map((node) => textAt(findField(node, 'chartHome')));
  const home = homes.find(Boolean);
  return [
    ...itemsOfField(kustomization, 'helmCharts').map((node) => ({
      ...readEntry(node, home, (field) => field),
      unknownKey: pairsAt(node).find(({ name }) => !FIELDS.some((field) => isSameField(field, name)))?.key,
    })),
    ...older.map((node) => readEntry(node, home, (field) => OLDER_NAMES[field])),
  ];
}

/** Undefined for the configuration of any other plugin. */
export function readChartPlugin(configuration: YamlNode | undefined): ChartEntry | undefined {
  const isChart =
    stringAt(configuration, 'apiVersion') === 'builtin' &&
    stringAt(configuration, 'kind') === 'HelmChartInflationGenerator';
  return isChart
    ? readEntry(configuration!, textAt(findField(configuration, 'chartHome')), (field) => field)
    : undefined;
}

export function localChartOf(folder: string, { localPath }: ChartEntry): string {
  return resolve(folder, localPath);
}

/** `valuesFile` first, if it has one. */
export function valuesFilesOf({ node, fields }: ChartEntry): FileReference[] {
  return [fields.valuesFile, ...itemsAt(fields.additionalValuesFiles)]
    .filter((scalar): scalar is FileReference['scalar'] => Boolean(stringAt(scalar)))
    .map((scalar) => ({ role: 'data', scalar, field: 'helmCharts', entry: node }));
}

function readEntry(
  node: YamlNode,
  home: string | undefined,
  nameOf: (field: ChartField) => string | undefined,
): ChartEntry {
  const fields: ChartEntry['fields'] = Object.fromEntries(
    FIELDS.map((field) => [field, findField(node, nameOf(field))]),
  );
  const [name, version] = [textAt(fields.name), textAt(fields.version)];
  const versioned = version && textAt(fields.repo) ? `${name}-${version}` : '';
  return { node, fields, localPath: join(home || 'charts', versioned, name) };
}

function findField(node: YamlNode | undefined, field: string | undefined): YamlNode | undefined {
  return field === undefined ? undefined : pairsAt(node).findLast(({ name }) => isSameField(name, field))?.value;
}
