import type { Rule } from './rule';

export const duplicateObject: Rule = {
  code: 'duplicate-object',
  explanation: {
    finds: 'An object that one deployment holds twice: the same group, kind, namespace and name.',
    severity: 'warning; error where the deploy always stops at it',
    harm: "`kubectl apply` keeps the last copy. Helm 4's install keeps either. Helm 3's install and kustomize fail.",
    remedy: 'Keep one copy, or give one another name.',
  },
};
