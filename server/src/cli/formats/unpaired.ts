import { counted, printable } from '../../base/quote';
import type { UnpairedValues } from '../../workspace/unpaired';
import type { Invocation } from '../invocation';
import { styled } from './text';

const MOST_NAMED = 20;

/** The files that look like values and are in no deployment, with how to pair them. */
export function unpairedAsHint({ terminal: { colors }, pathOf }: Invocation, all: readonly UnpairedValues[]): string {
  if (all.length === 0) return '';
  const lines = all.slice(0, MOST_NAMED).map(({ file, chart, failsAlone }) => {
    const note =
      chart && `${failsAlone ? 'does not render alone with' : 'has the keys of'} chart ${pathOf(chart) || '.'}`;
    return `  ${printable(pathOf(file))}${note ? `  ${colors.dim(printable(note))}` : ''}`;
  });
  const text = [
    `${counted(all.length, 'file looks', 'files look')} like Helm values, and no deployment uses ${all.length === 1 ? 'it' : 'them'}:`,
    ...lines,
    ...(all.length > MOST_NAMED ? [`  and ${all.length - MOST_NAMED} more, which --format json names`] : []),
    styled(
      colors,
      'To pair values with their chart, add `{ chart: CHART, values: [FILE] }` to `stacks` in `.mergelint.yaml`; for ' +
        'many, `{ each: "GLOB", chart: CHART, values: ["{file}"] }`.',
    ),
  ];
  return `\n${text.join('\n')}\n`;
}

export function unpairedAsJson({ pathOf }: Invocation, all: readonly UnpairedValues[]): object[] | undefined {
  return all.length > 0
    ? all.map(({ file, chart }) => ({ file: pathOf(file), chart: chart && pathOf(chart) }))
    : undefined;
}
