import { dirname } from 'pathe';
import { spendOnNode } from '../../../helm/go/budget';
import { Dict, isNil, List, Text, type Value } from '../../../helm/go/value';
import { override } from '../../../helm/values/parse';
import { findLockedValues } from '../../values';
import { itemsIn } from '../value-fields';
import { claimFile, findFiles, findPaths, placeIn, readText, stopAt, writtenText, type Scope } from './scope';
import { render, type TemplateData } from './templates';
import { parseYaml, toValue } from './yaml';

/** The values that helmfile's own templates see. They never reach a chart by themselves. */
export interface StateValues {
  /** From the top-level `values`. */
  readonly defaults: Dict;
  readonly ofEnvironment: Dict;
}

export const NO_STATE_VALUES: StateValues = { defaults: new Dict(), ofEnvironment: new Dict() };

export function mergeStateValues(lower: StateValues, upper: StateValues): StateValues {
  return {
    defaults: override(lower.defaults, upper.defaults),
    ofEnvironment: override(lower.ofEnvironment, upper.ofEnvironment),
  };
}

/** Here, unlike between two files, a null does not replace a value. */
export function overDefaults(defaults: Dict, values: Dict): Dict {
  const merged = defaults.clone();
  for (const { key, value } of values.entries.values()) {
    const below = defaults.get(key.value);
    if (below instanceof Dict && value instanceof Dict) merged.set(key, overDefaults(below, value));
    else merged.set(key, value ?? below);
  }
  return merged;
}

/** The `values` and `secrets` of a helmfile, of an environment, or of an entry of `helmfiles`. Throws `Stop`. */
export function readStateValues(scope: Scope, holder: Value, data: TemplateData): Dict {
  const whenMissing = writtenText(holder, 'missingFileHandler');
  const isFallback = writtenText(holder, 'mergeStrategy') === 'fallback';
  let merged = new Dict();
  const add = (values: Value, from: Value): void => {
    if (isNil(values)) return;
    const reason = 'Values must be a mapping of names to values.';
    if (!(values instanceof Dict)) throw stopAt(scope, { at: placeIn(scope, from), kind: 'broken', reason });
    const own = withHiddenValues(scope, values) as Dict;
    merged = isFallback ? override(own, merged) : override(merged, own);
  };
  for (const value of itemsIn(holder, 'values')) {
    if (!(value instanceof Text)) add(value, value);
    if (!(value instanceof Text)) continue;
    const files = findFiles(scope, { value, path: value.value, noun: 'values file', whenMissing });
    if (!files) scope.unreadValues ??= scope.problems.at(-1);
    for (const file of files ?? []) {
      const locked = findLockedValues(scope.context, file);
      if (locked) {
        claimFile(scope, file);
        scope.problems.push(locked);
        scope.unreadValues ??= locked;
        continue;
      }
      const seen = isFallback ? { ...data, values: override(data.values, merged) } : data;
      add(readValuesFile(scope, file, seen), value);
    }
  }
  if (skipSecrets(scope, holder, whenMissing)) scope.unreadValues ??= scope.problems.at(-1);
  return merged;
}

/** Of several documents, only the first counts. */
function readValuesFile(scope: Scope, file: string, data: TemplateData): Value {
  claimFile(scope, file);
  const isTemplate = file.endsWith('.gotmpl');
  const written = readText(scope, file);
  const text = isTemplate ? render(scope, written, data, dirname(file)) : written;
  const [first] = parseYaml(scope, text, isTemplate ? 'rendered' : 'written');
  return first && toValue(scope, text, first);
}

/** Claims the files under `secrets` without opening them. Whether there are any. */
export function skipSecrets(scope: Scope, holder: Value, whenMissing: string): boolean {
  const present = itemsIn(holder, 'secrets').filter((value) => {
    const path = writtenText(value);
    const found = path === '' ? undefined : findPaths(scope, { value, path, noun: 'file', whenMissing });
    for (const file of Array.isArray(found) ? found : []) claimFile(scope, file);
    return !Array.isArray(found) || found.length > 0;
  });
  const reason =
    'mergelint opens no `secrets`, so these values were not applied. If they hold no list entries, silence this line.';
  for (const value of present) {
    scope.problems.push({ at: placeIn(scope, value), kind: 'out-of-reach', need: 'values', reason });
  }
  return present.length > 0;
}

/** A stand-in that was printed and parsed again must still be unknown to a condition. */
function withHiddenValues(scope: Scope, value: Value, depth = 0): Value {
  spendOnNode(depth, 1 / 4);
  const inner = (each: Value): Value => withHiddenValues(scope, each, depth + 1);
  if (value instanceof List) return new List(value.items.map(inner), value.type, value.source);
  if (value instanceof Text)
    return scope.unknowns.findIn(value.value).find((each) => each.value === value.value) ?? value;
  if (!(value instanceof Dict)) return value;
  const copy = value.clone();
  for (const entry of value.entries.values()) copy.set(entry.key, inner(entry.value));
  return copy;
}
