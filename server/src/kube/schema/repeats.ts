import type { RepeatPolicy } from './shapes';

/**
 * The lists in which only server-side apply refuses a repeat; in all others the server's validation refuses it too.
 * No schema states this, so test/lab/schema.test.ts tries every list, wherever it can stand: `metadata` behaves alike
 * in an object, a template and a custom resource. An owner that repeats another in every field is dropped, with a warning.
 */
const REPEAT_PASSES_VALIDATION = new Set([
  'Container.env',
  'Container.ports',
  'ContainerRestartRuleOnExitCodes.values',
  'CSIDriverSpec.volumeLifecycleModes',
  'Endpoint.addresses',
  'JSONSchemaProps.x-kubernetes-validations',
  'NonResourcePolicyRule.nonResourceURLs',
  'NonResourcePolicyRule.verbs',
  'ObjectMeta.finalizers',
  'ObjectMeta.ownerReferences',
  'PodSpec.hostAliases',
  'PodSpec.imagePullSecrets',
  'ResourcePolicyRule.apiGroups',
  'ResourcePolicyRule.namespaces',
  'ResourcePolicyRule.resources',
  'ResourcePolicyRule.verbs',
  'ServiceAccount.secrets',
  'ValidatingAdmissionPolicySpec.variables',
]);

/** Who refuses a repeat in a built-in list, such as `Container.env`. */
export function repeatPolicyOf(list: string): RepeatPolicy {
  if (list === 'ResourceRequirements.claims') return { repeatRefusedBy: 'server-side', toldApartBy: 'request' };
  return { repeatRefusedBy: REPEAT_PASSES_VALIDATION.has(list) ? 'server-side' : 'all' };
}
