import fc from 'fast-check';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { cachedEqualsFresh } from '../properties/cache';
import { editorEqualsCommand, runningEqualsFresh } from '../properties/editor';
import { fixChangesOnlyTheRepeat, overlays } from '../properties/fixes';
import { run } from '../support/cluster';
import { runs } from '../support/seed';

test("with overlays, the editor's findings equal the command's", () => fc.assert(editorEqualsCommand({}), runs(12)));

test('with overlays, a running server equals a fresh one', () => fc.assert(runningEqualsFresh({}), runs(8)));

test('with overlays, a cached run equals a fresh one', () => fc.assert(cachedEqualsFresh({}), runs(3)));

test('an automatic fix in a base changes nothing but the repeat in what kustomize builds', async () => {
  const { property, counts } = fixChangesOnlyTheRepeat(overlays, ({ root }, { overlay }) => {
    const { accepted, stdout } = run('kustomize', ['build', join(root, overlay)]);
    return accepted ? stdout : undefined;
  });
  await fc.assert(property, runs(20));
  expect(Math.min(counts.fixed, counts.leftAlone)).toBeGreaterThan(2);
});
