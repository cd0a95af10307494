import { expect, test } from 'vitest';
import { BROKEN, chart, CLEAN, DUPLICATE, project } from './run';

const values = (...names: string[]) => `env:\n${names.map((name) => `  - { name: ${name}, value: x }\n`).join('')}`;
const FILES = {
  ...chart('api'),
  'api/values-a.yaml': values('MODE'),
  'api/values-b.yaml': values('B', 'B'),
  'api/values-c.yaml': values('C'),
  ...chart('web'),
  // Each release of this chart has the same finding.
  'web/values.yaml': values('MODE'),
  'web/values-a.yaml': 'replicas: 1\n',
  'web/values-b.yaml': 'replicas: 2\n',
  'plain/a.yaml': DUPLICATE,
  'plain/b.yaml': CLEAN,
  'plain/c.yaml': BROKEN,
  'loose/values.yaml': values('A'),
};
const sorted = (items: object[]) => items.map((item) => JSON.stringify(item)).sort();

test.each([
  ['.', 1],
  ['.', 3],
  ['.', 20],
  ['loose/values.yaml api/values-a.yaml web/values.yaml', 2],
])('the shards of %s add up to the whole run, in %i parts', async (paths, count) => {
  const { run } = project(FILES);
  const whole = (await run(`check ${paths} --format json`)).json();
  const shards = [];
  for (let index = 1; index <= count; index++) {
    shards.push((await run(`check ${paths} --format json --shard ${index}/${count}`)).json());
  }
  expect(whole.findings.some(({ deployments }) => deployments.length > 1)).toBe(true);
  for (const field of ['findings', 'skipped', 'deployments']) {
    expect(sorted(shards.flatMap((shard) => shard[field]))).toEqual(sorted(whole[field]));
  }
  expect(shards.reduce((sum, { checked }) => sum + checked.objects, 0)).toBe(whole.checked.objects);
  const sizes = shards.map(({ deployments }) => deployments.length);
  expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
});

test.each(['0/2', '3/2', '1/0', '2', '1/2/3', 'a/b'])('--shard %s is bad usage', async (value) => {
  const { status, stderr } = await project(FILES).run(`check --shard ${value}`);
  expect([status, stderr]).toEqual([2, expect.stringContaining('such as 2/4')]);
});

test('a shard cannot record the accepted findings', async () => {
  const { status, stderr } = await project(FILES).run('check --shard 1/2 --write-accepted a.json');
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be used with')]);
});
