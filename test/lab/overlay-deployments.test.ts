import { describe, expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import {
  application,
  envChart,
  fluxKustomization,
  helmRelease,
  named,
  remoteRelease,
  REPEATED,
  repository,
  SERVER_SIDE,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { commitAll, makeFolder } from '../support/folder';
import { container, env, service } from '../support/manifests';

const base = (text) => ({ 'base/app.yaml': text, 'base/kustomization.yaml': 'resources: [app.yaml]' });
const overlay = (fields = {}, folder = 'prod') => ({
  [`${folder}/kustomization.yaml`]: JSON.stringify({ resources: ['../base'], ...fields }),
});
const port = (number) => container(`ports: [{ name: http, containerPort: ${number} }]`);
const jsonPatch = (kind, ...operations) => [{ target: { kind }, patch: JSON.stringify(operations) }];
const REMOTE = 'https://git.example.invalid/team/addons//base?ref=v1';
const since = { since: 'HEAD' };

async function treeOf(files, selection = {}) {
  const { deployments } = await repository(files).check(selection);
  const pathOf = ({ name, parent }) =>
    parent ? `${pathOf(deployments.find(({ id }) => id === parent))} > ${name}` : name;
  return deployments.map((each) => `${pathOf(each)} ${each.state}`).sort();
}
const codesIn = async (files, selection = {}) => (await files.check(selection)).findings.map(({ code }) => code);

describe('naming a file builds the overlays that read it', () => {
  const files = {
    ...base(port(81)),
    'extra/kustomization.yaml':
      '{ apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{ path: port.yaml }] }',
    'extra/port.yaml': port(80),
    ...overlay({ components: ['../extra'] }, 'middle'),
    ...overlay({ resources: ['../middle'] }),
    ...overlay({}, 'dev'),
  };

  test.each(['base/app.yaml', 'base/kustomization.yaml', 'extra/port.yaml', 'middle'])('%s', async (path) => {
    expect(await codesIn(repository(files), { paths: [path] })).toEqual(['overlay-diverges']);
  });

  test('and no others', async () => {
    expect(await treeOf(files, { paths: ['extra/port.yaml'] })).toEqual(['prod checked']);
    expect(await treeOf(files)).toEqual(['dev checked', 'prod checked']);
  });
});

describe('the children of an overlay', () => {
  const releases = { ...envChart(), ...base(helmRelease('api', 'api', { values: { env: [] } })) };
  const patches = jsonPatch('HelmRelease', { op: 'add', path: '/spec/values/env/-', value: WITH_A.env[0] });

  test('are one for each overlay, with its patches', async () => {
    const files = { ...releases, ...overlay({}, 'dev'), ...overlay({ patches }) };
    expect(await treeOf(files)).toEqual(['dev > api checked', 'dev checked', 'prod > api checked', 'prod checked']);
    for (const path of ['.', 'api/templates/app.yaml', 'base/app.yaml', 'prod']) {
      const { findings } = await repository(files).check({ paths: [path] });
      expect(findings.map(({ code, deployments }) => [code, deployments.length])).toEqual([['duplicate-env', 1]]);
    }
  });

  test('do not keep it from being checked where it patches their values', async () => {
    const clashing = jsonPatch('Deployment', {
      op: 'add',
      path: '/spec/template/spec/containers/0/env/-',
      value: { name: 'A' },
    });
    const files = {
      ...releases,
      ...overlay({ resources: ['../base', 'web.yaml'], patches: [...patches, ...clashing] }),
      'prod/web.yaml': named(SINGLE, 'web'),
    };
    const { findings } = await repository(files).check();
    expect(findings.map(({ resource }) => resource).sort()).toEqual(['Deployment/demo', 'Deployment/web']);
  });

  test('take the values that a generator makes', async () => {
    const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
    const files = repository({
      ...envChart(),
      ...base(helmRelease('api', 'api', { valuesFrom })),
      ...overlay({
        configMapGenerator: [{ name: 'values', files: ['values.yaml'], options: { disableNameSuffixHash: true } }],
      }),
      'prod/values.yaml': `${env('A=2')}\n`,
    });
    for (const path of ['.', 'prod/values.yaml'])
      expect(await files.findings({ paths: [path] })).toEqual(['prod/values.yaml:2 duplicate-env A']);
  });

  test('are listed beside a remote base', async () => {
    const files = { ...base(remoteRelease('api')), ...overlay({ resources: ['../base', REMOTE] }) };
    expect(await treeOf(files)).toEqual(['prod > api not-checked', 'prod partial']);
  });

  test('end where it syncs itself', async () => {
    const files = {
      'cluster/kustomization.yaml': 'resources: [sync.yaml, apps.yaml]',
      'cluster/sync.yaml': fluxKustomization('flux-system', './cluster'),
      'cluster/apps.yaml': fluxKustomization('apps', './prod'),
      ...base(SINGLE),
      ...overlay(),
    };
    expect(await treeOf(files)).toEqual(['flux-system > apps checked', 'flux-system checked']);
  });

  test('are accepted by a comment in the base', async () => {
    const { root } = repository({
      ...base(`# mergelint: ignore not-checked\n${remoteRelease('api')}`),
      ...overlay({ namespace: 'shop' }),
    });
    const { status, json } = await mergelint(root, ['check', '--strict', '--format=json']);
    expect([status, json().deployments.map(({ state }) => state)]).toEqual([0, ['checked', 'not-checked']]);
  });
});

test('a remote base makes an overlay partial, and its local base is checked from it', async () => {
  const files = { ...base(REPEATED), ...overlay({ resources: [REMOTE, '../base'] }) };
  expect(await treeOf(files, { paths: ['prod'] })).toEqual(['prod partial']);
  expect(await repository(files).findings({ paths: ['prod'] })).toContain('base/app.yaml:14 duplicate-env A');
});

test('render --deployment prints the built overlay', async () => {
  const { root } = repository({ ...base(SINGLE), ...overlay({ namePrefix: 'prod-' }) });
  const [{ id }] = (await mergelint(root, ['list', '--format=json'])).json().deployments;
  expect((await mergelint(root, ['render', '--deployment', id])).stdout).toContain('name: prod-demo');
});

describe('the method of what syncs an overlay', () => {
  const fixed = async (files) => (await repository(files).fix('safe')).changes.length;
  const files = { ...base(REPEATED), ...overlay() };

  test.each([
    ['Flux', fluxKustomization('prod', 'prod')],
    ['Argo CD', application('prod', { path: 'prod' }, SERVER_SIDE)],
  ])('holds under %s only for what the build includes', async (_, sync) => {
    expect(await fixed({ ...files, 'sync.yaml': sync })).toBe(1);
    expect(
      await fixed({ ...base(SINGLE), ...overlay(), 'sync.yaml': sync, 'prod/manual/a.yaml': named(REPEATED, 'a') }),
    ).toBe(0);
    expect(await fixed({ ...files, ...overlay({}, 'dev'), 'sync.yaml': sync })).toBe(0);
  });
});

describe('a fix in a base is not automatic', () => {
  const three = base(container(env('A=1', 'A=2', 'B=3', 'C=4')));
  const ENV = 'spec.template.spec.containers.0.env';
  const patches = jsonPatch('Deployment', { op: 'replace', path: `/${ENV.replaceAll('.', '/')}/2/value`, value: 'x' });
  const copying = (from, to) => ({
    replacements: [
      {
        source: { kind: 'Deployment', fieldPath: from },
        targets: [{ select: { kind: 'Deployment' }, fieldPaths: [to], options: { create: true } }],
      },
    ],
  });
  const applied = async (files) =>
    (await repository({ ...three, ...files }).fix('unsafe', { paths: ['base'] })).applied.length;

  test.each([
    ['a replacement writes by index', overlay(copying('metadata.name', `${ENV}.2.value`))],
    ['a replacement reads by index', overlay(copying(`${ENV}.2.name`, 'metadata.annotations.third'))],
    ['one overlay of two patches by index', { ...overlay({}, 'dev'), ...overlay({ patches }) }],
    ['an excluded overlay does', { ...overlay({ patches }), '.mergelint.yaml': 'exclude: [prod]' }],
    ['an overlay with a remote base does', overlay({ patches, resources: ['../base', REMOTE] })],
    ['an overlay that cannot be built does', overlay({ patches, resources: ['../base', 'absent.yaml'] })],
    ['an Application does', { 'sync.yaml': application('a', { path: 'base', kustomize: { patches } }) }],
    ['a remote component may', overlay({ components: [REMOTE] })],
  ])('where %s', async (_, files) => {
    expect(await applied(files)).toBe(0);
  });

  test('but it is where a replacement goes by name', async () => {
    expect(await applied(overlay(copying('metadata.name', `${ENV}.[name=B].value`)))).toBe(1);
  });

  test("where a patch counts the entries of a release's values", async () => {
    const values = {
      env: [
        { name: 'B', value: '1' },
        { name: 'B', value: '2' },
        { name: 'C', value: '3' },
        { name: 'D', value: '4' },
      ],
    };
    const counting = jsonPatch('HelmRelease', { op: 'replace', path: '/spec/values/env/2/value', value: 'x' });
    for (const release of [helmRelease('api', 'api', { values }), remoteRelease('api', 'api', '1.0.0', { values })])
      expect(await applied({ ...envChart(), ...base(release), ...overlay({ patches: counting }) })).toBe(0);
  });
});

test.each([
  ['a probe', { patches: [{ patch: container('livenessProbe: { httpGet: { port: metrics } }') }] }],
  ['a Service', { resources: ['../base', 'service.yaml'] }],
])('no fix removes a port that %s of an overlay names', async (_, fields) => {
  const files = repository({
    ...base(container('ports:\n  - { name: http, containerPort: 80 }\n  - { name: metrics, containerPort: 80 }')),
    ...overlay(fields),
    ...(fields.resources && {
      'prod/service.yaml': service('selector: { app: demo }\nports: [{ port: 9, targetPort: metrics }]'),
    }),
  });
  const fixes = await files.fixes({}, -1);
  expect(fixes.length).toBeGreaterThan(0);
  for (const { text } of fixes) expect(text).toContain('name: metrics');
});

describe('the old version of an overlay', () => {
  test('is the same object where a namespace is added', async () => {
    const files = repository(
      { ...base(REPEATED), ...overlay() },
      { ...base(SINGLE), ...overlay({ namespace: 'shop' }) },
    );
    expect(await codesIn(files, { ...since, paths: ['prod'] })).toContain('deploy-diverges');
  });

  test('cannot be seen where it did not build', async () => {
    const files = repository({ ...base(SINGLE), ...overlay({ resources: ['../base', 'absent.yaml'] }) }, overlay());
    expect(await codesIn(files, since)).toEqual(['not-checked']);
  });

  test('cannot be seen where git ignores its base', async () => {
    const files = repository({ '.gitignore': 'base/\n', ...base(SINGLE), ...overlay() });
    expect(await codesIn(files, since)).toContain('not-checked');
  });

  test('is read from a submodule', async () => {
    const upstream = makeFolder({ 'app.yaml': REPEATED, 'kustomization.yaml': 'resources: [app.yaml]' });
    commitAll(upstream);
    const files = repository(overlay());
    files.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', upstream, 'base');
    files.commit();
    files.write({ 'base/app.yaml': SINGLE });
    commitAll(`${files.root}/base`);
    expect(await codesIn(files, { ...since, paths: ['prod'] })).toEqual(['deploy-diverges']);
  });

  test('cannot be seen where its base was remote', async () => {
    const files = repository(overlay({ resources: [REMOTE] }), { ...base(SINGLE), ...overlay() });
    expect(await codesIn(files, since)).toEqual(['not-checked']);
  });
});

test('the fix of a base names the step for each Application that builds on it', async () => {
  const sync = application('dev', { path: 'dev' }) + application('prod', { path: 'prod' });
  const files = repository({ ...base(REPEATED), ...overlay({}, 'dev'), ...overlay(), 'sync.yaml': sync });
  const commands = ['dev', 'prod'].map((name) => `argocd app sync ${name} --server-side`);
  const [{ rollouts }] = (await files.fix('unsafe')).applied;
  expect(rollouts.map(({ command }) => command)).toEqual(commands);
  const [{ message }] = (await files.check({ since: 'HEAD' })).findings;
  expect(message.match(/argocd [^`]*/g)).toEqual(commands);
});
