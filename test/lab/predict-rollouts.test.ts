import { expect, test } from 'vitest';
import { compareRollouts } from '../predict/compare';

test('a rollout is listed exactly where it leaves the right object', () => {
  const { outcomes, mismatches } = compareRollouts(Number(process.env.SEED ?? 1), 72);
  expect(mismatches).toEqual([]);
  expect(Object.keys(outcomes).sort()).toEqual(['fails', 'works']);
});
