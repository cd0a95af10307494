import { join } from 'pathe';
import type { SourceSpan } from '../../base/span';
import { textOf, type Context } from '../../deployment/context';
import { chartDocumentOf, listRenderedCharts, type RenderedChart } from '../../deployment/rendering';
import { valuesDocuments } from '../../deployment/values';
import { isReadByIdleTemplate, isRendered } from '../../helm/render';
import { firstInputOf, type TracedDocument } from '../../kube/resource';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { ProposedFix } from './edits';
import type { Effect } from './effects';
import { findTwins, isTemplateFile } from './template-twins';

/**
 * An entry of the values that repeats what is written elsewhere may be all that a workload has which is switched off
 * today. One that repeats another in its own list is a repeat for whatever reads that list, unless that counts its entries.
 */
export function mayBeNeededElsewhere(
  context: Context,
  { job, before, reads }: Effect,
  proposals: readonly ProposedFix[],
): boolean {
  const charts = listRenderedCharts(job.deployment, before.renderings);
  const removals = proposals.flatMap((proposal) => {
    const isInValues = chartDocumentOf(proposal.evidence.resource.source) && !isTemplateFile(proposal.finding.at.file);
    const twins = isInValues && findTwins(proposal);
    return twins ? { twins, proposal } : [];
  });
  if (removals.length === 0 || charts.length === 0) return false;
  const indexes = charts.map((chart) => ({ ...chart, holders: indexHolders(listValuesDocuments(context, chart)) }));
  const isIdle = new Map<string, boolean>();
  return removals.some(({ twins, proposal: { evidence } }) => {
    const { source } = evidence.resource;
    const [removedAt, keptAt] = [twins.removedKey, twins.keptKey].map((key) => placeKey(source.originOf(key)));
    const [removedKey, keptKey] = [firstInputOf(source, twins.removedKey), firstInputOf(source, twins.keptKey)];
    const document = removedKey.source;
    // No template reads a patch.
    if (!isRendered(document)) return false;
    const readers = indexes.filter(({ holders }) => holders.has(removedAt!));
    // What these layers do not hold is among a subchart's defaults, or is not a value of this release.
    if (readers.length === 0) return evidence.deployment.id === job.deployment.id;
    return readers.some(({ from, holders }) => {
      const [removed, kept] = [holders.get(removedAt!)!, holders.get(keptAt!)];
      const { path } = removed;
      const mayCount = (file: string): boolean => isTemplateFile(file) && mayCountEntries(textOf(context, file), path);
      if (removed === kept && ![...reads.contents].some(mayCount)) return false;
      if (removed !== kept && (keptKey.source !== document || document.hasOwnSwitch(keptKey.node, removedKey.node)))
        return true;
      if (path[0] === 'global' && from.render.absent.length > 0) return true;
      const question = `${from.request.chart} ${from.request.release} ${path.join('.')}`;
      const answer = isIdle.get(question) ?? isReadByIdleTemplate(context.helm, context.files, from.request, path);
      isIdle.set(question, answer);
      return answer;
    });
  });
}

/** Whether a part of a chart that is switched off reads the value that is written at a place. */
export function isReadWhenSwitchedOn(context: Context, { job, before }: Effect, at: SourceSpan): boolean {
  const find = (
    document: TracedDocument,
    node: YamlNode | undefined,
    path: readonly string[],
  ): (readonly string[])[] => {
    if (node?.kind === 'scalar') return placeKey(document.originOf(node)) === placeKey(at) ? [path] : [];
    if (!node || node.aliasOf) return [];
    // A list is known as a whole.
    if (node.kind === 'sequence') return node.items.some((item) => find(document, item, path).length > 0) ? [path] : [];
    return node.written.flatMap(({ name, value }) => find(document, value, [...path, name]));
  };
  return listRenderedCharts(job.deployment, before.renderings).some((chart) =>
    listValuesDocuments(context, chart)
      .flatMap((document) => find(document, document.document.root, []))
      .some((path) => isReadByIdleTemplate(context.helm, context.files, chart.from.request, path)),
  );
}

function listValuesDocuments(context: Context, { from, values }: RenderedChart): TracedDocument[] {
  return [{ kind: 'file' as const, file: join(from.request.chart, 'values.yaml') }, ...values].flatMap((layer) =>
    valuesDocuments(context, layer),
  );
}

/** Whether a template that names a list also goes by position or length: in that list, the dot or a variable. */
function mayCountEntries(template: string, path: readonly string[]): boolean {
  const name = path.at(-1) ?? '';
  if (!template.includes(name)) return false;
  return Array.from(template.matchAll(/\{\{[^]*?\}\}/g), ([action]) => action).some(
    (action) =>
      /\b(first|last|len|index|slice|rest|initial|chunk)\b|\brange \$\w+ *,/.test(action) &&
      (action.includes(name) || /[\s(](\.|\$\w+)[\s)}]/.test(action.replace(/^.*:=/, ''))),
  );
}

/** A list or a mapping of the values, with the keys that lead to it, or to the outermost list around it. */
interface Holder {
  readonly path: readonly string[];
}

/** For each key and each list entry's field, by its place, the mapping or list that it is an entry of. */
function indexHolders(documents: readonly TracedDocument[]): Map<string, Holder> {
  const holders = new Map<string, Holder>();
  for (const source of documents) {
    const visit = (node: YamlNode, path: readonly string[], list?: Holder): void => {
      if (node.kind === 'scalar' || node.aliasOf) return;
      const own = node.kind === 'mapping' && list ? list : { path };
      for (const child of writtenChildren(node)) {
        if (child.kind === 'scalar' || child.aliasOf) holders.set(placeKey(source.originOf(child)), own);
      }
      if (node.kind === 'sequence') node.items.forEach((item) => visit(item, path, own));
      else for (const { name, value } of node.written) visit(value, list ? path : [...path, name], list && { path });
    };
    if (source.document.root) visit(source.document.root, []);
  }
  return holders;
}

function placeKey({ file, start }: SourceSpan): string {
  return `${start} ${file}`;
}
