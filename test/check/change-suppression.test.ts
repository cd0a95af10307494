import fs from 'node:fs';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { chart, entriesFrom, repository } from '../support/declarations';
import { container, env } from '../support/manifests';

const since = { since: 'HEAD' };
const COMMENT = '# mergelint: ignore deploy-diverges';
const lost = async (files, selection = since) =>
  (await files.findings(selection)).filter((finding) => finding.includes('deploy-'));

const [twice, once] = [env('A=1', 'A=2'), env('A=2')];
const kept = '  - { name: A, value: "2" }';
const inValues = (values) => chart('api', { 'app.yaml': container(`env:${entriesFrom('env')}`) }, `${values}\n`);

const PLACES = [
  ['on the entry', (list, comment) => ({ 'app.yaml': container(list.replace(kept, `${kept} ${comment}`)) })],
  ['above the entry', (list, comment) => ({ 'app.yaml': container(list.replace(kept, `  ${comment}\n${kept}`)) })],
  [
    'for the file',
    (list, comment) => ({ 'app.yaml': `${comment.replace('ignore', 'ignore-file')}\n${container(list)}` }),
  ],
  ['in values', (list, comment) => inValues(list.replace(kept, `${kept} ${comment}`))],
] as const;

test.each(PLACES)('a comment %s covers the change that adds it', async (_, write) => {
  expect(await lost(repository(write(twice, ''), write(once, '')))).toHaveLength(1);
  expect(await lost(repository(write(twice, ''), write(once, COMMENT)))).toEqual([]);
});

test.each(PLACES)('a committed comment %s covers no later change', async (_, write) => {
  expect(await lost(repository(write(twice, COMMENT), write(once, COMMENT)))).toHaveLength(1);
});

const [, commented] = PLACES[0];

test('a comment covers every commit of the change', async () => {
  const files = repository(commented(twice, ''), commented(twice, COMMENT));
  files.commit();
  files.write(commented(once, COMMENT));
  expect(await lost(files, { since: 'HEAD~1' })).toEqual([]);
});

test.each([
  ['its line ends change', (text) => text.replaceAll('\n', '\r\n')],
  ['its entry is edited', (text) => text.replace('"2"', '"3"')],
  ['its spacing changes', (text) => text.replace('mergelint: ignore', 'mergelint:  ignore')],
  ['another code joins it', (text) => text.replace('deploy-diverges', 'deploy-diverges, duplicate-env')],
])('a comment is not new where %s', async (_, edit) => {
  const files = repository(commented(twice, COMMENT), { 'app.yaml': edit(commented(once, COMMENT)['app.yaml']) });
  expect(await lost(files)).toHaveLength(1);
});

test('a comment is not new where its file is renamed', async () => {
  const files = repository(commented(twice, COMMENT), { 'api.yaml': commented(once, COMMENT)['app.yaml'] });
  fs.rmSync(join(files.root, 'app.yaml'));
  expect(await lost(files)).toHaveLength(1);
});

test('a comment is not new where its object moves to another file', async () => {
  const map = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: demo }\n';
  const files = repository(
    { 'all.yaml': `${map}---\n${commented(twice, COMMENT)['app.yaml']}` },
    { 'all.yaml': map, 'api.yaml': commented(once, COMMENT)['app.yaml'] },
  );
  expect(await lost(files)).toHaveLength(1);
});

test('a committed comment covers no later refusal', async () => {
  const port = (number) => ({
    'app.yaml': container(`ports:\n  - { name: web, containerPort: ${number} } # mergelint: ignore deploy-rejected`),
    '.mergelint.yaml': 'deployedWith: create',
  });
  expect(await lost(repository(port(80), port(81)))).toEqual(['app.yaml:13 deploy-rejected web']);
});

test('a committed comment about a duplicate still holds', async () => {
  const write = (list) => commented(list, '# mergelint: ignore duplicate-env');
  const files = repository(write(twice), write(env('A=1', 'A=2', 'B=3')));
  expect((await files.findings(since)).filter((finding) => finding.includes('duplicate-env'))).toEqual([]);
});
