import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  ELSEWHERE,
  envChart,
  fluxKustomization,
  gitRepository,
  helmRelease,
  HERE,
  named,
  object,
  REPEATED,
  repository,
  SERVER_SIDE,
  SINGLE,
  syncOptions,
  WITH_A,
} from '../support/declarations';
import { container } from '../support/manifests';

const since = { since: 'HEAD' };

/** The method of the one duplicate, by what its finding and its fix say. */
async function treatment(files, selection = {}) {
  const { check, fix } = repository(files);
  const { findings } = await check(selection);
  const severities = findings.filter(({ code }) => code === 'duplicate-env').map(({ severity }) => severity);
  return [...severities, (await fix('safe', selection)).applied.length > 0 ? 'fixed' : 'left'].join(' ');
}
const [AS_SERVER_SIDE, AS_CLIENT_SIDE, AS_REPLACE] = ['error fixed', 'warning left', 'warning fixed'];

async function changeFindings(before, after, selection = {}) {
  const { findings } = await repository(before, after).check({ ...since, ...selection });
  return findings.filter(({ code }) => code.startsWith('deploy-'));
}

describe("an Application's method", () => {
  const syncing = (file, source) => ({
    [file]: REPEATED,
    'sync.yaml': application('shop', { path: 'apps', ...source }, SERVER_SIDE),
  });

  test.each([
    ['its folder', 'apps/a.yaml', {}],
    ['a path with dots and slashes', 'apps/a.yaml', { path: './apps/' }],
    ['a subfolder, with recurse', 'apps/deep/a.yaml', { directory: { recurse: true } }],
    ['what it includes', 'apps/a.yaml', { directory: { include: '{a,b}.yaml' } }],
    ['a fork', 'apps/a.yaml', { repoURL: 'git@mirror.example.invalid:me/Platform' }],
    ['a URL that ends in a slash', 'apps/a.yaml', { repoURL: `${HERE}/` }],
  ])('holds for %s', async (_, file, source) => {
    expect(await treatment(syncing(file, source))).toBe(AS_SERVER_SIDE);
  });

  test.each([
    ['a subfolder', 'apps/manual/a.yaml', {}],
    ['a folder whose name starts alike', 'apps-old/a.yaml', { directory: { recurse: true } }],
    ['what it excludes', 'apps/manual/a.yaml', { directory: { recurse: true, exclude: 'manual/*' } }],
    ['what it does not include', 'apps/a.yaml', { directory: { include: 'b.yaml' } }],
    ['a folder of that name in another repository', 'apps/a.yaml', { repoURL: ELSEWHERE }],
    ['a repository whose name ends alike', 'apps/a.yaml', { repoURL: HERE.replace('platform', 'old-platform') }],
    ['the input of a plugin', 'apps/a.yaml', { plugin: { name: 'own' } }],
  ])('does not hold for %s', async (_, file, source) => {
    expect(await treatment(syncing(file, source))).toBe(AS_CLIENT_SIDE);
  });

  test('does not hold for a file that tells Argo CD to pass over it', async () => {
    const files = { ...syncing('apps/a.yaml', {}), 'apps/a.yaml': `# +argocd:skip-file-rendering\n${REPEATED}` };
    expect(await treatment(files)).toBe(AS_CLIENT_SIDE);
  });

  test("does not hold for another repository's chart, or for its children", async () => {
    const api = chart('api', { 'app.yaml': REPEATED });
    const foreign = application('api', { path: 'api', repoURL: ELSEWHERE }, SERVER_SIDE);
    expect(await treatment({ ...api, 'sync.yaml': foreign })).toBe(AS_CLIENT_SIDE);
    const family = {
      'root.yaml': application('root', { path: 'apps' }, SERVER_SIDE),
      'apps/api.yaml': application('api', { path: 'api' }),
    };
    expect(await treatment({ ...api, ...family })).toBe(AS_CLIENT_SIDE);
  });

  test('yields to the annotation of an object', async () => {
    const annotated = named(REPEATED, 'demo, annotations: { argocd.argoproj.io/sync-options: ServerSideApply=false }');
    expect(await treatment({ ...syncing('apps/a.yaml', {}), 'apps/a.yaml': annotated })).toBe(AS_CLIENT_SIDE);
  });

  test('makes no fix safe while another syncs the file client-side', async () => {
    const files = { ...syncing('apps/a.yaml', {}), 'legacy.yaml': application('legacy', { path: 'apps' }) };
    expect(await treatment(files)).toBe('error left');
    expect(await treatment(files, { paths: ['sync.yaml'] })).toBe('error left');
  });
});

