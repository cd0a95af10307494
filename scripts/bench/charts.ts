import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { globbySync } from 'globby';
import { openIn } from './editor';
import { MERGELINT, race, type Row } from './measure';

const LARGEST = 'kube-prometheus-stack';
const SAMPLE_SIZE = 25;

/** An even sample of the charts that Helm renders, and kube-prometheus-stack if it is there. */
export function sampleCharts(folder: string): { sample: string[]; largest: string | undefined } {
  const charts = globbySync('**/Chart.yaml', { cwd: folder, absolute: true })
    .map((file) => path.dirname(file))
    .sort()
    .filter((chart, _, all) => !all.some((outer) => chart.startsWith(`${outer}/`)));
  const step = Math.ceil(charts.length / SAMPLE_SIZE);
  const renders = (chart: string) => spawnSync('helm', ['template', chart], { stdio: 'ignore' }).status === 0;
  return {
    sample: charts.filter((chart, index) => index % step === 0 && renders(chart)),
    largest: charts.find((chart) => path.basename(chart) === LARGEST),
  };
}

/** The pair whose ratio is the median. */
export function medianPair(pairs: { ours: number; theirs: number }[]) {
  return pairs.toSorted((a, b) => a.ours / a.theirs - b.ours / b.theirs)[pairs.length >> 1];
}

/** Where to type so that a render changes: on the `kind` of the chart's largest workload, or on its image's name. */
const PLACES = {
  'a template': (chart: string) => {
    const workloads = globbySync('templates/**/*.yaml', { cwd: chart, absolute: true })
      .map((file) => ({ file, text: fs.readFileSync(file, 'utf8') }))
      .filter(({ text }) => text.includes('containers:'));
    return {
      file: workloads.sort((a, b) => b.text.length - a.text.length)[0]?.file,
      line: /^ +(- )?name: [\w-]+$|^ +image: .*[^"]$/,
    };
  },
  'its values': (chart: string) => ({
    file: path.join(chart, 'values.yaml'),
    line: /^ *(repository|image): [\w./-]+$/,
  }),
};

async function typeInChart(chart: string, place: (typeof PLACES)[keyof typeof PLACES]) {
  const { file, line } = place(chart);
  if (!file || !fs.existsSync(file)) return [];
  const index = fs
    .readFileSync(file, 'utf8')
    .split(/\r?\n/)
    .findIndex((text) => line.test(text));
  if (index < 0) return [];
  const editor = await openIn([MERGELINT, 'lsp'], file, chart);
  const ours = await editor.type(index, 11);
  editor.close();
  return [{ ours, theirs: race(3, ['helm', 'template', chart])[0] }];
}

export async function* chartRows(folder: string): AsyncGenerator<Row> {
  const { sample, largest } = sampleCharts(folder);
  const common = { unit: 'ms', peer: '`helm template`' } as const;
  for (const [name, place] of Object.entries(PLACES)) {
    const pairs = [];
    for (const chart of sample) pairs.push(...(await typeInChart(chart, place)));
    if (pairs.length > 0)
      yield {
        ...common,
        ...medianPair(pairs),
        work: `Edit to ${name}, median of ${pairs.length} charts`,
        target: 0.25,
      };
    for (const pair of largest ? await typeInChart(largest, place) : [])
      yield { ...common, ...pair, work: `Edit to ${name}, ${LARGEST}`, target: 1 };
  }
}
