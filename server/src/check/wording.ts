import { basename } from 'pathe';
import { labelOf } from '../kube/resource';
import type { Hazard } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { RuleCode } from '../base/codes';
import type { Problem } from '../base/problem';
import { printable, quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import { linesOf, placeOf, type Context } from '../deployment/context';
import type { Finding, Scene } from './finding';
import type { Rendering } from '../deployment/rendering';
import { placementOf, unusedSpan, type Placement } from './placement';
import { rolloutStep } from './rollout-step';

/** Traces a hazard to the user's files, and puts it into words. */
export function findingOf(context: Context, scene: Scene, code: RuleCode, hazard: Hazard): Finding {
  const { rendering, resource, deploy } = scene;
  const placement = placementOf(scene, hazard);
  const rolloutScene = { resource, deploy, subject: rendering.subject, workingFolder: context.workingFolder };
  const message = hazard.message({
    where: (node) => whereIs(context, hazard, placement, node),
    rolloutStep: (rollouts) => rolloutStep(rolloutScene, rollouts).text,
  });
  const unused = unusedSpan(context, scene, hazard, placement.at);
  return {
    code,
    severity: hazard.severity,
    message: message + remarkOn(scene),
    at: placeOf(context, placement.at),
    related: placement.notes.map((note) => ({ at: placeOf(context, note.at), message: note.message })),
    resource: rendering.subject.kind === 'values' ? undefined : labelOf(resource),
    list: hazard.list,
    key: hazard.key,
    when: rendering.subject.kind === 'chart' ? rendering.subject.when : undefined,
    template: resource.source.template,
    unused: unused && placeOf(context, unused),
    rollout: hazard.rollouts && rolloutStep(rolloutScene, hazard.rollouts),
    evidence: { hazard, node: placement.node, ...scene },
  };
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

/** What a message adds where the chart behind it is not here. */
function remarkOn({ rendering, resource: { source } }: Scene): string {
  if (rendering.subject.kind === 'values') {
    return ' This holds if the chart passes this list on; with no chart here, only such lists were checked.';
  }
  return source.template === undefined ? '' : ` It comes from ${quoted(source.template)}.`;
}
