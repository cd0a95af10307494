import type { Occurrence, SymbolKind } from './occurrence';

interface NameRule {
  readonly pattern: RegExp;
  readonly demand: string;
}

const SHORT_PORT_NAME: NameRule = {
  pattern: /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(?:-[a-z\d]+)*$/,
  demand: 'at most 15 lower-case letters, digits and single inner hyphens, with at least one letter',
};

const DNS_LABEL: NameRule = {
  pattern: /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/,
  demand: 'at most 63 lower-case letters, digits and inner hyphens',
};

const RULES: Record<SymbolKind, NameRule & { readonly subject: string }> = {
  'container-port': { ...SHORT_PORT_NAME, subject: 'a container port' },
  'service-port': { ...DNS_LABEL, subject: 'a Service port' },
  volume: { ...DNS_LABEL, subject: 'a volume' },
  env: { pattern: /^[ -<>-~]+$/, demand: 'printable ASCII characters other than `=`', subject: 'a variable' },
};

/** Why a name cannot stand at an occurrence, as a sentence without its full stop. */
export function objectionTo(name: string, occurrence: Occurrence): string | undefined {
  if (occurrence.embedded && !/^[\w.-]+$/.test(name)) {
    return 'A name that is used as `$(NAME)` can be changed only to letters, digits, `_`, `-` and `.`';
  }
  const rule = ruleAt(occurrence);
  return rule && !rule.pattern.test(name) ? `The name of ${rule.subject} takes ${rule.demand}` : undefined;
}

function ruleAt(occurrence: Occurrence): (typeof RULES)[SymbolKind] | undefined {
  if (occurrence.role === 'definition') return RULES[occurrence.scope.kind];

  return occurrence.resource.kind === 'Ingress'
    ? { ...SHORT_PORT_NAME, subject: 'a port that an Ingress uses' }
    : undefined;
}
