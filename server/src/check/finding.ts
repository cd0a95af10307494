import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import type { Hazard } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RuleCode, Severity } from '../base/codes';
import type { Problem } from '../base/problem';
import type { ChartValues, Target } from '../workspace/targets';
import type { Place } from '../deployment/context';
import type { Rendering } from '../deployment/rendering';
import type { RolloutStep } from './rollout-step';

export interface Finding {
  readonly code: RuleCode;
  readonly severity: Severity;
  /** Plain text, with code between backticks. */
  readonly message: string;
  readonly at: Place;
  readonly related: readonly { readonly at: Place; readonly message: string }[];
  /** `Deployment/api`. */
  readonly resource?: string;
  readonly list?: string;
  readonly key?: string;
  /** The arguments with which `helm template` shows it. */
  readonly when?: ChartValues;
  /** For `duplicate-when-enabled`: `when.set` as the text of a values file. */
  readonly enablingValues?: string;
  /** The template that a `# Source:` comment names. */
  readonly template?: string;
  /** What has no effect, and is shown faded. */
  readonly unused?: Place;
  readonly rollout?: RolloutStep;
  /** Set for `not-checked`. */
  readonly problem?: Problem;
  /** Silenced or accepted, but still counted. */
  readonly isHidden?: boolean;
  readonly isAccepted?: boolean;
  readonly evidence?: Evidence;
}

/** What a finding was made from, for its hover, its fixes and its previews. Only the service reads it. */
export interface Evidence {
  readonly target: Target;
  readonly rendering: Rendering;
  readonly resource: Resource;
  readonly deploy: Deploy;
  readonly hazard: Hazard;
  /** The side of the collision that the finding is on. */
  readonly node: YamlNode;
  /** The same object at the baseline. */
  readonly before?: Resource;
}

/** One resource as the rules meet it. */
export type Scene = Omit<Evidence, 'hazard' | 'node'>;
