// Tries the search for `duplicate-when-enabled` on every chart below a folder. It changes no file.
//   npx tsx scripts/check-search.ts confirm FOLDER [--helm PROGRAM]...   real Helm must show every finding
//   npx tsx scripts/check-search.ts plant FOLDER                         counts the planted faults that are found
// `--every N` takes only each Nth chart.
import { parseArgs } from 'node:util';
import { relative, resolve } from 'pathe';
import { createHost } from '../server/src/host/host';
import { runJob, type Job } from '../server/src/check/check';
import { createCaches, type Context } from '../server/src/deployment/context';
import { openWorkspaces } from '../server/src/cli/selection';
import { EditedFiles } from '../server/src/base/edited-files';
import { declareChart } from '../server/src/deployment/tools/helm/helm';
import { isShownByHelm } from '../test/search/helm';
import { faultsFor } from '../test/search/planted';
import { chartsBelow } from './chart-corpus';

const PLANTS_PER_CHART = 2;

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' }, helm: { type: 'string', multiple: true, default: ['helm'] } },
});
const [mode, folder = '.'] = positionals;
const root = resolve(folder);
const host = createHost();
const caches = createCaches(host);
const tally: Record<string, number> = {};
const count = (name: string) => (tally[name] = (tally[name] ?? 0) + 1);

async function main() {
  if (mode !== 'confirm' && mode !== 'plant') throw new Error('Say `confirm` or `plant`, and then a folder.');
  for (const [index, chart] of chartsBelow(root).entries()) {
    if (index % Number(options.every) !== 0) continue;

    const [{ worklist, scope }] = await openWorkspaces({ ...host, workingFolder: chart }, caches, { paths: [chart] });
    const item = worklist.listItems(scope).find(({ id }) => id === `search:${chart}`);
    if (!item) continue;
    const [{ context }, search] = [worklist, { ...item, formers: [] }];
    count('charts');
    await (mode === 'confirm' ? confirm(context, chart, search) : plant(context, chart, search, index));
  }
  console.table(tally);
  if (tally['not shown by Helm']) process.exitCode = 1;
}

async function confirm(context: Context, chart: string, search: Job) {
  const { findings } = await runJob(context, search);
  if (findings.some(({ problem }) => !problem)) count('charts with a finding');
  for (const finding of findings) {
    const isShown = () => options.helm.every((helm) => isShownByHelm(helm, chart, finding));
    const verdict = finding.problem ? 'cut short' : isShown() ? 'shown by Helm' : 'not shown by Helm';
    count(verdict);
    console.log(`${verdict}: ${relative(root, finding.at.file)}:${finding.at.range.start.line + 1} ${finding.message}`);
  }
}

/** A fault counts if the values that it was made for show it, and the chart's defaults do not. */
async function plant(context: Context, chart: string, search: Job, seed: number) {
  let planted = 0;
  for (const fault of faultsFor(context.files, chart, seed)) {
    const changed = { ...context, files: new EditedFiles(context.files, fault.texts) };
    const findingsWith = async (set: string[]) => {
      const deployment = { ...declareChart(changed, chart, { valuesFiles: [], set }), id: chart };
      return (await runJob(changed, { ...search, task: 'check', deployment })).findings;
    };
    const isPlanted = ({ key }: { key?: string }) => key === fault.key;
    const witness = await findingsWith(fault.set);
    if (!witness.some(isPlanted) || witness.some(({ problem }) => problem)) continue;
    if ((await findingsWith([])).some(isPlanted)) continue;
    const isFound = (await runJob(changed, search)).findings.some(isPlanted);
    count('planted');
    if (isFound) count('found');
    else console.log(`missed: ${relative(root, fault.place)} ${fault.guards.join(' and ')}, ${fault.set.join(' ')}`);
    if (++planted === PLANTS_PER_CHART) return;
  }
}

void main();
