import { expect, test } from 'vitest';
import { compareWithArgo } from '../support/argocd';
import { ARGO_CASES } from '../support/argocd-cases';
import { application, ELSEWHERE, envChart, repository, SINGLE } from '../support/declarations';
import { check } from '../support/project';

test.each(Object.keys(ARGO_CASES).filter((name) => name.startsWith('kustomize')))('as Argo CD: %s', compareWithArgo);

const OVERLAY = { 'app/kustomization.yaml': 'resources: [app.yaml]\n', 'app/app.yaml': SINGLE };

test('a repeat that a patch of the template adds is found in the element that names it', () =>
  check({
    ...OVERLAY,
    'set.yaml': `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: shop }
spec:
  generators:
    - list:
        elements:
          - { key: B }
          - { key: A } #@ duplicate-env A warning
  template:
    metadata: { name: 'shop-{{key}}' }
    spec:
      source:
        path: app
        kustomize:
          patches:
            - target: { kind: Deployment }
              patch: |
                - op: add
                  path: /spec/template/spec/containers/0/env/-
                  value:
                    name: {{key}}
`,
  }));

test('an overlay of another repository is built with the patches of the Application', async () => {
  const patch = '- { op: add, path: /spec/template/spec/containers/0/env/-, value: { name: A } }';
  const kustomize = { patches: [{ target: { kind: 'Deployment' }, patch }] };
  const files = repository({ 'sync.yaml': application('app', { repoURL: ELSEWHERE, path: 'app', kustomize }) });
  files.fetched({ kind: 'git', url: ELSEWHERE, reference: { kind: 'any', value: '' } }, OVERLAY);
  expect(await files.findings()).toEqual(['sync.yaml:2 duplicate-env A']);
});

test('a set that an overlay patches keeps its lines', () =>
  check({
    ...envChart(),
    'base/kustomization.yaml': 'resources: [set.yaml]\n',
    'base/set.yaml': `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: shop }
spec:
  generators: []
  template:
    metadata: { name: '{{name}}' }
    spec:
      source:
        path: api
        helm:
          values: |
            env:
              - name: {{name}}
              - name: A #@ duplicate-env A warning
`,
    'prod/kustomization.yaml': `resources: [../base]
patches:
  - target: { kind: ApplicationSet }
    patch: '- { op: add, path: /spec/generators/-, value: { list: { elements: [{ name: b }] } } }'
`,
  }));
