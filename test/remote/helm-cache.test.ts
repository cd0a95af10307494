import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { project } from '../cli/run';
import { digestOf, packArchive } from '../support/archives';
import { makeFolder } from '../support/folder';
import { hostWithCache, marks, shopApplication, shopChart } from '../support/remote';

const archive = packArchive(shopChart('1.0.0', ['A']), 'shop/');
const digest = digestOf(archive).slice('sha256:'.length);
const URL = 'https://charts.example.invalid/stable';

async function check(url, file, content) {
  const helmFolder = makeFolder({
    'repositories.yaml': stringify({ repositories: [{ name: 'lab', url }] }),
    'repository/lab-index.yaml': stringify({ entries: { shop: [{ version: '1.0.0', digest, urls: ['shop.tgz'] }] } }),
    [file]: content,
  });
  const files = project({ 'shop.yaml': shopApplication(URL, '1.x', ['A']) });
  return (await files.run('check --format json', { host: hostWithCache(makeFolder(), helmFolder) })).json();
}

test.each(['repository/shop-1.0.0.tgz', `content/${digest.slice(0, 2)}/${digest}.chart`])(
  "%s of Helm's cache counts only from the same repository, and with its digest",
  async (file) => {
    expect(marks(await check(`${URL}/`, file, archive))).toEqual(['shop.yaml:13 duplicate-env A']);
    const other = packArchive(shopChart('1.0.0', ['A', 'B']), 'shop/');
    for (const report of [await check(`${URL}-other`, file, archive), await check(URL, file, other)]) {
      expect(report.deployments[0].state).toBe('not-checked');
    }
  },
);
