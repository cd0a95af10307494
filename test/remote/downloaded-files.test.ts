import { expect, test } from 'vitest';
import { container, env } from '../support/manifests';
import { marks, shopApplication, shopChart } from '../support/remote';
import { setUp } from './set-up';

test('a template that fails is reported on the version, with the template as related', async () => {
  const charts = [shopChart('1.0.0', ['A'], { 'templates/bad.yaml': '{{ fail "no" }}' })];
  const { fetch, check, run } = await setUp({ charts }, ({ helm }) => ({
    'shop.yaml': shopApplication(helm, '1.0.0'),
  }));
  await fetch();
  const report = await check();
  expect(marks(report)).toEqual(['shop.yaml:9 not-checked']);
  expect(report.findings[0].related[0].file).toBe('<fetched>/shop-1.0.0.tgz/shop/templates/bad.yaml');
  expect((await run('check')).stdout).toContain('templates/bad.yaml:1');
});

test("a values file of the chart's own is applied", async () => {
  const charts = [shopChart('1.0.0', ['A'], { 'values-prod.yaml': 'env: [{ name: A }]\n' })];
  const { fetch, check } = await setUp({ charts }, ({ helm }) => ({
    'shop.yaml': shopApplication(helm, '1.0.0', [], { valuesObject: {}, valueFiles: ['values-prod.yaml'] }),
  }));
  await fetch();
  const report = await check();
  expect([marks(report), report.deployments[0].state]).toEqual([['shop.yaml:9 duplicate-env A'], 'checked']);
});

test.each([
  ['folder', {}],
  ['overlay', { 'deploy/kustomization.yaml': 'resources: [app.yaml]\n' }],
])("the settings and comments of another repository's %s count for nothing", async (kind, more) => {
  const tree = {
    '.mergelint.yaml': 'no such setting: 1\n',
    'deploy/app.yaml': container(env('A=1', 'A=1')).replace(/"1" }$/gm, '$& # mergelint: ignore duplicate-env'),
    ...more,
  };
  const { fetch, check, run } = await setUp({ git: { other: { 'v1.0.0': tree } } }, ({ git }) => ({
    '.mergelint.yaml': 'rules: { duplicate-env: error }\n',
    'shop.yaml': shopApplication(`${git}/other.git`, 'v1.0.0')
      .replace('chart: shop', 'path: deploy')
      .replace(/ {4}helm:[^]*/, ''),
  }));
  await fetch();
  const { findings, deployments } = await check();
  expect(deployments).toHaveLength(1);
  expect(new Set(findings.map(({ file }) => file))).toEqual(new Set(['shop.yaml']));
  // An overlay needs kustomize, which only the tests of `test/lab` are sure to have.
  if (kind === 'folder') expect(findings).toMatchObject([{ code: 'duplicate-env', severity: 'error', fixes: [] }]);
  expect((await run('fix --unsafe --diff')).stdout).not.toContain('@@');
  expect((await run('check --format sarif')).stdout).not.toContain('.fetched');
});
