import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import { runs } from '../support/seed';
import { charts, fixChangesOnlyTheRepeat, manifests } from './fixes';

async function render({ root, read }, { file, valuesFiles, set }) {
  if (file) return read(file);
  const values = [...valuesFiles.flatMap((each) => ['-f', each]), ...set.flatMap((each) => ['--set', each])];
  const { status, stdout } = await mergelint(root, ['render', '.', ...values]);
  expect(status).toBe(0);
  return stdout;
}

// test/lab/properties.test.ts has the same for overlays.
test.each([
  ['manifests', manifests, 100],
  ['charts', charts, 40],
])('an automatic fix of %s changes nothing but the repeat, and deletes no variable', async (_, samples, usual) => {
  const { property, counts } = fixChangesOnlyTheRepeat(samples, render);
  await fc.assert(property, runs(usual));
  expect(Math.min(counts.fixed, counts.leftAlone)).toBeGreaterThan(5);
});
