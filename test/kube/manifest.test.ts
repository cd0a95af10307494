import { expect, test } from 'vitest';
import { mayHoldResources, readManifest } from '../../server/src/kube/manifest';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { BROKEN_MANIFESTS } from './manifest-samples';

const problemsIn = (text) => readManifest(new DocumentCache(), '/a.yaml', text).problems.map(({ kind }) => kind);

test.each(BROKEN_MANIFESTS)('a broken manifest does not pass as having no objects: %j', (text) => {
  expect(mayHoldResources(text)).toBe(true);
  expect(problemsIn(text)).toEqual(['broken']);
  expect(problemsIn(text.replaceAll('\n', '\r\n'))).toEqual(['broken']);
});

test.each([
  '- name: Deploy\n  k8s:\n    definition:\n      apiVersion: v1\n      kind: Pod\n      metadata: [\n',
  'steps:\n  - run: |\n      apiVersion: v1\n      kind: Pod\n bad: [\n',
  'extraObjects:\n- apiVersion: v1\n  kind: Pod\n  metadata: {}\nbad: [\n',
  'target: # of the autoscaler\n  apiVersion: v1\n  kind: Pod\nbad: [\n',
  'apiVersion: v2\nname: chart\nannotations:\n  kind: a\nbad: [\n',
  'apiVersion: 1\nmetadata:\n  kind: dashboard\n',
  'kind: Deployment\nmetadata:\n  name: a\nspec:\n  ref: { apiVersion: v1 }\n',
])("another tool's file is left alone: %j", (text) => {
  expect(problemsIn(text)).toEqual([]);
});
