import { labelOf } from '../kube/resource';
import { addTo } from '../base/group';
import { resolve, withMerged, type NameDefinition, type Occurrence, type NameReference } from './occurrence';
import type { SymbolIndex } from './symbols';
import { objectionTo } from './valid-names';

/** A sentence without its full stop, and the occurrence that it is about. */
export interface RenameRefusal {
  readonly refusal: string;
  readonly at: Occurrence;
}

/** Equal for occurrences that are one piece of text in the user's files; undefined where that is not known. */
type PlaceOf = (occurrence: Occurrence) => string | undefined;

/**
 * All that has to be renamed with some occurrences of a name, so that every reference resolves as it did.
 * Each index is one way to deploy the files, such as a chart with one of its values files.
 */
export function planRename(
  indexes: readonly SymbolIndex[],
  chosen: readonly Occurrence[],
  newName: string,
  placeOf: PlaceOf,
): { occurrences: Occurrence[] } | RenameRefusal {
  const name = chosen[0]?.name ?? '';
  const namesakes = indexes.map((index) => index.get(name) ?? []);
  const renamed = tiedTo(chosen, namesakes.flat(), placeOf);
  const occurrences = [...renamed];
  const refusal =
    firstRefusal(occurrences, (occurrence) => objectionTo(newName, occurrence)) ??
    firstRefusal(occurrences, whyTooWide) ??
    collision(occurrences, newName) ??
    capture(indexes, renamed, name, newName) ??
    namesakes.map((some) => strandedUse(some, renamed, placeOf)).find(Boolean);
  return refusal ?? { occurrences };
}

/** A reference is tied to its definitions, a patch's entry to the one that it patches, and shared text to itself. */
function tiedTo(chosen: readonly Occurrence[], namesakes: readonly Occurrence[], placeOf: PlaceOf): Set<Occurrence> {
  const ties = new Map<Occurrence, Occurrence[]>();
  const tie = (one: Occurrence, other: Occurrence): void => {
    addTo(ties, one, other);
    addTo(ties, other, one);
  };
  const firstAt = new Map<string, Occurrence>();
  for (const occurrence of namesakes) {
    const others = occurrence.role === 'reference' ? resolve(occurrence) : patchedBy(occurrence);
    for (const other of others) tie(occurrence, other);
    const place = occurrence.role === 'definition' || others.length > 0 ? placeOf(occurrence) : undefined;
    if (place === undefined) continue;
    const first = firstAt.get(place);
    if (first) tie(occurrence, first);
    else firstAt.set(place, occurrence);
  }
  const tied = new Set(chosen.filter((occurrence) => occurrence.role === 'definition' || ties.has(occurrence)));
  for (const occurrence of tied) for (const other of ties.get(occurrence) ?? []) tied.add(other);
  return tied;
}

function patchedBy({ scope, name }: NameDefinition): NameDefinition[] {
  return scope.mergedWith.flatMap(({ byName }) => byName.get(name) ?? []);
}

function firstRefusal<Some extends Occurrence>(
  all: readonly Some[],
  why: (one: Some) => string | undefined,
): RenameRefusal | undefined {
  for (const at of all) {
    const refusal = why(at);
    if (refusal) return { refusal, at };
  }
  return undefined;
}

/** Workloads behind one Service are renamed together. Those that only share a namespace are other applications. */
function whyTooWide(occurrence: Occurrence): string | undefined {
  if (occurrence.role !== 'reference' || !occurrence.isCatchAll) return undefined;
  const [one, other] = new Set(resolve(occurrence).map(({ resource }) => labelOf(resource)));
  return other && `${labelOf(occurrence.resource)} uses this name for the ports of both ${one} and ${other}`;
}

/** The new name is taken beside a definition, or in something else that a renamed reference looks into. */
function collision(occurrences: readonly Occurrence[], newName: string): RenameRefusal | undefined {
  for (const occurrence of occurrences) {
    const [at] =
      occurrence.role === 'reference'
        ? resolve(occurrence, newName)
        : withMerged(occurrence.scope).flatMap(({ byName }) => byName.get(newName) ?? []);
    if (at) return { refusal: `\`${newName}\` is already taken in ${labelOf(at.resource)}`, at };
  }
  return undefined;
}

/** A use of the new name, which now means something else or nothing, would find a renamed definition. */
function capture(
  indexes: readonly SymbolIndex[],
  renamed: ReadonlySet<Occurrence>,
  name: string,
  newName: string,
): RenameRefusal | undefined {
  return firstRefusal(indexes.flatMap((index) => index.get(newName) ?? []).filter(isReference), (reference) => {
    const lookups = reference.lookups.map((lookup) => ({ ...lookup, takes: 'all' as const }));
    if (!resolve({ ...reference, lookups }, name).some((definition) => renamed.has(definition))) return undefined;
    return `${labelOf(reference.resource)} already uses \`${newName}\`, which would come to mean this entry`;
  });
}

/** Text that has to change is also a use that resolves to nothing here, as a variable from `envFrom` does. */
function strandedUse(
  namesakes: readonly Occurrence[],
  renamed: ReadonlySet<Occurrence>,
  placeOf: PlaceOf,
): RenameRefusal | undefined {
  const places = new Set(namesakes.filter((occurrence) => renamed.has(occurrence)).map(placeOf));
  places.delete(undefined);
  return firstRefusal(namesakes, (occurrence) =>
    !renamed.has(occurrence) && places.has(placeOf(occurrence))
      ? `This use is shared with a part of ${labelOf(occurrence.resource)} where the name means something else`
      : undefined,
  );
}

function isReference(occurrence: Occurrence): occurrence is NameReference {
  return occurrence.role === 'reference';
}
