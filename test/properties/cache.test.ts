import fc from 'fast-check';
import { test } from 'vitest';
import { runs } from '../support/seed';
import { cachedEqualsFresh } from './cache';

// test/lab/properties.test.ts has the same with kustomize.
test(
  'after any changes a cached run equals a fresh one',
  () => fc.assert(cachedEqualsFresh({ runOnCopy: async () => undefined }), runs(15)),
  180_000,
);
