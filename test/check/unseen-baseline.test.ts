import fs from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import { archive } from '../helm/support';
import {
  application,
  chart,
  entriesFrom,
  envChart,
  helmRelease,
  named,
  remoteRelease,
  REPEATED,
  repository,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { commitAll, git, makeFolder, write } from '../support/folder';
import { container, env } from '../support/manifests';

const since = { since: 'HEAD' };
const [LOST, UNSEEN, CLEAN] = [[1, 'deploy-diverges'], [2, 'not-checked'], [0]];

/** The exit status of a strict check of the change, and the codes that it reports. */
async function outcome({ root }, ...paths) {
  const { status, json } = await mergelint(root, ['check', '--since=HEAD', '--strict', '--format=json', ...paths]);
  return [status, ...new Set(json().findings.map(({ code }) => code))];
}

const safeFixes = async (files) => (await files.fix('safe', since)).applied.length;
const remove = ({ root }, path) => fs.rmSync(join(root, path), { recursive: true });

const fromValues = (values) => chart('api', { 'app.yaml': container(`env:${entriesFrom('env')}`) }, values);
const [TWICE, ONCE] = [`${env('A=1', 'A=2')}\n`, `${env('A=2')}\n`];

describe('a dependency archive', () => {
  const packed = (version, template) =>
    archive({
      'api/Chart.yaml': `apiVersion: v2\nname: api\nversion: ${version}\n`,
      'api/templates/app.yaml': template,
    });
  const pinned = (version, more = '') => `dependencies: [{ name: api, version: "${version}"${more} }]\n`;
  const shop = (version, more?) => chart('shop', {}, '', pinned(version, more));
  const IGNORED = { '.gitignore': '*.tgz\n' };
  const NEW = { 'shop/charts/api-1.1.0.tgz': packed('1.1.0', SINGLE) };

  test.each([
    ['Chart.yaml', shop('1.0.0'), shop('1.1.0')],
    ['a dependency with an alias', shop('1.0.0', ', alias: web'), shop('1.1.0', ', alias: web')],
    ['the lock alone', { ...shop('1.x'), 'shop/Chart.lock': pinned('1.0.0') }, { 'shop/Chart.lock': pinned('1.1.0') }],
    [
      'the repository',
      shop('1.1.0', ', repository: "oci://a.invalid"'),
      shop('1.1.0', ', repository: "oci://b.invalid"'),
    ],
    ['a range', shop('~1.0.0'), shop('~1.1.0')],
  ])('that git ignores cannot be seen after a bump in %s', async (_, before, after) => {
    expect(await outcome(repository({ ...IGNORED, ...before }, { ...after, ...NEW }))).toEqual(UNSEEN);
  });

  test('that git ignores is not the old version of the folder that it is packed from', async () => {
    const passing = container(`env:${entriesFrom('env')}`);
    const own = shop('1.0.0', ', repository: "file://../api"');
    const files = repository(
      { ...IGNORED, ...envChart(), ...own, 'shop/values.yaml': `api: ${JSON.stringify(WITH_A)}` },
      { 'api/templates/app.yaml': passing, 'shop/charts/api-1.0.0.tgz': packed('1.0.0', passing) },
    );
    expect([LOST, UNSEEN]).toContainEqual(await outcome(files));
  });

  test('that is unpacked and ignored cannot be seen after a bump', async () => {
    const unpacked = chart('shop/charts/api', { 'app.yaml': SINGLE });
    const files = repository({ '.gitignore': 'charts/\n', ...shop('0.9.0') }, { ...shop('1.0.0'), ...unpacked });
    expect(await outcome(files)).toEqual(UNSEEN);
  });

  test('that git ignores is new where the dependency is', async () => {
    const files = repository({ ...IGNORED, ...chart('shop', {}) }, { ...shop('1.1.0'), ...NEW });
    expect(await outcome(files)).toEqual(CLEAN);
  });

  test('in an ignored folder makes no fix safe', async () => {
    const template = container(`env:${entriesFrom('env')}`);
    const files = repository(
      { '.gitignore': 'charts/\n', ...shop('1.0.0') },
      {
        ...shop('1.1.0'),
        'shop/values.yaml': `api:\n${TWICE.replace(/^(?=.)/gm, '  ')}`,
        'shop/charts/api-1.1.0.tgz': packed('1.1.0', template),
      },
    );
    expect(await safeFixes(files)).toBe(0);
    files.write({ 'shop/Chart.yaml': shop('1.1.0')['shop/Chart.yaml'] });
    files.git('commit', '--quiet', '--message=Bump', 'shop/Chart.yaml');
    expect(await safeFixes(files)).toBe(1);
  });

  test('that git ignores is taken as it is while its version stays', async () => {
    const files = repository({ ...IGNORED, ...shop('1.1.0'), ...NEW }, { 'shop/values.yaml': 'other: 1\n' });
    expect(await outcome(files)).toEqual(CLEAN);
  });

  test('is read where the old one was committed', async () => {
    const old = { ...shop('1.0.0'), 'shop/charts/api-1.0.0.tgz': packed('1.0.0', REPEATED) };
    const files = repository(old, { ...shop('1.1.0'), ...NEW });
    remove(files, 'shop/charts/api-1.0.0.tgz');
    expect(await outcome(files)).toEqual(LOST);
  });

  test('that the settings map is not taken for the version that a release had', async () => {
    const files = repository(
      { ...IGNORED, '.mergelint.yaml': 'charts: { api: ./api.tgz }', 'release.yaml': remoteRelease('api') },
      { 'api.tgz': packed('1.1.0', SINGLE), 'release.yaml': remoteRelease('api', 'api', '1.1.0') },
    );
    expect(await outcome(files)).toEqual(UNSEEN);
  });
});

describe('a file behind a git filter', () => {
  /** The stored form is committed as it is, so no filter has to be installed. */
  const filtered = (files, name, now) =>
    repository(
      { ...files, [name]: Buffer.from(files[name]).toString('base64'), '.gitattributes': `${name} filter=coded\n` },
      { [name]: now },
    );

  test.each([
    ['a manifest', { 'app.yaml': REPEATED }, 'app.yaml', SINGLE],
    ['values', fromValues(TWICE), 'api/values.yaml', ONCE],
    ['a template', chart('api', { 'app.yaml': REPEATED }), 'api/templates/app.yaml', SINGLE],
    [
      'a release',
      { ...envChart(), 'release.yaml': helmRelease('api', 'api', { values: WITH_A }) },
      'release.yaml',
      helmRelease('api', 'api'),
    ],
    [
      'a file that a template reads',
      { ...chart('api', { 'app.yaml': container('{{- .Files.Get "env.txt" | nindent 10 }}') }), 'api/env.txt': TWICE },
      'api/env.txt',
      ONCE,
    ],
  ])('cannot be seen: %s', async (_, files, name, now) => {
    expect(await outcome(filtered(files, name, now))).toEqual(UNSEEN);
  });

  test('makes no fix safe', async () => {
    expect(await safeFixes(filtered({ 'app.yaml': SINGLE }, 'app.yaml', REPEATED))).toBe(0);
  });

  test('cannot be seen after the filter is dropped', async () => {
    const files = filtered({ 'app.yaml': REPEATED }, 'app.yaml', SINGLE);
    remove(files, '.gitattributes');
    expect(await outcome(files)).toEqual(UNSEEN);
  });

  test('cannot be seen after it is renamed', async () => {
    const files = filtered({ 'app.yaml': REPEATED }, 'app.yaml', SINGLE);
    fs.renameSync(join(files.root, 'app.yaml'), join(files.root, 'api.yaml'));
    expect(await outcome(files)).toEqual(UNSEEN);
  });

  test('does not cast doubt on its neighbour', async () => {
    const files = filtered({ 'app.yaml': SINGLE, 'logo.png': 'old' }, 'logo.png', 'new');
    files.write({ 'app.yaml': container(env('A=3')) });
    expect(await outcome(files)).toEqual(CLEAN);
  });
});

describe('a submodule', () => {
  function withSubmodule(inner, outer = {}) {
    const upstream = makeFolder(inner);
    commitAll(upstream);
    const files = repository({ 'README.md': '', ...outer });
    files.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', upstream, 'shared');
    files.commit();
    return { ...files, inner: join(files.root, 'shared') };
  }

  test.each([
    ['a manifest', { 'app.yaml': REPEATED }, {}, 'app.yaml'],
    [
      'the chart of an Application',
      chart('api', { 'app.yaml': REPEATED }),
      { 'apps.yaml': application('api', { path: 'shared/api' }) },
      'api/templates/app.yaml',
    ],
  ])('is read at its old commit: %s', async (_, inner, outer, name) => {
    const files = withSubmodule(inner, outer);
    expect(await outcome(files)).toEqual([1, 'duplicate-env']);
    write(join(files.inner, name), SINGLE);
    expect(await outcome(files)).toEqual(LOST);
    commitAll(files.inner);
    expect(await outcome(files)).toEqual(LOST);
  });

  test('cannot be seen where it lacks the old commit', async () => {
    const files = withSubmodule({ 'app.yaml': SINGLE });
    files.git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},shared`);
    files.git('commit', '--quiet', '--message=Move');
    expect(await outcome(files)).toEqual(UNSEEN);
    write(join(files.inner, 'app.yaml'), REPEATED);
    expect(await safeFixes(files)).toBe(0);
  });

  test('that takes the place of a folder is compared with that folder', async () => {
    const upstream = makeFolder({ 'app.yaml': SINGLE });
    commitAll(upstream);
    const files = repository({ 'shared/app.yaml': REPEATED });
    git(files.root, 'rm', '--quiet', '-r', 'shared');
    files.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', upstream, 'shared');
    expect(await outcome(files)).toEqual(LOST);
  });

  test('that a folder takes the place of is not taken for nothing', async () => {
    const files = withSubmodule({ 'app.yaml': REPEATED });
    files.git('rm', '--quiet', 'shared');
    files.write({ 'shared/app.yaml': SINGLE });
    expect([LOST, UNSEEN]).toContainEqual(await outcome(files));
  });
});

describe('a link', () => {
  function linked(files, path, target) {
    const made = repository(files);
    const link = (to) => {
      fs.rmSync(join(made.root, path), { force: true });
      fs.symlinkSync(to, join(made.root, path));
    };
    link(target);
    made.commit();
    return { ...made, link };
  }
  const values = { ...fromValues(''), 'shared/old.yaml': TWICE, 'shared/new.yaml': ONCE };

  test('to values is read as its target was', async () => {
    const files = linked(values, 'api/values-prod.yaml', '../shared/old.yaml');
    files.write({ 'shared/old.yaml': ONCE });
    expect(await outcome(files)).toEqual(LOST);
    expect(await outcome(files, 'shared/old.yaml')).toEqual(LOST);
  });

  test('is followed to where it led then', async () => {
    const files = linked(values, 'api/values-prod.yaml', '../shared/old.yaml');
    files.link('../shared/new.yaml');
    expect(await outcome(files, 'api')).toEqual(LOST);
  });

  test('that a file has replaced is followed too', async () => {
    const files = linked(values, 'api/values-prod.yaml', '../shared/old.yaml');
    remove(files, 'api/values-prod.yaml');
    files.write({ 'api/values-prod.yaml': ONCE });
    expect(await outcome(files, 'api')).toEqual(LOST);
  });

  test('that has replaced a file is compared with that file', async () => {
    const files = repository({ ...values, 'api/values-prod.yaml': TWICE });
    remove(files, 'api/values-prod.yaml');
    fs.symlinkSync('../shared/new.yaml', join(files.root, 'api/values-prod.yaml'));
    expect(await outcome(files, 'api')).toEqual(LOST);
  });

  test('to a folder of templates is read as that was', async () => {
    const files = linked({ ...chart('api', {}), 'shared/app.tpl': REPEATED }, 'api/templates', '../shared');
    files.write({ 'shared/app.tpl': SINGLE });
    expect(await outcome(files)).toEqual(LOST);
  });

  test('that led to another folder does not pass', async () => {
    const templates = { ...chart('api', {}), 'old/app.tpl': REPEATED, 'new/app.tpl': SINGLE };
    const files = linked(templates, 'api/templates', '../old');
    files.link('../new');
    expect([LOST, UNSEEN]).toContainEqual(await outcome(files));
  });

  test('out of the repository has no past', async () => {
    const outside = join(makeFolder({ 'prod.yaml': ONCE }), 'prod.yaml');
    expect(await outcome(linked(fromValues(''), 'api/values-prod.yaml', outside))).toEqual(UNSEEN);
  });
});

describe('an old version that does not render', () => {
  const good = fromValues(ONCE);
  const template = good['api/templates/app.yaml'];
  const apps = (text) => chart('apps', { 'api.yaml': text });
  const child = application('api', { path: 'api', helm: { valuesObject: { global: { other: 1 } } } });

  test.each([
    ['an unknown function', { ...good, 'api/templates/app.yaml': template.replace('toYaml', 'toYml') }, good],
    [
      'a failure in another template',
      { ...good, 'api/templates/a.yaml': '{{ fail "no" }}' },
      { 'api/templates/a.yaml': '' },
    ],
    ['broken values', { ...good, 'api/values.yaml': 'env: [\n' }, good],
    ['a broken Chart.yaml', { ...good, 'api/Chart.yaml': 'name: [\n' }, good],
    ['a broken manifest', { 'app.yaml': `${REPEATED}  broken: [\n` }, { 'app.yaml': SINGLE }],
    [
      'a manifest with conflict markers',
      { 'app.yaml': `<<<<<<< ours\n${REPEATED}=======\n>>>>>>> theirs\n` },
      { 'app.yaml': SINGLE },
    ],
    ['a broken parent', { ...good, ...apps(`${child}{{ nope }}`) }, apps(child)],
    ['a broken declaration', { ...good, 'apps.yaml': child.replace('"spec":', '"spec": ]') }, { 'apps.yaml': child }],
  ])('cannot be seen: %s', async (_, before, after) => {
    expect(await outcome(repository(before, after))).toEqual(UNSEEN);
  });

  test('makes no fix safe', async () => {
    const files = repository({ ...good, 'api/templates/app.yaml': '{{ nope }}' }, fromValues(TWICE));
    expect(await safeFixes(files)).toBe(0);
  });

  test('is not the same as a chart that did not exist', async () => {
    const files = repository({ 'README.md': '' }, fromValues(TWICE));
    expect(await safeFixes(files)).toBe(1);
    expect(await outcome(files)).toEqual(CLEAN);
  });
});

describe('an object in two places', () => {
  test('is compared with its committed copy in the same folder', async () => {
    const files = repository({ 'deploy/all.yaml': REPEATED }, { 'deploy/api.yaml': REPEATED });
    expect((await files.fix('safe', { ...since, paths: ['deploy/api.yaml'] })).applied).toEqual([]);
    files.write({ 'deploy/api.yaml': SINGLE });
    expect(await outcome(files, 'deploy/api.yaml')).toEqual(LOST);
  });

  test.each([
    ['a copy in another folder', { 'old/app.yaml': REPEATED }, { 'new/app.yaml': SINGLE }, 'new'],
    ['a second document', { 'app.yaml': `${SINGLE}---\n${REPEATED}` }, { 'app.yaml': container(env('A=3')) }, '.'],
    ['a manifest that became a chart', { 'app.yaml': REPEATED }, { 'app.yaml': '', ...fromValues(ONCE) }, '.'],
  ])('is not new: %s', async (_, before, after, path) => {
    expect([LOST, UNSEEN]).toContainEqual(await outcome(repository(before, after), path));
  });

  test('is two objects in two namespaces', async () => {
    const files = repository(
      { 'a.yaml': named(REPEATED, 'demo, namespace: dev') },
      { 'b.yaml': named(SINGLE, 'demo, namespace: prod') },
    );
    expect(await outcome(files, 'b.yaml')).toEqual(CLEAN);
  });
});

describe('a namespace', () => {
  const inShop = (text) => named(text, 'demo, namespace: shop');

  test.each([
    ['is added', { 'app.yaml': REPEATED }, { 'app.yaml': inShop(SINGLE) }],
    ['is dropped', { 'app.yaml': inShop(REPEATED) }, { 'app.yaml': SINGLE }],
    ['is added while the file is renamed', { 'a.yaml': REPEATED }, { 'a.yaml': '', 'b.yaml': inShop(SINGLE) }],
    [
      'is added to a template',
      chart('api', { 'app.yaml': REPEATED }),
      chart('api', { 'app.yaml': named(SINGLE, 'demo, namespace: "{{ .Release.Namespace }}"') }),
    ],
    [
      'is added to the Application',
      { 'app/app.yaml': REPEATED, 'apps.yaml': application('api', { path: 'app' }) },
      { 'app/app.yaml': SINGLE, 'apps.yaml': application('argocd/api', { path: 'app' }) },
    ],
    [
      'is added to the HelmRelease',
      { ...envChart(), 'release.yaml': helmRelease('api', 'api', { values: WITH_A }) },
      { 'release.yaml': helmRelease('shop/api', 'api') },
    ],
  ])('that %s leaves it the same object', async (_, before, after) => {
    expect(await outcome(repository(before, after))).toEqual(LOST);
  });

  test('that is added makes no fix safe', async () => {
    expect(await safeFixes(repository({ 'app.yaml': REPEATED }, { 'app.yaml': inShop(REPEATED) }))).toBe(0);
  });

  test('that changes makes a new object', async () => {
    const files = repository({ 'app.yaml': inShop(REPEATED) }, { 'app.yaml': named(SINGLE, 'demo, namespace: other') });
    expect(await outcome(files)).toEqual(CLEAN);
  });
});

test('a manifest that git ignores has no past', async () => {
  const files = repository({ '.gitignore': 'app.yaml\n', 'app.yaml': SINGLE });
  expect(await outcome(files, 'app.yaml')).toEqual(UNSEEN);
});

test('a file that a template reads is compared, whatever its name', async () => {
  const reading = chart('api', { 'app.yaml': container('{{- .Files.Get "env.conf" | nindent 10 }}') });
  const files = repository({ ...reading, 'api/env.conf': TWICE }, { 'api/env.conf': ONCE });
  expect([await outcome(files), await outcome(files, 'api/env.conf')]).toEqual([LOST, LOST]);
});

test('the objects of an Application that is renamed are not new', async () => {
  const files = repository(
    { 'app/app.yaml': REPEATED, 'sync.yaml': application('old', { path: 'app' }) },
    { 'app/app.yaml': SINGLE, 'sync.yaml': application('new', { path: 'app' }) },
  );
  expect([LOST, UNSEEN]).toContainEqual(await outcome(files));
});

test.each([
  ['is renamed', helmRelease('new', 'api', { releaseName: 'api' })],
  ['moves to Argo CD', application('api', { path: 'api' })],
])('the objects of a release that %s are not new', async (_, after) => {
  const before = helmRelease('api', 'api', { values: WITH_A });
  const files = repository({ ...envChart(), 'release.yaml': before }, { 'release.yaml': after });
  expect([LOST, UNSEEN]).toContainEqual(await outcome(files));
});

test('the new side of an upgrade is rendered as one', async () => {
  const onUpgrade = (entry) =>
    chart('api', {
      'app.yaml': container(`${env('A=1')}\n  {{- if .Release.IsUpgrade }}\n  - ${entry}\n  {{- end }}`),
    });
  const files = repository(onUpgrade('{ name: B }'), onUpgrade('{ name: A }'));
  expect(await files.findings(since)).toContain('api/templates/app.yaml:15 duplicate-env A');
  files.write(
    Object.fromEntries(Object.entries(onUpgrade('{ name: B }')).map(([name, text]) => [`old/${name}`, text])),
  );
  const { json } = await mergelint(files.root, ['predict', 'old/api', 'api', '--deploy=server-side', '--format=json']);
  expect(json().objects).toMatchObject([{ verdict: 'rejected' }]);
});
