import { expect, test } from 'vitest';
import { compareWithHelmfile } from '../../scripts/helmfile-comparison';
import { HELMFILE_CASES, helmfileCaseFiles } from '../support/helmfile-cases';
import { project } from '../support/project';

async function compare(cases, options = {}) {
  const comparisons = [];
  for await (const each of compareWithHelmfile(project(helmfileCaseFiles(cases)).root, options)) comparisons.push(each);
  return comparisons;
}

test.each(Object.keys(HELMFILE_CASES))('the releases of %s are those of helmfile', async (name) => {
  const comparisons = await compare({ [name]: HELMFILE_CASES[name] });
  expect(comparisons.filter(({ verdict, objects }) => verdict !== 'same' || objects === 0)).toEqual([]);
  expect(comparisons).not.toEqual([]);
});
