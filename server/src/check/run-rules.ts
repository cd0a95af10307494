import type { RuleCode } from '../base/codes';
import type { Context } from '../deployment/context';
import { listChangingTransforms } from '../deployment/deployment';
import { listsOf } from '../deployment/rendering';
import { hookHandling } from '../kube/hooks';
import type { Resource } from '../kube/resource';
import { RULES } from '../rules/registry';
import type { Hazard, Rule, RuleInput } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { FindingContext, TracedFinding } from './finding';
import { describeLayers } from './layers';
import { describeHazard } from './wording';

export const ALL_RULES = Object.values(RULES);

/** Runs some rules on one object, and traces what they find to the user's files. */
export function runRules(
  context: Context,
  object: FindingContext,
  rules: readonly Rule[],
  versions: Pick<RuleInput, 'baseline' | 'live'> = {},
): TracedFinding[] {
  const { rendering, resource } = object;
  const isApplied = hookHandling(resource, object.deploy.tool) !== 'never-applied';
  const deploy = isApplied ? object.deploy : {};
  const schema = rendering.table(resource.apiVersion, resource.kind);
  const layers = describeLayers(context, object);
  const input = { resource, schema, lists: listsOf(rendering, resource), deploy, layers, ...versions };
  const found = findHazards(rules, input).filter(
    (each) =>
      (rendering.from.kind !== 'values' || !isLayered(resource, each)) &&
      (!RULES[each.code].needsFinalObject || isFinal(object)),
  );
  return found.map(({ code, hazard }) => {
    const finding = describeHazard(context, { ...object, deploy }, code, hazard);
    if (isApplied) return finding;
    return { ...finding, severity: 'info', message: `${finding.message} Argo CD never applies this hook.` };
  });
}

/** Whether the object is deployed as it stands here, with no patch still to come. */
function isFinal({ deployment, rendering: { from } }: FindingContext): boolean {
  if (from.kind === 'values' || (from.kind === 'file' && from.overlays)) return false;
  const isPatched = from.kind === 'overlay' || (from.kind === 'chart' && from.patched !== undefined);
  return isPatched || listChangingTransforms(deployment).length === 0;
}

/** A template that prints one set of values after another into an Application means the later to override. */
function isLayered({ source }: Resource, { code, hazard: { at, earlier = at } }: RuleHazard): boolean {
  const [first, second] = [source.originOf(earlier), source.originOf(at)];
  return code === 'duplicate-mapping-key' && (first.file !== second.file || first.via?.start !== second.via?.start);
}

interface RuleHazard {
  readonly code: RuleCode;
  readonly hazard: Hazard;
}

/** A document that has not been edited keeps its lists, and so what the rules said about them. */
const hazardsByLists = new WeakMap<RuleInput['lists'], { deploy: string; found: readonly RuleHazard[] }>();

export function findHazards(rules: readonly Rule[], input: RuleInput): readonly RuleHazard[] {
  const { resource, lists, baseline, live } = input;
  const deploy = Object.values(input.deploy).join();
  const needsOnlyDocument = rules === ALL_RULES && !baseline && !live && !resource.source.divergences;
  const known = needsOnlyDocument ? hazardsByLists.get(lists) : undefined;
  if (known?.deploy === deploy) return known.found;
  const all: RuleHazard[] = [];
  for (const rule of rules) for (const hazard of rule.check?.(input) ?? []) all.push({ code: rule.code, hazard });
  const found = all.filter(({ hazard }) => !isAcrossFault(resource, hazard)).filter(firstOfEach());
  // Related places are offsets in a file, which an edit to another document moves.
  if (needsOnlyDocument && found.every(({ hazard }) => !hazard.related)) hazardsByLists.set(lists, { deploy, found });
  return found;
}

/** Aliases can put one written list in thousands of places, and each would give the same findings. */
function firstOfEach(): (found: RuleHazard) => boolean {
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
