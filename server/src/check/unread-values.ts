import { dirname, join } from 'pathe';
import { isReadOnly } from '../base/paths';
import { textOf, type Context } from '../deployment/context';
import type { ChartSource, Deployment } from '../deployment/deployment';
import type { DeploymentOutput } from '../deployment/render';
import type { RenderedChart, Rendering } from '../deployment/rendering';
import type { Chart } from '../helm/chart/load';
import { Dict, valueAt } from '../helm/go/value';
import { findValueReaders } from '../helm/idle/readers';
import { renderChart } from '../helm/render';
import { spellPath, type ValuePath } from '../helm/values/paths';
import { findNearName, isMentioned, listChartTexts, listNamesBelow } from '../helm/values/vocabulary';
import type { Resource } from '../kube/resource';
import { describeUnreadValue } from '../rules/unread-value';
import { settingsFor } from '../settings/settings-in-force';
import { writtenChildren, type Pair, type YamlNode } from '../syntax/yaml/tree';
import type { TracedFinding } from './finding';
import { describeHazard } from './wording';

/** A written key that the defaults of its chart or subchart do not have. */
interface UnknownKey {
  readonly resource: Resource;
  readonly pair: Pair;
  readonly path: ValuePath;
  readonly scope: Chart;
  /** The part of `path` within `scope`, less the key. */
  readonly parent: ValuePath;
  readonly siblings: readonly string[];
}

/** Past this much text in a chart, the proof takes longer than a keystroke may. */
const LARGE_CHART_CHARACTERS = 100_000;

/** The keys of a release's values that its chart never reads. The cheap tests come first, and mostly leave none. */
export async function checkUnreadValues(
  context: Context,
  deployment: Deployment,
  output: DeploymentOutput,
): Promise<TracedFinding[] | 'postponed'> {
  const { source } = deployment;
  const [rendered, written] = output.renderings;
  if (source.kind !== 'chart' || rendered?.from.kind !== 'chart' || written?.from.kind !== 'values') return [];
  const { from } = rendered;
  const loaded = from.render.prepared?.loaded;
  // What failed or was assumed may have read anything.
  if (!loaded || output.isIncomplete || from.render.problems.length > 0) return [];
  const texts = new Map<Chart, string[]>();
  const textsOf = (scope: Chart): string[] =>
    texts.get(scope) ?? texts.set(scope, listChartTexts(loaded, scope)).get(scope)!;
  const printed = from.render.documents.map(({ document }) => document.text);
  const actions = new Map<string, string[]>();
  const actionsNear = (file: string): string[] =>
    actions.get(file) ?? actions.set(file, listActionsNear(context, written, file)).get(file)!;
  const suspects = written.resources
    .flatMap((resource) => listUnknownKeys(resource, resource.root, loaded, [], []))
    .filter(({ pair }) => !isMentioned(printed, pair.name))
    .filter(({ scope, pair }) => !isMentioned(textsOf(scope), pair.name))
    // A string in another deployment's layer may name it.
    .filter(
      ({ resource, pair, scope }) =>
        !source.sharedFiles?.withOtherLayers.includes(resource.source.originOf(pair.key).file) ||
        !isMentioned(textsOf(scope), 'tpl'),
    )
    .filter((key) => isOnlyForThisChart(context, deployment, source, key))
    .filter(({ resource, pair }) => !isMentioned(actionsNear(resource.source.originOf(pair.key).file), pair.name));
  if (suspects.length === 0) return [];
  const size = textsOf(loaded).reduce((sum, { length }) => sum + length, 0);
  if (context.skipsSlowProofs && size > LARGE_CHART_CHARACTERS) return 'postponed';
  return (await keepUnread(context, from, suspects)).map(({ resource, pair, path, scope, parent, siblings }) => {
    const known = [
      ...(valueAt(scope.defaults, parent) as Dict).entries.keys(),
      ...listNamesBelow(textsOf(scope), parent),
    ];
    const meant = findNearName(pair.name, known);
    const hazard = describeUnreadValue(scope.metadata.name, spellPath(path), pair, meant, siblings);
    return describeHazard(context, { deployment, rendering: written, resource, deploy: {} }, 'unread-value', hazard);
  });
}

/** Below a default that is empty, any key may be meant. An anchor may be read wherever it is used. */
function listUnknownKeys(
  resource: Resource,
  node: YamlNode,
  scope: Chart,
  prefix: ValuePath,
  parent: ValuePath,
): UnknownKey[] {
  const defaults = valueAt(scope.defaults, parent);
  if (node.kind !== 'mapping' || node.aliasOf || node.properties || !(defaults instanceof Dict)) return [];
  if (parent.length > 0 && defaults.entries.size === 0) return [];
  const siblings = node.pairs.map(({ name }) => name);
  return node.written.flatMap((pair): UnknownKey[] => {
    const { name, value, isMerge } = pair;
    const isTop = parent.length === 0;
    if (
      isMerge ||
      (isTop && (['global', 'tags', 'exports'].includes(name) || scope.absent.some(({ key }) => key === name)))
    )
      return [];
    const subchart = isTop ? scope.subcharts.find((each) => each.name === name) : undefined;
    if (subchart) return listUnknownKeys(resource, value, subchart, [...prefix, name], []);
    if (defaults.entries.has(name)) return listUnknownKeys(resource, value, scope, prefix, [...parent, name]);
    return hasAnchor(value) ? [] : [{ resource, pair, path: [...prefix, ...parent, name], scope, parent, siblings }];
  });
}

function hasAnchor(node: YamlNode): boolean {
  return node.properties !== undefined || writtenChildren(node).some(hasAnchor);
}

/** Values that do not name their release are a patch or a template for many. */
function isOnlyForThisChart(
  context: Context,
  { name }: Deployment,
  { sharedFiles }: ChartSource,
  { resource: { source }, pair }: UnknownKey,
): boolean {
  const { file, precision } = source.originOf(pair.key);
  if (precision !== 'exact' || isReadOnly(file) || sharedFiles?.withOtherCharts.includes(file)) return false;
  if (settingsFor(context, file).rules['unread-value'] === 'off') return false;
  return source.document.text !== '' || isMentioned([textOf(context, file)], name);
}

/** A neighbour's `tpl` string may read a key. */
function listActionsNear(context: Context, written: Rendering, file: string): string[] {
  const neighbours = context.files.list(dirname(file)).filter((each) => /\.ya?ml$/.test(each));
  const texts = [
    ...neighbours.map((each) => textOf(context, join(dirname(file), each))),
    ...written.resources.map((each) => each.source.document.text),
  ];
  return texts.flatMap((text) => text.match(/\{\{.*?\}\}/gs) ?? []);
}

async function keepUnread(
  context: Context,
  { request, render }: RenderedChart['from'],
  suspects: readonly UnknownKey[],
): Promise<UnknownKey[]> {
  const paths = suspects.map(({ path }) => path);
  const { isRead, isComplete } = await findValueReaders(context, request, paths, 'any-reader');
  const unread = isComplete ? suspects.filter((_, index) => !isRead[index]) : [];
  if (unread.length === 0) return [];
  await context.pause();
  const without = renderChart(context.helm, context.files, {
    ...request,
    overrides: unread.map(({ path }) => ({ path, value: undefined })),
  });
  const print = ({ documents }: typeof render): string => documents.map(({ document }) => document.text).join('---\n');
  return without.problems.length === 0 && print(without) === print(render) ? unread : [];
}
