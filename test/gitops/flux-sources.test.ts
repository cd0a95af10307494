import { describe, expect, test } from 'vitest';
import {
  ELSEWHERE,
  envChart,
  fluxKustomization,
  helmRelease,
  object,
  remoteRelease,
  repository,
  SINGLE,
  WITH_A,
} from '../support/declarations';

const source = (kind: string, name: string, spec: object) =>
  object('source.toolkit.fluxcd.io/v1', kind, name, { spec });
const OCI = 'oci://registry.example.invalid/charts/api';
const CHARTS = 'https://charts.example.invalid';
const byRef = (kind: string) => helmRelease('api', '', { chart: undefined, chartRef: { kind, name: 'api' } });

/** The state before and after a source is downloaded. */
async function statesWith(text: string, remote: object) {
  const files = repository({ 'app.yaml': text });
  const state = async () => (await files.check()).deployments[0].state;
  const before = await state();
  files.fetched(remote, { 'Chart.yaml': 'apiVersion: v2\nname: api\nversion: 1.0.0', 'apps/pod.yaml': SINGLE });
  return [before, await state()];
}

const FOUND = ['not-checked', 'checked'];

describe('the source that is named', () => {
  test.each([
    [CHARTS, { kind: 'helm-repository', url: CHARTS, chart: 'api', version: '1.0.0' }],
    [OCI.replace('/api', '/'), { kind: 'oci', url: OCI, reference: { kind: 'tag', value: '1.0.0' } }],
  ])('by a HelmRepository at %s', async (url, expected) => {
    expect(await statesWith(remoteRelease('api') + source('HelmRepository', 'charts', { url }), expected)).toEqual(
      FOUND,
    );
  });

  test('by a HelmChart', async () => {
    const chart = source('HelmChart', 'api', { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' } });
    const text = byRef('HelmChart') + chart + source('HelmRepository', 'charts', { url: CHARTS });
    expect(await statesWith(text, { kind: 'helm-repository', url: CHARTS, chart: 'web', version: '' })).toEqual(FOUND);
  });

  test.each([
    [{ tag: 't', semver: '1.x', digest: 'sha256:1' }, { reference: { kind: 'digest', value: 'sha256:1' } }],
    [
      { tag: 't', semver: '1.x', semverFilter: 'rc' },
      { reference: { kind: 'range', value: '1.x' }, tagFilter: 'rc' },
    ],
    [{ tag: 't', semverFilter: 'rc' }, { reference: { kind: 'tag', value: 't' } }],
    [undefined, { reference: { kind: 'tag', value: 'latest' } }],
  ])('by an OCIRepository with %o', async (ref, expected) => {
    const text =
      byRef('OCIRepository') + source('OCIRepository', 'api', { url: OCI, ref, layerSelector: { mediaType: 'x/y' } });
    expect(await statesWith(text, { kind: 'oci', url: OCI, mediaType: 'x/y', ...expected })).toEqual(FOUND);
  });

  test.each([
    [{ branch: 'b', tag: 't', semver: '1.x', name: 'refs/n', commit: 'c' }, 'commit', 'c'],
    [{ branch: 'b', tag: 't', semver: '1.x', name: 'refs/n' }, 'name', 'refs/n'],
    [{ branch: 'b', tag: 't', semver: '1.x' }, 'range', '1.x'],
    [{ branch: 'b', tag: 't' }, 'tag', 't'],
    [{ branch: 'b' }, 'branch', 'b'],
    [undefined, 'branch', 'master'],
  ])('by a GitRepository with %o', async (ref, kind, value) => {
    const text = fluxKustomization('apps', 'apps') + source('GitRepository', 'platform', { url: ELSEWHERE, ref });
    expect(await statesWith(text, { kind: 'git', url: ELSEWHERE, reference: { kind, value } })).toEqual(FOUND);
  });

  test('is not guessed among several that differ', async () => {
    const files = repository({
      'app.yaml': remoteRelease('api'),
      'a.yaml': source('HelmRepository', 'charts', { url: CHARTS }),
      'b.yaml': source('HelmRepository', 'charts', { url: `${CHARTS}/b` }),
    });
    expect((await files.check()).findings).toMatchObject([
      { message: expect.stringContaining('several of HelmRepository') },
    ]);
  });
});

describe('in another repository', () => {
  const remote = { kind: 'git', url: ELSEWHERE, reference: { kind: 'branch', value: 'master' } };
  const other = source('GitRepository', 'platform', { url: ELSEWHERE });

  test('a chart is rendered with its own values files', async () => {
    const spec = { chart: 'api', valuesFiles: ['prod.yaml'], sourceRef: { kind: 'GitRepository', name: 'platform' } };
    const files = repository({ 'app.yaml': helmRelease('api', '', { chart: { spec }, values: WITH_A }) + other });
    files.fetched(remote, { ...envChart(), 'prod.yaml': 'env: []' });
    expect(await files.findings()).toEqual(['app.yaml:2 duplicate-env A']);
  });

  test.each([
    ['apps', 'checked'],
    ['gone', 'not-checked'],
    ['..', 'not-checked'],
  ])('the folder %s is %s', async (path, state) => {
    const files = repository({ 'app.yaml': fluxKustomization('apps', path) + other });
    files.fetched(remote, { 'apps/pod.yaml': SINGLE });
    expect((await files.check()).deployments).toMatchObject([{ state }]);
  });
});
