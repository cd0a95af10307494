import { compareSpans, type SourceSpan } from '../../base/span';
import { groupBy } from '../../base/group';
import { findValueReaders } from '../../helm/idle/readers';
import type { FileView } from '../session/session';
import { defaultOf, findValuesAt } from './layers';

/** Where the charts that read the value at an offset have their default for it. */
export function findDefaultsAt(view: FileView, offset: number): SourceSpan[] {
  return unique(findValuesAt(view, offset).flatMap((value) => defaultOf(value)?.origin ?? []));
}

/** The template actions that read the value at an offset, in branches that are off too. */
export async function findReadersAt(view: FileView, offset: number): Promise<SourceSpan[]> {
  // A search takes several renders, and finds much the same in each release of one chart.
  const byChart = groupBy(findValuesAt(view, offset), ({ chart }) => chart.request.chart);
  // An edit in between would move the places.
  const context = { ...view.context, pause: () => Promise.resolve() };
  const found = await Promise.all(
    [...byChart.values()].map(([{ chart, path }]) => findValueReaders(context, chart.request, [path], 'every-reader')),
  );
  return unique(found.flatMap(({ actions }) => actions));
}

function unique(spans: readonly SourceSpan[]): SourceSpan[] {
  return [...groupBy(spans, ({ file, start }) => `${start} ${file}`).values()].map(([span]) => span).sort(compareSpans);
}
