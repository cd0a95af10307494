import { isNearMiss, isSameWord } from '../../kube/schema/near-miss';
import { chartsIn, type Chart } from '../chart/load';
import type { ValuePath } from './paths';

const SHORTEST_STEM = 6;

/** The texts in which a chart can name a value of `scope`, which is itself or one of its subcharts. */
export function listChartTexts(root: Chart, scope: Chart): string[] {
  const own = (chart: Chart, names: readonly string[]): string[] =>
    names.flatMap((name) => chart.folder.text(name) ?? []);
  return [
    ...chartsIn(root).flatMap((chart) =>
      own(chart, [...chart.folder.walk('templates'), 'values.schema.json', 'Chart.yaml', 'requirements.yaml']),
    ),
    ...own(scope, ['values.yaml']),
  ];
}

export function isMentioned(texts: readonly string[], name: string): boolean {
  const isWordAt = (text: string, index: number): boolean =>
    !/\w/.test(text.charAt(index - 1) + text.charAt(index + name.length));
  return texts.some((text) => {
    let index = text.indexOf(name);
    while (index >= 0 && !isWordAt(text, index)) index = text.indexOf(name, index + 1);
    return index >= 0;
  });
}

/** The names that templates spell out below a path, with no default needed. */
export function listNamesBelow(texts: readonly string[], path: ValuePath): string[] {
  const prefix = ['.Values', ...path, ''].join('.');
  return texts.flatMap((text) =>
    text
      .split(prefix)
      .slice(1)
      .flatMap((rest) => /^\w+/.exec(rest) ?? []),
  );
}

/** Charts differ in how they end a name: `extraEnv`, `extraEnvs`, `extraEnvVars`. */
export function findNearName(written: string, known: readonly string[]): string | undefined {
  const stemOf = (name: string): string => name.toLowerCase().replace(/[-_]|s$/g, '');
  const sharesStem = (a: string, b: string): boolean => {
    const [short = '', long = ''] = [stemOf(a), stemOf(b)].sort((x, y) => x.length - y.length);
    return short.length >= SHORTEST_STEM && long.startsWith(short) && long.length - short.length <= 'variable'.length;
  };
  const names = known.toSorted((a, b) => Math.abs(a.length - written.length) - Math.abs(b.length - written.length));
  return [isSameWord, isNearMiss, sharesStem]
    .map((isNear) => names.find((name) => isNear(written, name)))
    .find(Boolean);
}
