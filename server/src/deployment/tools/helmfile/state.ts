import { dirname } from 'pathe';
import type { Problem } from '../../../base/problem';
import { startOfFile } from '../../../base/span';
import { Dict, isNil, isTrue, List, Text, type Value } from '../../../helm/go/value';
import { broken, Stop } from '../../../helm/stop';
import { sliceOf } from '../../../helm/trace/source';
import { override } from '../../../helm/values/parse';
import { itemsAt, pairsAt, type YamlNode } from '../../../syntax/yaml/tree';
import { dictIn, itemsIn } from '../value-fields';
import { checkFields, ENVIRONMENT_FIELDS, STATE_FIELDS } from './fields';
import { isTemplate } from './recognize';
import { claimFile, findFiles, innerScope, isInRepository, placeIn, readText, writtenText, type Scope } from './scope';
import { mergeStateValues, NO_STATE_VALUES, overDefaults, readStateValues, type StateValues } from './state-values';
import { renderWithGuesses, type Guess, type TemplateData } from './templates';
import { parseYaml, toValue, type ParsedYaml } from './yaml';

/** One reading of a helmfile. */
export interface StateRequest {
  readonly scope: Scope;
  readonly environment: string;
  /** The values that its parent gives it, which win over its own. */
  readonly passed: Dict;
  /** Gets the names of its environments as they are met, so that a failure does not lose them. */
  readonly environments: Set<string>;
  /** Gets the guesses that bear on one release alone. */
  readonly releaseGaps: Map<Value, Problem[]>;
}

/** A helmfile with its parts and bases merged. */
export interface State {
  readonly fields: Dict;
  readonly data: TemplateData;
}

/** What a document, a part or a base adds. */
interface Layer extends StateValues {
  readonly fields: Dict;
}

const EMPTY: Layer = { ...NO_STATE_VALUES, fields: new Dict() };

/** Throws `Stop`, `Failure` and `UnreadableFile`. */
export function readState(request: StateRequest): State {
  const layer = readParts(request, request.scope.file, EMPTY, 'helmfile');
  return { fields: layer.fields, data: dataFor(request, layer) };
}

function dataFor({ environment, passed }: StateRequest, { defaults, ofEnvironment, fields }: Layer): TemplateData {
  const environmentValues = override(ofEnvironment, passed);
  return {
    environment,
    kubeContext: writtenText(fields, 'environments', environment, 'kubeContext'),
    environmentValues,
    values: overDefaults(defaults, environmentValues),
  };
}

/** Each `---` part is rendered once, with the values of those before it. */
function readParts(request: StateRequest, file: string, outer: Layer, role: 'helmfile' | 'base'): Layer {
  const { scope } = request;
  claimFile(scope, file);
  if (!isInRepository(scope.context, file)) {
    const reason = 'This link leads out of the repository, so it was not read as a helmfile.';
    throw new Stop({ at: startOfFile(file), kind: 'out-of-reach', reason });
  }
  const text = readText(scope, file);
  const hasOldName = !file.endsWith('.gotmpl');
  scope.rendersYaml ||= hasOldName && isTemplate(scope.context.documents, text.value);
  const isRendered = !hasOldName || scope.rendersYaml;
  const readPart = (part: Text, seen: Layer, own = request, sees = seen): Layer => {
    const { output, guesses } = isRendered
      ? renderWithGuesses(own.scope, part, dataFor(own, sees), dirname(scope.file))
      : { output: part, guesses: [] };
    const documents = parseYaml(own.scope, output, output === part ? 'written' : 'rendered').map((parsed) => ({
      ...parsed,
      value: toValue(own.scope, output, parsed),
    }));
    for (const guess of guesses) placeGuess(own, documents, guess);
    const layers = documents.map(({ value }) => (isNil(value) ? EMPTY : readDocument(own, value, seen, role)));
    return layers.reduce((lower, upper) => mergeLayers(lower, upper, 'append'), EMPTY);
  };
  return splitParts(text).reduce((merged, part) => {
    const seen = mergeLayers(outer, merged, 'replace');
    // Before helmfile 1.0 a part was rendered twice, and so saw its own values.
    const readTwice = (): Layer => {
      const trial = { ...request, scope: innerScope(scope) };
      const sections = listValueSections(part).flatMap(
        (section) => attempt(() => readPart(section, seen, trial)) ?? [],
      );
      scope.unreadValues ??= trial.scope.unreadValues;
      const sees = sections.reduce((lower, upper) => mergeLayers(lower, upper, 'replace'), seen);
      return readPart(part, seen, request, sees);
    };
    const isOldStyle = isRendered && /^environments:/m.test(part.value) && /^releases:/m.test(part.value);
    const mayBeOld = isRendered && hasOldName && listValueSections(part).length > 0;
    const readOnce = (): Layer | undefined => (mayBeOld ? attempt(() => readPart(part, seen)) : readPart(part, seen));
    return mergeLayers(merged, (isOldStyle ? undefined : readOnce()) ?? readTwice(), 'replace');
  }, EMPTY);
}

