import { basename } from 'pathe';
import { KUSTOMIZATION_NAMES, readKustomization, type Kustomization } from '../kustomize/kustomization';
import { readManifest } from '../kube/manifest';
import type { DocumentCache } from '../syntax/yaml/documents';
import { itemsAt, stringAt } from '../syntax/yaml/tree';
import { UnreadableFile, type Files } from '../base/files';
import { CHART_FILE } from '../helm/chart/layout';
import { syncedPathsOf, type SyncedPath } from '../deployment/tools/synced-paths';
import { namedValuesFiles } from '../deployment/tools/values-files';

/** What one file means for the checking of others. Plain data, so that two versions can be compared. */
export interface Facts {
  readonly chartName?: string;
  readonly kustomization?: Kustomization;
  readonly syncedPaths?: readonly SyncedPath[];
  /** Those that its GitOps objects name, from the repository's root. */
  readonly valuesFiles?: readonly string[];
  /** CRDs are large, so they are parsed only when a custom resource asks for one. */
  readonly hasCrds?: boolean;
  readonly hasConfigMaps?: boolean;
}

export function factsOf(documents: DocumentCache, files: Files, file: string): Facts {
  try {
    const text = files.text(file) ?? '';
    if (basename(file) === CHART_FILE) {
      const roots = documents.parseStream(text).map(({ document }) => document.root);
      const chart = roots.find(Boolean);
      const name = stringAt(chart, 'name');
      // A wrapper often takes the name of the chart that it wraps, and cannot stand in for it.
      const isWrapper = itemsAt(chart, 'dependencies').some((dependency) => stringAt(dependency, 'name') === name);
      return isWrapper ? {} : { chartName: name };
    }
    const kustomization = KUSTOMIZATION_NAMES.includes(basename(file)) && readKustomization(documents, files, file);
    if (kustomization) return { kustomization };
    const kinds = new Set(Array.from(text.matchAll(/kind"?: *["']?(\w+)/g), ([, kind]) => kind));
    const maySync =
      (kinds.has('Application') || kinds.has('ApplicationSet') || kinds.has('Kustomization')) &&
      !kinds.has('CustomResourceDefinition');
    const mayNameValues =
      kinds.has('HelmRelease') && text.includes('valuesFiles') && !kinds.has('CustomResourceDefinition');
    const resources = maySync || mayNameValues ? readManifest(documents, file, text).resources : [];
    return {
      hasCrds: kinds.has('CustomResourceDefinition'),
      hasConfigMaps: kinds.has('ConfigMap'),
      syncedPaths: resources.flatMap(syncedPathsOf),
      valuesFiles: resources.flatMap(namedValuesFiles),
    };
  } catch (error) {
    // It is reported when the file itself is checked.
    if (error instanceof UnreadableFile) return {};
    throw error;
  }
}

/** False for a file that has no facts, as most have not. */
export function bearsOnOthers(facts: Facts): boolean {
  return Object.values(facts).some((fact) => (Array.isArray(fact) ? fact.length > 0 : Boolean(fact)));
}
