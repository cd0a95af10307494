import type { Deploy } from '../kube/deploy';
import type { KeyedList } from '../kube/lists';
import type { Resource } from '../kube/resource';
import type { KindSchema } from '../kube/shape';
import type { Rollout } from '../predict/rollout';
import type { Intent } from '../syntax/yaml/intent';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RuleCode, Severity } from '../base/codes';
import type { Origin } from '../base/origin';
import type { Note } from '../base/span';

export interface Rule {
  readonly code: RuleCode;
  /** Feeds the hover, `mergelint explain` and the rule's page. */
  readonly explanation: Explanation;
  /** True where a later patch may well cure the fault, so that a base is not judged as it is written. */
  readonly needsFinalObject?: boolean;
  /** Absent where the finding is about a whole render, not about one resource. */
  check?(input: RuleInput): Iterable<Hazard>;
}

/** Markdown. */
interface Explanation {
  /** What the rule finds, as one sentence. */
  readonly finds: string;
  readonly severity: string;
  /** What goes wrong, as one paragraph. */
  readonly harm: string;
  /** What to do, as one paragraph. */
  readonly remedy: string;
  /** YAML that has the finding. */
  readonly example?: string;
}

export interface RuleInput {
  readonly resource: Resource;
  readonly schema: KindSchema;
  readonly lists: readonly KeyedList[];
  readonly deploy: Deploy;
  readonly layers: Layers;
  /** The same object as it was last deployed, where it has changed since. */
  readonly baseline?: Resource;
  /** The same object as the cluster holds it. */
  readonly live?: Resource;
}

/** What was merged to make a resource. A hazard that rests on this must have `related`, or it is kept for an equal document. */
export interface Layers {
  /** Where a key, or a node below it, was written. `value` is the value of that key. */
  layerOf(node: YamlNode, value: YamlNode): Layer;
  /** The same resource under Helm 3, in which a chart's own `null` removes a default of its subchart. */
  renderAsHelm3(): Resource | undefined;
}

export interface Layer {
  readonly kind: 'manifest' | 'patch' | 'template' | 'defaults' | 'values';
  /** Higher for a layer that is laid over another. */
  readonly rank: number;
  readonly origin: Origin;
  /** For values that are not plain YAML: one `--set` or its like, or Argo CD's `valuesObject`. */
  readonly form?: 'argument' | 'object';
}

/** A finding, before it has been traced to a file. */
export interface Hazard {
  readonly at: YamlNode;
  /** The earlier side of a collision. The two trade places where that one is the user's own. */
  readonly earlier?: YamlNode;
  /** An entry with the same key, where the finding is about `at` alone and stays there. */
  readonly twin?: YamlNode;
  readonly related?: readonly Note[];
  readonly severity: Severity;
  /** The path of the list or mapping. */
  readonly list: string;
  readonly key: string;
  /** One or two sentences: the key, the consequence, the next step. Never a value. */
  message(words: Words): string;
  /** What has no effect, and is shown faded. */
  readonly unused?: { readonly from: YamlNode; readonly to: YamlNode };
  /** What each deploy method does with it, for the hover. */
  readonly outcomes?: Outcomes;
  /** The ways of deploying that leave the right object, best first. */
  readonly rollouts?: readonly Rollout[];
  /** Best first. `at` is the side of the collision that the finding was put on. */
  fixes?(at: YamlNode): Iterable<Fix | InventedFix>;
}

/** What a message needs to know about the files behind a resource. */
interface Words {
  /** `line 21`, with the file's name if the finding is in another. */
  where(node: YamlNode): string;
  /** A sentence that says how to deploy with the first of these that the user's tool can do. */
  rolloutStep(rollouts: readonly Rollout[]): string;
}

export type Outcomes = Readonly<Record<NonNullable<Deploy['method']>, string>>;

export interface Fix {
  readonly title: string;
  readonly intents: readonly Intent[];
  /** True where `fix` and fix-on-save may apply it: it invents nothing, and leaves no choice to the user. */
  readonly isAutomatic?: boolean;
}

/** A fix that makes up a free name or number. That reads the whole list, so `fix`, which never wants one, skips it. */
export type InventedFix = () => Fix;
