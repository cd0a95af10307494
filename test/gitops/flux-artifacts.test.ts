import { expect, test } from 'vitest';
import {
  ELSEWHERE,
  envChart,
  fluxKustomization,
  gitRepository,
  HERE,
  object,
  REPEATED,
  repository,
  WITH_A,
} from '../support/declarations';
import { from, hazardsIn, printedObjects, statesIn } from '../support/flux';

const ARTIFACT = from('ExternalArtifact', 'made');
const copy = (source, to, more = {}) => ({ from: `@repo/${source}`, to: `@artifact/${to}`, ...more });
const generator = (copies, url = HERE) =>
  gitRepository(url) +
  object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'generator', {
    spec: {
      sources: [from('GitRepository', 'platform', { alias: 'repo' })],
      artifacts: [
        { name: 'other', copy: [copy('other/**', '')] },
        { name: 'made', copy: copies },
      ],
    },
  });
const synced = (path, copies, url = HERE) =>
  repository({
    'cluster/artifacts.yaml': generator(copies, url),
    'cluster/sync.yaml': fluxKustomization('app', path, { sourceRef: ARTIFACT }),
    'apps/prod/a.yaml': REPEATED,
  });

test.each([
  ['prod', [copy('apps/**', '')]],
  ['./prod/', [copy('apps/base/**', 'base/'), copy('apps/prod/**', 'prod/', { exclude: ['*.md'] })]],
  ['apps/prod', [copy('**', '')]],
  [undefined, [copy('apps/prod/**', '')]],
])('%s of an artifact is traced through %o', async (path, copies) => {
  const files = synced(path, copies);
  expect(await statesIn(files)).toEqual({ app: 'checked' });
  expect(await printedObjects(files, 'app')).toMatchObject([{ kind: 'Deployment' }]);
});

test.each([
  ['a renamed folder', 'live', [copy('apps/prod/**', 'live/')]],
  ['a folder that is copied in part', '.', [copy('apps/prod/**', 'prod/')]],
  ['a copy over another', 'prod', [copy('apps/**', ''), copy('extra/**', 'prod/')]],
  ['a glob', 'prod', [copy('apps/*/**', '')]],
  ['excluded manifests', 'prod', [copy('apps/**', '', { exclude: ['a.yaml'] })]],
  ['merged files', 'prod', [copy('apps/**', '', { strategy: 'Merge' })]],
  ['no copy', 'apps/prod', []],
])('%s is not guessed at', async (_, path, copies) => {
  expect(await statesIn(synced(path, copies))).toEqual({ app: 'not-checked' });
});

test('an artifact of another repository waits for its download', async () => {
  const { deployments } = await synced('prod', [copy('apps/**', '')], ELSEWHERE).check();
  expect(deployments).toMatchObject([
    { state: 'not-checked', gap: { reason: expect.stringContaining('mergelint fetch') } },
  ]);
});

test('a release renders the chart that its artifact copies', async () => {
  const release = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'api', {
    spec: { chartRef: ARTIFACT, values: WITH_A },
  });
  const files = repository({
    ...envChart('charts/api'),
    'sync.yaml': release + generator([copy('charts/api/**', '')]),
  });
  expect(await statesIn(files)).toEqual({ api: 'checked' });
  expect(await hazardsIn(files)).toEqual([expect.stringMatching(/^sync.yaml:2 duplicate-env/)]);
});
