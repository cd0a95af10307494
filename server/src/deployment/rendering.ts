import type { Deploy } from '../kube/deploy';
import { keyedListsOf, type KeyedList } from '../kube/lists';
import { groupOf, type Resource } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import type { HelmRender, HelmRequest } from '../helm/render';
import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { ChartValues } from '../workspace/targets';

/** What a deploy command would be given. */
export type Subject =
  /** A file that is part of `overlays` is deployed through them, never on its own. */
  | { readonly kind: 'file'; readonly file: string; readonly overlays?: readonly string[] }
  | { readonly kind: 'overlay'; readonly folder: string }
  | { readonly kind: 'chart'; readonly request: HelmRequest; readonly render: HelmRender; readonly when: ChartValues }
  /** Values whose chart is not here. Their lists are known by shape alone. */
  | { readonly kind: 'values'; readonly lists: ReadonlyMap<Resource, readonly KeyedList[]> };

/** Resources that are deployed together. */
export interface Rendering {
  /** Tells it from the other renderings of its target: empty, or the GitOps objects that led to it. */
  readonly name: string;
  readonly subject: Subject;
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
  readonly table: SchemaTable;
  /** The tool, and the method where a GitOps object states it. */
  readonly deploy: Deploy;
  /** Where to put a finding whose entries are all out of the user's reach. */
  readonly home: SourceSpan;
}

export function listsOf({ subject, table }: Rendering, resource: Resource): readonly KeyedList[] {
  return subject.kind === 'values' ? (subject.lists.get(resource) ?? []) : keyedListsOf(table, resource);
}

/** Equal for two versions of one object. */
export function identityOf({ apiVersion, kind, namespace, name }: Resource): string {
  return [groupOf(apiVersion), kind, namespace ?? '', name].join('/');
}
