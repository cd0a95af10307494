import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import { eventually, startEditor } from '../lsp/editor';
import {
  application,
  chart,
  entriesFrom,
  envChart,
  fluxKustomization,
  helmRelease,
  named,
  REPEATED,
  repository,
  SINGLE,
  WITH_A,
} from '../support/declarations';
import { makeFolder } from '../support/folder';
import { container, env } from '../support/manifests';

const ENV = '/spec/template/spec/containers/0/env';
const patching = (kind, ...operations) => [{ target: { kind }, patch: JSON.stringify(operations) }];
const append = (name, value = '3') => ({ op: 'add', path: `${ENV}/-`, value: { name, value } });
const remove = (index) => ({ op: 'remove', path: `${ENV}/${index}` });
const renderers = (...all) => ({ postRenderers: all.map((patches) => ({ kustomize: { patches } })) });
const states = async (files) => (await files.check()).deployments.map(({ name, state }) => `${name} ${state}`);
const rendered = async (files, name) => (await mergelint(files.root, ['render', '--deployment', name])).stdout;

/** Its patch starts on line 11. */
const release = (patch, values = '{}') => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: shop }
spec:
  chart: { spec: { chart: api, sourceRef: { kind: GitRepository, name: platform } } }
  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment }
            patch: |
              ${patch.replaceAll('\n', '\n              ')}
  values: ${values}
