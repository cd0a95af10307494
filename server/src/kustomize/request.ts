import type { SourceSpan } from '../base/span';
import type { TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';

export interface BuildRequest {
  /** No path of a build may lead out of it. */
  readonly root: string;
  readonly table: SchemaTable;
  /** The file of a kustomization, or what a generated one lists. */
  readonly source: string | GeneratedSource;
  /** The first goes into the kustomization of the source. Each other works on the output of the one before it. */
  readonly additions?: readonly Addition[];
}

export interface GeneratedSource {
  readonly documents: readonly TracedDocument[];
  readonly kustomizations: readonly string[];
  /** Set where some of the objects that a deploy has may be missing. */
  readonly isPartial: boolean;
}

/** Fields that a tool adds to a kustomization. */
export interface Addition {
  readonly at: SourceSpan;
  /** What the paths in the fields count from. */
  readonly folder: string;
  /** The value of each field, by its name. */
  readonly fields: ReadonlyMap<string, TracedDocument>;
}
