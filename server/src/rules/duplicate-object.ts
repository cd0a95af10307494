import type { Severity } from '../base/codes';
import { quoted } from '../base/quote';
import type { Note } from '../base/span';
import type { Deploy } from '../kube/deploy';
import { labelOf, type Resource } from '../kube/resource';
import { isSameData } from '../syntax/yaml/compare';
import type { YamlNode } from '../syntax/yaml/tree';
import { times } from './common/repeats';
import type { Hazard, Outcomes, Rule } from './rule';

export const duplicateObject: Rule = {
  code: 'duplicate-object',
  explanation: {
    finds: 'An object that one deployment holds twice: the same group, kind, namespace and name.',
    severity:
      'error for kustomize, Flux and client-side Helm; else warning, and info for equal copies where `deploy` accepts them',
    harm:
      'The copies are never merged. kustomize and Flux stop at the second, even if the two are equal, and so does ' +
      "Helm 3's install. Helm 4's install keeps either one, at random. `kubectl apply` keeps the last without a word, " +
      'and Argo CD with a warning. Hooks of Helm may share a name, except under Argo CD.',
    remedy:
      'Keep one copy, or give one another name. Where a chart and its subchart both render it, switch one off in ' +
      'your values. Where a list of values names it twice, or names what the chart adds itself, remove that entry.',
  },
};

/** One copy of an object, with what is known of the others. */
interface ObjectCopy {
  readonly resource: Resource;
  readonly at: YamlNode;
  readonly others: readonly Resource[];
  readonly notes: readonly Note[];
  readonly stopsKustomize: boolean;
}

export function describeCopy(copy: ObjectCopy, deploy: Deploy): Hazard {
  const { resource, at, others, notes } = copy;
  const { severity, effect } = findEffect(copy, deploy);
  const count = times({ group: [resource, ...others] });
  return {
    at,
    related: notes,
    severity,
    list: 'metadata',
    key: resource.name,
    message: () => `${quoted(labelOf(resource))} is in this deployment ${count}. ${effect}; keep one, or rename one.`,
    // kustomize and Argo CD decide before anything is applied.
    outcomes: copy.stopsKustomize || deploy.tool === 'argo-cd' ? undefined : OUTCOMES,
  };
}

const OUTCOMES: Outcomes = {
  'client-side': "kubectl keeps the last copy; Helm's install fails",
  'server-side': "kubectl keeps the last copy; Helm's install keeps either",
  replace: 'Keeps the last copy; `kubectl create` fails',
};

function findEffect(copy: ObjectCopy, { tool, method }: Deploy): { severity: Severity; effect: string } {
  const isHelm = tool === 'helm' || tool === 'flux-helm';
  if (copy.stopsKustomize) {
    const effect = tool?.startsWith('flux')
      ? 'Flux runs kustomize on it, which refuses that'
      : 'kustomize refuses that';
    return { severity: 'error', effect };
  }
  if (tool === 'argo-cd') return { severity: 'warning', effect: 'Argo CD warns, and syncs only the last copy' };
  if (isHelm && method && method !== 'server-side')
    return { severity: 'error', effect: 'A client-side Helm install fails' };
  const isEqual = copy.others.every(({ root }) => isSameData(root, copy.resource.root));
  if (isEqual && method) return { severity: 'info', effect: 'The copies are equal, so your deploy accepts that' };
  const helm4 = isEqual ? '' : "Helm 4's install keeps either copy, at random";
  const helm = [method ? '' : "Helm 3's install fails", helm4].filter(Boolean).join(', and ');
  const kubectl = isEqual ? '`kubectl create` and kustomize refuse that' : 'kubectl silently keeps only the last copy';
  return { severity: 'warning', effect: isHelm ? helm : kubectl };
}
