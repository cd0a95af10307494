import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unstableSort } from '../../server/src/predict/client-side/unstable-sort';

const sorted = (keys: number[]) => {
  const items = keys.map((key, index) => ({ key, index }));
  unstableSort(items, (one, other) => one.key <= other.key);
  return items;
};

// Where the twins of a longer list end up is compared with kubectl in test/lab/predict.test.ts.
test('it sorts, however many keys are equal', () => {
  const lists = fc.nat(60).chain((max) => fc.array(fc.nat(max), { maxLength: 400, size: 'max' }));
  fc.assert(
    fc.property(lists, (keys) => {
      expect(sorted(keys).map(({ key }) => key)).toEqual(keys.toSorted((one, other) => one - other));
    }),
  );
});

test('twins in a short list come out reversed', () => {
  expect(sorted([1, 0, 1, 1]).map(({ index }) => index)).toEqual([1, 3, 2, 0]);
});
