import { LRUCache } from 'lru-cache';
import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import { archivedText, HelmCache } from '../helm/render';
import { mayHoldResources, readManifest } from '../kube/manifest';
import { DocumentCache } from '../syntax/yaml/documents';
import { UnreadableFile } from '../base/files';
import type { Host } from '../base/host';
import { LineIndex, type Position } from '../base/lines';
import type { SourceSpan } from '../base/span';
import type { Baseline } from '../check/baseline';
import type { Discovery } from '../workspace/targets';
import { createOverlayBuilder, type OverlayBuilder } from '../kustomize/build';

/** What outlives one check. All of it is keyed by content, so none of it can be stale. */
export interface Caches {
  readonly documents: DocumentCache;
  readonly helm: HelmCache;
  readonly buildOverlay: OverlayBuilder;
  readonly lines: LRUCache<string, LineIndex>;
}

/** One consistent view of the files and the settings. */
export interface Context extends Discovery, Caches {
  readonly host: Host;
  /** What the paths in messages and commands count from. */
  readonly workingFolder: string;
  readonly flags: Pick<Deploy, 'method' | 'deployedWith'>;
  readonly baseline?: Baseline;
  /** The file of accepted findings, in place of those that the settings name; false for none. */
  readonly accepted?: string | false;
  /** The files whose text in `files` is not what the disk has. */
  readonly unsaved?: readonly string[];
}

export interface Place extends SourceSpan {
  readonly range: { readonly start: Position; readonly end: Position };
}

export function createCaches(host: Host): Caches {
  const documents = new DocumentCache();
  return {
    documents,
    helm: new HelmCache(documents),
    buildOverlay: createOverlayBuilder(host, documents),
    lines: new LRUCache({ max: 32 }),
  };
}

/** The text of a file, also of one inside a chart archive. Empty where there is none to show. */
export function textOf({ files, helm }: Context, file: string): string {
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
