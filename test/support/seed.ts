import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) });

/** For a slow property. `RUNS` still wins. */
export const runs = (usual: number) => ({ numRuns: Number(process.env.RUNS ?? usual), endOnFailure: true });
