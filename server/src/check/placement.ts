import { isDeepStrictEqual } from 'node:util';
import type { Hazard } from '../rules/rule';
import { writtenChildren, type YamlNode } from '../syntax/yaml/tree';
import { Ownership, type Origin } from '../base/origin';
import { isFetched, isReadOnly } from '../base/paths';
import type { Note, SourceSpan } from '../base/span';
import { textOf, type Context } from '../deployment/context';
import { findEditablePlace, homeOf } from '../deployment/home';
import { chartDocumentOf } from '../deployment/rendering';
import type { FindingContext } from './finding';

/** Where a hazard stands in the user's files. */
export interface Placement {
  /** The side of the collision that the finding is on. */
  readonly node: YamlNode;
  readonly at: SourceSpan;
  readonly notes: readonly Note[];
  spanOf(node: YamlNode): SourceSpan;
}

/** A finding sits on the later entry, unless the earlier is more the user's own. */
export function placeHazard(
  { resource: { source }, deployment, rendering }: FindingContext,
  hazard: Hazard,
): Placement {
  const { at: later, earlier, twin, related = [] } = hazard;
  const counterpart = earlier ?? twin;
  const first = counterpart && source.originOf(counterpart);
  const second = source.originOf(later);
  // Where both keys come from one value, only the template lines tell the two entries apart.
  const isOneValue = first?.file === second.file && first.start === second.start;
  const spanOf = (node: YamlNode): SourceSpan => {
    const origin = source.originOf(node);
    return isOneValue && origin.via ? origin.via : origin;
  };
  const isSwapped = earlier !== undefined && first !== undefined && first.ownership > second.ownership;
  const [node, other] = isSwapped ? [earlier, later] : [later, earlier];

  const isOnTemplateLine = isTemplate(source.originOf(node)) || (isOneValue && second.via !== undefined);
  const causes = isOnTemplateLine ? (source.causesOf?.(node) ?? []) : [];
  const notes: Note[] = [];
  if (twin) notes.push({ at: spanOf(twin), message: 'This entry has the same merge key.' });
  if (other && !related.some((note) => isDeepStrictEqual(note.at, spanOf(other))))
    notes.push({ at: spanOf(other), message: `The ${isSwapped ? 'later' : 'earlier'} entry is here.` });
  if (isOneValue && second.via) notes.push({ at: second, message: 'Both entries take their key from here.' });
  notes.push(...related, ...causes.filter((cause) => !related.some((note) => isDeepStrictEqual(note, cause))));
  const home = homeOf(deployment);
  if (deployment.source.kind === 'chart' && deployment.source.chart && deployment.tool !== 'helm') {
    notes.push({ at: home, message: 'This object deploys the chart.' });
  }

  const at = spanOf(node);
  if (!isReadOnly(at.file)) return { node, at, notes, spanOf };
  const cause = source.causesOf?.(node).find((note) => !isReadOnly(note.at.file));
  const moved = cause?.at ?? findEditablePlace(deployment, [rendering], at);
  const message = `The entry is here, in a ${isFetched(at.file) ? 'downloaded file' : 'chart archive'}.`;
  return { node, at: moved, notes: [{ at, message }, ...notes.filter((note) => note.at !== moved)], spanOf };
}

function isTemplate({ ownership }: Origin): boolean {
  return ownership === Ownership.template || ownership === Ownership.subchartTemplate;
}

/** Whether the two sides of a collision are always rendered together, so that one can stand in for the other. */
export function areInseparable(context: Context, { resource }: FindingContext, { at, earlier }: Hazard): boolean {
  if (!earlier || !chartDocumentOf(resource.source)) return true;
  const [first, second] = [resource.source.originOf(earlier), resource.source.originOf(at)];
  if (!isTemplate(first) || !isTemplate(second)) return true;
  const between = textOf(context, first.file).slice(first.start, second.start);
  return first.file === second.file && between !== '' && !/\{\{-?\s*(if|else|end|range|with|define)\b/.test(between);
}

/** Only what stands in the finding's own file is faded: a chart's line may well have effect under other values. */
export function findUnusedSpan(
  context: Context,
  object: FindingContext,
  hazard: Hazard,
  at: SourceSpan,
): SourceSpan | undefined {
  if (!hazard.unused || !areInseparable(context, object, hazard)) return undefined;
  const edge = (node: YamlNode, side: 0 | -1): Origin => {
    const origin = object.resource.source.originOf(node);
    const inner = origin.precision === 'exact' ? undefined : writtenChildren(node).at(side);
    return inner ? edge(inner, side) : origin;
  };
  const [from, to] = [edge(hazard.unused.from, 0), edge(hazard.unused.to, -1)];
  if (from.file !== at.file || from.precision !== 'exact') return undefined;
  const { end } = [to, to.via].find((span) => span?.file === at.file) ?? from;
  return { file: at.file, start: from.start, end: Math.max(end, from.end) };
}
