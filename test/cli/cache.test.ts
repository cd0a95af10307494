import fs from 'node:fs';
import { join, relative } from 'pathe';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CACHE_LIMITS } from '../../server/src/base/limits';
import { createService } from '../../server/src/cli/service';
import { createHost } from '../../server/src/host/host';
import { skipAhead } from '../properties/cache';
import { longCrd, SET_OF_PARTS, THING } from '../support/crds';
import { commitAll, makeFolder, write } from '../support/folder';
import { project } from '../support/project';
import { chart, CLEAN, deployment, DUPLICATE, mergelint, VALUES_WITH_MODE } from './run';

const application = (name, helm) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name} }
spec: { source: { path: api, helm: ${helm} } }
`;
const helmRelease = (name, spec) =>
  `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: { name: ${name} }\nspec: ${spec}\n`;
const helmfile = (fields) => `releases:\n  - { name: api, chart: ../api, ${fields} }\n`;
const FILES = {
  ...chart('api'),
  'api/values-a.yaml': VALUES_WITH_MODE,
  'api/values-b.yaml': 'env: []\n',
  'plain/app.yaml': CLEAN,
  'apps/shop.yaml': application('shop', '{ valuesObject: { env: [{ name: MODE, value: x }] } }'),
  'team/helmfile.yaml': helmfile('values: [{ env: [] }, own.yaml], missingFileHandler: Warn'),
};

function repository(files: Record<string, string> = FILES, programs = {}) {
  skipAhead();
  const [root, cacheFolder] = [makeFolder(files), makeFolder()];
  const host = () => ({ ...createHost(), ...programs, workingFolder: root, cacheFolder });
  const results = join(cacheFolder, 'results');
  const kept = () => (fs.existsSync(results) ? fs.readdirSync(results).map((name) => join(results, name)) : []);
  return {
    root,
    results,
    kept,
    host,
    write: (name, text) => write(join(root, name), text),
    run: (line, options = {}) => mergelint(root, line.split(' '), { host: host(), ...options }),
    /** The files of what had to be rendered or checked, and each finding. */
    async check(selection = {}) {
      const worked = new Set<string>();
      const { findings } = await createService(host()).check(
        { paths: ['.'], usesCache: true, ...selection },
        (_done, total, file) => total > 0 && worked.add(relative(root, file)),
      );
      return {
        worked: [...worked].sort(),
        found: findings.map(({ at, code }) => `${relative(root, at.file)} ${code}`),
      };
    },
  };
}

describe('a second run', () => {
  test('checks nothing again, and prints the same, with the fixes', async () => {
    const { check, run } = repository();
    const first = await check();
    expect(first.found).toEqual(['api/values-a.yaml duplicate-env', 'apps/shop.yaml duplicate-env']);
    expect(await check()).toEqual({ ...first, worked: [] });
    const again = await run('check --format json');
    expect(again.json().findings.map(({ fixes }) => fixes.length > 0)).toEqual([true, true]);
    expect(again.stdout).toBe((await run('check --format json --no-cache')).stdout);
  });

  test('checks only what has read a changed file', async () => {
    const { check, write } = repository();
    await check();
    write('plain/app.yaml', DUPLICATE);
    expect(await check()).toMatchObject({ worked: ['plain/app.yaml'], found: { length: 3 } });
  });

  test('renders a release from the cache with its inline values', async () => {
    const { check, write } = repository();
    await check();
    write('api/templates/api.yaml', `# Changed.\n${FILES['api/templates/api.yaml']}`);
    const { worked, found } = await check();
    expect([worked, found]).toEqual([
      expect.arrayContaining(['apps/shop.yaml', 'team/helmfile.yaml']),
      expect.arrayContaining(['apps/shop.yaml duplicate-env']),
    ]);
  });

  test.each([
    ['a file that was missing', 'team/own.yaml', VALUES_WITH_MODE],
    ['a new file in a folder that was listed', 'api/templates/more.yaml', deployment(['A=1', 'A=2'])],
    ['a file that no walk lists', 'api/templates/_helpers.tpl', '{{ define "broken" }}'],
  ])('sees %s', async (_, name, text) => {
    const { check, write } = repository();
    await check();
    write(name, text);
    expect((await check()).found).toContainEqual(expect.stringContaining(name));
  });

  test.each([
    ['a CRD', { 'thing.yaml': THING }, { 'crds/thing.yaml': longCrd(SET_OF_PARTS) }],
    [
      'a ConfigMap of values',
      {
        ...chart('api'),
        'release.yaml': helmRelease(
          'api',
          '{ chart: { spec: { chart: api, sourceRef: { kind: GitRepository, name: self } } }, valuesFrom: [{ kind: ConfigMap, name: more }] }',
        ),
      },
      {
        'more.yaml':
          'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: more }\ndata: { values.yaml: "env: [{ name: MODE, value: a }]" }\n',
      },
    ],
    [
      'a dependency',
      {
        'top/Chart.yaml': 'apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies: [{ name: api, version: 1.0.0 }]\n',
        'top/values.yaml': 'api: { env: [{ name: MODE, value: a }] }\n',
      },
      chart('far/api'),
    ],
  ])('sees %s that appears elsewhere in the repository', async (_, files, added) => {
    const { check, write } = repository(files);
    const repeats = async () => (await check()).found.filter((each) => each.includes('duplicate-'));
    expect(await repeats()).toEqual([]);
    for (const [name, text] of Object.entries(added)) write(name, text);
    expect(await repeats()).toHaveLength(1);
  });

  test('sees new settings, other flags, and that an excluded file is named', async () => {
    const { check, write, run } = repository({ 'app.yaml': DUPLICATE });
    expect((await run('check')).stdout).toContain('warning[duplicate-env]');
    expect((await run('check --deploy server-side')).stdout).toContain('error[duplicate-env]');
    write('.mergelint.yaml', 'exclude: [app.yaml]\n');
    expect((await check()).found).toEqual([]);
    expect((await check({ paths: ['app.yaml'] })).found).toEqual(['app.yaml duplicate-env']);
  });

  test('sees a change that keeps the size and the modification time', async () => {
    const { root, check, write } = repository({ 'app.yaml': deployment(['A=1', 'B=2']) });
    const setTime = () => fs.utimesSync(join(root, 'app.yaml'), 1000, 1000);
    setTime();
    await check();
    write('app.yaml', deployment(['A=1', 'A=2']));
    setTime();
    expect((await check()).found).toEqual(['app.yaml duplicate-env']);
  });

  test('goes by the content, so a fresh checkout of the same files is not checked again', async () => {
    const { check, write } = repository();
    await check();
    for (const [name, text] of Object.entries(FILES)) write(name, text);
    expect((await check()).worked).toEqual([]);
  });

  test.skipIf(process.platform === 'win32')('sees where a link leads now', async () => {
    const { root, check } = repository({ 'clean.txt': CLEAN, 'twice.txt': DUPLICATE });
    fs.symlinkSync('clean.txt', join(root, 'app.yaml'));
    await check();
    fs.rmSync(join(root, 'app.yaml'));
    fs.symlinkSync('twice.txt', join(root, 'app.yaml'));
    expect((await check()).found).toEqual(['app.yaml duplicate-env']);
  });

  test('with --since compares what has changed each time, and takes the rest from the cache', async () => {
    const { root, check, write } = repository({ ...FILES, 'plain/app.yaml': DUPLICATE });
    commitAll(root);
    write('plain/app.yaml', CLEAN);
    await check();
    for (const run of [await check({ since: 'HEAD' }), await check({ since: 'HEAD' })]) {
      expect(run).toEqual({
        worked: ['plain/app.yaml'],
        found: expect.arrayContaining(['plain/app.yaml deploy-diverges']),
      });
    }
    expect((await check()).found).not.toContain('plain/app.yaml deploy-diverges');
  });

  test('for one file keeps the results of the others', async () => {
    const { check, write } = repository();
    await check();
    write('plain/app.yaml', DUPLICATE);
    await check({ paths: ['plain/app.yaml'] });
    expect((await check()).worked).toEqual([]);
  });
});

