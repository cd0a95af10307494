import { createHash } from 'node:crypto';
import { basename, relative } from 'pathe';
import { isToolSource } from '../base/file-types';
import { groupBy } from '../base/group';
import { isReadOnly } from '../base/paths';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import type { Context } from '../deployment/context';
import {
  NO_MANIFESTS,
  STANDARD_INPUT,
  valuesFilesIn,
  type ChartValues,
  type Declaration,
  type DeclaredValues,
} from '../deployment/deployment';
import { listInputs, type DeploymentInputs } from '../deployment/inputs';
import type { RootFiles } from '../deployment/tools/adapter';
import { declareChart } from '../deployment/tools/helm/helm';
import { ADAPTERS } from '../deployment/tools/registry';
import { chartOwning } from '../helm/chart/layout';
import type { RemoteUse } from '../remote/source';
import { isExcluded } from '../settings/settings-in-force';
import { toData } from '../syntax/yaml/tree';

/** A declaration with what the tree needs to know of it. */
export interface Declared {
  readonly declaration: Declaration;
  /** Equal for two that give the same result. */
  readonly key: string;
  /** Equal for two that give the same output with the same origins, wherever they are declared. */
  readonly sourceKey: string;
  /** Equal for two that render the same chart and values, or the same files, wherever any of that is written. */
  readonly contentKey: string;
  readonly inputs: DeploymentInputs;
  /** Set where the settings or the chosen values leave it out. It is not checked, but a fix must not harm it. */
  readonly isLeftOut: boolean;
}

export function describeDeclaration(context: Context, declaration: Declaration): Declared {
  const { source, transforms, ...rest } = declaration;
  // What a download declares is placed where that is named.
  const isDownloaded = source.kind === 'manifests' && [...source.files, ...source.kustomizations].some(isReadOnly);
  const home = isDownloaded && rest.declaredAt;
  const sourceKey = digestOf([source, transforms, rest.tool === undefined, rest.clusterRoot, rest.unknowns, home]);
  return {
    declaration,
    key: digestOf([sourceKey, rest]),
    sourceKey,
    contentKey:
      source.kind === 'manifests'
        ? digestOf(source)
        : digestOf([source.chart, source.release, source.values.map(contentOf)]),
    inputs: listInputs(context, declaration),
    isLeftOut: isLeftOut(context, declaration),
  };
}

/** What a deployment's output declares, or one of a tool's root files. */
export interface Discovery {
  readonly children: readonly Declared[];
  readonly problems: readonly Problem[];
  readonly remotes?: readonly RemoteUse[];
  readonly ownFiles?: readonly string[];
}

/** All that may be deployed without another deployment declaring it. The tree drops those that one does declare. */
export function findRoots(context: Context, readRootFile: (tool: RootFiles, file: string) => Discovery): Declared[] {
  const { inventory, files, named } = context;
  const read = ADAPTERS.map(({ rootFiles: tool }) =>
    tool
      ? tool.list(context, (file) => readRootFile(tool, file).ownFiles ?? []).map((file) => readRootFile(tool, file))
      : [],
  );
  const taken = new Set(read.flat().flatMap(({ ownFiles = [] }) => ownFiles));
  const describe = (declaration: Declaration): Declared => describeDeclaration(context, declaration);
  const described = ADAPTERS.flatMap((adapter, index) => [
    ...(adapter.findRoots?.(context) ?? []).map(describe),
    ...read[index]!.flatMap(({ children }) => children),
  ]).filter(({ declaration: { basis, declaredAt } }) => basis === 'declared' || !taken.has(declaredAt.file));
  const ofTools = described.map(({ declaration }) => declaration);
  const chosen = new Map(
    ofTools.flatMap((declaration) => {
      const [values, { source }] = [chosenInPlaceOf(context, declaration), declaration];
      const chart = source.kind === 'chart' ? source.chart : undefined;
      if (!values || !chart || isExcludedBySettings(context, declaration)) return [];
      return [[chart, { ...declareChart(context, chart, values, { isChosen: true }), basis: 'declared' }] as const];
    }),
  );
  const all = inventory.listFiles(context);
  const kustomizations = new Map(
    all.flatMap((file) => {
      const kustomization = inventory.kustomizationOf(context, file);
      return kustomization ? [[file, kustomization] as const] : [];
    }),
  );
  // A patch is not a complete object.
  const patches = new Set([...kustomizations.values()].flatMap((kustomization) => kustomization.patches));
  const paired = new Set(
    ofTools.flatMap(({ source }) => (source.kind === 'chart' && source.isPairedByKeys ? valuesFilesIn(source) : [])),
  );
  // Whoever names a template is told that it was not checked.
  const isData = (file: string): boolean => !isToolSource(file) || (named?.has(file) === true && !file.endsWith('.tf'));
  const plain = all.filter(
    (file) =>
      isData(file) &&
      !kustomizations.has(file) &&
      !patches.has(file) &&
      !paired.has(file) &&
      !taken.has(file) &&
      !chartOwning(files, file, named),
  );
  return [
    ...described,
    ...[...chosen.values(), ...declarePicked(context, ofTools)].map(describe),
    ...plain.map((file) => describeFile(context, file)),
  ];
}

