import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { makeFolder, write } from '../support/folder';
import { marks, shopChart } from '../support/remote';
import { setUp } from './set-up';

const charts = [shopChart('1.0.0', ['A']), shopChart('1.1.0', ['B']), shopChart('2.0.0', ['C', 'C'])];
const values = stringify({ shop: { env: [{ name: 'A' }, { name: 'B' }] } });
const umbrella = (repository, version) =>
  stringify({
    apiVersion: 'v2',
    name: 'store',
    version: '1.0.0',
    dependencies: [{ name: 'shop', version, repository }],
  });
const lock = (repository, version) => stringify({ dependencies: [{ name: 'shop', repository, version }] });

test.each([
  ['the highest in the range', undefined, 'store/values.yaml:4 duplicate-env B'],
  ["the lock's version", '1.0.0', 'store/values.yaml:3 duplicate-env A'],
  ['the range, where the lock no longer fits', '2.0.0', 'store/values.yaml:4 duplicate-env B'],
])('it takes %s', async (_, locked, expected) => {
  const { fetch, check } = await setUp({ charts }, ({ oci }) => ({
    'store/Chart.yaml': umbrella(oci, '1.x'),
    'store/values.yaml': values,
    ...(locked && { 'store/Chart.lock': lock(oci, locked) }),
  }));
  expect((await check()).deployments[0].reason).toContain('Run `mergelint fetch`.');
  await fetch();
  expect(marks(await check('--strict'))).toEqual([expected]);
});

test("a dependency's own repeat stands on its version, and no fix edits it", async () => {
  const { fetch, check, run } = await setUp({ charts }, ({ helm }) => ({
    'store/Chart.yaml': umbrella(helm, '2.0.0'),
  }));
  await fetch();
  const report = await check();
  expect([marks(report), report.findings[0].fixes]).toEqual([['store/Chart.yaml:6 duplicate-env C'], []]);
  expect((await run('fix --unsafe --diff')).stdout).not.toContain('@@');
});

test('the download wins over a namesake in the repository', async () => {
  const local = Object.entries(shopChart('1.0.0', ['B'])).map(([name, text]) => [`shop/${name}`, text]);
  const { fetch, check } = await setUp({ charts }, ({ helm }) => ({
    'store/Chart.yaml': umbrella(helm, '1.0.0'),
    'store/values.yaml': values,
    ...Object.fromEntries(local),
  }));
  expect(marks(await check())).toContain('store/values.yaml:4 duplicate-env B');
  await fetch();
  expect(marks(await check())).toEqual(['store/values.yaml:3 duplicate-env A']);
});

test("a repository may be named by Helm's alias for it", async () => {
  const helmFolder = makeFolder();
  const files = () => ({ 'store/Chart.yaml': umbrella('@lab', '1.0.0'), 'store/values.yaml': values });
  const { fetch, check, server } = await setUp({ charts }, files, helmFolder);
  write(`${helmFolder}/repositories.yaml`, stringify({ repositories: [{ name: 'lab', url: server.helm }] }));
  await fetch();
  expect(marks(await check())).toEqual(['store/values.yaml:3 duplicate-env A']);
});
