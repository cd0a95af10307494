// Compares mergelint's objects with those of the `helmfile` on PATH, for every release of a repository.
// Usage: npx tsx scripts/compare-helmfile.ts REPOSITORY [PATH...] [--render-yaml] [--link ALIAS=FOLDER]
//          [--outside FOLDER] [--state-values YAML]
// helmfile runs on a copy without hooks, `exec` and `ref+`. It downloads remote charts, so run this with no network.
import { parseArgs } from 'node:util';
import { resolve } from 'pathe';
import { groupBy } from '../server/src/base/group';
import { compareWithHelmfile, type Comparison } from './helmfile-comparison';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'render-yaml': { type: 'boolean' },
    link: { type: 'string', multiple: true },
    outside: { type: 'string' },
    'state-values': { type: 'string' },
  },
});
const [repository = '.', ...paths] = positionals;

async function main(): Promise<void> {
  const comparisons: Comparison[] = [];
  const options = {
    paths,
    rendersYaml: values['render-yaml'],
    links: values.link,
    outside: values.outside,
    stateValues: values['state-values'],
  };
  for await (const comparison of compareWithHelmfile(resolve(repository), options)) {
    const { id, verdict, detail = '' } = comparison;
    comparisons.push(comparison);
    if (verdict !== 'same') console.log(`${id}: ${verdict} ${detail.replace(/\s+/g, ' ').slice(0, 400)}`);
  }
  const counts = [...groupBy(comparisons, ({ verdict }) => verdict)].map(([verdict, group]) => ({
    verdict,
    releases: group.length,
    objects: group.reduce((sum, { objects = 0 }) => sum + objects, 0),
  }));
  console.table(counts);
  process.exitCode = comparisons.some(({ verdict }) => verdict === 'different') ? 1 : 0;
}

void main();
