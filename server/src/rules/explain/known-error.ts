import type { RuleCode } from '../../base/codes';

/** A message of kubectl, Helm, kustomize or the API server. Argo CD and Flux pass the same ones on. */
export interface KnownError {
  /** For text with its quotes taken out and its spacing made single, as shells and logs change both. */
  readonly pattern: RegExp;
  /** The likeliest first. Empty for a message that looks like a collision and is not one. */
  readonly codes: readonly RuleCode[];
  /** Given the pattern's groups as code spans. They are names and numbers, never values. */
  meaning(...names: string[]): string;
}
