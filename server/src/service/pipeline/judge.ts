import { basename } from 'pathe';
import type { Deploy } from '../../kube/deploy';
import { labelOf, type Resource } from '../../kube/resource';
import { RULES } from '../../rules/registry';
import type { Hazard, Rule, RuleInput, Words } from '../../rules/rule';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { RuleCode } from '../../text/codes';
import { Ownership, type Origin } from '../../text/origin';
import { archiveHolding } from '../../text/paths';
import type { Problem } from '../../text/problem';
import { printable, quoted } from '../../text/quote';
import type { Note, SourceSpan } from '../../text/span';
import { deployOf } from '../../workspace/gitops/annotation';
import { settingsFor } from '../../workspace/settings-in-force';
import type { Target } from '../../workspace/targets';
import { linesOf, placeOf, textOf, type Context } from '../context';
import type { Evidence, Finding } from '../finding';
import { listsOf, type Rendering } from '../rendering/rendering';
import { rolloutStep } from './rollout-step';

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

export type Scene = Omit<Evidence, 'hazard' | 'node'>;

export function* runRules(
  context: Context,
  scene: Scene,
  rules: readonly Rule[],
  versions: Pick<RuleInput, 'baseline' | 'live'>,
): Generator<Finding> {
  const { rendering, resource, deploy } = scene;
  const schema = rendering.table(resource.apiVersion, resource.kind);
  const input = { resource, schema, lists: listsOf(rendering, resource), deploy, ...versions };
  for (const rule of rules) {
    for (const hazard of rule.check?.(input) ?? []) {
      if (!isAcrossFault(resource, hazard)) yield findingOf(context, scene, rule.code, hazard);
    }
  }
}

export function notChecked(context: Context, problem: Problem, rendering?: Rendering): Finding {
  return {
    code: 'not-checked',
    severity: 'info',
    message: printable(problem.reason),
    at: placeOf(context, problem.at),
    related: [],
    when: rendering?.subject.kind === 'chart' ? rendering.subject.when : undefined,
    problem,
  };
}

/** Where a syntax error lies between two entries, the tree is only a guess at what belongs together. */
function isAcrossFault({ source: { document } }: Resource, { at, earlier }: Hazard): boolean {
  if (document.faults.length === 0) return false;
  if (!earlier) return true;
  const [start, end] = [Math.min(at.start, earlier.start), Math.max(at.end, earlier.end)];
  return document.faults.some((fault) => fault.start <= end && start <= fault.end);
}

function findingOf(context: Context, scene: Scene, code: RuleCode, hazard: Hazard): Finding {
  const { rendering, resource } = scene;
  const { node, at, notes, spanOf } = placement(scene, hazard);
  const rolloutScene = { ...scene, subject: rendering.subject, workingFolder: context.workingFolder };
  const words: Words = {
    where(other) {
      const lineOf = (span: SourceSpan): number => linesOf(context, span.file).positionAt(span.start).line + 1;
      const sides = hazard.earlier ? [spanOf(hazard.earlier), spanOf(hazard.at)] : [];
      const isOneLine = new Set(sides.map((side) => `${side.file}:${lineOf(side)}`)).size === 1;
      if (isOneLine) return other === hazard.earlier ? 'the earlier entry' : 'the last';
      const { file } = spanOf(other);
      const line = `line ${lineOf(spanOf(other))}`;
      return file === at.file ? line : `${line} of ${quoted(basename(file))}`;
    },
    rolloutStep: (rollouts) => rolloutStep(rolloutScene, rollouts).text,
  };
  const isLoose = rendering.subject.kind === 'values';
  const { template } = resource.source;
  const unused = unusedSpan(context, scene, hazard, at);
  return {
    code,
    severity: hazard.severity,
    message:
      hazard.message(words) +
      (isLoose
        ? ' This holds if the chart passes this list on; with no chart here, only such lists were checked.'
        : '') +
      (template === undefined ? '' : ` It comes from ${quoted(template)}.`),
    at: placeOf(context, at),
    related: notes.map((note) => ({ at: placeOf(context, note.at), message: note.message })),
    resource: isLoose ? undefined : labelOf(resource),
    list: hazard.list,
    key: hazard.key,
    when: rendering.subject.kind === 'chart' ? rendering.subject.when : undefined,
    template,
    unused: unused && placeOf(context, unused),
    rollout: hazard.rollouts && rolloutStep(rolloutScene, hazard.rollouts),
    evidence: { ...scene, hazard, node },
  };
}