`;
const appending = (name, value = '3') =>
  `- op: add\n  path: ${ENV}/-\n  value:\n    name: ${name}\n    value: "${value}"`;

test("a tool's prefix replaces that of the kustomization, and its patches run after that one's", async () => {
  const own = {
    resources: ['app.yaml'],
    namePrefix: 'own-',
    images: [{ name: 'app', newName: 'own' }],
    patches: patching('Deployment', append('B')),
  };
  const kustomize = { namePrefix: 'added-', images: ['app:2'], patches: patching('Deployment', append('C')) };
  const files = repository({
    'app/app.yaml': SINGLE.replace(/image: .*/, 'image: app'),
    'app/kustomization.yaml': JSON.stringify(own),
    'sync.yaml': application('shop', { path: 'app', kustomize }),
  });
  expect(await rendered(files, 'shop')).toMatch(/name: added-demo\n.*name: A.*name: B.*name: C.*image: app:2/s);
});

describe('a folder with no kustomization', () => {
  const syncing = (spec) => ({ 'sync.yaml': fluxKustomization('shop', './app', spec) });

  test('has its files and its nested kustomizations patched', async () => {
    const files = repository({
      'app/one.yaml': SINGLE,
      'app/nested/two.yaml': named(SINGLE, 'two'),
      'app/nested/kustomization.yaml': 'resources: [two.yaml]',
      'extra/kustomization.yaml': JSON.stringify({ kind: 'Component', patches: patching('Deployment', append('A')) }),
      ...syncing({ components: ['../extra'] }),
    });
    const { findings } = await files.check({ paths: ['extra'] });
    expect(findings.map(({ at }) => files.place(at))).toContain('extra/kustomization.yaml:1');
    expect((await rendered(files, 'shop')).match(/name: A/g)).toHaveLength(4);
  });

  test('keeps a repeat that a strategic merge patch hides', async () => {
    const patches = [{ patch: container(env('B=1')) }];
    const files = repository({ 'app/one.yaml': container(env('A=1', 'A=1')), ...syncing({ patches }) });
    expect(await files.findings()).toEqual(['app/one.yaml:14 duplicate-env A']);
  });

  test('is checked as it is written where the build fails', async () => {
    const files = repository({ 'app/one.yaml': REPEATED, ...syncing({ patches: patching('Deployment', remove(7)) }) });
    expect(await files.findings()).toEqual(['app/one.yaml:14 duplicate-env A', 'sync.yaml:2 not-checked']);
    expect(await states(files)).toEqual(['shop partial']);
  });

  test('declares its children as they are patched', async () => {
    const patches = patching('HelmRelease', { op: 'add', path: '/spec/values', value: WITH_A });
    const files = repository({ ...envChart(), 'app/release.yaml': helmRelease('api', 'api'), ...syncing({ patches }) });
    expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
  });
});

describe('a post-renderer', () => {
  const hook = (metadata) =>
    container(env('A=1')).replace('name: demo', `${metadata}, annotations: { helm.sh/hook: pre-install }`);

  test('is handed the hooks by Helm 4 and not by Helm 3, and `crds/` by neither', () => {
    const folder = makeFolder({
      ...chart('api', { 'app.yaml': SINGLE, 'hook.yaml': hook('name: hook') }),
      'api/crds/a.yaml':
        'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: crd }\n',
      'plugins/spy/spy': '#!/bin/sh\ntee handed\n',
      'plugins/spy/plugin.yaml': `{ apiVersion: v1, type: postrenderer/v1, name: spy, version: 1.0.0, runtime: subprocess,
        runtimeConfig: { platformCommand: [{ command: plugins/spy/spy }] } }`,
    });
    fs.chmodSync(`${folder}/plugins/spy/spy`, 0o755);
    const handed = (helm, renderer, more = {}) => {
      execFileSync(helm, ['template', './api', '--post-renderer', renderer], {
        cwd: folder,
        env: { ...process.env, ...more },
      });
      return fs.readFileSync(`${folder}/handed`, 'utf8').match(/name: (demo|hook|crd)/g);
    };
    expect(handed('helm3', 'plugins/spy/spy')).toEqual(['name: demo']);
    expect(handed('helm', 'spy', { HELM_PLUGINS: `${folder}/plugins` })).toEqual(['name: demo', 'name: hook']);
  });

  test('patches a hook, unless kustomize refuses that', async () => {
    const count = async (metadata) => {
      const files = repository({
        ...chart('api', { 'app.yaml': SINGLE, 'hook.yaml': hook(metadata) }),
        'sync.yaml': release(appending('B')),
      });
      return (await rendered(files, 'shop')).match(/name: B/g).length;
    };
    expect([await count('name: hook'), await count('generateName: hook-')]).toEqual([2, 1]);
  });

  test('leaves each finding on the line that made its entry', async () => {
    const files = repository({
      ...envChart(),
      'sync.yaml': release(appending('A'), '{ env: [{ name: B }, { name: B }] }'),
    });
    expect(await files.findings()).toEqual(['sync.yaml:14 duplicate-env A', 'sync.yaml:16 duplicate-env B']);
  });

  test('is traced through the chart that prints it', async () => {
    const files = repository({
      ...envChart(),
      ...chart('apps', { 'sync.yaml': release(appending('{{ .Values.name }}')) }, '\nname: A'),
    });
    expect(await files.findings()).toEqual(['apps/values.yaml:2 duplicate-env A']);
  });

  test('is traced through the patch that adds it', async () => {
    const nested = release(appending('A')).replaceAll(/^/gm, '      ');
    const files = repository({
      ...envChart(),
      'app/release.yaml': helmRelease('shop', 'api'),
      'app/kustomization.yaml': `resources: [release.yaml]\npatches:\n  - patch: |\n${nested}`,
    });
    expect(await files.findings()).toEqual(['app/kustomization.yaml:17 duplicate-env A']);
  });

  test('runs after the one before it', async () => {
    const [first, second] = [patching('Deployment', append('A')), patching('Deployment', remove(1))];
    const files = repository({ ...envChart(), 'sync.yaml': helmRelease('shop', 'api', renderers(first, second)) });
    expect(await files.findings()).toEqual([]);
    expect(await states(files)).toEqual(['shop checked']);
  });

  test('patches what only an upgrade renders', async () => {
    const app = `${container(env('B=1'))}\n{{ if .Release.IsUpgrade }}            - name: A{{ end }}`;
    const files = repository({ ...chart('api', { 'app.yaml': app }), 'sync.yaml': release(appending('A')) });
    expect((await files.check()).findings).toMatchObject([
      { key: 'A', message: expect.stringContaining('only on an upgrade') },
    ]);
  });

  test('counts in `--since`, with the advice for its release', async () => {
    const files = repository(
      { ...envChart(), 'sync.yaml': release(appending('A')) },
      { 'sync.yaml': release(appending('B')) },
    );
    expect((await files.check({ since: 'HEAD' })).findings).toMatchObject([
      { code: 'deploy-diverges', key: 'A', message: expect.stringContaining('in the HelmRelease') },
    ]);
  });

  test('keeps a fix from shifting the entry that it goes by', async () => {
    const values = '{ env: [{ name: B }, { name: B }, { name: C }] }';
    const fixed = async (patch) =>
      (await repository({ ...envChart(), 'sync.yaml': release(patch, values) }).fix('unsafe')).changes;
    expect(await fixed(appending('D'))).toMatchObject([
      { after: release(appending('D'), '{ env: [{ name: B }, { name: C }] }') },
    ]);
    expect(await fixed(JSON.stringify([{ op: 'add', path: `${ENV}/2/value`, value: 'x' }]))).toEqual([]);
  });

  test('has a repeat of its own fixed in its patch', async () => {
    const replacing = (entries) =>
      `- op: replace\n  path: ${ENV}\n  value:\n${entries.map((name) => `    - name: ${name}\n`).join('')}`;
    const files = repository({ ...envChart(), 'sync.yaml': release(replacing(['B', 'B', 'C'])) });
    expect((await files.fix('unsafe')).changes).toMatchObject([{ after: release(replacing(['B', 'C'])) }]);
  });

  test('shows in the preview, and its names are renamed with those of the values', async () => {
    const text = release(appending('B', '$(OLD)'), '{ env: [{ name: OLD }, { name: B }] }');
    const editor = await startEditor({
      ...chart('api', { 'app.yaml': container(env('A=1') + entriesFrom('env')) }),
      'sync.yaml': text,
    });
    await editor.open('sync.yaml');
    await editor.apply(
      await editor.request('textDocument/rename', { ...editor.at('sync.yaml', 'name: O|LD'), newName: 'NEW' }),
    );
    expect(editor.text('sync.yaml')).toBe(text.replaceAll('OLD', 'NEW'));
    await editor.run({ command: 'mergelint.openRender', arguments: [{ uri: editor.uri('sync.yaml') }] });
    const { uri } = editor.received('window/showDocument').at(-1);
    expect(await editor.preview(uri)).toContain('value: $(NEW)');
    await eventually(() => editor.marks(uri)).toEqual([expect.stringContaining('duplicate-env')]);
  });
});
