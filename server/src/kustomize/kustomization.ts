import { dirname, join, resolve } from 'pathe';
import type { DocumentCache } from '../syntax/yaml/documents';
import { stringAt, type YamlNode } from '../syntax/yaml/tree';
import type { Files } from '../base/files';
import { Ownership } from '../base/origin';
import { fileDocuments, type PlacedSource, type Reader } from '../helm/embedded';
import { listChartEntries, localChartOf, readChartPlugin, valuesFilesOf } from './chart-entries';
import { isInline, isRemote, pathOf, referencesOf, referencesOfPlugin, type FileReference } from './references';

export const KUSTOMIZATION_NAMES: readonly string[] = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export interface Kustomization {
  readonly folder: string;
  readonly isComponent: boolean;
  /** Files and folders, components too. */
  readonly resources: string[];
  /** Files that hold patches of any kind, or other configuration that is not a complete object. */
  readonly patches: string[];
  /** The files of generators, and any others that kustomize reads. */
  readonly data: string[];
  /** The folders in which it looks for charts. */
  readonly charts: string[];
  /** The URLs among its resources and components. */
  readonly urls: string[];
}

/** What one kustomization names, by absolute path. Undefined if it is not kustomize's, as Flux's object is not. */
export function readKustomization(documents: DocumentCache, files: Files, file: string): Kustomization | undefined {
  const reader = { documents, files };
  const root = kustomizationIn(reader, file)?.document.root;
  const isFlux = stringAt(root, 'apiVersion')?.startsWith('kustomize.toolkit.fluxcd.io/');
  return isFlux ? undefined : listNamedPaths(reader, root, dirname(file));
}

/** What the fields of a kustomization name, counted from a folder. */
export function listNamedPaths(reader: Reader, root: YamlNode | undefined, folder: string): Kustomization {
  const { files } = reader;
  const paths = (references: readonly FileReference[]): string[] =>
    references
      .filter((reference) => !isInline(reference) && !isRemote(pathOf(reference)))
      .map((reference) => resolve(folder, pathOf(reference)));
  const references = referencesOf(root);
  const withRole = (...roles: FileReference['role'][]): string[] =>
    paths(references.filter(({ role }) => roles.includes(role)));
  const configurations = withRole('configurations');
  const plugins = configurations
    .filter((path) => files.kind(path) === 'file')
    .flatMap((path) => fileDocuments(reader, path, Ownership.user))
    .flatMap(({ document }) => document.root ?? []);
  const ofPlugins = plugins.flatMap((plugin) => referencesOfPlugin(plugin) ?? []);
  const charts = [...listChartEntries(root), ...plugins.flatMap((plugin) => readChartPlugin(plugin) ?? [])];
  const isFolder = (path: string): boolean => files.kind(path) === 'folder';
  return {
    folder,
    isComponent: stringAt(root, 'kind') === 'Component',
    resources: [...withRole('resource'), ...configurations.filter(isFolder)],
    patches: [
      ...withRole('patch-file', 'patch-file-or-text'),
      ...configurations.filter((path) => !isFolder(path)),
      ...paths(ofPlugins.filter(({ role }) => role.startsWith('patch'))),
    ],
    data: [
      ...withRole('generator-file', 'generator-env', 'data'),
      ...paths(ofPlugins.filter(({ role }) => !role.startsWith('patch'))),
      ...paths(charts.flatMap(valuesFilesOf)),
    ],
    charts: charts.map((chart) => localChartOf(folder, chart)),
    urls: references.flatMap(({ role, scalar }) => (role === 'resource' && isRemote(scalar.value) ? scalar.value : [])),
  };
}

export function kustomizationIn(reader: Reader, file: string): PlacedSource | undefined {
  return fileDocuments(reader, file, Ownership.user).find(({ document }) => document.root ?? document.faults[0]);
}

export function kustomizationFileOf(files: Files, folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((file) => files.kind(file) === 'file');
}
