import { groupBy } from '../base/group';
import { firstFew, listed, quoted } from '../base/quote';
import { findReleases, type ClusterBaseline, type ReleasePairing } from '../check/cluster-history';
import type { Cluster } from '../cluster/cluster';
import type { StoredRelease } from '../cluster/releases';
import type { Context } from '../deployment/context';
import { mainFileOf, type ChartSource, type Deployment } from '../deployment/deployment';
import { valuesDocuments } from '../deployment/values';
import { loadChart } from '../helm/chart/load';
import { runWithinBudget } from '../helm/render';
import { isMap, type Data } from '../kube/data';
import { merged, settingsFor } from '../settings/settings-in-force';
import { toData } from '../syntax/yaml/tree';
import type { TreeNode } from './tree';
import type { WorkItem } from './work-items';

interface Candidate {
  readonly deployment: Deployment;
  readonly source: ChartSource;
  readonly stated: ChartSource['release'];
}

interface RunningRelease {
  readonly stored: StoredRelease;
  readonly namespace: string;
  readonly chart: string;
  readonly values: ReadonlySet<string>;
  readonly hasList: boolean;
}

/**
 * Finds the release of each chart's deployment that does not state it in full. A release belongs to the deployment of
 * its chart whose values are most like its own, so all of `nodes` that share a chart with `items` compete.
 */
export async function pairReleases(
  context: Context,
  cluster: Cluster,
  nodes: readonly TreeNode[],
  items: readonly WorkItem[],
): Promise<ClusterBaseline> {
  const charts = new Set(
    items.flatMap(({ deployment: { source } }) => (source.kind === 'chart' && source.chart) || []),
  );
  const all = nodes.flatMap(({ deployment }): Candidate[] => {
    const { source, deploy } = deployment;
    if (source.kind !== 'chart' || source.chart === undefined || !charts.has(source.chart)) return [];
    const stated = merged([settingsFor(context, mainFileOf(deployment)).helm, source.release]);
    return deploy.tool === 'helm' || deploy.tool === 'flux-helm' ? [{ deployment, source, stated }] : [];
  });
  const isStated = ({ deployment, stated }: Candidate): boolean =>
    deployment.basis === 'declared' && !!stated.release && !!stated.namespace;
  const taken = new Set(all.filter(isStated).map(({ stated }) => `${stated.namespace}/${stated.release}`));
  const pairings = new Map<string, ReleasePairing>();
  const described = new Map<StoredRelease, RunningRelease | undefined>();
  for (const candidates of groupBy(
    all.filter((each) => !isStated(each)),
    ({ source }) => source.chart,
  ).values()) {
    const { releases } = await findReleases(cluster, candidates[0].stated.namespace);
    for (const stored of releases) if (!described.has(stored)) described.set(stored, describe(stored));
    const free = releases
      .flatMap((stored) => described.get(stored) ?? [])
      .filter(({ namespace, stored }) => !taken.has(`${namespace}/${stored.name}`));
    const chart = readChartName(context, candidates[0].source);
    for (const [id, pairing] of pairWithin(context, chart, candidates, free)) pairings.set(id, pairing);
  }
  return { cluster, pairings };
}

/** Undefined for a chart that is broken, which its check reports. */
function readChartName({ helm, files }: Context, { chart = '' }: ChartSource): string | undefined {
  const request = { chart, values: [], mode: 'lenient' } as const;
  return runWithinBudget(
    files,
    request,
    () => loadChart(helm, files, request).metadata.name,
    () => undefined,
  );
}

function* pairWithin(
  context: Context,
  chart: string | undefined,
  candidates: readonly Candidate[],
  releases: readonly RunningRelease[],
): Generator<[string, ReleasePairing]> {
  const fits = candidates.flatMap((candidate) => {
    const { release: name, namespace } = candidate.stated;
    const values = listValues(context, candidate.source);
    return releases
      .filter(
        (each) =>
          (name ? each.stored.name === name : each.chart === chart) && (namespace ?? each.namespace) === each.namespace,
      )
      .map((release) => ({ candidate, release, ...compare(values, release.values) }));
  });
  const byRelease = groupBy(fits, ({ release }) => release);
  for (const [{ deployment, source }, own] of groupBy(fits, ({ candidate }) => candidate)) {
    const [best, ...others] = own
      .filter(({ release, rank }) => byRelease.get(release)?.every((rival) => rival.rank <= rank))
      .sort((a, b) => b.rank - a.rank);
    if (!best) {
      yield [deployment.id, { kind: 'other-values', releases: own.map(({ release }) => release.stored) }];
      continue;
    }
    // Whoever passes values means one release.
    const rivals = others
      .filter(({ rank }) => !source.isChosen || rank === best.rank)
      .map(({ release }) => nameOf(release));
    const causes = [
      ...(rivals.length > 0
        ? [`only ${nameOf(best.release)} was compared, and the chart also runs as ${listed(firstFew(rivals, 3))}`]
        : []),
      ...(best.likeness === 0 && best.release.hasList ? [`${nameOf(best.release)} has values that are not here`] : []),
    ];
    const unseenCause =
      causes[0] && `${causes[0]}. Name each release and its values under \`stacks\` in .mergelint.yaml`;
    yield [
      deployment.id,
      { kind: 'paired', name: best.release.stored.name, namespace: best.release.namespace, unseenCause },
    ];
  }
}

/** Among values that have nothing in common with a release's, the fewest rank first. */
function compare(ours: ReadonlySet<string>, theirs: ReadonlySet<string>): { likeness: number; rank: number } {
  const shared = [...ours].filter((value) => theirs.has(value)).length;
  const either = ours.size + theirs.size - shared;
  const likeness = either === 0 ? 1 : shared / either;
  return { likeness, rank: likeness > 0 ? likeness : -ours.size };
}

function nameOf({ namespace, stored }: RunningRelease): string {
  return quoted(`${namespace}/${stored.name}`);
}

function describe(stored: StoredRelease): RunningRelease | undefined {
  const record = stored.read();
  if (!record) return undefined;
  const values = listLeaves(record.values);
  const hasList = values.some((leaf) => /^[^=]*\[\]/.test(leaf));
  return { stored, namespace: record.namespace, chart: record.chart, values: new Set(values), hasList };
}

function listValues(context: Context, { values }: ChartSource): Set<string> {
  return new Set(
    values.flatMap((layer) =>
      layer.kind === 'set'
        ? layer.argument.split(',').flatMap((assignment) => {
            const [key = '', value = ''] = assignment.replace(/\[\d+\]/g, '[]').split('=');
            return listLeaves(value, `.${key}`);
          })
        : valuesDocuments(context, layer).flatMap(({ document: { root } }) => (root ? listLeaves(toData(root)) : [])),
    ),
  );
}

/** Each key that holds a scalar, alone and with its value, since an edit may have changed that. */
function listLeaves(data: Data, path = ''): string[] {
  if (Array.isArray(data)) return data.flatMap((item) => listLeaves(item, `${path}[]`));
  if (isMap(data)) return Object.entries(data).flatMap(([name, value]) => listLeaves(value, `${path}.${name}`));
  return [path, `${path}=${data}`];
}