/** As `describeDeclaration`, which for thousands of files would take most of the time of checking one. */
function describeFile(context: Context, file: string): Declared {
  const real = context.files.realPath(file);
  const paths = real === file ? [file] : [file, real];
  return {
    declaration: declareFile(file),
    key: file,
    sourceKey: file,
    contentKey: file,
    inputs: { declaration: paths, resources: [], shared: [], contents: paths, all: paths },
    isLeftOut: isExcluded(context, file),
  };
}

/** What the editor has picked for a chart, unless that is one of its deployments anyway. */
function declarePicked(context: Context, known: readonly Declaration[]): Declaration[] {
  const sources = known.flatMap(({ source }) => (source.kind === 'chart' ? source : []));
  return [...groupBy(sources, ({ chart }) => chart)].flatMap(([chart, own]) => {
    const valuesFiles = chart && context.pickedValues?.(chart);
    if (!valuesFiles || own.some((source) => valuesFilesIn(source).join() === valuesFiles.join())) return [];
    return {
      ...declareChart(context, chart, { valuesFiles, set: [] }),
      localId: `picked/${relative(context.root, chart)}`,
    };
  });
}

export function declareFile(file: string): Declaration {
  const name = basename(file);
  return {
    name,
    localId: '',
    tool: undefined,
    declaredAt: startOfFile(file),
    source: { ...NO_MANIFESTS, files: [file], mustParse: name === STANDARD_INPUT },
    transforms: [],
    deploy: {},
    basis: 'inferred',
    problems: [],
  };
}

function isLeftOut(context: Context, declaration: Declaration): boolean {
  const { source } = declaration;
  if (source.kind === 'chart' && source.isChosen) return false;
  return chosenInPlaceOf(context, declaration) !== undefined || isExcludedBySettings(context, declaration);
}

function isExcludedBySettings(context: Context, { source, basis, declaredAt }: Declaration): boolean {
  if (source.kind !== 'chart' || basis === 'declared') return isExcluded(context, declaredAt.file);
  // Naming one file of an excluded chart has the chart checked.
  const isNamed = [...(context.neverExcluded ?? [])].some((path) => path.startsWith(`${source.chart}/`));
  const chartFile = source.namedAt.file;
  return [chartFile, declaredAt.file].some((file) => !(isNamed && file === chartFile) && isExcluded(context, file));
}

function chosenInPlaceOf(context: Context, { tool, source, declaredAt }: Declaration): ChartValues | undefined {
  if (tool !== 'helm' || source.kind !== 'chart' || source.chart === undefined) return undefined;
  return context.chosenValues?.(source.chart, [declaredAt.file, ...valuesFilesIn(source)]);
}

function contentOf(values: DeclaredValues): unknown {
  if (values.kind === 'inline') return JSON.stringify(toData(values.root));
  return values.kind === 'set' ? [values.argument, values.isString] : values.file;
}

/** The pairs in effect of a YAML mapping follow from those that are written. Both would double the text at each level. */
function digestOf(data: unknown): string {
  const text = JSON.stringify(data, (name, value: unknown) =>
    name === 'pairs' || name === 'aliasOf' ? undefined : value,
  );
  return createHash('sha1').update(text).digest('base64');
}
