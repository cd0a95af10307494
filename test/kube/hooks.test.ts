import { expect, test } from 'vitest';
import { hookHandling } from '../../server/src/kube/hooks';
import { resourcesIn } from '../../server/src/kube/resource';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { workingRollouts } from '../../server/src/predict/rollout';
import { changeOf } from '../../server/src/rules/common/change';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { deployment, env } from '../predict/objects';

const [HELM, ARGO] = ['helm.sh/hook', 'argocd.argoproj.io/hook'];
const [HELM_POLICY, ARGO_POLICY] = [`${HELM}-delete-policy`, `${ARGO}-delete-policy`];

function resource(annotations, variables = 'A=2', naming: object = { name: 'demo' }) {
  const object = { ...deployment({ env: env(variables) }), metadata: { ...naming, annotations } };
  return resourcesIn({ document: new DocumentCache().parse(JSON.stringify(object)), originOf: () => undefined! })[0]!;
}

function repeatRemoved(annotations, deploy, after = 'A=2') {
  const schema = createSchemaTable(() => undefined)('apps/v1', 'Deployment');
  return changeOf(schema, deploy, resource(annotations, 'A=1 A=2'), resource(annotations, after));
}

test.each([
  [{}, 'argo-cd', 'updated'],
  [{ [HELM]: 'pre-upgrade' }, 'helm', 'recreated'],
  [{ [HELM]: 'test' }, 'flux-helm', 'recreated'],
  [{ [HELM]: 'pre-upgrade' }, 'flux-kustomize', 'updated'],
  [{ [HELM]: 'pre-upgrade' }, undefined, 'updated'],
  [{ [ARGO]: 'Sync' }, 'helm', 'updated'],
  [{ [ARGO]: 'Sync' }, 'flux-kustomize', 'updated'],
  [{ [ARGO]: 'Sync' }, undefined, 'recreated'],
  [{ [HELM]: 'test, pre-upgrade' }, 'argo-cd', 'recreated'],
  [{ [HELM]: 'post-delete', [HELM_POLICY]: 'hook-failed' }, 'argo-cd', 'recreated'],
  [{ [HELM]: 'crd-install' }, 'argo-cd', 'updated'],
  [{ [HELM]: 'test' }, 'argo-cd', 'never-applied'],
  [{ [HELM]: 'pre-rollback,post-rollback' }, 'argo-cd', 'never-applied'],
  [{ [ARGO]: 'Skip', [HELM]: 'pre-install' }, 'argo-cd', 'never-applied'],
  [{ [ARGO]: 'PostSync', [HELM]: 'test' }, 'argo-cd', 'recreated'],
  [{ [ARGO]: 'Sync', [ARGO_POLICY]: 'HookFailed' }, 'argo-cd', 'updated'],
  [{ [HELM]: 'pre-install', [HELM_POLICY]: 'hook-succeeded' }, 'argo-cd', 'updated'],
  [{ [ARGO]: 'Sync', [ARGO_POLICY]: 'HookFailed,HookSucceeded' }, 'argo-cd', 'recreated'],
  [{ [ARGO]: 'Sync', [ARGO_POLICY]: 'HookFailed', [HELM_POLICY]: 'before-hook-creation' }, 'argo-cd', 'recreated'],
] as const)('%j under %s is %s', (annotations, tool, handling) => {
  expect(hookHandling(resource(annotations), tool)).toBe(handling);
  expect(predict(repeatRemoved(annotations, { tool })).verdict).toBe(handling === 'updated' ? 'diverged' : 'ok');
});

test('a hook with a generated name is new at each sync', () => {
  const hook = resource({ [ARGO]: 'Sync', [ARGO_POLICY]: 'HookFailed' }, 'A=2', { generateName: 'demo-' });
  expect(hookHandling(hook, 'argo-cd')).toBe('recreated');
});

test.each(['client-side', 'replace', 'create'])(
  'a repeat left by %s blocks a server-side Argo CD app',
  (deployedWith) => {
    const deploy = { tool: 'argo-cd', method: 'server-side', deployedWith };
    const change = repeatRemoved({}, deploy);
    expect(predict(change)).toMatchObject({
      verdict: 'rejected',
      refusal: { cause: 'diff', key: 'A', isInManifest: false },
    });
    expect(workingRollouts(change)).toEqual(['server-side-forced', 'replace']);
    expect(predict(repeatRemoved({}, deploy, 'A=1 A=2')).refusal).toMatchObject({
      cause: 'repeat',
      isInManifest: true,
    });
    expect(predict(repeatRemoved({}, { ...deploy, tool: 'flux-kustomize' })).verdict).toBe('ok');
    expect(predict(repeatRemoved({ [ARGO]: 'Sync', [ARGO_POLICY]: 'HookFailed' }, deploy)).verdict).toBe('ok');
  },
);
