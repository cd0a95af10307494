import type { Problem } from '../base/problem';
import type { Reads } from '../base/reads';
import type { SourceSpan } from '../base/span';
import type { TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import type { ChartEntry } from './chart-entries';

export interface BuildRequest {
  /** No path of a build may lead out of it. */
  readonly root: string;
  readonly table: SchemaTable;
  /** Where to record that the result depends on the program. */
  readonly reads?: Reads;
  /** The file of a kustomization, or what a generated one lists. */
  readonly source: string | GeneratedSource;
  /** The first goes into the kustomization of the source. Each other works on the output of the one before it. */
  readonly additions?: readonly Addition[];
  /** The local copy of a remote folder or file. Throws `NotAvailable`. */
  locateUrl(reference: UrlReference): string;
  /** What `helm template` would print. Throws `NotAvailable`. */
  renderChart(chart: ChartToRender): {
    readonly documents: readonly TracedDocument[];
    readonly problems: readonly Problem[];
  };
}

export interface UrlReference {
  readonly url: string;
  readonly mayBeFolder: boolean;
  /** That of the kustomization which names it. */
  readonly folder: string;
  readonly at: SourceSpan;
}

export interface ChartToRender {
  readonly entry: ChartEntry;
  readonly holder: TracedDocument;
  /** Its folder in `chartHome`, if that is there. */
  readonly local: string | undefined;
  /** As `valuesFilesOf` lists them. A relative one is in a chart that kustomize would download. */
  readonly valuesFiles: readonly string[];
  readonly namespace: string | undefined;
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