describe("a Flux Kustomization's method", () => {
  const oci = object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'addons', {
    spec: { url: 'oci://registry.example.invalid/team/addons' },
  });

  test.each([
    ['a subfolder', 'apps/deep/a.yaml', fluxKustomization('apps', './apps') + gitRepository(HERE)],
    ['the root as `./`', 'a.yaml', fluxKustomization('apps', './')],
    ['the root as `.`', 'a.yaml', fluxKustomization('apps', '.')],
    ['the root with no path', 'a.yaml', fluxKustomization('apps', undefined)],
    ['a path from a slash', 'apps/a.yaml', fluxKustomization('apps', '/apps')],
  ])('holds for %s', async (_, file, sync) => {
    const files = { [file]: REPEATED, 'flux/sync.yaml': sync };
    expect(await treatment(files)).toBe(AS_SERVER_SIDE);
    expect(await repository(files).findings({ paths: ['flux/sync.yaml'] })).toEqual([`${file}:14 duplicate-env A`]);
  });

  test.each([
    ['another repository', { 'sync.yaml': fluxKustomization('apps', 'apps'), 'git.yaml': gitRepository(ELSEWHERE) }],
    [
      'an artifact of another name',
      {
        'sync.yaml': fluxKustomization('apps', 'apps', { sourceRef: { kind: 'OCIRepository', name: 'addons' } }) + oci,
      },
    ],
    [
      'what `.sourceignore` leaves out',
      { 'sync.yaml': fluxKustomization('apps', 'apps'), '.sourceignore': 'manual/\n' },
    ],
    [
      'what the `.sourceignore` of a subfolder leaves out',
      { 'sync.yaml': fluxKustomization('apps', 'apps'), 'apps/.sourceignore': '/manual\n' },
    ],
    [
      'what its source ignores',
      {
        'sync.yaml':
          fluxKustomization('apps', 'apps') + gitRepository(HERE).replace('"url"', '"ignore":"/apps/manual/","url"'),
      },
    ],
  ])('does not hold for %s', async (_, files) => {
    expect(await treatment({ 'apps/manual/a.yaml': REPEATED, ...files })).toBe(AS_CLIENT_SIDE);
  });
});

