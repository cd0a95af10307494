import { basename } from 'pathe';
import { chartInRepository, ociChart, type RemoteSource } from '../../remote/source';

/** A chart as `helm install` is given one. */
export interface HelmChartReference {
  readonly chart: string;
  readonly repository?: string;
  readonly version?: string;
}

const TAG_OR_DIGEST = /(?::([^/:@]+))?(?:@(sha256:\w+))?$/;

/** Undefined for a path, and for a name whose repository only the user's own Helm knows. */
export function asRemoteChart({ chart, repository, version }: HelmChartReference): RemoteSource | undefined {
  if (/^https?:\/\//.test(chart)) return { kind: 'file', url: chart };
  if (!chart.startsWith('oci://')) return repository ? chartInRepository(repository, chart, version) : undefined;
  const [, tag, digest] = TAG_OR_DIGEST.exec(chart) ?? [];
  return ociChart(chart.replace(TAG_OR_DIGEST, ''), digest ?? tag?.replace('_', '+') ?? version);
}

/** The last part of a chart's path or address. A URL's query may be secret. */
export function shortChartName(chart: string): string {
  return basename(chart.includes('://') ? chart.replace(/[?#].*/s, '').replace(TAG_OR_DIGEST, '') : chart);
}
