import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'pathe';
import { expect, test } from 'vitest';
import { openScratch } from '../../../server/src/host/network/scratch';
import { recordPath } from '../../../server/src/remote/cache';
import { write } from '../../support/folder';
import { serveSources } from '../../support/sources';
import { artifact, failure, user } from './user';

const files = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`${index}.yaml`, 'a: 1\n']));

async function setUp(options = {}) {
  const { host, oci } = await serveSources({ artifacts: { 'app:1.0.0': files } });
  return { source: artifact(`${oci}/app`, 'tag', '1.0.0'), ...user({ allowHosts: [host], ...options }) };
}

test('several runs at once leave one whole copy', async () => {
  const { source, fetch, list, cache } = await setUp();
  const results = await Promise.all(Array.from({ length: 6 }, () => fetch(source)));
  expect(results).toEqual(Array(6).fill({ version: '1.0.0', isNew: true }));
  expect(list(source)).toEqual(Object.keys(files).sort());
  expect(['content', 'sources', 'partial'].map((part) => readdirSync(join(cache, part)).length)).toEqual([1, 1, 0]);
});

test('a source whose content or record was damaged is fetched again', async () => {
  const { source, fetch, find, list, cache } = await setUp();
  await fetch(source);
  const damages = [
    () => rmSync(find(source).path, { recursive: true }),
    () => write(join(cache, recordPath(source)), '{"vers'),
    () => rmSync(dirname(cache), { recursive: true }),
  ];
  for (const damage of damages) {
    damage();
    expect(await fetch(source)).toMatchObject({ isNew: true });
    expect(list(source)).toHaveLength(30);
  }
});

test('what a killed run left is cleared, and what a running one holds is not', async () => {
  const { source, fetch, cache } = await setUp();
  await openScratch(cache)(async (running) => {
    const ended = running.replace(`-${process.pid}-`, `-${spawnSync('git', ['--version']).pid}-`);
    const [elsewhere, longAgo] = ['00000000-1-00000000', '00000000-2-00000000'].map((name) =>
      join(cache, 'partial', name),
    );
    for (const folder of [ended, elsewhere, longAgo]) write(join(folder, 'tree/a.yaml'), '');
    utimesSync(longAgo, 0, 0);
    await fetch(source);
    expect(
      readdirSync(join(cache, 'partial'))
        .map((name) => join(cache, 'partial', name))
        .sort(),
    ).toEqual([elsewhere, running]);
  });
});

test('a cache that cannot be written is named', async () => {
  const { source, fetch } = await setUp({ home: { '.cache': 'a file' } });
  expect(await fetch(source)).toEqual(failure(/could not be stored in `.*mergelint` \(ENOTDIR\).*MERGELINT_CACHE/));
});