describe('a HelmRelease', () => {
  const released = (spec, settings = '{}') => ({
    ...chart('api', { 'app.yaml': REPEATED }),
    'release.yaml': helmRelease('api', 'api', spec),
    '.mergelint.yaml': settings,
  });

  test.each([
    [{}, '{}', AS_CLIENT_SIDE],
    [{ install: { serverSideApply: true } }, '{}', AS_CLIENT_SIDE],
    [{ install: { serverSideApply: true }, upgrade: { serverSideApply: 'auto' } }, '{}', AS_CLIENT_SIDE],
    [{ upgrade: { serverSideApply: 'enabled' } }, '{}', AS_SERVER_SIDE],
    [{ upgrade: { serverSideApply: 'disabled' } }, 'deploy: server-side', AS_CLIENT_SIDE],
    [{ upgrade: { force: true } }, '{}', AS_CLIENT_SIDE],
    [{ upgrade: { force: true } }, 'deploy: server-side', AS_SERVER_SIDE],
    [{ upgrade: { force: true } }, 'deploy: client-side', AS_REPLACE],
    [{ upgrade: { force: true, serverSideApply: 'enabled' } }, '{}', AS_SERVER_SIDE],
    [{ upgrade: { force: true, serverSideApply: 'disabled' } }, 'deploy: server-side', AS_REPLACE],
  ])('with %j and the settings %s: %s', async (spec, settings, expected) => {
    expect(await treatment(released(spec, settings))).toBe(expected);
  });

  test("says nothing of a local chart that has the path of another repository's", async () => {
    const files = { ...released({ upgrade: { serverSideApply: 'enabled' } }), 'git.yaml': gitRepository(ELSEWHERE) };
    expect(await treatment(files)).toBe(AS_CLIENT_SIDE);
  });

  test('that is new is installed with the method of `install`', async () => {
    const files = repository({ 'README.md': '' }, released({ install: { serverSideApply: true } }));
    expect((await files.check(since)).findings).toMatchObject([{ code: 'duplicate-env', severity: 'error' }]);
  });

  test('does not take the method of the Kustomization that syncs it', async () => {
    const { 'release.yaml': release, ...rest } = released({});
    const files = { ...rest, 'apps/release.yaml': release, 'sync.yaml': fluxKustomization('apps', 'apps') };
    expect(await treatment(files)).toBe(AS_CLIENT_SIDE);
  });

  test('is told the setting that deploys the removal of a duplicate', async () => {
    const [finding] = await changeFindings(
      { ...envChart(), 'release.yaml': helmRelease('api', 'api', { values: WITH_A }) },
      { 'release.yaml': helmRelease('api', 'api') },
    );
    expect([finding.code, finding.rollout.command]).toEqual(['deploy-diverges', 'upgrade.serverSideApply: enabled']);
  });
});

describe('the old side has its own method', () => {
  const port = (number) => container(`ports: [{ name: web, containerPort: ${number} }]`);
  const override = (method) => `overrides: [{ paths: [app.yaml], deploy: ${method} }]`;

  test.each([
    ['the settings', 'deploy: client-side', 'deploy: server-side'],
    ['an override', override('client-side'), override('server-side')],
  ])('where %s switch with the change', async (_, before, after) => {
    const changed = { 'app.yaml': port(81), '.mergelint.yaml': after };
    expect(await changeFindings({ 'app.yaml': port(80), '.mergelint.yaml': before }, changed)).toMatchObject([
      { code: 'deploy-rejected' },
    ]);
    expect(await changeFindings({ 'app.yaml': port(80), '.mergelint.yaml': after }, changed)).toEqual([]);
  });

  const shop = (text, spec = {}) => ({ 'apps/a.yaml': text, 'sync.yaml': application('shop', { path: 'apps' }, spec) });

  test.each([
    ['an option', shop(SINGLE, SERVER_SIDE)],
    [
      'an annotation',
      shop(named(SINGLE, 'demo, annotations: { argocd.argoproj.io/sync-options: ServerSideApply=true }')),
    ],
  ])('where %s switches an Application with the fix', async (_, after) => {
    const [finding] = await changeFindings(shop(REPEATED), after);
    expect(finding.rollout.command).toBe('argocd app sync shop --server-side');
  });

  test('where an Application starts to replace, which needs no step', async () => {
    expect(await changeFindings(shop(REPEATED), shop(SINGLE, syncOptions('Replace=true')))).toEqual([]);
  });

  test('Argo CD is told to sync once, before automated sync does', async () => {
    const [{ rollout }] = await changeFindings(shop(REPEATED), shop(SINGLE));
    expect(rollout.command).toBe('argocd app sync shop --server-side');
    expect(rollout.caveat).toMatch(/own sync options.*automated sync/);
  });

  test('the sync names the child, and not its parent', async () => {
    const family = (text) => ({
      'root.yaml': application('argocd/root', { path: 'children' }),
      'children/shop.yaml': application('argocd/shop', { path: 'apps' }),
      'apps/a.yaml': text,
    });
    const [{ rollout }] = await changeFindings(family(REPEATED), family(SINGLE));
    expect(rollout.command).toBe('argocd app sync shop --server-side');
  });
});

