import path from 'node:path';
import { createHost } from '../../server/src/host/host';
import { createCaches } from '../../server/src/deployment/context';
import { openWorkspaces } from '../../server/src/cli/selection';
import { medianPair, sampleCharts } from './charts';
import { median, race, type Row } from './measure';

const HELM_RUNS = 5;
const ROUNDS = 3;

/** What the search adds to a check of the chart, with caches that hold only what that check has left in them. */
async function timeSearch(chart: string): Promise<number> {
  const host = { ...createHost(), workingFolder: chart };
  const [{ worklist, scope }] = await openWorkspaces(host, createCaches(host), { paths: [chart] });
  await worklist.checkAll(scope, ({ task }) => task !== 'search');
  const start = performance.now();
  await worklist.checkAll(scope, ({ task }) => task === 'search');
  return performance.now() - start;
}

async function pairFor(chart: string) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timeSearch(chart));
  return { ours: median(times), theirs: HELM_RUNS * race(ROUNDS, ['helm', 'template', chart])[0] };
}

export async function* searchRows(folder: string): AsyncGenerator<Row> {
  const { sample, largest } = sampleCharts(folder);
  const common = { unit: 'ms', peer: `${HELM_RUNS} runs of \`helm template\`` } as const;
  const pairs = [];
  for (const chart of sample) pairs.push(await pairFor(chart));
  if (pairs.length > 0)
    yield { ...common, ...medianPair(pairs), work: `Search of switches, median of ${pairs.length} charts`, target: 1 };
  if (largest) yield { ...common, ...(await pairFor(largest)), work: `Search of switches, ${path.basename(largest)}` };
}
