import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import { RULES } from '../rules/registry';
import type { Hazard, Rule, RuleInput } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RuleCode } from '../base/codes';
import { deployOf } from '../deployment/tools/argocd/sync-options';
import { settingsFor } from '../settings/settings-in-force';
import type { Target } from '../workspace/targets';
import type { Context } from '../deployment/context';
import type { Finding, Scene } from './finding';
import { listsOf, type Rendering } from '../deployment/rendering';
import { findingOf, notChecked } from './wording';

export type Counterpart = (rendering: Rendering, resource: Resource) => Resource | undefined;

const ALL_RULES = Object.values(RULES);

/** Runs the rules on a rendering, and traces what they find to the user's files. */
export function judge(context: Context, target: Target, rendering: Rendering, formerOf?: Counterpart): Finding[] {
  const findings = rendering.problems.map((problem) => notChecked(context, problem, rendering));
  const deployFor = deployIn(context, target, rendering);
  for (const resource of rendering.resources) {
    const before = formerOf?.(rendering, resource);
    const scene = { target, rendering, resource, deploy: deployFor(resource), before };
    const baseline = before?.root === resource.root ? undefined : before;
    for (const finding of runRules(context, scene, ALL_RULES, { baseline })) findings.push(finding);
  }
  return findings;
}

/** Flags win, then what a GitOps object states, then the settings. */
export function deployIn(context: Context, target: Target, rendering: Rendering): (resource: Resource) => Deploy {
  const settings = settingsFor(context, target.file);
  return (resource) => {
    const { tool, method } = deployOf(resource, rendering.deploy);
    const deployedWith = context.flags.deployedWith ?? settings.deployedWith;
    return { tool, method: context.flags.method ?? method ?? settings.deploy, deployedWith };
  };
}

export function* runRules(
  context: Context,
  scene: Scene,
  rules: readonly Rule[],
  versions: Pick<RuleInput, 'baseline' | 'live'>,
): Generator<Finding> {
  const { rendering, resource, deploy } = scene;
  const schema = rendering.table(resource.apiVersion, resource.kind);
  const input = { resource, schema, lists: listsOf(rendering, resource), deploy, ...versions };
  for (const { code, hazard } of hazardsOf(rules, input)) yield findingOf(context, scene, code, hazard);
}

interface Found {
  readonly code: RuleCode;
  readonly hazard: Hazard;
}

/** A document that has not been edited keeps its lists, and so what the rules said about them. */
const foundByLists = new WeakMap<RuleInput['lists'], { deploy: string; found: readonly Found[] }>();

function hazardsOf(rules: readonly Rule[], input: RuleInput): readonly Found[] {
  const { resource, lists, baseline, live } = input;
  const deploy = Object.values(input.deploy).join();
  const needsOnlyDocument = rules === ALL_RULES && !baseline && !live && !resource.source.divergences;
  const known = needsOnlyDocument ? foundByLists.get(lists) : undefined;
  if (known?.deploy === deploy) return known.found;
  const found = rules
    .flatMap((rule) => Array.from(rule.check?.(input) ?? [], (hazard) => ({ code: rule.code, hazard })))
    .filter(({ hazard }) => !isAcrossFault(resource, hazard))
    .filter(firstOfEach());
  // Related places are offsets in a file, which an edit to another document moves.
  if (needsOnlyDocument && found.every(({ hazard }) => !hazard.related)) foundByLists.set(lists, { deploy, found });
  return found;
}

/** Aliases can put one written list in thousands of places, and each would give the same findings. */
function firstOfEach(): (found: Found) => boolean {
  const seen = new Map<YamlNode, Set<string>>();
  return ({ code, hazard: { at, earlier, severity, key, list } }) => {
    const ids = seen.get(at) ?? new Set();
    seen.set(at, ids);
    return ids.size < ids.add([code, severity, earlier?.start, key, list?.replace(/\d+/g, '')].join()).size;
  };
}

/** Where a syntax error lies between two entries, the tree is only a guess at what belongs together. */
function isAcrossFault({ source: { document } }: Resource, { at, earlier }: Hazard): boolean {
  if (document.faults.length === 0) return false;
  if (!earlier) return true;
  const [start, end] = [Math.min(at.start, earlier.start), Math.max(at.end, earlier.end)];
  return document.faults.some((fault) => fault.start <= end && start <= fault.end);
}
