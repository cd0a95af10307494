import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { createService } from '../../server/src/cli/service';
import { createHost } from '../../server/src/host/host';
import { runOnCopy } from '../../server/src/host/programs';
import { run } from '../support/cluster';
import { longCrd, SET_OF_PARTS, THING } from '../support/crds';
import { git, makeFolder } from '../support/folder';
import { project } from '../support/project';

const SCHEMA = '/spec/versions/0/schema/openAPIV3Schema';
const jsonPatch = (operation, target = 'name: things.example.com') =>
  `patches: [{ path: patch.json, target: { ${target} } }]\n#${JSON.stringify([operation])}`;
const MERGE_PATCH = `{ apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: { name: things.example.com }`;
const readAll = (text) => parseAllDocuments(text).map((document) => document.toJS());

// After `#` comes the patch's file. The number is that of the schemas which kustomize is spared.
test.each([
  ['labels and a prefix', 'namePrefix: a-\nlabels: [{ pairs: { a: b } }]', 2],
  ['a patch beside the schema', jsonPatch({ op: 'replace', path: '/spec/scope', value: 'Cluster' }), 2],
  ['a merge patch', `patches: [{ path: patch.json }]\n#${MERGE_PATCH}, spec: { scope: Cluster } }`, 2],
  ['a copy of a version', jsonPatch({ op: 'copy', from: '/spec/versions/0', path: '/spec/versions/-' }), 2],
  ['a patch of one schema', jsonPatch({ op: 'add', path: `${SCHEMA}/required`, value: ['spec'] }), 1],
  ['a patch of every schema', jsonPatch({ op: 'remove', path: `${SCHEMA}/type` }, 'name: ".*.com"'), 0],
  [
    'a replacement',
    `replacements:
  - source: { name: others.example.com, fieldPath: spec.scope }
    targets: [{ select: { name: things.example.com }, fieldPaths: [spec.versions.0.schema.openAPIV3Schema.type] }]`,
    0,
  ],
])('with %s, the objects are those that kustomize builds', async (_, fields, spared) => {
  const [kustomization, patch = '[]'] = fields.split('#');
  const root = makeFolder({
    'kustomization.yaml': `resources: [crds.yaml]\n${kustomization}\n`,
    'crds.yaml': `${longCrd(SET_OF_PARTS)}---\n${longCrd('# Why.\n', { name: 'others', step: 4 })}`,
    'patch.json': patch,
  });
  git(root, 'init', '--quiet');
  const copies: string[] = [];
  const watching = (program, args, files, source) => {
    copies.push([...files.values()].join());
    return runOnCopy(program, args, files, source);
  };
  const service = createService({ ...createHost(), workingFolder: root, runOnCopy: watching });
  const { text } = await service.renderDeployment('.', '.');
  expect(readAll(text)).toEqual(readAll(run('kustomize', ['build', root]).stdout));
  expect(copies.map((copy) => 2 - (copy.split('field19:').length - 1))).toEqual([spared]);
});

test('a patch of a schema decides which lists are keyed', async () => {
  const operation = {
    op: 'add',
    path: `${SCHEMA}/properties/spec/properties/parts/x-kubernetes-list-type`,
    value: 'set',
  };
  const [kustomization, patch] = jsonPatch(operation).split('#');
  const { findings } = project({
    'kustomization.yaml': `resources: [crd.yaml, thing.yaml]\n${kustomization}`,
    'crd.yaml': longCrd('parts: { type: array, items: { type: string } }\n'),
    'thing.yaml': THING,
    'patch.json': patch,
  });
  expect(await findings()).toEqual(['thing.yaml:5 duplicate-entry a']);
});
