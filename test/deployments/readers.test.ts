import fs from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import {
  application,
  chart,
  envChart,
  helmRelease,
  HERE,
  object,
  remoteRelease,
  REPEATED,
  repository,
  SERVER_SIDE,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { container } from '../support/manifests';

const VALUES = JSON.stringify(WITH_A);
const TEMPLATE = 'api/templates/app.yaml';
const inline = { path: 'api', helm: { valuesObject: WITH_A } };

/** The files with a duplicate, when one file is named as pre-commit names it. */
async function foundFrom(files, path) {
  const found = await files.findings({ paths: [path], forceExclude: true });
  return found.filter((finding) => finding.endsWith('duplicate-env A')).map((finding) => finding.split(':')[0]);
}

describe.each([TEMPLATE, 'api/values.yaml', 'api/Chart.yaml', 'api'])('naming %s checks', (path) => {
  test.each([
    ['an Application', { 'apps/api.yaml': application('api', inline) }, 'apps/api.yaml'],
    ['a HelmRelease', { 'apps/api.yaml': helmRelease('api', './api', { values: WITH_A }) }, 'apps/api.yaml'],
    [
      'a release of a mapped chart',
      {
        'apps/api.yaml': remoteRelease('api', 'api', '1.0.0', { values: WITH_A }),
        '.mergelint.yaml': 'charts: { api: ./api }',
      },
      'apps/api.yaml',
    ],
    [
      'a stack of another folder',
      { 'deploy/.mergelint.yaml': 'stacks: [{ chart: ../api, values: [prod.yaml] }]', 'deploy/prod.yaml': VALUES },
      'deploy/prod.yaml',
    ],
    [
      'the child of an app of apps',
      chart('apps', { 'api.yaml': application('api', inline) }),
      'apps/templates/api.yaml',
    ],
    [
      'a chart that depends on it',
      chart(
        'shop',
        {},
        `api: ${VALUES}`,
        'dependencies: [{ name: api, version: 1.0.0, repository: "file://../api" }]\n',
      ),
      'shop/values.yaml',
    ],
  ])('%s', async (_, reader, place) => {
    expect(await foundFrom(repository({ ...envChart(), ...reader }), path)).toEqual([place]);
  });
});

describe('naming values checks the release that takes them', () => {
  const sources = [
    { repoURL: HERE, path: 'api', helm: { valueFiles: ['$own/env/prod.yaml'] } },
    { repoURL: HERE, ref: 'own' },
  ];

  test.each([
    ['by a relative path', VALUES, application('api', { path: 'api', helm: { valueFiles: ['../env/prod.yaml'] } })],
    ['from the root', VALUES, application('api', { path: 'api', helm: { valueFiles: ['/env/prod.yaml'] } })],
    ['through a `ref`', VALUES, application('api', {}, { source: undefined, sources })],
    [
      'from a ConfigMap',
      object('v1', 'ConfigMap', 'prod', { data: { 'values.yaml': VALUES } }),
      helmRelease('api', 'api', { valuesFrom: [{ kind: 'ConfigMap', name: 'prod' }] }),
    ],
  ])('%s', async (_, values, release) => {
    const files = repository({ ...envChart(), 'env/prod.yaml': values, 'apps/api.yaml': release });
    expect(await foundFrom(files, 'env/prod.yaml')).toEqual(['env/prod.yaml']);
  });

  test('through a link', async () => {
    const files = repository({ ...envChart(), 'env/prod.yaml': VALUES });
    fs.symlinkSync('../env/prod.yaml', join(files.root, 'api/values-prod.yaml'));
    expect(await foundFrom(files, 'env/prod.yaml')).toHaveLength(1);
  });
});

test('naming a helper of a library checks the charts that use it', async () => {
  const library = chart(
    'lib',
    { '_env.tpl': '{{- define "env" }}[{ name: A }, { name: A }]{{ end }}' },
    '',
    'type: library\n',
  );
  const user = chart(
    'api',
    { 'app.yaml': container('env: {{ include "env" . }}') },
    '',
    'dependencies: [{ name: lib, version: 1.0.0, repository: "file://../lib" }]\n',
  );
  expect(await foundFrom(repository({ ...library, ...user }), 'lib/templates/_env.tpl')).toHaveLength(1);
});

test('naming the values of an app of apps checks the children that they feed', async () => {
  const child = application('api', { path: 'api', helm: { valuesObject: 'VALUES' } });
  const apps = chart('apps', { 'api.yaml': child.replace('"VALUES"', ' {{ toJson .Values.api }} ') }, `api: ${VALUES}`);
  expect(await foundFrom(repository({ ...envChart(), ...apps }), 'apps/values.yaml')).toEqual(['apps/values.yaml']);
});

test('naming a manifest gives it the method of what syncs it, and its id', async () => {
  const files = repository({
    'apps/a.yaml': REPEATED,
    'sync.yaml': application('shop', { path: 'apps' }, SERVER_SIDE),
  });
  const { findings, deployments } = await files.check({ paths: ['apps/a.yaml'] });
  expect(deployments.map(({ name }) => name)).toEqual(['shop']);
  expect(findings).toMatchObject([{ severity: 'error', deployments: [deployments[0].id] }]);
});

test('naming a file leaves out the deployments that do not read it', async () => {
  const files = repository({
    ...envChart(),
    ...chart('web', { 'app.yaml': SINGLE }),
    'apps.yaml': application('api', inline) + application('web', { path: 'web' }) + remoteRelease('cache'),
  });
  const { findings, deployments } = await files.check({ paths: ['web/templates/app.yaml'] });
  expect([findings, deployments.map(({ name }) => name)]).toEqual([[], ['web']]);
});

describe('a named template of a subchart that is off', () => {
  const shop = (dependency, values) => ({
    ...chart('shop', {}, values, `dependencies: [{ name: cache, version: 1.0.0, ${dependency} }]\n`),
    ...chart('shop/charts/cache', { 'app.yaml': REPEATED }),
  });
  const FILE = 'shop/charts/cache/templates/app.yaml';
  const codesIn = async (files) => (await repository(files).check({ paths: [FILE] })).findings.map(({ code }) => code);

  test.each([
    ['a condition', 'condition: cache.enabled', 'cache: { enabled: false }'],
    ['a tag', 'tags: [extra]', 'tags: { extra: false }'],
    ['the condition of its alias', 'alias: store, condition: store.enabled', 'store: { enabled: false }'],
  ])('by %s does not pass in silence', async (_, dependency, values) => {
    expect(await codesIn(shop(dependency, values))).toContainEqual(expect.stringMatching(/not-checked|duplicate-env/));
  });

  test('is checked where some values turn it on', async () => {
    const files = shop('condition: cache.enabled', 'cache: { enabled: false }');
    expect(await codesIn({ ...files, 'shop/values-prod.yaml': 'cache: { enabled: true }' })).toEqual(['duplicate-env']);
  });
});
