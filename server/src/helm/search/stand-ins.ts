import { Bool, Dict, isNil, isTrue, List, Numeric, Text, type Value } from '../go/value';
import type { Assignment } from './assignments';
import type { ValuesPath } from './terms';
import type { Usage } from './usage';

/** What a guard compares a value with. */
export type Hint = string | number | boolean;

type StandInShape = 'switch' | 'number' | 'text' | 'list' | 'map';

// A name is only a guess at the shape of an absent value. A wrong guess costs a render, and is never reported.
const SWITCH_NAME = /([eE]nabled?|[dD]isabled?|[cC]reate)$|^(enable|disable|use|is|create|allow)[A-Z]/;
const NUMBER_NAME = /(count|cpu|percentage|replicas|seconds|limit|user|group|available)$/i;
const MAP_NAME = /(labels|annotations|selector|context|resources|affinity|probe|strategy|config|limits|requests)$/i;
const LIST_NAME = /(s|env|envFrom|list|command)$/i;
const LIST_OF_WORDS = /(args|arguments|flags|command|hosts|names|ranges|ips|cidrs|modes|namespaces|options|opts)$/i;
const MOST_FIELDS_TRIED = 3;

/** Other values for a setting, best first. `wanted` is the truth that it should have, if that is known. */
export function candidatesFor(
  usage: Usage,
  path: ValuesPath,
  current: Value,
  wanted: boolean | undefined,
  hints: readonly Hint[],
): Assignment[] {
  const to = (values: readonly Assignment['value'][]): Assignment[] => values.map((value) => ({ path, value }));
  if (current instanceof Bool) return to([!current.value]);
  const hinted = hints.map((value) => ({ path: current instanceof List ? [...path, 0] : path, value }));
  const suggested = current instanceof Dict ? [] : hinted;
  if (!isTrue(current)) return wanted === false ? suggested : [...suggested, ...standInsFor(usage, path, current)];
  if (current instanceof Numeric) return [...suggested, ...to([0])];
  if (!(current instanceof Text)) return [...suggested, ...to([null])];
  if (SWITCH_NAME.test(nameOf(path))) return [...to([true, false]), ...suggested];
  if (hints.length === 0) return to(['']);
  // Where the chart knows several modes, one that it does not know is not a fair input.
  const { alternatives } = usage.of(path);
  return [...suggested, ...to(alternatives.size > 1 ? [...alternatives] : [usage.standInFor(path)])];
}

export function isMeantAsMap(path: ValuesPath, current: Value): boolean {
  return current instanceof Dict || (isNil(current) && MAP_NAME.test(nameOf(path)));
}

function standInsFor(usage: Usage, path: ValuesPath, current: Value): Assignment[] {
  const steps = [...usage.of(path).steps].sort((a, b) => Number(b === 'name') - Number(a === 'name'));
  const isUnread = (step: string | number): boolean => {
    const item = usage.of([...path, step]);
    return step === 0 && item.steps.size + item.functions.size === 0;
  };
  const throughFields = (current instanceof Text ? [] : steps)
    .filter((step) => !isUnread(step))
    .slice(0, MOST_FIELDS_TRIED)
    .flatMap((step) => standInsFor(usage, [...path, step], undefined).slice(0, 2));
  if (throughFields.length > 0) return throughFields;
  return shapesOf(usage, path, current).flatMap((shape) => standInsOfShape(usage, path, shape));
}

function shapesOf(usage: Usage, path: ValuesPath, current: Value): StandInShape[] {
  const { steps, functions } = usage.of(path);
  const name = nameOf(path);
  if (current instanceof Numeric) return ['number'];
  if (current instanceof Dict) return ['map'];
  if (current instanceof List || steps.has(0) || functions.has('join') || functions.has('concat')) return ['list'];
  const isBlock = functions.has('toYaml') || functions.has('nindent');
  if (!isBlock && (NUMBER_NAME.test(name) || isPort(path))) return ['number', 'text'];
  if (current instanceof Text) return isBlock ? ['text', 'list', 'map'] : ['text'];
  if (typeof path.at(-1) === 'number') return isBlock ? ['map', 'text'] : ['text'];
  if (SWITCH_NAME.test(name) && !isBlock) return ['switch', 'text'];
  if (MAP_NAME.test(name)) return ['map', 'text'];
  if (isBlock) return LIST_NAME.test(name) ? ['list', 'map'] : ['map', 'list'];
  return functions.size > 0 ? ['text', 'number'] : ['switch', 'text'];
}

function standInsOfShape(usage: Usage, path: ValuesPath, shape: StandInShape): Assignment[] {
  const text = usage.standInFor(path);
  if (shape === 'switch') return [{ path, value: true }];
  if (shape === 'number') return [{ path, value: isPort(path) ? standInPort(text) : 1 }];
  if (shape === 'text') return [{ path, value: text }];
  if (shape === 'map') return [{ path: [...path, text], value: 'example' }];
  const word = { path: [...path, 0], value: text };
  const entry = /mounts$/i.test(nameOf(path))
    ? { path: [...path, 0, 'mountPath'], value: `/${text}` }
    : { path: [...path, 0, 'name'], value: text };
  return LIST_OF_WORDS.test(nameOf(path)) || usage.of(path).functions.has('join') ? [word, entry] : [entry, word];
}

/** In the range of node ports, which is valid for every kind of port. */
function standInPort(text: string): number {
  return 30_000 + [...text].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 2767, 0);
}

function isPort(path: ValuesPath): boolean {
  return (
    /(^p|P)ort$/.test(nameOf(path)) ||
    (typeof path.at(-1) === 'string' && /(^p|P)orts$/.test(nameOf(path.slice(0, -1))))
  );
}

function nameOf(path: ValuesPath): string {
  return String(path.at(-1));
}
