// Compares mergelint's renderer with the `helm` on PATH, on every chart below a folder.
// Usage: npx tsx scripts/compare-helm.ts FOLDER [--cache FOLDER] [--only TEXT]
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { join, relative, resolve } from 'pathe';
import { createDisk } from '../server/src/host/disk';
import { HelmCache, printManifests, renderChart } from '../server/src/helm/render';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { toData } from '../server/src/syntax/yaml/tree';
import { chartsBelow, rendersOf, type ChartRender } from './chart-corpus';

interface HelmResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

type Verdict =
  'same text' | 'same objects' | 'same but for random values' | 'different' | 'both refuse' | 'only Helm refuses';

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: { cache: { type: 'string' }, only: { type: 'string', default: '' } },
});
const root = resolve(positionals[0] ?? '.');
const documents = new DocumentCache();
const cache = new HelmCache(documents);

const counts = new Map<Verdict, number>();
for (const render of chartsBelow(root).flatMap(rendersOf)) {
  if (!labelOf(render).includes(options.only)) continue;
  const [verdict, detail] = compare(render);
  counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  if (detail) console.log(`${labelOf(render)}: ${verdict}: ${detail.slice(0, 400)}`);
}
console.table(Object.fromEntries(counts));
process.exitCode = counts.has('different') || counts.has('only Helm refuses') ? 1 : 0;

function compare(render: ChartRender): [Verdict, string?] {
  const helm = runHelm(render, '');
  const values = render.valuesFile ? [{ kind: 'file', file: render.valuesFile } as const] : [];
  const ours = renderChart(cache, createDisk(), { chart: render.chart, values, mode: 'strict' });
  const [problem] = ours.problems;
  if (helm.status !== 0) return problem ? ['both refuse'] : ['only Helm refuses', helm.stderr];
  if (problem)
    return ['different', `${relative(root, problem.at.file)}, offset ${problem.at.start}: ${problem.reason}`];
  const { text } = printManifests(ours.documents);
  if (text === helm.stdout) return ['same text'];

  const [expected, actual] = [leavesOf(helm.stdout), leavesOf(text)];
  const differing = [...new Set([...expected.keys(), ...actual.keys()])].filter(
    (path) => expected.get(path) !== actual.get(path),
  );
  if (differing.length === 0) return ['same objects'];
  // A value is random if a second run of Helm changes it.
  const again = leavesOf(runHelm(render, '.again').stdout);
  const path = differing.find((path) => !actual.has(path) || expected.get(path) === again.get(path));
  return path
    ? ['different', `${path} is ${actual.get(path)}, and in Helm ${expected.get(path)}`]
    : ['same but for random values'];
}

/** Every scalar and empty collection of a stream, by its path. */
function leavesOf(stream: string): Map<string, string> {
  const leaves = new Map<string, string>();
  const visit = (data: unknown, path: string): void => {
    const entries = typeof data === 'object' && data ? Object.entries(data) : [];
    if (entries.length === 0) leaves.set(path, JSON.stringify(data));
    for (const [name, inner] of entries) visit(inner, `${path}/${name}`);
  };
  visit(
    documents.parseStream(stream).flatMap(({ document }) => (document.root ? [toData(document.root)] : [])),
    '',
  );
  return leaves;
}

function runHelm(render: ChartRender, suffix: string): HelmResult {
  const saved = options.cache && join(options.cache, `${encodeURIComponent(labelOf(render))}${suffix}.json`);
  if (saved && existsSync(saved)) return JSON.parse(readFileSync(saved, 'utf8')) as HelmResult;
  // A second run must not see the same second on the clock.
  if (suffix) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  const args = ['template', render.chart, ...(render.valuesFile ? ['-f', render.valuesFile] : [])];
  if (hasRemoteSchema(render.chart)) args.push('--skip-schema-validation');
  const { status, stdout, stderr, error } = spawnSync('helm', args, { encoding: 'utf8', maxBuffer: Infinity });
  if (error) throw error;
  if (options.cache) mkdirSync(options.cache, { recursive: true });
  if (saved) writeFileSync(saved, JSON.stringify({ status, stdout, stderr }));
  return { status, stdout, stderr };
}

/** Helm would download such a schema, and mergelint never does. */
function hasRemoteSchema(chart: string): boolean {
  const schemas = readdirSync(chart, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('values.schema.json'),
  );
  return schemas.some((path) => /"\$ref":\s*"https?:/.test(readFileSync(join(chart, path), 'utf8')));
}

function labelOf({ chart, valuesFile }: ChartRender): string {
  return relative(root, valuesFile ?? chart);
}
