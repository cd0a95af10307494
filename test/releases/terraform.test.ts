import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBlocks } from '../../server/src/deployment/tools/terraform/hcl';
import { project as commandLine } from '../cli/run';
import { eventually, startEditor } from '../lsp/editor';
import { envChart, repository } from '../support/declarations';
import { project } from '../support/project';
import { COLLIDING, HARMLESS, listed, reasons } from './support';

const release = (label, ...lines) =>
  `resource "helm_release" "${label}" {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
const LOCAL = release(
  'api',
  'name = "shop"',
  'chart = "${path.module}/../api"',
  'values = [',
  '  file("prod.yaml"), # last',
  ']',
);
const suggested = (reason) => /`(\{.*\})`/.exec(reason)[1];

const DECOYS = [
  '# resource "helm_release" "no" {\n',
  '// "\n',
  `/*\n${release('no')}*/\n`,
  `locals {\n  a = <<-EOT\n${release('no')}  " EOT\n  EOT\n}\n`,
  'locals {\n  a = "resource \\"helm_release\\" \\"no\\" { /* # $${"\n}\n',
  'locals {\n  a = "${join("}", [for x in { b = "#" } : "%{ if x }{%{ endif }"])}"\n}\n',
  'data "helm_release" "no" {}\n',
  'resource "unfinished" "no" {\n  a = [\n',
  'resource "null_resource" "no" { name = "helm_release" }\n',
];

test('only a real resource is found, whatever stands around it', () => {
  const around = fc.array(fc.constantFrom(...DECOYS), { maxLength: 5 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(around, around, fc.constantFrom('\n', '\r\n'), (before, after, lineEnd) => {
      const blocks = readBlocks(
        (before + release('api', 'set { name = "x" }', 'name = "a"') + after).replaceAll('\n', lineEnd),
      );
      const found = blocks.filter(({ header }) => header.join().startsWith('resource,helm_release'));
      expect(found.map(({ header, attributes }) => [header[2], attributes.get('name')[0].text])).toEqual([
        ['api', '"a"'],
      ]);
    }),
  );
});

test('any text can be read', () => {
  const piece = fc.constantFrom('"', '${', '{', '}', '<<A\n', 'A', '\n', '\\', '/*', '#', '=', ' ', '[', '$');
  fc.assert(fc.property(fc.array(piece), (pieces) => Array.isArray(readBlocks(pieces.join('')))));
});

test.each([
  [LOCAL, '{ chart: api, release: shop, values: [infra/prod.yaml] }'],
  [
    release(
      'db',
      'name = "db"',
      'chart = "redis"',
      'repository = "https://me:hidden@charts.example.invalid"',
      'version = "~1.2"',
      'namespace = "data"',
      'set {',
      '  value = "hidden"',
      '}',
    ),
    '{ chart: redis, repository: https://charts.example.invalid, version: "~1.2", release: db, namespace: data }',
  ],
  [
    release(
      'db',
      'name = each.key',
      'chart = "redis"',
      'repository = var.url',
      'version = "${var.v}"',
      'namespace = var.n',
    ),
    '{ chart: redis, repository: REPOSITORY, version: VERSION, release: db }',
  ],
  [release('api', 'name = "api"', 'repository = "../"', 'chart = "api"'), '{ chart: api, release: api }'],
])('the stack to write is made of literal attributes (%#)', async (text, stack) => {
  const [reason] = await reasons(project({ ...envChart(), 'infra/main.tf': text }));
  expect([suggested(reason), reason.includes('hidden')]).toEqual([stack, false]);
});

test('the JSON syntax is read too, and downloaded modules are not', async () => {
  const resource = { helm_release: { api: { name: 'shop', chart: './api', values: ['${file("prod.yaml")}'] } } };
  const files = project({ 'main.tf.json': JSON.stringify({ resource }), '.terraform/modules/a/main.tf': LOCAL });
  expect((await reasons(files)).map(suggested)).toEqual(['{ chart: api, release: shop, values: [prod.yaml] }']);
});

test('it fails --strict until its stack is written', async () => {
  const { run, write } = commandLine({ ...envChart(), 'infra/main.tf': LOCAL, 'infra/prod.yaml': HARMLESS });
  expect([(await run('check')).status, (await run('check --strict infra/main.tf')).status]).toEqual([0, 2]);
  const [{ reason }] = (await run('list --format json infra')).json().deployments;
  write('.mergelint.yaml', `stacks:\n  - ${suggested(reason)}\n`);
  expect((await run('check --strict')).status).toBe(0);
  write('infra/prod.yaml', COLLIDING);
  expect((await run('check --strict')).status).toBe(1);
});

test.each([
  ['chart: api, release: other, values: [infra/prod.yaml]', true],
  ['chart: web, release: shop, values: [infra/prod.yaml]', true],
  ['chart: api, release: shop', true],
  ['chart: api, release: shop, version: 2.0.0, values: [infra/prod.yaml]', true],
  ['chart: ./api/, values: [infra/prod.yaml]', false],
  ['each: infra/*.yaml, chart: api, values: ["{file}"]', false],
])('beside the stack %s, it is listed: %s', async (stack, isListed) => {
  const files = project({
    ...envChart(),
    'infra/main.tf': LOCAL.replace('name', 'version = "1.0.0"\n  name'),
    'infra/prod.yaml': HARMLESS,
    '.mergelint.yaml': `stacks: [{ ${stack} }]`,
  });
  expect((await listed(files)).includes('terraform:infra/main.tf:helm_release.api not-checked')).toBe(isListed);
});

test('a comment accepts it, and a change to it is no fault', async () => {
  const files = repository({ 'main.tf': release('old') }, { 'main.tf': `# mergelint: ignore not-checked\n${LOCAL}` });
  const { deployments, findings } = await files.check({ since: 'HEAD' });
  expect([deployments.map(({ isAccepted }) => isAccepted), findings]).toEqual([[true], []]);
});

test('the editor follows the file', async () => {
  const editor = await startEditor({ 'main.tf': '' });
  await editor.open('main.tf');
  await editor.replace('main.tf', '', `\n${LOCAL}`);
  await eventually(() => editor.marks('main.tf')).toEqual(['not-checked:2']);
});
