import { describe, expect, test } from 'vitest';
import { project as commandProject } from '../cli/run';
import {
  application,
  chart,
  ELSEWHERE,
  entriesFrom,
  envChart,
  fluxKustomization,
  gitRepository,
  helmRelease,
  HERE,
  named,
  object,
  REPEATED,
  repository,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { container, env } from '../support/manifests';
import { project } from '../support/project';

const PLAIN = { 'app/app.yaml': SINGLE };
const withHelm = (helm) => ({ 'sync.yaml': application('api', { path: 'api', helm }) });
const at = (targetRevision) => ({ 'sync.yaml': application('api', { path: 'api', targetRevision }) });
const withRef = (ref) => gitRepository(HERE).replace('"url"', `"ref":${JSON.stringify(ref)},"url"`);
const values = (text) => object('v1', 'ConfigMap', 'shared', { data: { 'values.yaml': text } });
const fromMap = (optional = false) =>
  helmRelease('api', 'api', { valuesFrom: [{ kind: 'ConfigMap', name: 'shared', optional }] });

async function stateOfApi(files) {
  const { deployments } = await repository({ ...envChart(), ...PLAIN, ...files }).check();
  const { state, gap } = deployments.find(({ name, tool }) => name === 'api' && tool !== 'helm');
  return `${state}: ${gap?.reason}`;
}

test.each([
  ['a tag', at('v1.0.0'), /^partial: The working tree stood in for revision `v1.0.0`/],
  ['a commit', at('3ae06e9218'), /^partial: The working tree/],
  ['a branch', at('release'), /^checked/],
  [
    "a tag of Flux's source",
    { 'sync.yaml': withRef({ tag: 'stable' }) + helmRelease('api', 'api') },
    /^partial: The working tree/,
  ],
  [
    "a commit of Flux's source",
    { 'sync.yaml': withRef({ commit: 'abc' }) + fluxKustomization('api', 'app') },
    /^partial: The working tree/,
  ],
  [
    "a branch of Flux's source",
    { 'sync.yaml': withRef({ branch: 'main' }) + fluxKustomization('api', 'app') },
    /^checked/,
  ],
  [
    'a bucket',
    {
      'sync.yaml': (gitRepository(ELSEWHERE) + fluxKustomization('api', 'app'))
        .replaceAll('GitRepository', 'Bucket')
        .replace('"url"', '"endpoint"'),
    },
    /^not-checked: .*another repository/,
  ],
  [
    'a submodule that is not checked out',
    { 'sync.yaml': fluxKustomization('api', 'app'), '.gitmodules': '[submodule "a"]\n\tpath = app/shared\n' },
    /^partial: A submodule/,
  ],
  [
    'values of the wrong type',
    withHelm({ values: WITH_A }),
    /^partial: `helm.values` was not read, since it is not a string/,
  ],
  ['files of the wrong type', withHelm({ valueFiles: 'prod.yaml' }), /^partial: `helm.valueFiles`.*not a list/],
  ['a path of the wrong type', { 'sync.yaml': application('api', { path: ['api'] }) }, /^not-checked: `path`/],
  [
    "Flux's values of the wrong type",
    { 'sync.yaml': helmRelease('api', 'api', { values: 'a: 1' }) },
    /^partial: `values`.*not a mapping/,
  ],
  ['an empty Kubernetes version', withHelm({ kubeVersion: '' }), /^checked/],
  [
    'a bad Kubernetes version',
    withHelm({ kubeVersion: 'newest' }),
    /^not-checked: The Kubernetes version is not valid/,
  ],
  ['a ConfigMap of another folder', { 'sync.yaml': fromMap(), 'config/map.yaml': values('a: 1') }, /^checked/],
  [
    'a ConfigMap that another overlay generates',
    { 'sync.yaml': fromMap(true), 'config/kustomization.yaml': 'configMapGenerator: [{ name: shared }]' },
    /^partial: .*an overlay that this cluster does not deploy/,
  ],
  [
    'a ConfigMap with a variable',
    {
      'sync.yaml': fluxKustomization('all', 'all', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 's' }] } }),
      'all/a.yaml': fromMap() + values('a: ${A}'),
    },
    /^partial: This holds a value/,
  ],
])('the state of a deployment with %s', async (_, files, expected) => {
  expect(await stateOfApi(files)).toMatch(expected);
});

test('a password in the name of a chart is not printed', async () => {
  const files = { 'sync.yaml': application('api', { chart: 'oci://me:hunter2@charts.example.invalid/api' }) };
  const { stdout } = await commandProject(files).run('check --format json');
  expect([stdout.includes('charts.example.invalid'), stdout.includes('hunter2')]).toEqual([true, false]);
});

test('values that have moved to a Secret are not said to be deleted', async () => {
  const release = (spec) => ({ 'sync.yaml': helmRelease('api', 'api', spec) });
  const files = repository(
    { ...envChart(), ...release({ values: WITH_A }) },
    release({ valuesFrom: [{ kind: 'Secret', name: 'a' }] }),
  );
  const { findings } = await files.check({ since: 'HEAD' });
  expect(findings.map(({ code }) => code)).toEqual(['not-checked', 'not-checked']);
});

test('a change that several deployments read names the step for each', async () => {
  const sync = application('prod', { path: 'app' }) + application('staging', { path: 'app' });
  const files = repository({ 'app/app.yaml': REPEATED, 'sync.yaml': sync });
  const commands = ['prod', 'staging'].map((name) => `argocd app sync ${name} --server-side`);
  expect((await files.fixes())[0].rollout.caveat).toContain('Other deployments');
  const [{ rollouts }] = (await files.fix('unsafe')).applied;
  expect(rollouts.map(({ command }) => command)).toEqual(commands);
  const [{ message }] = (await files.check({ since: 'HEAD' })).findings;
  for (const command of commands) expect(message).toContain(command);
});

describe('a named file is checked in what reads it', () => {
  const helm = { valueFiles: ['../envs/prod.yaml'] };
  const outer = {
    ...chart('api', { 'app.yaml': named(container(env('A=1') + entriesFrom('env')), 'api') }),
    'apps/sync.yaml': application('api', { path: 'api', helm }),
  };
  const inner = { 'envs/prod.yaml': 'env: [{ name: A }]\n' };

  test('outside git', async () => {
    expect(await project({ ...outer, ...inner }).findings({ paths: ['envs/prod.yaml'] })).toEqual([
      'envs/prod.yaml:1 duplicate-env A',
    ]);
  });

  test('in a submodule that keeps its own git folder', async () => {
    const files = repository({ ...outer, '.gitmodules': '[submodule "envs"]\n\tpath = envs\n' }, inner);
    files.git('init', '--quiet', 'envs');
    expect(await files.findings({ paths: ['envs/prod.yaml'] })).toEqual(['envs/prod.yaml:1 duplicate-env A']);
  });
});
