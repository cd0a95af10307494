import { expect, test, vi } from 'vitest';
import { readKustomization } from '../../server/src/kustomize/kustomization';
import { createOverlayBuilder } from '../../server/src/kustomize/build';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { itemsAt } from '../../server/src/syntax/yaml/tree';
import { UnreadableFile } from '../../server/src/base/files';
import type { Host } from '../../server/src/base/host';
import { build, inRepository, REQUEST, saying } from './build';

const KUSTOMIZATION = 'overlay/kustomization.yaml';
const program = () => vi.fn<Host['runOnCopy']>(async () => ({ status: 0, stdout: new Uint8Array(), stderr: '' }));
const builtIn = (kind: string, rest: string) =>
  `{ apiVersion: builtin, kind: ${kind}, metadata: { name: a }, ${rest} }`;

const PLACES_FOR_A_PATH = [
  ...'resources bases components crds configurations patchesStrategicMerge transformers generators validators RESOURCES reſources'
    .split(' ')
    .map((field) => `${field}: [PATH]`),
  ...['patches', 'patchesJson6902', 'replacements'].map((field) => `${field}: [{ path: PATH }]`),
  'patches: [{ Path: PATH }]',
  'openapi: { path: PATH }',
  '<<: { resources: [PATH] }',
  'configMapGenerator: [{ name: a, files: [key=PATH] }]',
  'secretGenerator: [{ name: a, envs: [PATH] }]',
  'secretGenerator: [{ name: a, env: PATH }]',
  ...[
    builtIn('PatchTransformer', 'path: PATH'),
    builtIn('PatchJson6902Transformer', 'path: PATH'),
    builtIn('PatchStrategicMergeTransformer', 'paths: [PATH]'),
    builtIn('ReplacementTransformer', 'replacements: [{ path: PATH }]'),
    builtIn('ValueAddTransformer', 'targetFilePath: PATH'),
    builtIn('ConfigMapGenerator', 'files: [PATH]'),
  ].map((configuration) => `transformers: ['${configuration}']`),
];

const copiedText = (run) =>
  run.mock.calls.flatMap(([, , copy]) => [...copy.values()].map((bytes) => Buffer.from(bytes).toString())).join('\n');