describe('an overlay', () => {
  const OVERLAY = { 'kustomization.yaml': 'resources: [app.yaml]\n', 'app.yaml': CLEAN };
  const answering = (result) => ({ runOnCopy: async () => ({ stdout: Buffer.from(CLEAN), stderr: '', ...result }) });

  test('is built again once another kustomize is installed or chosen', async () => {
    const { check, write } = repository(OVERLAY, answering({ status: 0 }));
    const bin = makeFolder();
    vi.stubEnv('PATH', bin);
    onTestFinished(() => void vi.unstubAllEnvs());
    await check();
    expect((await check()).worked).toEqual([]);
    fs.writeFileSync(join(bin, process.platform === 'win32' ? 'kustomize.exe' : 'kustomize'), '', { mode: 0o755 });
    expect((await check()).worked).toEqual(['kustomization.yaml']);
    write('.tool-versions', 'kustomize 5.4.1\n');
    expect((await check()).worked).toEqual(['kustomization.yaml']);
  });

  test.each([
    [{ status: 1, stderr: 'Error: kustomization.yaml is empty' }, []],
    [{ status: 1, stderr: 'kustomize ran past the limit', isOverdue: true }, ['kustomization.yaml']],
    [{ status: 1 }, ['kustomization.yaml']],
  ])('that ended with %j is built again only if kustomize was stopped', async (result, worked) => {
    const { check } = repository(OVERLAY, answering(result));
    await check();
    expect((await check()).worked).toEqual(worked);
  });
});

