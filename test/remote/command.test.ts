import { describe, expect, test } from 'vitest';
import { chartFiles } from '../support/archives';
import { commitAll } from '../support/folder';
import { marks, shopApplication, shopChart } from '../support/remote';
import { setUp } from './set-up';

/** A chart whose one object is an Application of `shop` in the same version. */
const appsChart = (version, variables = []) =>
  chartFiles('apps', version, {
    'templates/shop.yaml': shopApplication('{{ .Values.repository }}', version, variables),
  });
const appsApplication = (repository, version) =>
  shopApplication(repository, version, [], { valuesObject: { repository } }).replaceAll(': shop', ': apps');

describe('fetch', () => {
  const charts = [shopChart('1.0.0', ['A']), shopChart('1.1.0', ['B'])];

  test('a release is not checked until its chart is fetched, and then with no request', async () => {
    const { run, fetch, check, server } = await setUp({ charts }, ({ helm }) => ({
      'shop.yaml': shopApplication(helm, '1.0.0', ['A', 'B']),
    }));
    const before = await run('check');
    expect([before.status, before.stdout]).toEqual([0, expect.stringContaining('Run `mergelint fetch`.')]);
    expect((await run('check --strict')).status).toBe(2);
    expect(server.requests).toEqual([]);

    expect(await fetch()).toMatchObject({
      status: 0,
      stdout: `Downloaded shop 1.0.0 from ${server.helm}\nDownloaded 1 of 1 source.\n`,
    });
    server.requests.length = 0;
    expect(marks(await check('--strict'))).toEqual(['shop.yaml:13 duplicate-env A']);
    expect((await fetch()).stdout).toBe('Downloaded 0 of 1 source. 1 was here already.\n');
    expect(server.requests).toEqual([]);
  });

  test('a range keeps its version until the next fetch, and `list` shows which', async () => {
    const { run, fetch, check, server } = await setUp({ charts }, ({ helm }) => ({
      'shop.yaml': shopApplication(helm, '1.x', ['B', 'C']),
    }));
    await fetch();
    server.addChart(shopChart('1.2.0', ['C']));
    expect((await run('list')).stdout).toContain(`shop 1.1.0 from ${server.helm}`);
    expect(marks(await check())).toEqual(['shop.yaml:13 duplicate-env B']);
    const report = await check(`--fetch --allow-host ${server.host}`);
    expect(marks(report)).toEqual(['shop.yaml:15 duplicate-env C']);
    expect(report.deployments[0].sources).toEqual([
      { url: server.helm, chart: 'shop', requested: '1.x', version: '1.2.0' },
    ]);
  });

  test('it goes on past a source that fails, names that one, and exits with 2', async () => {
    const { run, fetch, check, server } = await setUp({ charts }, ({ helm }) => ({
      'a.yaml': shopApplication(helm, '9.0.0'),
      'b.yaml': shopApplication(helm, '1.0.0', ['A']),
    }));
    const { status, stdout, stderr } = await fetch();
    expect([status, stderr]).toEqual([2, expect.stringContaining(`shop 9.0.0 from ${server.helm}: The index has no`)]);
    expect(stdout).toContain('Downloaded 1 of 2 sources. 1 failed.');
    expect((await check()).deployments.map(({ state }) => state)).toEqual(['not-checked', 'checked']);
    expect((await run(`check --fetch --allow-host ${server.host} --fail-on never`)).status).toBe(2);
  });

  test('a failure does not fail `check --fetch` where its deployment is accepted as not checked', async () => {
    const { run, fetch, server } = await setUp({ charts }, ({ helm }) => ({
      'a.yaml': `# mergelint: ignore not-checked\n${shopApplication(helm, '9.0.0')}`,
    }));
    expect((await run(`check --fetch --allow-host ${server.host} --strict`)).status).toBe(0);
    expect((await fetch()).status).toBe(2);
  });

  test('it brings only what the named paths need', async () => {
    const { fetch } = await setUp({ charts }, ({ helm }) => ({
      'a.yaml': shopApplication(helm, '1.1.0'),
      'b.yaml': shopApplication(helm, '1.0.0'),
    }));
    expect((await fetch('a.yaml')).stdout).toMatch(/^Downloaded shop 1.1.0 .*\nDownloaded 1 of 1 source.\n$/);
  });

  test('the environment can allow a host, and the repository cannot', async () => {
    const { run, server, write } = await setUp({ charts }, ({ helm }) => ({
      'a.yaml': shopApplication(helm, '1.0.0'),
    }));
    expect((await run('check --allow-host x')).stderr).toContain('need --fetch');
    write('.mergelint.yaml', `allowHosts: ["${server.host}"]\n`);
    expect([(await run('fetch')).status, server.requests]).toEqual([2, []]);
    write('.mergelint.yaml', '');
    expect((await run('fetch', { environment: { MERGELINT_ALLOW_HOSTS: server.host } })).status).toBe(0);
  });

  test('what a fetched chart declares is fetched in turn, and stands on the line that pins it', async () => {
    const { fetch, check } = await setUp({ charts: [...charts, appsChart('1.0.0', ['A'])] }, ({ helm }) => ({
      'apps.yaml': appsApplication(helm, '1.0.0'),
    }));
    expect((await fetch()).stdout).toContain('Downloaded 2 of 2 sources.');
    const report = await check('--strict');
    expect(marks(report)).toEqual(['apps.yaml:9 duplicate-env A']);
    expect(report.deployments[1]).toMatchObject({ name: 'shop', file: 'apps.yaml', line: 9, state: 'checked' });
  });
});

describe('a change of version', () => {
  const charts = [shopChart('1.0.0', ['A', 'A']), shopChart('2.0.0', ['A']), appsChart('1.0.0'), appsChart('2.0.0')];

  test('`--since` asks for the old chart, and then says what the upgrade loses', async () => {
    const { folder, write, fetch, check, server } = await setUp({ charts }, ({ helm }) => ({
      'shop.yaml': shopApplication(helm, '1.0.0'),
    }));
    commitAll(folder);
    write('shop.yaml', shopApplication(server.helm, '2.0.0'));
    await fetch();
    expect((await check('--since HEAD')).deployments[0]).toMatchObject({
      state: 'partial',
      reason: expect.stringContaining('Run `mergelint fetch --since HEAD`.'),
    });
    const report = await check(`--since HEAD --fetch --allow-host ${server.host}`);
    expect(marks(report)).toEqual(['shop.yaml:9 deploy-diverges A']);
    expect(report.findings[0].related[0].file).toBe('<fetched>/shop-2.0.0.tgz/shop/templates/app.yaml');
  });

  test('it follows the change into what a fetched chart declares', async () => {
    const { folder, write, check, server } = await setUp({ charts }, ({ helm }) => ({
      'apps.yaml': appsApplication(helm, '1.0.0'),
    }));
    commitAll(folder);
    write('apps.yaml', appsApplication(server.helm, '2.0.0'));
    expect(marks(await check(`--since HEAD --fetch --allow-host ${server.host}`))).toEqual([
      'apps.yaml:9 deploy-diverges A',
    ]);
    expect(marks(await check('--since HEAD'))).toEqual(['apps.yaml:9 deploy-diverges A']);
  });
});