test.each(PLACES_FOR_A_PATH)('kustomize is never given a path that is not in the workspace: %s', async (text) => {
  for (const [path, words] of [
    ['https://example.invalid/a.yaml', 'remote'],
    ['git@example.invalid:org/repo', 'remote'],
    ['example.invalid/org/repo/base', 'remote'],
    ['../../outside.yaml', 'leaves the workspace'],
    ['/outside.yaml', 'leaves the workspace'],
  ] as const) {
    const run = program();
    const files = {
      [KUSTOMIZATION]: 'resources: [a.yaml, ../base]',
      'overlay/a.yaml': 'kind: Pod',
      'base/kustomization.yaml': text.replace('PATH', path),
    };
    const { problems } = await build(files, run);
    expect(problems).toEqual(saying(['base/kustomization.yaml:1', 'out-of-reach', words]));
    expect(copiedText(run)).not.toMatch(/example\.invalid|[/"]outside\.yaml(?!=)/);
    expect(run).toHaveBeenCalledTimes(text.startsWith('openapi') ? 0 : 1);
  }
});

test.each([
  ['helmCharts: [{ name: a, repo: https://example.invalid }]', 'out-of-reach', 'is remote'],
  ['helmCharts: [{ name: a }]', 'broken', 'no `repo`, and `charts/a` does not exist'],
  ['{ helmCharts: [{ name: a }], helmGlobals: { chartHome: ../.. } }', 'out-of-reach', 'leaves the workspace'],
  ['helmCharts: [{ name: a, values: {} }]', 'broken', 'no field `values`'],
  ['helmCharts: [{ name: a, valuesMerge: mix }]', 'broken', '`valuesMerge` must be'],
  ['helmCharts: [{ name: a, repo: oci://a, valuesFile: ../../a.yaml }]', 'out-of-reach', 'leaves the workspace'],
  [`generators: ['${builtIn('HelmChartInflationGenerator', 'name: a, repo: oci://a')}']`, 'out-of-reach', 'is remote'],
  ['generators: [function.yaml]', 'out-of-reach', 'runs a plugin'],
  ['transformers: [../patched]', 'out-of-reach', 'builds the configuration'],
  ['resources: [generated.yaml]', 'out-of-reach', 'git ignores it'],
  ['resources: [../vendor/base]', 'out-of-reach', 'submodule'],
  ['resources: [ {{ .name }}.yaml ]', 'out-of-reach', 'template'],
  ['resources: [gone.yaml]', 'broken', '`gone.yaml` does not exist'],
  ['resources: [deep.yaml]', 'broken', '500 levels'],
  ['resources: [../plain]', 'broken', 'holds no kustomization'],
  ['resource: [a.yaml]', 'broken', 'no field `resource`'],
  ['resources: "a', 'broken', 'Invalid YAML'],
])('kustomize is not given %s', async (text, kind, words) => {
  const run = program();
  const files = {
    [KUSTOMIZATION]: text,
    'overlay/function.yaml': 'apiVersion: example.invalid/v1\nkind: PatchTransformer\nmetadata: { name: a }\n',
    'patched/kustomization.yaml': 'namePrefix: a-\n',
    'plain/a.yaml': '',
    'overlay/deep.yaml': '['.repeat(600),
    '.gitignore': 'generated.*\n',
    '.gitmodules': '[submodule "vendor"]\n\tpath = vendor\n',
  };
  expect((await build(files, run)).problems).toEqual(saying([`${KUSTOMIZATION}:1`, kind, words]));
  if (text.startsWith('generators')) expect(copiedText(run)).toBe('{"generators": []}');
  else expect(run).not.toHaveBeenCalled();
});

test.each([
  'patches: [{ path: "kind: Secret\\nstringData: { a: hunter2 }" }]',
  'patchesStrategicMerge: ["stringData: { a: hunter2 }"]',
  'secretGenerator: [{ name: a, files: [PASSWORD=hunter2] }]',
  'secretGenerator: [{ name: a, envs: [PASSWORD=hunter2] }]',
])('a secret that is typed in the place of a path is not quoted: %s', async (text) => {
  const { problems } = await build({ [KUSTOMIZATION]: text }, program());
  expect(problems).toEqual([[`${KUSTOMIZATION}:1`, 'broken', expect.not.stringContaining('hunter2')]]);
});

test('each of thousands of equal names is traced to its own line', async () => {
  const count = 5000;
  const pod = `apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n    env:\n${'    - name: A\n'.repeat(count)}`;
  const printsItsInput = async () => ({ status: 0, stdout: Buffer.from(`${pod}mergelint-input-0: 0\n`), stderr: '' });
  const files = { [KUSTOMIZATION]: 'resources: [a.yaml]', 'overlay/a.yaml': pod };
  const [{ root, source }] = (await build(files, printsItsInput)).resources;
  const entries = itemsAt(itemsAt(root, 'spec', 'containers')[0], 'env');
  expect(entries.map((entry) => source.originOf(entry).start)).toEqual(entries.map(({ start }) => start));
  expect(entries).toHaveLength(count);
});

test('a link out of the workspace is not followed', async () => {
  const contents = { [KUSTOMIZATION]: 'resources: [link.yaml]', 'overlay/link.yaml': 'kind: Pod' };
  const files = Object.assign(inRepository(contents), {
    realPath: (path: string) => path.replace('/repo/overlay/link', '/outside'),
  });
  const { problems } = await build(contents, program(), files);
  expect(problems).toEqual(saying([`${KUSTOMIZATION}:1`, 'out-of-reach', 'leaves the workspace']));
});

test("a generator's secret file that is not here is assumed to be empty", async () => {
  const { problems, isBuilt } = await build(
    { [KUSTOMIZATION]: 'secretGenerator:\n  - { name: a, envs: [.env] }' },
    program(),
  );
  expect(isBuilt).toBe(true);
  expect(problems).toEqual(saying([`${KUSTOMIZATION}:2`, 'assumed', 'empty file']));
});

test.each([
  ['out-of-reach', true, 'overlay/kustomization.yaml'],
  ['broken', false, 'overlay/b.yaml'],
] as const)('a file that cannot be read and is %s', async (kind, isBuilt, place) => {
  const contents = {
    [KUSTOMIZATION]: 'resources: [a.yaml, b.yaml]',
    'overlay/a.yaml': 'kind: Pod',
    'overlay/b.yaml': '',
  };
  const plain = inRepository(contents);
  const text = (file) => {
    if (file.endsWith('b.yaml')) throw new UnreadableFile(file, 'Unlock it.', kind);
    return plain.text(file);
  };
  const runOnCopy = async () => ({ status: 0, stdout: Buffer.from('kind: Pod\n'), stderr: '' });
  const builder = createOverlayBuilder({ runOnCopy } as unknown as Host, new DocumentCache());
  const built = await builder(Object.assign(inRepository(contents), { text }), REQUEST);
  expect(built).toMatchObject({ isBuilt, problems: [{ kind, at: { file: `/repo/${place}` } }] });
  expect(built.problems[0]!.reason).toContain('Unlock it.');
});

test('with neither program, it says so', async () => {
  const run = vi.fn<Host['runOnCopy']>(async () => undefined);
  const { problems } = await build({ [KUSTOMIZATION]: 'resources: [a.yaml]', 'overlay/a.yaml': '' }, run);
  expect(run.mock.calls.map(([name]) => name)).toEqual(['kustomize', 'kubectl']);
  expect(problems).toEqual(saying([`${KUSTOMIZATION}:1`, 'out-of-reach', 'Install one']));
});

test('a build that is stopped at the time limit names the limit', async () => {
  const stderr = 'kustomize ran past the limit of 120 seconds';
  const overdue = async () => ({ status: 1, stdout: Buffer.from(''), stderr, isOverdue: true });
  const { problems } = await build({ [KUSTOMIZATION]: 'resources: [a.yaml]', 'overlay/a.yaml': '' }, overdue);
  expect(problems).toEqual(saying([`${KUSTOMIZATION}:1`, 'broken', '120 seconds']));
});

test('a build runs again only when something that it reads has changed', async () => {
  const runOnCopy = program();
  const builder = createOverlayBuilder({ runOnCopy } as unknown as Host, new DocumentCache());
  for (const [used, unused] of ['aa', 'ab', 'bb']) {
    const files = inRepository({
      [KUSTOMIZATION]: 'resources: [a.yaml]',
      'overlay/a.yaml': used!,
      'overlay/b.yaml': unused!,
    });
    await builder(files, REQUEST);
  }
  expect(runOnCopy).toHaveBeenCalledTimes(2);
});

test("one kustomization's files are told apart, and Flux's object is none", () => {
  const files = inRepository({
    'a/kustomization.yaml':
      'kind: Component\nresources: [../b, https://example.invalid/a]\npatchesStrategicMerge: [p.yaml, "{kind: Pod}"]\ntransformers: [t.yaml]',
    'a/t.yaml': builtIn('PatchTransformer', 'path: q.yaml'),
    'b/kustomization.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization',
  });
  expect(readKustomization(new DocumentCache(), files, '/repo/a/kustomization.yaml')).toEqual({
    folder: '/repo/a',
    isComponent: true,
    resources: ['/repo/b'],
    data: [],
    charts: [],
    urls: ['https://example.invalid/a'],
    patches: ['/repo/a/p.yaml', '/repo/a/t.yaml', '/repo/a/q.yaml'],
  });
  expect(readKustomization(new DocumentCache(), files, '/repo/b/kustomization.yaml')).toBeUndefined();
});
