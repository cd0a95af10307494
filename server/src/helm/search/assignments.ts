import { Dict } from '../go/value';
import { toYaml } from '../go/yaml';
import { applySet } from '../values/set';
import type { ValuesPath } from './terms';

/** One value that the search sets. `null` removes a default. */
export interface Assignment {
  readonly path: ValuesPath;
  readonly value: string | number | boolean | null;
}

/** In the syntax of Helm's `--set`. */
export function setArgument({ path, value }: Assignment): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, '\\$&')}`));
  return `${steps.join('').slice(1)}=${String(value).replace(/[\\,]|^\{/g, '\\$&')}`;
}

/** The values file that does what these arguments of `--set` do over some values. */
export function asValuesFile(set: readonly string[], start = new Dict()): string {
  const values = set.reduce((earlier, argument) => applySet(earlier, { kind: 'set', argument }), start);
  return `${toYaml(values, 'plain').value}\n`;
}

/** Whether one would undo the other. */
export function overlap({ path: first }: Assignment, { path: second }: Assignment): boolean {
  const fork = first.findIndex((step, index) => step !== second[index]);
  return fork < 0 || typeof first[fork] !== typeof second[fork];
}
