import { IN_FLOW, scalarText } from '../../edit/style';
import type { Resource } from '../../kube/resource';
import type { SchemaTable } from '../../kube/shape';
import { resolve, type Occurrence } from '../../references/occurrence';
import { planRename, type RenameRefusal } from '../../references/rename';
import { symbolsIn, type SymbolIndex } from '../../references/symbols';
import { chartDocumentOf } from '../../deployment/rendering';
import { LineIndex } from '../../base/lines';
import { firstFew, listed, quoted } from '../../base/quote';
import { compareSpans, touches, type FileEdit, type SourceSpan } from '../../base/span';
import { bystanderOf, mentionsOf, shellMentions, unrenderedMentions, wordMentions, type Mention } from './mentions';
import { isNear, placeOfName, type NamePlace, type TextOf } from './places';

export interface SymbolScope {
  readonly table: SchemaTable;
  readonly textOf: TextOf;
  /**
   * Resources that deploy together: all plain manifests of the workspace are one group, and each render of a chart is
   * another. A group is indexed once for as long as the same array is passed.
   */
  readonly groups: readonly (readonly Resource[])[];
  /** The templates and values files of the chart that a file belongs to; none for another file. */
  chartFilesOf?(file: string): readonly string[];
  /** The files with a syntax error that hold a text. Their uses of a name cannot be told. */
  findUnparsedFiles?(text: string): readonly string[];
}

export interface Leftovers {
  readonly message: string;
  readonly places: readonly SourceSpan[];
}

export interface SymbolPlaces {
  /** The name under the cursor, without its quotes. */
  readonly at: SourceSpan;
  readonly name: string;
  readonly definitions: SourceSpan[];
  readonly references: SourceSpan[];
}

/** The port, variable or volume that is named at an offset. Undefined on a use that resolves to nothing. */
export function symbolAt(scope: SymbolScope, file: string, offset: number): SymbolPlaces | undefined {
  const { indexes, placeOf, chosen } = searchAt(scope, file, offset);
  const definitions = new Set(chosen.flatMap((one) => (one.role === 'definition' ? one : resolve(one))));
  const [first] = chosen;
  if (!first || definitions.size === 0) return undefined;
  const references = indexes
    .flatMap((index) => index.get(first.name) ?? [])
    .filter((one) => one.role === 'reference' && resolve(one).some((definition) => definitions.has(definition)));
  const spansOf = (occurrences: Iterable<Occurrence>): SourceSpan[] =>
    distinct([...occurrences].map((one) => placeOf(one).at));
  return {
    at: placeOf(first).at,
    name: first.name,
    definitions: spansOf(definitions),
    references: spansOf(references),
  };
}

/**
 * Edits after which every reference resolves as it did, or one sentence on why there are none.
 * `leftovers` are the lines that may be uses too, and are not edited.
 */
export function renameAt(
  scope: SymbolScope,
  file: string,
  offset: number,
  newName: string,
): { edits: FileEdit[]; leftovers?: Leftovers } | { refusal: string } {
  const { indexes, placeOf, chosen } = searchAt(scope, file, offset);
  if (!chosen.some((one) => one.role === 'definition' || resolve(one).length > 0)) {
    return { refusal: 'There is no port, variable or volume here that these files define.' };
  }
  const name = chosen[0]?.name ?? '';
  if (name === newName) return { edits: [] };
  const refuse = ({ refusal, at }: RenameRefusal): { refusal: string } => ({
    refusal: `${refusal} (${describe(scope, placeOf(at).at)}).`,
  });

  const plan = planRename(indexes, chosen, newName, (one) =>
    placeOf(one).obstacle ? undefined : keyOf(placeOf(one).at),
  );
  if ('refusal' in plan) return refuse(plan);
  const edits: FileEdit[] = [];
  for (const occurrence of plan.occurrences) {
    const { at, obstacle } = placeOf(occurrence);
    if (obstacle) return refuse({ refusal: OBSTACLES[obstacle], at: occurrence });
    const edit = editOf(at, occurrence, newName);
    if (!edit)
      return refuse({ refusal: `\`${newName}\` needs quotes in YAML, which a template may drop`, at: occurrence });
    edits.push(edit);
  }

  const mentions = mentionsOf(scope.textOf, name, plan.occurrences, scope.groups);
  const bystander = bystanderOf(
    mentions,
    edits,
    indexes.flatMap((index) => index.get(name) ?? []),
  );
  if (bystander) {
    return {
      refusal: `The same text also fills a field that is not a use of this name (${describe(scope, bystander)}).`,
    };
  }
  const leftovers = findLeftovers(scope, name, edits, mentions);
  return { edits: distinct(edits), ...(leftovers && { leftovers }) };
}

const MOST_LISTED = 3;

