import { quoted } from '../../base/quote';
import type { FileEdit } from '../../base/span';
import { textOf, type Context } from '../../deployment/context';
import { chartDocumentOf, listsOf } from '../../deployment/rendering';
import { editsFor } from '../../edit/apply-intent';
import { setPathIntent } from '../../edit/set-path';
import { sourceNodeAt } from '../../edit/source-tree';
import { Bool, Dict, isScalar, List, Numeric, valueAt, type Value } from '../../helm/go/value';
import { entryAt, findPaths, originOfValue, spellPath, type ValuePath } from '../../helm/values/paths';
import type { Resource } from '../../kube/resource';
import { removal } from '../../rules/common/fixes';
import { scalarAt } from '../../syntax/yaml/tree';
import { findChartValue, isAt, type ChartValue } from '../chart-value';
import type { Evidence, TracedFinding } from '../finding';
import { editsForFixes, type ProposedFix } from './edits';

const MOST_GUESSES = 3;

/** Ways to give the user's value to the chart's own entry, in place of a second one. Each is a guess until it is tried. */
export function proposeMoves(context: Context, finding: TracedFinding): ProposedFix[] {
  const { evidence } = finding;
  const found = evidence && finding.code === 'duplicate-env' ? findChartValue(evidence, evidence.hazard) : undefined;
  if (!evidence || !found || found.own.keyNode !== evidence.node) return [];
  const { list, own, ownValue, values, tracedPath } = found;
  const intents = [removal(list, own)];
  const removals = editsForFixes(context, [{ finding, evidence, fix: { title: '', intents } }]);
  if (!removals) return [];
  const text = String(ownValue.value ?? '');
  const isDone = (fixed: Resource): boolean => {
    const entries = listsOf(evidence.rendering, fixed).find(({ path }) => path === list.path)?.entries ?? [];
    const [entry, another] = entries.filter(({ key }) => key === own.key);
    return entry !== undefined && !another && (scalarAt(entry.node, 'value') ?? '') === text;
  };
  return (tracedPath ? [tracedPath] : guessPaths(context, evidence, found)).flatMap((path) =>
    listSpellings(text, valueAt(values, path)).flatMap((value) => {
      const edits = editsToSet(context, evidence, values, path, value);
      const fix = { title: `Move this value to ${quoted(spellPath(path))}`, intents };
      const isApart = edits?.every((edit) =>
        removals.every(({ start, end }) => edit.end <= start || end <= edit.start),
      );
      return edits && isApart ? { finding, evidence, fix, move: { edits: [...removals, ...edits], isDone } } : [];
    }),
  );
}

/** A value that is empty, or that `default` replaces, leaves no trace. So the action that prints it is read. */
function guessPaths(context: Context, { resource }: Evidence, { chartValue }: ChartValue): ValuePath[] {
  const origin = resource.source.originOf(chartValue);
  const { file, start } = origin.via ?? origin;
  const template = textOf(context, file);
  const line = template.slice(template.lastIndexOf('\n', start) + 1).split('\n', 1)[0] ?? '';
  const subcharts = Array.from(
    chartDocumentOf(resource.source)?.templatePath.matchAll(/\/charts\/([^/]+)/g) ?? [],
    ([, name = '']) => name,
  );
  return Array.from(line.matchAll(/\.Values\.(\w+(?:\.\w+)*)/g), ([, path = '']) => [
    ...subcharts,
    ...path.split('.'),
  ]).slice(0, MOST_GUESSES);
}

/** In the type that the chart has there, where that prints the same. */
function listSpellings(text: string, present: Value): (string | number | boolean)[] {
  if (present instanceof Numeric && String(Number(text)) === text) return [Number(text), text];
  if (present instanceof Bool && ['true', 'false'].includes(text)) return [text === 'true'];
  return present instanceof Dict || present instanceof List ? [] : [text];
}

/** The edit goes into the layer of values that holds the user's entry, which may lie inside another object. */
function editsToSet(
  context: Context,
  { resource, node }: Evidence,
  values: Dict,
  path: ValuePath,
  value: string | number | boolean,
): FileEdit[] | undefined {
  const entry = resource.source.originOf(node);
  const holdsEntry = (each: Value): boolean => {
    if (each instanceof List)
      return each.items.some((item) => holdsEntry(item instanceof Dict ? item.get('name') : item));
    return isScalar(each) && isAt(originOfValue(each), entry);
  };
  const [holder = []] = findPaths(values, ({ key, value: each }) => holdsEntry(key) || holdsEntry(each));
  const key = originOfValue(entryAt(values, holder)?.key);
  const written =
    key?.file === entry.file ? sourceNodeAt(context.documents, textOf(context, key.file), key, 'scalar') : undefined;
  const root = written?.around.at(-1 - holder.length);
  const intent = root?.kind === 'mapping' ? setPathIntent(root, path, value) : undefined;
  if (!written || !intent) return undefined;
  const { document, start } = written.placed;
  return editsFor(document, intent)?.map((edit) => ({
    ...edit,
    file: entry.file,
    start: edit.start + start,
    end: edit.end + start,
  }));
}
