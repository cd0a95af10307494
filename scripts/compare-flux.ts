// Compares mergelint's objects with those of the `flux` on PATH, for every Kustomization of a repository.
// Usage: npx tsx scripts/compare-flux.ts REPOSITORY
// Flux downloads the remote bases that a kustomization names, so run this with no network.
import { resolve } from 'pathe';
import { groupBy } from '../server/src/base/group';
import { compareWithFlux } from './flux-comparison';

void compareWithFlux(resolve(process.argv[2] ?? '.')).then((comparisons) => {
  for (const { id, verdict, detail = '' } of comparisons) {
    if (verdict !== 'same') console.log(`${id}: ${verdict} ${detail.slice(0, 300)}`);
  }
  const counts = [...groupBy(comparisons, ({ verdict }) => verdict)].map(([verdict, group]) => ({
    verdict,
    kustomizations: group.length,
    objects: group.reduce((sum, { objects = 0 }) => sum + objects, 0),
  }));
  console.table(counts);
  process.exitCode = comparisons.some(({ verdict }) => verdict === 'different') ? 1 : 0;
});
