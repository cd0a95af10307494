// Deploys seeded random changes to the API server that KUBECONFIG names, and holds the model against what it stores:
//   eval "$(scripts/cluster up)"
//   npx tsx scripts/compare-predictions.ts [--seed 1] [--count 2000] [--rollouts | --fields]
// Each mismatch is one line of JSON on standard output.
import { parseArgs } from 'node:util';
import { compareFields } from '../test/predict/compare-fields';
import { comparePredictions, compareRollouts } from '../test/predict/compare';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '2000' },
    fields: { type: 'boolean', default: false },
    rollouts: { type: 'boolean', default: false },
  },
});
const [seed, count] = [Number(values.seed), Number(values.count)];
if (!Number.isInteger(seed) || !Number.isInteger(count) || count < 1) {
  console.error('--seed must be a whole number, and --count a positive one.');
  process.exit(2);
}

const compareChanges = values.rollouts ? compareRollouts : comparePredictions;
const { outcomes, kinds, mismatches } = (values.fields ? compareFields : compareChanges)(seed, count);
for (const mismatch of mismatches) console.log(JSON.stringify(mismatch));
const tally = Object.entries({ ...outcomes, ...kinds }).map(([what, times]) => `${times} ${what}`);
console.error(`Seed ${seed}: ${tally.join(', ')}. Mismatches: ${mismatches.length}.`);
process.exitCode = mismatches.length > 0 ? 1 : 0;