function findLeftovers(
  scope: SymbolScope,
  name: string,
  edits: readonly FileEdit[],
  mentions: readonly Mention[],
): Leftovers | undefined {
  const edited = [...new Set(edits.map(({ file }) => file))];
  const ofCharts = [...new Set(edited.flatMap((file) => scope.chartFilesOf?.(file) ?? []))];
  const rendered = [...mentions.map(({ origin }) => origin), ...edits];
  const search = (files: Iterable<string>, find: (file: string, text: string) => SourceSpan[]): SourceSpan[] =>
    [...files].flatMap((file) => find(file, scope.textOf(file) ?? ''));
  const found = Object.entries({
    'what a shell reads': search(new Set([...edited, ...ofCharts, ...rendered.map(({ file }) => file)]), (file, text) =>
      shellMentions(name, file, text),
    ),
    'lines that no values render': search(ofCharts, (file, text) => unrenderedMentions(name, file, text, rendered)),
    'a file with a syntax error': search(scope.findUnparsedFiles?.(name) ?? [], (file, text) =>
      wordMentions(name, file, text, edits),
    ),
  }).filter(([, places]) => places.length > 0);
  const places = distinct(found.flatMap(([, each]) => each));
  if (places.length === 0) return undefined;
  const lines = firstFew([...new Set(places.map((at) => describe(scope, at)))], MOST_LISTED);
  return {
    message: `${quoted(name)} also stands in ${listed(found.map(([cause]) => cause))}, and was left there: ${listed(lines)}.`,
    places,
  };
}

const OBSTACLES = {
  archived: 'One use of the name is inside a chart archive, so it cannot be edited',
  computed: 'One use of the name is computed, not written out, so it cannot be edited',
};

interface Search {
  readonly indexes: readonly SymbolIndex[];
  placeOf(occurrence: Occurrence): NamePlace;
  /** The occurrences that are written at the offset. */
  readonly chosen: readonly Occurrence[];
}

function searchAt(scope: SymbolScope, file: string, offset: number): Search {
  const indexes = scope.groups.map((group) => indexOf(scope.table, group));
  const places = new Map<Occurrence, NamePlace>();
  const placeOf = (occurrence: Occurrence): NamePlace => {
    const place = places.get(occurrence) ?? placeOfName(scope.textOf, occurrence);
    places.set(occurrence, place);
    return place;
  };
  // Tracing a rendered name costs far more than looking for it around the cursor.
  const text = scope.textOf(file) ?? '';
  // A finding starts at the quote, and so the cursor rests there after a jump to it.
  const cursor = /["']/.test(text.charAt(offset)) ? [offset, offset + 1] : [offset];
  const chosen = indexes
    .flatMap((index) => [...index].flatMap(([name, occurrences]) => (isNear(text, offset, name) ? occurrences : [])))
    .filter((occurrence) => {
      const { at, obstacle } = placeOf(occurrence);
      return !obstacle && at.file === file && cursor.some((each) => touches(at, each));
    });
  return { indexes, placeOf, chosen };
}

const indexByGroup = new WeakMap<readonly Resource[], { table: SchemaTable; index: SymbolIndex }>();

function indexOf(table: SchemaTable, group: readonly Resource[]): SymbolIndex {
  const known = indexByGroup.get(group);
  const index = known?.table === table ? known.index : symbolsIn(table, group);
  indexByGroup.set(group, { table, index });
  return index;
}

/** Undefined where the name needs quotes, and it is not known that they would reach the manifest. */
function editOf(at: SourceSpan, { resource, scalar, embedded }: Occurrence, name: string): FileEdit | undefined {
  const isBare = /^[\w.-]+$/.test(name) && scalarText(name, 'plain', IN_FLOW) === name;
  if (isBare || embedded || scalar.style === 'block') return { ...at, text: name };
  if (chartDocumentOf(resource.source)) return undefined;
  if (scalar.style === 'plain') return { ...at, text: scalarText(name, 'plain', IN_FLOW) };
  return { ...at, text: scalarText(name, scalar.style, IN_FLOW).slice(1, -1) };
}

function distinct<Place extends SourceSpan>(spans: readonly Place[]): Place[] {
  const byPlace = new Map(spans.map((span) => [keyOf(span), span]));
  return [...byPlace.values()].sort(compareSpans);
}

function keyOf({ file, start }: SourceSpan): string {
  return `${start} ${file}`;
}

/** `templates/service.yaml:12` */
function describe(scope: SymbolScope, { file, start }: SourceSpan): string {
  const text = scope.textOf(file);
  const line = text === undefined ? '' : `:${new LineIndex(text).positionAt(start).line + 1}`;
  return file.split('/').filter(Boolean).slice(-2).join('/') + line;
}
