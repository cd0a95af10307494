import { basename } from 'pathe';
import { spellPath } from '../helm/values/paths';
import { labelOf } from '../kube/resource';
import type { Hazard } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RuleCode } from '../base/codes';
import type { Problem } from '../base/problem';
import { printable, quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import { linesOf, placeOf, type Context } from '../deployment/context';
import { STANDARD_INPUT, type ChartValues } from '../deployment/deployment';
import { findChartValue } from './chart-value';
import type { Finding, FindingContext, TracedFinding } from './finding';
import type { Rendering } from '../deployment/rendering';
import { placeHazard, findUnusedSpan, type Placement } from './placement';
import { rolloutStep } from './rollout-step';

/** Traces a hazard to the user's files, and puts it into words. `lineOf` counts in another text, such as a render. */
export function describeHazard(
  context: Context,
  object: FindingContext,
  code: RuleCode,
  hazard: Hazard,
  lineOf?: (node: YamlNode) => number | undefined,
): TracedFinding {
  const { rendering, resource, deploy } = object;
  const placement = placeHazard(object, hazard);
  const rolloutContext = {
    resource,
    deploy,
    from: rendering.from,
    workingFolder: context.workingFolder,
    remotes: object.deployment.remotes,
  };
  const message = hazard.message({
    where: (node) => (lineOf?.(node) ? `line ${lineOf(node)}` : whereIs(context, hazard, placement, node)),
    rolloutStep: (rollouts) => rolloutStep(rolloutContext, rollouts).text,
  });
  const unused = findUnusedSpan(context, object, hazard, placement.at);
  return {
    code,
    severity: hazard.severity,
    message: message + (code === 'duplicate-env' ? nameChartValue(object, hazard) : '') + remarkOn(object, code),
    at: placeOf(context, placement.at),
    related: placement.notes.map((note) => ({ at: placeOf(context, note.at), message: note.message })),
    foundBy: object.deployment.id,
    deployments: [],
    foundIn: rendering.from.kind,
    resource: rendering.from.kind === 'values' ? undefined : labelOf(resource),
    list: hazard.list,
    key: hazard.key,
    when: valuesOf(rendering),
    template: resource.source.template,
    unused: unused && placeOf(context, unused),
    rollout: hazard.rollouts && rolloutStep(rolloutContext, hazard.rollouts),
    hasFixes: hazard.fixes !== undefined,
    evidence: { hazard, node: placement.node, ...object },
  };
}

export function notChecked(context: Context, foundBy: string, problem: Problem, rendering?: Rendering): Finding {
  return {
    code: 'not-checked',
    severity: 'info',
    message: printable(problem.reason),
    at: placeOf(context, problem.at),
    related: problem.downloadedAt
      ? [{ at: placeOf(context, problem.downloadedAt), message: 'It is here, in a downloaded file.' }]
      : [],
    foundBy,
    deployments: [],
    when: valuesOf(rendering),
    problem,
  };
}

/** The keys of some `--set` arguments. Their values may be secrets. */
export function withoutValues(set: readonly string[]): string[] {
  return set.flatMap((argument) => listSetKeys(argument).map((key) => `${key}=…`));
}

function valuesOf(rendering: Rendering | undefined): ChartValues | undefined {
  const when = rendering?.from.kind === 'chart' ? rendering.from.when : undefined;
  return when && { valuesFiles: when.valuesFiles, set: withoutValues(when.set) };
}

/** The keys in `a.b=x,c={y,z}`. */
function listSetKeys(argument: string): string[] {
  const assignment = /((?:\\.|[^\\=,])+)=(?:\{(?:\\.|[^\\}])*\}?|(?:\\.|[^\\,])*),?/gsy;
  return Array.from(argument.matchAll(assignment), ([, key = '']) => key);
}

/** A node's line, or its position where both sides of the collision share one line. */
function whereIs(context: Context, hazard: Hazard, { at, spanOf }: Placement, node: YamlNode): string {
  const lineOf = ({ file, start }: SourceSpan): number => linesOf(context, file).positionAt(start).line + 1;
  if (hazard.earlier) {
    const [first, second] = [spanOf(hazard.earlier), spanOf(hazard.at)];
    const isOneLine = first.file === second.file && lineOf(first) === lineOf(second);
    if (isOneLine) return node === hazard.earlier ? 'the earlier entry' : 'the last';
  }
  const span = spanOf(node);
  return span.file === at.file ? `line ${lineOf(span)}` : `line ${lineOf(span)} of ${quoted(basename(span.file))}`;
}

function nameChartValue(object: FindingContext, hazard: Hazard): string {
  const path = findChartValue(object, hazard)?.tracedPath;
  return path ? ` The chart takes its own from ${quoted(spellPath(path))}: set that instead.` : '';
}

/** What a message adds where its place does not tell the user enough. */
function remarkOn({ rendering: { from }, resource }: FindingContext, code: RuleCode): string {
  if (from.kind === 'values') {
    const isAboutList = !['duplicate-mapping-key', 'key-before-merge', 'unread-value'].includes(code);
    return isAboutList
      ? ' This holds if the chart passes this list on; with no chart here, only such lists were checked.'
      : '';
  }
  const { namespace, source } = resource;
  // Nobody can open a line of standard input.
  const isPiped = from.kind === 'file' && basename(from.file) === STANDARD_INPUT;
  return (
    (isPiped ? ` It is in ${quoted(labelOf(resource))}${namespace ? ` of namespace ${quoted(namespace)}` : ''}.` : '') +
    (source.template === undefined ? '' : ` It comes from ${quoted(source.template)}.`) +
    (from.kind === 'chart' && from.request.isUpgrade ? ' The chart renders this only on an upgrade.' : '')
  );
}
