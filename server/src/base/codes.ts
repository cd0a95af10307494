/** The codes of all rules. They are public, and never change. */
export const RULE_CODES = [
  'duplicate-env',
  'env-extends-itself',
  'duplicate-container-port',
  'duplicate-service-port',
  'shared-merge-key',
  'duplicate-port-name',
  'port-conflict',
  'unnamed-service-port',
  'duplicate-entry',
  'duplicate-mapping-key',
  'key-before-merge',
  'exclusive-fields',
  'duplicate-object',
  'unknown-field',
  'unread-value',
  'deploy-diverges',
  'deploy-rejected',
  'entry-missing',
  'overlay-diverges',
  'duplicate-when-enabled',
  'not-checked',
] as const;
export type RuleCode = (typeof RULE_CODES)[number];

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}
