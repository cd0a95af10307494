import { test } from 'vitest';
import { build, expectPartial, recordedRuns } from './build';
import { PARTIAL_CASES } from './partial-cases';

test.each(Object.entries(PARTIAL_CASES))('%s', async (name, expected) => {
  expectPartial(await build(expected.files, recordedRuns(name)), expected);
});
