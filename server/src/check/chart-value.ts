import { Ownership, type Origin } from '../base/origin';
import { encloses } from '../base/span';
import { listsOf } from '../deployment/rendering';
import { isScalar, type Dict } from '../helm/go/value';
import { findPaths, originOfValue, type ValuePath } from '../helm/values/paths';
import type { Entry, KeyedList } from '../kube/lists';
import { variableUses } from '../kube/variables';
import type { Hazard } from '../rules/rule';
import { fieldOf, stringAt, type Scalar } from '../syntax/yaml/tree';
import type { FindingContext } from './finding';

/** A variable that the user's values add, and that a template of the chart sets too. */
export interface ChartValue {
  readonly list: KeyedList;
  readonly own: Entry;
  readonly ownValue: Scalar;
  readonly chartValue: Scalar;
  /** As the templates see them. */
  readonly values: Dict;
  /** Set where the template's entry is one of the values, as it stands. */
  readonly tracedPath: ValuePath | undefined;
}

export function findChartValue({ rendering, resource }: FindingContext, hazard: Hazard): ChartValue | undefined {
  const values = rendering.from.kind === 'chart' ? rendering.from.render.prepared?.values : undefined;
  const list = values && listsOf(rendering, resource).find(({ path }) => path === hazard.list);
  const entries = list?.entries.filter(({ key }) => key === hazard.key) ?? [];
  const { source } = resource;
  const ownership = ({ keyNode }: Entry): number => source.originOf(keyNode).ownership;
  const [chart, own] = entries.toSorted((a, b) => ownership(a) - ownership(b));
  if (!values || !list || !chart || !own || entries.length > 2) return undefined;
  if (ownership(own) < Ownership.chartDefaults || ownership(chart) === ownership(own)) return undefined;
  const [ownValue, chartValue] = [fieldOf(own.node, 'value'), fieldOf(chart.node, 'value')];
  if (ownValue?.kind !== 'scalar' || chartValue?.kind !== 'scalar') return undefined;
  // `$(NAME)` reads only the entries above it, so those would see something else after a move.
  const [first = 0, last = 0] = [chart.index, own.index].sort((a, b) => a - b);
  const between = list.entries.filter(({ index }) => first < index && index < last);
  const usesIn = ({ node }: Entry): string[] => variableUses(stringAt(node, 'value') ?? '').map(({ name }) => name);
  if (between.some((entry) => usesIn(own).includes(entry.key) || usesIn(entry).includes(own.key))) return undefined;
  const origin = source.originOf(chartValue);
  const paths = findPaths(
    values,
    ({ value }) =>
      isScalar(value) && String(value.value) === String(chartValue.value) && isAt(originOfValue(value), origin),
  );
  // Two aliases of one subchart share their defaults.
  const tracedPath = paths.length === 1 || paths[0]?.[0] === 'global' ? paths[0] : undefined;
  return { list, own, ownValue, chartValue, values, tracedPath };
}

export function isAt(written: Origin | undefined, origin: Origin): boolean {
  return written?.file === origin.file && encloses(written, origin);
}
