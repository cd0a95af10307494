import type { YamlNode } from '../syntax/yaml/tree';
import type { Origin } from '../base/origin';
import type { SourceSpan } from '../base/span';
import type { Value } from './go/value';

export type ValuesLayer =
  | { readonly kind: 'file'; readonly file: string }
  /** In the syntax of Helm's `--set`. A malformed one throws `UsageError`, or is a problem at its origin. */
  | { readonly kind: 'set'; readonly argument: string; readonly isString?: boolean; readonly origin?: Origin }
  /** Values that are written inside another object. */
  | { readonly kind: 'node'; readonly root: YamlNode; originOf(node: YamlNode): Origin };

export interface HelmRequest {
  /** A folder or an archive. */
  readonly chart: string;
  /** Later layers win. */
  readonly values: readonly ValuesLayer[];
  /** What the templates see at some paths instead, for a trial. Undefined removes the key. */
  readonly overrides?: readonly { readonly path: readonly string[]; readonly value: Value }[];
  /** Leaves out the chart's own `values.yaml`, though not those of its subcharts. */
  readonly omitsDefaults?: boolean;
  /** These four have the defaults of `helm template`. */
  readonly release?: string;
  readonly namespace?: string;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  /** As `helm template --is-upgrade`. */
  readonly isUpgrade?: boolean;
  /** As `helm template --skip-tests`. */
  readonly skipsTests?: boolean;
  /** A strict render stops where Helm stops. A lenient one renders what it can, and says what it assumed. */
  readonly mode: 'strict' | 'lenient';
  /** The folder of a chart of that name in the same repository, for a dependency that is not vendored. */
  findChart?(name: string, near: string): string | undefined;
  /** The archive of a dependency that is not vendored, if it is downloaded. Undefined where no URL says where it is. */
  findDownloaded?(dependency: PinnedDependency): { readonly path: string | undefined } | undefined;
}

export interface PinnedDependency {
  readonly name: string;
  readonly repository: string;
  /** The lock's version, or else the range. */
  readonly version: string;
  readonly at: SourceSpan;
}
