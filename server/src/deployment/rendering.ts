import type { Problem } from '../base/problem';
import { isRendered, type HelmDocument, type HelmRender, type HelmRequest } from '../helm/render';
import { keyedListsOf, type KeyedList } from '../kube/lists';
import { firstInputOf, groupOf, type Resource, type TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import type { RemoteUse } from '../remote/source';
import { fieldOf } from '../syntax/yaml/tree';
import type { ChartValues, Declaration, DeclaredValues } from './deployment';

/** What a deploy command would be given. */
export type RenderedFrom =
  /** A file that is part of `overlays` is deployed through them, never on its own. */
  | { readonly kind: 'file'; readonly file: string; readonly overlays?: readonly string[] }
  /** `text` is what kustomize printed; undefined where the overlay was not built. */
  | {
      readonly kind: 'overlay';
      /** Undefined where a tool adds to the kustomization, so that no folder builds these objects. */
      readonly folder: string | undefined;
      readonly text: string | undefined;
      readonly charts: readonly RenderedChart[];
    }
  | {
      readonly kind: 'chart';
      readonly request: HelmRequest;
      readonly render: HelmRender;
      readonly when: ChartValues;
      /** Set where kustomize changed the output of `render`: what it printed, and what differs from that on an upgrade. */
      readonly patched?: { readonly text: string; readonly upgrade: Rendering | undefined };
    }
  /** Values as they are written. Where their chart is not here, they have `lists`, which are known by shape alone. */
  | { readonly kind: 'values'; readonly lists: ReadonlyMap<Resource, readonly KeyedList[]> };

export interface RenderedChart {
  readonly from: Extract<RenderedFrom, { kind: 'chart' }>;
  readonly values: readonly DeclaredValues[];
}

/** The objects of one file, overlay or chart. A deployment has one or more of these. */
export interface Rendering {
  readonly from: RenderedFrom;
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
  /** The remote dependencies, bases and charts that it met, downloaded or not. */
  readonly remotes?: readonly RemoteUse[];
  readonly table: SchemaTable;
  /** The file whose settings apply. */
  readonly file: string;
}

export function listsOf({ from, table }: Rendering, resource: Resource): readonly KeyedList[] {
  return from.kind === 'values' ? (from.lists.get(resource) ?? []) : keyedListsOf(table, resource);
}

/** The Kubernetes objects of some renderings. Values are not objects. */
export function objectsIn(renderings: readonly Rendering[]): Resource[] {
  return renderings.flatMap(({ from, resources }) => (from.kind === 'values' ? [] : resources));
}

/** The documents of some objects, less those that are not valid YAML. */
export function listSoundDocuments(resources: readonly Resource[]): TracedDocument[] {
  return [...new Set(resources.map(({ source }) => source))].filter(({ document }) => document.faults.length === 0);
}

/** What a chart printed for an object, before any patch. Undefined where no chart made it. */
export function chartDocumentOf(source: TracedDocument): HelmDocument | undefined {
  // Every patch may repeat the kind, but it is traced to the first input that gives it.
  const kind = fieldOf(source.document.root, 'kind');
  const first = kind ? firstInputOf(source, kind).source : source;
  return isRendered(first) ? first : undefined;
}

/** The charts that a deployment renders: its own, or those that its overlays list. */
export function listRenderedCharts({ source }: Declaration, renderings: readonly Rendering[]): RenderedChart[] {
  return renderings.flatMap(({ from, resources }) => {
    if (from.kind === 'overlay') return from.charts;
    return from.kind === 'chart' && source.kind === 'chart' && resources.length + from.render.absent.length > 0
      ? { from, values: source.values }
      : [];
  });
}

export function listRemotes(declaration: Declaration, renderings: readonly Rendering[]): RemoteUse[] {
  return [declaration, ...renderings].flatMap(({ remotes = [] }) => remotes);
}

/** Equal for two versions of one object. */
export function identityOf(resource: Resource): string {
  return `${kindAndNameOf(resource)}/${resource.namespace ?? ''}`;
}

export function kindAndNameOf({ apiVersion, kind, name }: Resource): string {
  return [groupOf(apiVersion), kind, name].join('/');
}
