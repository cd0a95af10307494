import { expect, test } from 'vitest';
import { BROKEN_MANIFESTS } from '../kube/manifest-samples';
import { run } from '../support/cluster';
import { makeFolder } from '../support/folder';

test.each(BROKEN_MANIFESTS)('kubectl refuses %j', (text) => {
  expect(run('kubectl', ['create', '--dry-run=server', '-f', '-'], text).accepted).toBe(false);
});

test.each(['helm', 'helm3'])('%s silently drops the earlier of two keys in a values file', (helm) => {
  const chart = makeFolder({
    'Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
    'values.yaml': 'own: { a: 1 }\nown: { b: 2 }\n',
    'given.yaml': 'given:\n  list: [a]\n  list: [b]\n',
    'templates/values.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n# {{ toJson .Values }}\n',
  });
  const { stdout, stderr } = run(helm, ['template', chart, '-f', `${chart}/given.yaml`]);
  expect(stdout).toContain('{"given":{"list":["b"]},"own":{"b":2}}');
  expect(stderr).toBe('');
});
