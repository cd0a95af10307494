import { encloses, type FileEdit } from '../../base/span';
import { linesOf, textOf, type Context } from '../../deployment/context';
import { chartDocumentOf } from '../../deployment/rendering';
import { indentationAt } from '../../edit/layout';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { ProposedFix } from './edits';

export function isTemplateFile(file: string): boolean {
  return /\/templates\/(?!.*\/?values[^/]*$)/.test(file);
}

/** The two sides of a repeat in the render, as the nodes that each is made of. */
export interface Twins {
  readonly removed: readonly YamlNode[];
  readonly kept: readonly YamlNode[];
  readonly removedKey: YamlNode;
  readonly keptKey: YamlNode;
}

/** Undefined for a fix that removes neither. */
export function findTwins({ fix, evidence: { hazard } }: ProposedFix): Twins | undefined {
  const keys = hazard.earlier ? [hazard.earlier, hazard.at] : [];
  for (const intent of fix.intents) {
    if (intent.do !== 'remove-item' && intent.do !== 'remove-pair') continue;
    const entries =
      intent.do === 'remove-item'
        ? keys.map((key) => intent.sequence.items.filter((item) => encloses(item, key)))
        : keys.map((key) => intent.mapping.written.flatMap((pair) => (pair.key === key ? [key, pair.value] : [])));
    const index = entries.findIndex(
      ([first]) => first === (intent.do === 'remove-item' ? intent.item : intent.pair.key),
    );
    const [removed, kept, removedKey, keptKey] = [entries[index], entries[1 - index], keys[index], keys[1 - index]];
    if (removed && kept && removedKey && keptKey) return { removed, kept, removedKey, keptKey };
  }
  return undefined;
}

/**
 * Two template lines that print the same under these values may not under others. They are copies only if their source
 * is the same, or if the later one, which wins, is plain text.
 */
export function removesDistinctTemplateLine(
  context: Context,
  proposal: ProposedFix,
  edits: readonly FileEdit[],
): boolean {
  const { finding, evidence } = proposal;
  const { file } = finding.at;
  const twins = chartDocumentOf(evidence.resource.source) && isTemplateFile(file) && findTwins(proposal);
  if (!twins) return false;
  const sourceOf = (nodes: readonly YamlNode[]): string[] =>
    nodes.flatMap(listLeaves).map((leaf) => {
      const origin = evidence.resource.source.originOf(leaf);
      const { file: written, start, end } = origin.via ?? origin;
      const lines = linesOf(context, written);
      const [first, last] = [lines.positionAt(start).line, lines.positionAt(end).line];
      return lines.text.slice(lines.lineStart(first), lines.lineStart(last + 1)).replace(/^[\s-]+|\s+$/g, '');
    });
  const isPlain = (nodes: readonly YamlNode[]): boolean => !sourceOf(nodes).some((line) => line.includes('{{'));
  const { removed, kept, removedKey, keptKey } = twins;
  const laterWins = finding.code === 'duplicate-env' || finding.code === 'duplicate-mapping-key';
  const isOverridden = laterWins && removedKey.start < keptKey.start && isPlain([removedKey]);
  const [first = 0, second] = [removedKey, keptKey]
    .map((key) => evidence.resource.source.originOf(key).start)
    .sort((a, b) => a - b);
  const isReassigned = /\{\{[^}]*(\$\w+ *:?=|\b(set|unset|merge\w*) )/.test(textOf(context, file).slice(first, second));
  const isCopy =
    !isReassigned && sourceOf(removed).join('\n') === sourceOf(kept).join('\n') && proposal.fix.intents.length === 1;
  const isNeedless = isCopy || (isPlain(kept) && (isOverridden || isPlain(removed)));
  return !isNeedless || edits.some((edit) => edit.file === file && edit.text === '' && mayContinue(context, edit));
}

function listLeaves(node: YamlNode): YamlNode[] {
  return node.kind === 'scalar' || node.aliasOf ? [node] : writtenChildren(node).flatMap(listLeaves);
}

/** Whether the template may print more fields after a removed entry, which would then join its neighbour. */
function mayContinue(context: Context, { file, start, end }: FileEdit): boolean {
  const text = textOf(context, file);
  const own = indentationAt(text, start).length;
  for (const [line] of text.slice(end).matchAll(/.*\S.*/g)) {
    const printedAt = /\{\{.*\bn?indent (\d+)/.exec(line)?.[1];
    const isSilent = /^\s*(#|\{\{-?\s*(if|else|end|with|range|\/\*|\$\w+ :?=))/.test(line);
    if (printedAt !== undefined && /^\s*\{\{/.test(line)) return Number(printedAt) > own;
    if (!isSilent) return line.search(/\S/) > own;
  }
  return false;
}
