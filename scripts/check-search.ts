// Tries the search for `duplicate-when-enabled` on every chart below a folder. It changes no file.
//   npx tsx scripts/check-search.ts confirm FOLDER [--helm PROGRAM]...   real Helm must show every finding
//   npx tsx scripts/check-search.ts plant FOLDER                         counts the planted faults that are found
// `--every N` takes only each Nth chart.
import { parseArgs } from 'node:util';
import { relative, resolve } from 'pathe';
import { createHost } from '../server/src/host/host';
import { checkTarget } from '../server/src/check/check';
import { createCaches } from '../server/src/deployment/context';
import { planJobs, withSearches, type Job } from '../server/src/cli/selection';
import { overlayFiles } from '../server/src/base/files';
import { chartTarget } from '../server/src/workspace/targets';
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

    const jobs = withSearches(await planJobs({ ...host, workingFolder: chart }, caches, { paths: [chart] }));
    const search = jobs.find(({ target }) => target.kind === 'search');
    if (!search) continue;
    count('charts');
    await (mode === 'confirm' ? confirm(chart, search) : plant(chart, search, index));
  }
  console.table(tally);
  if (tally['not shown by Helm']) process.exitCode = 1;
}

async function confirm(chart: string, { context, target }: Job) {
  const { findings } = await checkTarget(context, target);
  if (findings.some(({ problem }) => !problem)) count('charts with a finding');
  for (const finding of findings) {
    const isShown = () => options.helm.every((helm) => isShownByHelm(helm, chart, finding));
    const verdict = finding.problem ? 'cut short' : isShown() ? 'shown by Helm' : 'not shown by Helm';
    count(verdict);
    console.log(`${verdict}: ${relative(root, finding.at.file)}:${finding.at.range.start.line + 1} ${finding.message}`);
  }
}

/** A fault counts if the values that it was made for show it, and the chart's defaults do not. */
async function plant(chart: string, { context, target }: Job, seed: number) {
  let planted = 0;
  for (const fault of faultsFor(context.files, chart, seed)) {
    const changed = { ...context, files: overlayFiles(context.files, fault.texts) };
    const findingsWith = async (set: string[]) =>
      (await checkTarget(changed, chartTarget(chart, { valuesFiles: [], set }))).findings;
    const isPlanted = ({ key }: { key?: string }) => key === fault.key;
    const witness = await findingsWith(fault.set);
    if (!witness.some(isPlanted) || witness.some(({ problem }) => problem)) continue;
    if ((await findingsWith([])).some(isPlanted)) continue;
    const isFound = (await checkTarget(changed, target)).findings.some(isPlanted);
    count('planted');
    if (isFound) count('found');
    else console.log(`missed: ${relative(root, fault.place)} ${fault.guards.join(' and ')}, ${fault.set.join(' ')}`);
    if (++planted === PLANTS_PER_CHART) return;
  }
}

void main();
