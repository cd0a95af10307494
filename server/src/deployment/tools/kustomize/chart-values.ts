import { isAbsolute, join } from 'pathe';
import { Ownership, writtenAt } from '../../../base/origin';
import { findInArchivedChart } from '../../../helm/chart/archived-files';
import { textAt } from '../../../helm/chart/metadata';
import type { TracedDocument } from '../../../kube/resource';
import type { ChartToRender } from '../../../kustomize/request';
import { fieldOf, pairsAt, type YamlNode } from '../../../syntax/yaml/tree';
import { textOf, type Context } from '../../context';
import type { DeclaredValues, InlineValues } from '../../deployment';
import { inlineValues } from '../../values';

/**
 * The values that Helm gets, the weakest first. kustomize makes one file of `valuesInline` and `valuesFile`, which is
 * by default the chart's own. A null in the stronger of the two removes its key from both, so Helm never sees it.
 */
export function listChartValues(
  context: Context,
  chart: string,
  { entry: { fields }, holder, valuesFiles: paths }: ChartToRender,
): DeclaredValues[] {
  const valuesFiles = paths.map((path) => (isAbsolute(path) ? path : findInChart(context, chart, path)));
  const files = valuesFiles.map((file): DeclaredValues => ({ kind: 'file', file }));
  if (pairsAt(fields.valuesInline).length === 0) return files;
  const inline = inlineValues(holder, fields.valuesInline!);
  const [file, additional] = textAt(fields.valuesFile) ? [valuesFiles[0], files.slice(1)] : [undefined, files];
  const strategy = textAt(fields.valuesMerge);
  if (strategy === 'replace') return [inline, ...additional];
  if (file === undefined) {
    const kept =
      strategy === 'merge'
        ? without(inline, readValues(context, findInChart(context, chart, 'values.yaml'))?.document.root, () => true)
        : without(inline, inline.root, isNull);
    return [kept, ...additional];
  }
  const written = readValues(context, file);
  const { root, faults = [] } = written?.document ?? {};
  // The render says what is wrong with such a file.
  if (!written || root?.kind !== 'mapping' || faults.length > 0) return [files[0]!, inline, ...additional];
  const [weaker, stronger] =
    strategy === 'merge' ? [inline, inlineValues(written, root)] : [inlineValues(written, root), inline];
  return [without(weaker, stronger.root, isNull), without(stronger, stronger.root, isNull), ...additional];
}

function findInChart({ helm, files }: Context, chart: string, path: string): string {
  return findInArchivedChart(helm, files, join(chart, path)) ?? join(chart, path);
}

/** kustomize reads only the first document. */
function readValues(context: Context, file: string): TracedDocument | undefined {
  const placed = context.documents.parseStream(textOf(context, file)).find(({ document }) => document.root);
  return placed && { document: placed.document, originOf: writtenAt(file, placed.start, Ownership.user) };
}

function isNull(node: YamlNode): boolean {
  return node.kind === 'scalar' && node.value === null;
}

/** Leaves out each key whose value in `other` passes a test. Where both have a mapping, it goes by their keys. */
function without(
  values: InlineValues,
  other: YamlNode | undefined,
  isLeftOut: (value: YamlNode) => boolean,
): InlineValues {
  const prune = (node: YamlNode, twin: YamlNode | undefined): YamlNode => {
    if (node.kind !== 'mapping' || twin?.kind !== 'mapping') return node;
    const pairs = node.pairs.flatMap((pair) => {
      const value = fieldOf(twin, pair.name);
      if (value?.kind === 'mapping' && pair.value.kind === 'mapping')
        return { ...pair, value: prune(pair.value, value) };
      return value && isLeftOut(value) ? [] : pair;
    });
    return { ...node, aliasOf: undefined, written: pairs, pairs };
  };
  return { ...values, root: prune(values.root, other) };
}
