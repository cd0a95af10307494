import type { Deploy } from '../../kube/deploy';
import type { Resource } from '../../kube/resource';
import type { Reader } from '../../helm/embedded';
import type { ValuesLayer } from '../../helm/render';
import type { Origin } from '../../base/origin';
import type { Problem } from '../../base/problem';

export interface GitOpsContext extends Reader {
  /** The ConfigMaps of that name: those of the same build or file, else those of the repository. */
  configMaps(name: string): readonly Resource[];
}

export interface ReleaseValues {
  readonly layers: ValuesLayer[];
  readonly problems: Problem[];
  /** Set where the first layers stand in for the chart's own `values.yaml`. */
  readonly omitsDefaults?: boolean;
}

/** A chart and its values, as a GitOps object asks for them. */
export interface GitOpsRelease {
  readonly resource: Resource;
  /** Where to say something about the release. */
  readonly at: Origin;
  /** `path` is as written, from the repository's root. It may hold plain manifests instead of a chart. */
  readonly chart: { readonly path?: string; readonly name?: string };
  readonly release?: string;
  readonly namespace?: string;
  readonly kubeVersion?: string;
  readonly apiVersions?: string[];
  readonly deploy: Deploy;
  /** In the tool's order of precedence, the weakest first. `chartFolder` is where the chart was found, if anywhere. */
  values(chartFolder: string | undefined, root: string): ReleaseValues;
}
