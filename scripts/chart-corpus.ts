import { existsSync, readdirSync } from 'node:fs';
import { join } from 'pathe';

export interface ChartRender {
  readonly chart: string;
  readonly valuesFile: string | undefined;
}

/** The outermost charts below a folder. */
export function chartsBelow(folder: string): string[] {
  if (existsSync(join(folder, 'Chart.yaml'))) return [folder];
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? chartsBelow(join(folder, entry.name)) : []));
}

/** A chart with its defaults, and with each `ci/*values.yaml`. */
export function rendersOf(chart: string): ChartRender[] {
  const names = existsSync(join(chart, 'ci')) ? readdirSync(join(chart, 'ci')) : [];
  const valuesFiles = names.filter((name) => name.endsWith('values.yaml')).map((name) => join(chart, 'ci', name));
  return [undefined, ...valuesFiles].map((valuesFile) => ({ chart, valuesFile }));
}
