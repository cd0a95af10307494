import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dump } from 'js-yaml';
import { chartFiles, digestOf, packArchive } from '../../test/support/archives';
import { median, MERGELINT, scratchFolder, type Row } from './measure';

const INDEX_BYTES = 50 * 1024 * 1024;
const VERSIONS = 2000;
const ROUNDS = 3;
const ARCHIVE = packArchive(chartFiles('chart-0', '1.0.0'), 'chart-0/');

/** The whole command, from its start to the stored chart, with the index on loopback. */
export async function* indexRows(): AsyncGenerator<Row> {
  const print = (data) => dump(data, { noArrayIndent: true, noRefs: true });
  const index = Buffer.from(print(makeIndex(Math.ceil(INDEX_BYTES / print(makeIndex(1)).length))));
  const server = createServer(({ url }, out) => out.end(url.endsWith('.tgz') ? ARCHIVE : index));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const source = { repoURL: `http://${host}`, chart: 'chart-0', targetRevision: '1.x' };
  const application = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'a' },
    spec: { source },
  };
  const folder = scratchFolder({ 'app.yaml': dump(application) });
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await measure(folder, process.execPath, [MERGELINT, 'fetch', '--allow-host', host]));
    theirs.push(
      await measure(scratchFolder(), 'helm', ['pull', source.chart, '--repo', source.repoURL, '--version', '1.x']),
    );
  }
  server.close();
  for (const [unit, work] of [
    ['ms', 'Fetch a chart'],
    ['MB', 'Memory to fetch a chart'],
  ] as const) {
    const [our, their] = [ours, theirs].map((runs) => median(runs.map((run) => run[unit])));
    const size = Math.round(index.length / 1024 ** 2);
    yield {
      work: `${work} from a ${size} MB index`,
      ours: our,
      unit,
      peer: '`helm pull`',
      theirs: their,
    };
  }
}

/** Entries like those of large public repositories, with one character that is not Latin-1. */
function makeIndex(charts: number) {
  const describe = (name: string, version: string) => ({
    annotations: {
      category: 'Infrastructure',
      images: `- name: ${name}\n  image: example.com/${name}:${version}\n`.repeat(3),
    },
    apiVersion: 'v2',
    created: '2024-01-01T00:00:00Z',
    dependencies: ['common', 'database'].map((other) => ({
      name: other,
      repository: 'oci://example.com/charts',
      version: '2.x.x',
    })),
    description: 'A chart that deploys an application — with its database, its cache and its dashboards. '
      .repeat(2)
      .trim(),
    digest: digestOf(ARCHIVE).slice('sha256:'.length),
    keywords: ['web', 'database', 'cache', 'metrics'],
    maintainers: [{ name: 'Example', url: 'https://example.com' }],
    name,
    urls: [`${name}-${version}.tgz`],
    version,
  });
  const versions = Array.from({ length: VERSIONS }, (_, index) => `1.${VERSIONS - index}.0`);
  const names = Array.from({ length: charts }, (_, index) => `chart-${index}`);
  return {
    apiVersion: 'v1',
    entries: Object.fromEntries(names.map((name) => [name, versions.map((version) => describe(name, version))])),
  };
}

/** With an empty home folder. The peak of memory is Linux's own figure, read while the program runs. */
async function measure(cwd: string, program: string, args: string[]) {
  const start = performance.now();
  const child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, HOME: scratchFolder() }, stdio: 'ignore' });
  let MB = 0;
  const sampler = setInterval(() => {
    const peak = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8'));
    if (peak) MB = Number(peak[1]) / 1024;
  }, 10);
  const [status] = await once(child, 'exit').finally(() => clearInterval(sampler));
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed.`);
  return { ms: performance.now() - start, MB };
}
