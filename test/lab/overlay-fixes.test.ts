import { expect, test } from 'vitest';
import { container, env } from '../support/manifests';
import { project } from '../support/project';

test.each([
  ['would then fail', 'env/3/value', 0],
  ['would then hit the next entry', 'env/2/value', 0],
  ['is for another field', 'image', 1],
])('a fix in a base heeds a JSON patch that %s', async (_, path, applied) => {
  const files = project({
    'base/app.yaml': container(env('A=one', 'A=two', 'B=b', 'C=c')),
    'base/kustomization.yaml': 'resources: [app.yaml]',
    'prod/kustomization.yaml': `resources: [../base]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/${path}, value: patched }`,
  });
  expect((await files.fix('unsafe')).applied).toHaveLength(applied);
});