describe('a failure that may pass is not kept:', () => {
  const OVERLAY = { 'overlay/kustomization.yaml': 'resources: [../apps/shop.yaml]\n' };
  const built = async () => ({ status: 0, stdout: Buffer.from(FILES['apps/shop.yaml']), stderr: '' });

  test.each([
    ['no temporary folder', () => Promise.reject(new Error('ENOSPC'))],
    ['a shim with nothing to run', async () => undefined],
  ])('%s', async (_, failing) => {
    const programs = { runOnCopy: failing };
    const { check } = repository({ ...FILES, ...OVERLAY }, programs);
    expect((await check()).found).toContain('overlay/kustomization.yaml not-checked');
    programs.runOnCopy = built;
    const { found } = await check();
    expect(found).toEqual((await check({ usesCache: false })).found);
    expect(found).not.toContain('overlay/kustomization.yaml not-checked');
  });
});

describe('the cache', () => {
  test('holds no value', async () => {
    const env = 'env: [{ name: MODE, value: hunter2 }]';
    const flux = (kind, group, spec) =>
      `---\napiVersion: ${group}.toolkit.fluxcd.io/v1\nkind: ${kind}\nmetadata: { name: shop }\nspec: ${spec}\n`;
    const { run, kept } = repository({
      ...chart('api'),
      'api/values-a.yaml': `${env}\nfile: hunter2.yaml\n`,
      'api/values.yaml': 'env: []\nfile: hunter2.yaml\n',
      'plain/app.yaml': deployment(['A=hunter2', 'A=hunter2']),
      'plain/secret.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData: { name: hunter2 }\n',
      'plain/kustomization.yaml':
        'resources: [app.yaml, "https://me:hunter2@git.example.com/a/b//c?ref=v1"]\nsecretGenerator: [{ name: a, literals: [a=hunter2] }]\n',
      'apps/shop.yaml': application('shop', `{ valuesObject: { ${env} }, parameters: [{ name: a, value: hunter2 }] }`),
      'apps/flux.yaml':
        flux('Kustomization', 'kustomize', '{ path: ./plain, postBuild: { substitute: { a: hunter2 } } }') +
        flux('HelmRepository', 'source', '{ url: "https://charts.example.com/?token=hunter2" }') +
        flux(
          'HelmRelease',
          'helm',
          `{ chart: { spec: { chart: far, sourceRef: { kind: HelmRepository, name: shop } } }, values: { ${env} } }`,
        ),
      'plain/crd.yaml':
        'apiVersion: v1\nkind: Secret\nstringData:\n  a: |\n    kind: CustomResourceDefinition\n    kind: hunter2\n',
      'other/helmfile.yaml': 'releases: [{ name: a, chart: "git::https://me:hunter2@example.com/a.git@b" }]\n',
      'team/helmfile.yaml': helmfile(`values: [{ ${env} }], set: [{ name: a, value: hunter2 }]`),
    });
    await run('check');
    await run('check api --set a=hunter2');
    await run('check - plain', { input: deployment(['PIPED=1', 'PIPED=2']) });
    const text = kept()
      .map((file) => fs.readFileSync(file, 'utf8'))
      .join();
    expect(text).toContain('duplicate-env');
    expect(text).not.toMatch(/hunter2|PIPED/);
  });

  test.each(['check', 'list', 'predict plain/app.yaml plain/app.yaml'])(
    'is left alone by `%s --no-cache`',
    async (line) => {
      const { run, kept } = repository();
      await run(`${line} --no-cache`);
      expect(kept()).toEqual([]);
      await run(line);
      expect(kept()).not.toEqual([]);
    },
  );

  test.each([
    ['emptied', () => Buffer.alloc(0)],
    ['cut short', (bytes) => bytes.subarray(0, bytes.length >> 1)],
    [
      'changed',
      (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('duplicate-env', 'duplicate-xyz'), 'latin1'),
    ],
  ])('is made anew when it is %s', async (_, damage) => {
    const { check, kept } = repository();
    const first = await check();
    for (const file of kept()) fs.writeFileSync(file, damage(fs.readFileSync(file)));
    expect(await check()).toEqual(first);
    expect((await check()).worked).toEqual([]);
  });

  test('is done without where its folder cannot be made', async () => {
    const { check, results } = repository();
    fs.writeFileSync(results, '');
    const first = await check();
    expect([first.found.length, await check()]).toEqual([2, first]);
  });

  test('serves two runs at once', async () => {
    const { check, kept } = repository();
    const [one, other] = await Promise.all([check(), check()]);
    expect([other.found, await check(), kept().length]).toEqual([one.found, { ...one, worked: [] }, 2]);
  });

  test('keeps nothing of a run during which a file changed', async () => {
    const { host, write, kept } = repository();
    const own = host();
    own.disk.kind(join(own.workingFolder, 'plain/app.yaml'));
    write('plain/app.yaml', DUPLICATE);
    await createService(own).check({ paths: ['.'], usesCache: true });
    expect(kept()).toEqual([]);
  });

  test.each([
    ['files', CACHE_LIMITS.files, 0],
    ['bytes', 4, CACHE_LIMITS.bytes / 4],
  ])('drops its oldest files past the limit of %s', async (_, count, size) => {
    const { check, kept, results } = repository();
    for (let age = 1; age <= count; age++) {
      const file = join(results, `old-${age}`);
      write(file, '');
      fs.truncateSync(file, size);
      fs.utimesSync(file, 10_000 - age, 10_000 - age);
    }
    await check();
    expect([kept().includes(join(results, 'old-1')), kept().includes(join(results, `old-${count}`))]).toEqual([
      true,
      false,
    ]);
    expect((await check()).worked).toEqual([]);
  });
});

test('what a download declares follows the line that names it', async () => {
  const url = 'https://git.example.com/team/apps.git';
  const root = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: root }
spec: { source: { repoURL: "${url}", path: apps, targetRevision: v1.0.0 } }
`;
  const { fetched, write, check, git, place } = project({ 'root.yaml': root });
  git('init', '--quiet');
  git('remote', 'add', 'origin', 'https://git.example.com/team/own.git');
  fetched(
    { kind: 'git', url, reference: { kind: 'any', value: 'v1.0.0' } },
    { 'apps/a.yaml': application('child', '{}') },
  );
  const placeOfChild = async () =>
    place((await check({ usesCache: true })).deployments.find(({ name }) => name === 'child').at);
  expect(await placeOfChild()).toBe('root.yaml:1');
  write({ 'root.yaml': `# One.\n# Two.\n${root}` });
  expect(await placeOfChild()).toBe('root.yaml:3');
});