describe('a duplicate in the baseline was not deployed server-side', () => {
  const ports = (...entries) => container(`ports:\n${entries.map((entry) => `  - { ${entry} }`).join('\n')}`);
  const conflicting = { 'app.yaml': REPEATED.replace('"2"', '"3"') };

  test('so its fix is unsafe, and says the step that works', async () => {
    const files = repository(conflicting);
    const selection = { ...since, method: 'server-side' };
    const [fix] = await files.fixes(selection);
    expect([fix.isSafe, fix.rollout?.command]).toEqual([
      false,
      'kubectl apply --server-side --force-conflicts -f app.yaml',
    ]);
    expect((await files.fix('safe', selection)).applied).toEqual([]);
  });

  test('so the change that removes it is reported', async () => {
    const [first, second] = ['name: a, containerPort: 80', 'name: b, containerPort: 80'];
    const found = await changeFindings(
      { 'app.yaml': ports(first, second) },
      { 'app.yaml': ports(second) },
      { method: 'server-side' },
    );
    expect(found.map(({ rollout }) => rollout.command)).toEqual([expect.stringContaining('--force-conflicts')]);
  });

  test('so a server-side Application is told to sync once', async () => {
    const files = repository({
      'apps/a.yaml': REPEATED,
      'sync.yaml': application('shop', { path: 'apps' }, SERVER_SIDE),
    });
    const [fix] = await files.fixes(since);
    expect([fix.isSafe, fix.rollout?.command]).toEqual([false, 'argocd app sync shop --server-side']);
  });

  test('but with no baseline the stated method is trusted', async () => {
    expect(await treatment(conflicting, { method: 'server-side' })).toBe(AS_SERVER_SIDE);
  });

  test('and one that was never committed is safe to fix', async () => {
    const files = repository({ 'app.yaml': SINGLE }, { 'app.yaml': REPEATED });
    expect((await files.fix('safe', { ...since, method: 'server-side' })).applied).toHaveLength(1);
  });
});

describe('a hook', () => {
  const TOOLS = {
    helm: '',
    flux: helmRelease('api', 'api'),
    argo: application('api', { path: 'api' }),
  };
  const hooked = (text, annotations, sync) => ({
    ...chart('api', { 'app.yaml': named(text, `demo, annotations: { ${annotations} }`) }),
    'sync.yaml': sync,
  });

  test.each([
    ['helm.sh/hook: pre-upgrade', 'helm', []],
    ['helm.sh/hook: pre-upgrade', 'flux', []],
    ['helm.sh/hook: pre-upgrade', 'argo', []],
    ['helm.sh/hook: test', 'argo', []],
    ['argocd.argoproj.io/hook: PreSync', 'argo', []],
    ['argocd.argoproj.io/hook: PreSync', 'flux', ['deploy-diverges']],
    ['argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookFailed', 'argo', ['deploy-diverges']],
  ])('`%s` under %s loses a duplicate with %j', async (annotations, tool, codes) => {
    const found = await changeFindings(
      hooked(REPEATED, annotations, TOOLS[tool]),
      hooked(SINGLE, annotations, TOOLS[tool]),
    );
    expect(found.map(({ code }) => code)).toEqual(codes);
  });

  test.each([
    ['helm.sh/hook: test', false],
    ['helm.sh/hook: test-success', false],
    ['helm.sh/hook: post-rollback', false],
    ['argocd.argoproj.io/hook: Skip', false],
    ['helm.sh/hook: pre-install', true],
  ])('`%s` is refused by a server-side Application: %s', async (annotations, isRefused) => {
    const files = repository(hooked(REPEATED, annotations, application('api', { path: 'api' }, SERVER_SIDE)));
    const { findings } = await files.check();
    expect(findings.map(({ severity }) => severity === 'error')).toEqual([isRefused]);
  });

  test('that is made anew is safe to fix, and one that stays is not', async () => {
    const fixed = async (annotations) =>
      (await repository(hooked(REPEATED, annotations, TOOLS.argo)).fix('safe')).applied.length;
    const hook = 'argocd.argoproj.io/hook: Sync';
    expect([await fixed(hook), await fixed(`${hook}, argocd.argoproj.io/hook-delete-policy: HookFailed`)]).toEqual([
      1, 0,
    ]);
  });
});
