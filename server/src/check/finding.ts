import type { RuleCode, Severity } from '../base/codes';
import type { Problem } from '../base/problem';
import type { Place } from '../deployment/context';
import type { ChartValues, Deployment } from '../deployment/deployment';
import type { RenderedFrom, Rendering } from '../deployment/rendering';
import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import type { Hazard } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RolloutStep } from './rollout-step';

/** Plain data. */
export interface Finding {
  readonly code: RuleCode;
  readonly severity: Severity;
  /** Plain text, with code between backticks. */
  readonly message: string;
  readonly at: Place;
  readonly related: readonly { readonly at: Place; readonly message: string }[];
  /** The id of the deployment, file or search whose check made it. */
  readonly foundBy: string;
  /** The ids of the deployments in which it shows. */
  readonly deployments: readonly string[];
  readonly foundIn?: RenderedFrom['kind'];
  /** `Deployment/api`. */
  readonly resource?: string;
  readonly list?: string;
  readonly key?: string;
  /** The arguments with which `helm template` shows it. Of the user's own `--set`, only the keys. */
  readonly when?: ChartValues;
  /** For `duplicate-when-enabled`: the arguments of `--set` that the search made up. */
  readonly enablingSet?: readonly string[];
  /** The template that a `# Source:` comment names. */
  readonly template?: string;
  /** What has no effect, and is shown faded. */
  readonly unused?: Place;
  readonly rollout?: RolloutStep;
  /** For a finding about a change: the revision that it is deployed over. */
  readonly baseline?: string;
  /** Whether its rule may have a fix for it. */
  readonly hasFixes?: boolean;
  /** Set for `not-checked`. */
  readonly problem?: Problem;
  /** Silenced or accepted, but still counted. */
  readonly isHidden?: boolean;
  readonly isAccepted?: boolean;
}

/** One object as the rules meet it. */
export interface FindingContext {
  readonly deployment: Deployment;
  readonly rendering: Rendering;
  readonly resource: Resource;
  readonly deploy: Deploy;
}

/** What a finding was made from, for its hover, its fixes and its previews. */
export interface Evidence extends FindingContext {
  readonly hazard: Hazard;
  /** The side of the collision that the finding is on. */
  readonly node: YamlNode;
}

/** A finding while its check runs, or while it is being fixed. */
export interface TracedFinding extends Finding {
  readonly evidence?: Evidence;
}

/** Equal for a finding and for the same one from a new check of the same text. */
export function findingKey({ code, at, resource, list, key, baseline }: Finding): string {
  return [code, at.file, at.start, resource, list, key, baseline].join('\0');
}