function attempt(read: () => Layer): Layer | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Stop && !error.problem.isLimit) return undefined;
    throw error;
  }
}

/** Only a line of just three dashes ends a part. Any other marker starts a document within it. */
function splitParts(text: Text): Text[] {
  const markers = [...text.value.matchAll(/^---\r?$/gm)];
  const starts = [0, ...markers.map(({ 0: marker, index }) => index + marker.length)];
  return starts.map((start, index) => sliceOf(text, start, markers[index]?.index ?? text.value.length));
}

function listValueSections(part: Text): Text[] {
  const sections = part.value.matchAll(/^(?:bases|values|environments):.*(?:\r?\n(?![A-Za-z]).*)*/gm);
  return Array.from(sections, ({ 0: section, index }) => sliceOf(part, index, index + section.length));
}

/** A guess leaves a gap in all releases, unless what it printed is in one of them, or in nothing that is rendered. */
function placeGuess(
  { scope, releaseGaps }: StateRequest,
  documents: readonly (ParsedYaml & { value: Value })[],
  { gap, offset = -1 }: Guess,
): void {
  for (const { root, start, document, value } of documents) {
    const holds = (node: YamlNode): boolean =>
      start + node.start <= offset &&
      offset <= start + node.end &&
      !/&\w/.test(document.text.slice((node.properties ?? node).start, node.end));
    if (pairsAt(root).some((pair) => /^(hooks|repositories)$/.test(pair.name) && holds(pair.value))) return;
    const release = itemsIn(value, 'releases')[itemsAt(root, 'releases').findIndex(holds)];
    if (release) return void releaseGaps.set(release, [...(releaseGaps.get(release) ?? []), gap]);
  }
  if (!scope.problems.includes(gap)) scope.problems.push(gap);
}

function readDocument(request: StateRequest, document: Value, seen: Layer, role: 'helmfile' | 'base'): Layer {
  const { scope, environment } = request;
  const fields = checkFields(scope, document, STATE_FIELDS, 'a helmfile');
  for (const name of dictIn(fields, 'environments').entries.keys()) request.environments.add(name);
  const bases = itemsIn(fields, 'bases').flatMap((value) => {
    if (role === 'base') throw broken(placeIn(scope, value), 'helmfile refuses a base that has `bases` of its own.');
    const whenMissing = writtenText(fields, 'missingFileHandler');
    const files = findFiles(scope, { value, path: writtenText(value), noun: 'base', whenMissing });
    if (!files) scope.unreadValues ??= scope.problems.at(-1);
    return (files ?? []).map((file) => readParts(request, file, seen, 'base'));
  });
  const data = dataFor(request, seen);
  const own = dictIn(fields, 'environments').get(environment) ?? new Dict();
  const layer = {
    fields,
    defaults: readStateValues(scope, fields, data),
    ofEnvironment: readStateValues(scope, checkFields(scope, own, ENVIRONMENT_FIELDS, 'an environment'), data),
  };
  return [...bases, layer].reduce((lower, upper) => mergeLayers(lower, upper, 'append'));
}

/** The lists of a base are kept, and those of an earlier part are not. */
function mergeLayers(lower: Layer, upper: Layer, lists: 'append' | 'replace'): Layer {
  return { ...mergeStateValues(lower, upper), fields: mergeFields(lower.fields, upper.fields, lists) };
}

/** A field that is empty changes nothing, and a template replaces another of its name whole. */
export function mergeFields(lower: Dict, upper: Dict, lists: 'append' | 'replace'): Dict {
  const merged = lower.clone();
  for (const { key, value } of upper.entries.values()) {
    const below = lower.get(key.value);
    if (below instanceof Dict && value instanceof Dict) {
      const isWhole = key.value === 'templates';
      merged.set(
        key,
        isWhole ? new Dict(new Map([...below.entries, ...value.entries])) : mergeFields(below, value, lists),
      );
    } else if (below instanceof List && value instanceof List && lists === 'append') {
      merged.set(key, new List([...below.items, ...value.items], value.type, value.source));
    } else if (below === undefined || isTrue(value) || !isEmpty(value)) merged.set(key, value);
  }
  return merged;
}

function isEmpty(value: Value): boolean {
  return isNil(value) || value instanceof List || value instanceof Text;
}
