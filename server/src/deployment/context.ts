import { LRUCache } from 'lru-cache';
import { UnreadableFile, type Files } from '../base/files';
import type { HelmFolders, Host } from '../base/host';
import { LineIndex, type Position } from '../base/lines';
import { recordingFiles, type Reads } from '../base/reads';
import type { SourceSpan } from '../base/span';
import { archivedText, HelmCache } from '../helm/render';
import type { Outline } from '../helm/values/outline';
import { CRD_SCHEMAS } from '../kube/crd-schemas';
import type { Deploy } from '../kube/deploy';
import { mayHoldResources, readManifest } from '../kube/manifest';
import type { Resource } from '../kube/resource';
import { createOverlayBuilder, type OverlayBuilder } from '../kustomize/build';
import type { Kustomization } from '../kustomize/kustomization';
import type { SettingsSources } from '../settings/settings-in-force';
import { DocumentCache } from '../syntax/yaml/documents';
import type { ChartValues } from './deployment';

/** What outlives one check. All of it is keyed by content, so none of it can be stale. */
export interface Caches {
  readonly documents: DocumentCache;
  readonly helm: HelmCache;
  readonly buildOverlay: OverlayBuilder;
  readonly lines: LRUCache<string, LineIndex>;
  /** For the move to other work, such as another chart. V8 lets the heap grow to four times what is in use, so little is best kept. */
  shrinkCaches(): void;
}

/** One consistent view of a repository's files and settings. */
export interface Context extends SettingsSources, Caches {
  /** The git root, else the checked folder. No overlay may reach outside it. */
  readonly root: string;
  /** Where the paths in GitOps objects may count from: `root`, then the checked folders. */
  readonly bases: readonly string[];
  /** What the paths in messages and commands count from. */
  readonly workingFolder: string;
  readonly helmFolders: HelmFolders;
  readonly cacheFolder: string;
  readonly inventory: RepositoryIndex;
  /** Where `files` and `inventory` record what they are asked. */
  readonly reads?: Reads;
  /** The same view as `files`, without that record. */
  readonly unrecordedFiles?: Files;
  readonly flags: Pick<Deploy, 'method' | 'deployedWith'>;
  /** The file of accepted findings, in place of those that the settings name; false for none. */
  readonly accepted?: string | false;
  /** The paths that the user named. A subchart or a base among them is also checked on its own. */
  readonly named?: ReadonlySet<string>;
  /** The paths that `exclude` does not hide. */
  readonly neverExcluded?: ReadonlySet<string>;
  /** The values files that the editor previews a chart with. They are checked beside its other deployments. */
  pickedValues?(chart: string): readonly string[] | undefined;
  /** The values that `-f` and `--set` give a chart, in place of its own values files and its stacks. */
  chosenValues?(chart: string, declaringFiles: readonly string[]): ChartValues | undefined;
  /** Set where there are such flags. */
  readonly hasValuesFlags?: boolean;
  /** Set for a keystroke or the trial of a fix. A large chart's unread values are then left out, and the result says so. */
  readonly skipsSlowProofs?: boolean;
  /** Lets other work run. It throws where the result is no longer wanted. */
  pause(): Promise<void>;
}

/** Finds things in a repository by name, without reading all of it. */
export interface RepositoryIndex {
  /** Counts its changes. */
  readonly version: number;
  /** Its YAML, JSON, `.gotmpl` and `.tf` files, sorted. */
  listFiles(context: Context): readonly string[];
  findChart(context: Context, name: string, near: string): string | undefined;
  /** The names of a chart folder's dependencies, each with its folder where that is given as `file://`. */
  dependenciesOf(context: Context, chart: string): readonly { readonly name: string; readonly folder?: string }[];
  /** Of several copies, the one nearest to `near`. */
  findCrd(context: Context, group: string, kind: string, near: string): Resource | undefined;
  /** Only for the kinds that an adapter lists under `lookedUpKinds`. */
  findObjects(context: Context, kind: string, name: string): Resource[];
  /** For `Kind/name`, the files that may hold that object. For a name, the kustomizations that may generate or patch it. */
  findFilesNaming(context: Context, name: string): readonly string[];
  /** Whether some files may hold a GitOps object that deploys more than a chart. */
  mayDeclareAnything(context: Context, files: readonly string[]): boolean;
  /** Only for the texts that an adapter lists under `markers`. */
  hasMarker(context: Context, file: string, marker: string): boolean;
  outlineOf(context: Context, file: string): Outline | undefined;
  /** Undefined for any other file, such as Flux's object of that name. */
  kustomizationOf(context: Context, file: string): Kustomization | undefined;
}

export interface Place extends SourceSpan {
  readonly range: { readonly start: Position; readonly end: Position };
}

export function createCaches(host: Host): Caches {
  const documents = new DocumentCache(CRD_SCHEMAS);
  const helm = new HelmCache(documents);
  return {
    documents,
    helm,
    buildOverlay: createOverlayBuilder(host, documents),
    lines: new LRUCache({ max: 32 }),
    shrinkCaches() {
      for (const cache of [documents, helm, host]) cache.shrink();
    },
  };
}

export function recording(context: Context, reads: Reads): Context {
  return { ...context, files: recordingFiles(context.files, reads), reads, unrecordedFiles: context.files };
}

/** The text of a file, also of one inside a chart archive. Empty where there is none to show. */
export function textOf({ files, helm }: { files: Files; helm: HelmCache }, file: string): string {
  try {
    return files.text(file) ?? archivedText(helm, files, file) ?? '';
  } catch (error) {
    if (error instanceof UnreadableFile) return '';
    throw error;
  }
}

export function linesOf(context: Context, file: string): LineIndex {
  const text = textOf(context, file);
  const known = context.lines.get(file);
  if (known?.text === text) return known;
  const lines = new LineIndex(text);
  context.lines.set(file, lines);
  return lines;
}

export function placeOf(context: Context, { file, start, end }: SourceSpan): Place {
  const lines = linesOf(context, file);
  return { file, start, end, range: { start: lines.positionAt(start), end: lines.positionAt(end) } };
}

/** The objects that are written in a plain file. */
export function resourcesInFile(context: Context, file: string): Resource[] {
  const text = textOf(context, file);
  return mayHoldResources(text) ? readManifest(context.documents, file, text).resources : [];
}
