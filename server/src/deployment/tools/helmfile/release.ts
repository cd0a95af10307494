import { basename, dirname } from 'pathe';
import { quoted } from '../../../base/quote';
import { spendOnNode } from '../../../helm/go/budget';
import { Bool, Dict, dictOf, List, STRING_DICT, Text, valueAt, type Value } from '../../../helm/go/value';
import { broken, Stop } from '../../../helm/stop';
import { dictIn, itemsIn } from '../value-fields';
import { checkFields, RELEASE_FIELDS } from './fields';
import { flagIn, placeIn, stopAt, writtenText, type Scope } from './scope';
import { mergeFields, type State } from './state';
import { render, type TemplateData } from './templates';

/** A release with its templates inherited and its strings filled in. */
export interface Release {
  readonly scope: Scope;
  readonly state: Dict;
  readonly fields: Dict;
  /** For its values files. */
  readonly data: TemplateData;
}

/** Undefined for one that is off. Throws `Stop`. */
export function resolveRelease(
  scope: Scope,
  { fields: state, data: common }: State,
  written: Value,
): Release | undefined {
  const own = checkFields(scope, written, RELEASE_FIELDS, 'a release');
  const fields = inherit(scope, state, withDefaultInherit(state, own), []).clone();
  const namespace = writtenText(state, 'namespace');
  if (namespace) fields.set(new Text('namespace'), state.get('namespace'));
  const dataNow = (): TemplateData => ({ ...common, namespace, release: describeRelease(state, fields, common) });
  const fill = (name: string, depth: number, data = dataNow()): void => {
    const entry = fields.entries.get(name);
    if (entry) fields.set(entry.key, fillStrings(scope, entry.value, data, depth));
  };
  // Each of these may use the others.
  for (let pass = 0; pass < 2; pass++) {
    for (const name of ['name', 'namespace', 'chart', 'version'])
      if (writtenText(fields, name).includes('{{')) fill(name, 0);
    fill('labels', 1);
  }
  const data = dataNow();
  fill('installedTemplate', 0, data);
  if (!isInstalled(scope, fields) || !meetsCondition(scope, fields, common.values)) return undefined;
  for (const name of ['valuesTemplate', 'setTemplate']) fill(name, Infinity, data);
  for (const name of ['values', 'secrets']) fill(name, 1, data);
  return { scope, state, fields, data };
}

function withDefaultInherit(state: Dict, release: Dict): Dict {
  const stated = state.get('defaultInherit');
  const own = itemsIn(release, 'inherit');
  const added = (stated instanceof List ? stated.items : [stated])
    .filter((name) => writtenText(name) && !own.some((entry) => writtenText(entry, 'template') === writtenText(name)))
    .map((template) => dictOf({ template }));
  return release.clone().set(new Text('inherit'), new List([...added, ...own]));
}

/** A later template wins, and the release over all of them. Lists are joined. */
function inherit(scope: Scope, state: Dict, release: Dict, above: readonly string[]): Dict {
  const inherited = itemsIn(release, 'inherit').map((entry) => {
    spendOnNode(above.length, 20);
    const name = writtenText(entry, 'template');
    const at = placeIn(scope, valueAt(entry, ['template']) ?? entry);
    if (above.includes(name)) throw broken(at, `The template ${quoted(name)} inherits from itself.`);
    const template = dictIn(state, 'templates').get(name);
    if (template === undefined) {
      throw stopAt(scope, {
        at,
        kind: 'broken',
        reason: `There is no ${quoted(name)} under \`templates\`. Correct the name.`,
      });
    }
    const own = checkFields(scope, template ?? new Dict(), RELEASE_FIELDS, 'a release');
    const fields = inherit(scope, state, own, [...above, name]).clone();
    for (const field of ['inherit', ...itemsIn(entry, 'except').map((each) => writtenText(each))]) {
      fields.entries.delete(field);
    }
    return fields;
  });
  return [...inherited, release].reduce((lower, upper) => mergeFields(lower, upper, 'append'));
}

/** `.Release`. */
function describeRelease(state: Dict, fields: Dict, { kubeContext }: TemplateData): Dict {
  const text = (name: string): Text => {
    const value = fields.get(name);
    return value instanceof Text ? value : new Text(writtenText(value));
  };
  const labels = new Dict(new Map(), STRING_DICT);
  for (const holder of [dictIn(state, 'commonLabels'), dictIn(fields, 'labels')]) {
    for (const { key, value } of holder.entries.values()) {
      labels.set(key, value instanceof Text ? value : new Text(writtenText(value)));
    }
  }
  const builtIn = dictOf({ name: text('name'), namespace: text('namespace'), chart: basename(text('chart').value) });
  for (const { key, value } of builtIn.entries.values()) labels.set(key, value);
  return dictOf({
    Name: text('name'),
    Namespace: text('namespace'),
    Chart: text('chart'),
    ChartVersion: text('version'),
    Labels: labels,
    KubeContext: text('kubeContext').value || kubeContext || writtenText(state, 'helmDefaults', 'kubeContext'),
  });
}

/** Renders the strings down to a depth, and below the top also the keys. */
function fillStrings(scope: Scope, value: Value, data: TemplateData, depth: number): Value {
  const inner = (each: Value): Value => fillStrings(scope, each, data, depth - 1);
  if (value instanceof Text) return render(scope, value, data, dirname(scope.file));
  if (depth === 0) return value;
  if (value instanceof List) return new List(value.items.map(inner), value.type, value.source);
  if (!(value instanceof Dict)) return value;
  const filled = new Dict(new Map(), value.type, value.source);
  for (const entry of value.entries.values()) filled.set(inner(entry.key) as Text, inner(entry.value));
  return filled;
}

/** One that may be on is checked. */
function isInstalled(scope: Scope, fields: Dict): boolean {
  const name = fields.get('installedTemplate') ? 'installedTemplate' : 'installed';
  const [value, flag] = [fields.get(name), flagIn(fields, name)];
  const hidden = scope.unknowns.recognize(value);
  if (hidden) scope.problems.push(hidden.gap);
  if (hidden || !value || flag !== undefined) return flag ?? true;
  if (writtenText(value).trim() === '') return false;
  const reason = `${quoted(name)} is neither \`true\` nor \`false\`, which helmfile refuses. Correct it.`;
  throw stopAt(scope, { at: placeIn(scope, value), kind: 'broken', reason });
}

function meetsCondition(scope: Scope, fields: Dict, values: Dict): boolean {
  const path = writtenText(fields, 'condition').split('.');
  if (path.join() === '') return true;
  const at = placeIn(scope, fields.get('condition'));
  if (path.length < 2 || path.at(-1) !== 'enabled')
    throw stopAt(scope, { at, kind: 'broken', reason: 'helmfile takes only a condition that ends in `.enabled`.' });
  const steps = path.map((_, index) => valueAt(values, path.slice(0, index + 1)));
  const [holder, value] = steps.slice(-2);
  const hidden = steps.map((step) => scope.unknowns.recognize(step)).find(Boolean);
  if (hidden) scope.problems.push(hidden.gap);
  if (hidden || (value === undefined && scope.unreadValues)) return true;
  if (holder instanceof Dict) return value instanceof Bool && value.value;
  const reason = `The environment's values have no ${quoted(path.slice(0, -1).join('.'))}, so helmfile stops at this condition. Add it to them.`;
  throw new Stop({ at, kind: 'out-of-reach', need: 'values', reason });
}
