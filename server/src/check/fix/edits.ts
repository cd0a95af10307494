import { editsFor } from '../../edit/apply-intent';
import { retarget, type SourceIntents } from '../../edit/retarget';
import { sourceNodeAt } from '../../edit/source-tree';
import type { Resource } from '../../kube/resource';
import type { Fix } from '../../rules/rule';
import type { Intent } from '../../syntax/yaml/intent';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import { groupBy } from '../../base/group';
import type { FileEdit } from '../../base/span';
import { holdsUnknown } from '../../base/unknown';
import { textOf, type Context } from '../../deployment/context';
import type { Evidence, TracedFinding } from '../finding';
import { areInseparable } from '../placement';
import { raiseIndent } from './indent';

/** A fix as a rule proposes it. */
export interface ProposedFix {
  readonly finding: TracedFinding;
  readonly evidence: Evidence;
  readonly fix: Fix;
  /** Set for a fix that gives a chart another value, which no intent on the render can say. */
  readonly move?: {
    readonly edits: readonly FileEdit[];
    isDone(fixed: Resource): boolean;
  };
}

export function* proposeFixes(
  context: Context,
  finding: TracedFinding,
  wanted: 'all' | 'automatic',
): Generator<ProposedFix> {
  const { evidence } = finding;
  if (!evidence?.hazard.fixes) return;
  const isAlwaysTogether = areInseparable(context, evidence, evidence.hazard);
  const isSound = evidence.resource.source.document.faults.length === 0 && !dependsOnVariable(context, evidence);
  for (const offered of evidence.hazard.fixes(evidence.node)) {
    const isAutomatic = typeof offered !== 'function' && offered.isAutomatic;
    // Under other values a template may write only one of the two, so "has no effect" would be untrue.
    if (isAutomatic && !isAlwaysTogether) continue;
    if (wanted === 'automatic' && !(isAutomatic && isSound)) continue;
    const fix = typeof offered === 'function' ? offered() : offered;
    yield { finding, evidence, fix: isSound ? fix : { ...fix, isAutomatic: false } };
  }
}

/** Keys that are equal only after a substitution may differ with other variables, so the user must choose. */
function dependsOnVariable(
  context: Context,
  { resource: { source }, hazard: { at, earlier = at } }: Evidence,
): boolean {
  const written = [at, earlier].map((node) => {
    const { file, start, end } = source.originOf(node);
    return textOf(context, file).slice(start, end);
  });
  return written[0] !== written[1] && written.some(holdsUnknown);
}

/** Leaves out each proposal that changes an entry which an earlier one removes, or the reverse. */
export function independent(proposals: readonly ProposedFix[]): ProposedFix[] {
  const [changed, removed] = [new Set<YamlNode>(), new Set<YamlNode>()];
  return proposals.filter(({ fix: { intents } }) => {
    const changes = intents.flatMap((intent): YamlNode[] => {
      if (intent.do === 'set') return [intent.scalar];
      return intent.do === 'copy-items' ? [intent.to] : [];
    });
    const removals = intents.flatMap((intent) => (intent.do === 'remove-item' ? writtenChildren(intent.item) : []));
    if (changes.some((node) => removed.has(node)) || removals.some((node) => changed.has(node))) return false;
    changes.forEach((node) => changed.add(node));
    removals.forEach((node) => removed.add(node));
    return true;
  });
}

/** The edits for some proposals together. Each edits only the file that its finding is in. */
export function editsForFixes(context: Context, proposals: readonly ProposedFix[]): FileEdit[] | undefined {
  if (proposals.length === 1 && proposals[0]!.move) return [...proposals[0]!.move.edits];
  const indented = proposals.length === 1 && raiseIndent(context, proposals[0]!);
  if (indented) return [indented];
  const located = proposals.map((proposal) => inSource(context, proposal));
  const found = located.filter((each) => each !== undefined);
  if (found.length < located.length) return undefined;
  const edits: FileEdit[] = [];
  for (const group of groupBy(found, ({ file, placed }) => `${file}\0${placed.start}`).values()) {
    const [{ file, placed }] = group;
    // Two findings may both ask for one entry to go.
    const intents = groupBy(
      group.flatMap((each) => each.intents),
      (intent) => removedBy(intent) ?? intent,
    );
    const local = editsFor(
      placed.document,
      [...intents.values()].map(([intent]) => intent),
    );
    if (!local?.length) return undefined;
    for (const edit of local)
      edits.push({ ...edit, file, start: edit.start + placed.start, end: edit.end + placed.start });
  }
  return edits;
}

function removedBy(intent: Intent): object | undefined {
  if (intent.do === 'remove-item') return intent.item;
  return intent.do === 'remove-pair' ? intent.pair : undefined;
}

function inSource(
  context: Context,
  { finding, evidence, fix }: ProposedFix,
): (SourceIntents & { file: string }) | undefined {
  const { file } = finding.at;
  const { source, root } = evidence.resource;
  if (fix.intents.length === 0) return undefined;
  // Only a substitution gives the document of a file an input.
  if (evidence.rendering.from.kind === 'file' && !source.inputOf) {
    const origin = source.originOf(root);
    const placed = { document: source.document, start: origin.start - root.start };
    return origin.precision === 'exact' ? { file, placed, intents: fix.intents } : undefined;
  }
  const text = textOf(context, file);
  const carried = retarget((node) => {
    const origin = source.originOf(node);
    const isEditable = origin.precision === 'exact' && origin.file === file;
    return isEditable ? sourceNodeAt(context.documents, text, origin, node.kind) : undefined;
  }, fix.intents);
  return carried && { ...carried, file };
}