interface Placement {
  readonly node: YamlNode;
  readonly at: SourceSpan;
  readonly notes: readonly Note[];
  spanOf(node: YamlNode): SourceSpan;
}

/** A finding sits on the later entry, unless the earlier is more the user's own. */
function placement(
  { resource: { source }, rendering }: Scene,
  { at: later, earlier, related = [] }: Hazard,
): Placement {
  const [second, first] = [source.originOf(later), earlier && source.originOf(earlier)];
  // Where both keys come from one value, only the template lines tell the two entries apart.
  const isOneValue = first?.file === second.file && first.start === second.start;
  const spanOf = (node: YamlNode): SourceSpan => {
    const origin = source.originOf(node);
    return isOneValue && origin.via ? origin.via : origin;
  };
  const isSwapped = earlier !== undefined && first !== undefined && first.ownership > second.ownership;
  const [node, other] = isSwapped ? [earlier, later] : [later, earlier];
  const notes = [
    ...(other ? [{ at: spanOf(other), message: `The ${isSwapped ? 'later' : 'earlier'} entry is here.` }] : []),
    ...(isOneValue && second.via ? [{ at: second, message: 'Both entries take their key from here.' }] : []),
    ...related,
    ...(rendering.subject.kind === 'chart' && rendering.name
      ? [{ at: rendering.home, message: 'This object deploys the chart.' }]
      : []),
  ];
  const at = spanOf(node);
  if (!isArchived(at)) return { node, at, notes, spanOf };
  const cause = source.causesOf?.(node).find((note) => !isArchived(note.at));
  const home = cause?.at ?? rendering.home;
  return { node, at: home, notes: [{ at, message: 'The entry is here, in a chart archive.' }, ...notes], spanOf };
}

function isArchived({ file }: SourceSpan): boolean {
  return archiveHolding(file) !== undefined;
}

/** Whether the two sides of a collision are always rendered together, so that one can stand in for the other. */
export function areInseparable(context: Context, { rendering, resource }: Scene, { at, earlier }: Hazard): boolean {
  if (rendering.subject.kind !== 'chart' || !earlier) return true;
  const [first, second] = [resource.source.originOf(earlier), resource.source.originOf(at)];
  const isTemplate = ({ ownership }: Origin): boolean =>
    ownership === Ownership.template || ownership === Ownership.subchartTemplate;
  if (!isTemplate(first) || !isTemplate(second)) return true;
  const between = textOf(context, first.file).slice(first.start, second.start);
  return first.file === second.file && between !== '' && !/\{\{-?\s*(if|else|end|range|with|define)\b/.test(between);
}

/** Only what stands in the finding's own file is faded: a chart's line may well have effect under other values. */
function unusedSpan(context: Context, scene: Scene, hazard: Hazard, at: SourceSpan): SourceSpan | undefined {
  if (!hazard.unused || !areInseparable(context, scene, hazard)) return undefined;
  const edge = (node: YamlNode, side: 0 | -1): Origin => {
    const origin = scene.resource.source.originOf(node);
    const inner = origin.precision === 'exact' ? undefined : writtenChildren(node).at(side);
    return inner ? edge(inner, side) : origin;
  };
  const [from, to] = [edge(hazard.unused.from, 0), edge(hazard.unused.to, -1)];
  if (from.file !== at.file || from.precision !== 'exact') return undefined;
  const end = to.file === at.file ? to.end : to.via?.file === at.file ? to.via.end : from.end;
  return { file: at.file, start: from.start, end: Math.max(end, from.end) };
}
