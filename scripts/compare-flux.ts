// Compares mergelint's objects with those of the `flux` and `helm` on PATH, for every Kustomization and HelmRelease of a
// repository. Run `mergelint fetch` first.
// Usage: npx tsx scripts/compare-flux.ts REPOSITORY
// Flux downloads the remote bases that a kustomization names, so run this with no network.
import { resolve } from 'pathe';
import { groupBy } from '../server/src/base/group';
import { compareWithFlux } from './flux/comparison';

void compareWithFlux(resolve(process.argv[2] ?? '.')).then((comparisons) => {
  for (const { id, verdict, detail = '' } of comparisons) {
    if (detail) console.log(`${id}: ${verdict} ${detail.slice(0, 300)}`);
  }
  const counts = [...groupBy(comparisons, ({ kind, verdict }) => `${kind}: ${verdict}`)].map(([verdict, group]) => ({
    verdict,
    count: group.length,
    objects: group.reduce((sum, { objects = 0 }) => sum + objects, 0),
  }));
  console.table(counts);
  process.exitCode = comparisons.some(({ verdict }) => verdict === 'different') ? 1 : 0;
});
