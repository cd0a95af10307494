import { pairOf, type Mapping, type Pair, type YamlNode } from '../../syntax/yaml/tree';
import type { Resource } from '../resource';
import { hasFormOf, objectsOfField, type Field, type FieldSet, type FieldTable } from './fields';
import { isNearMiss, isPlural, isSameWord } from './near-miss';

/** A mapping of a built-in type, at its place in an object. */
export interface TypedMapping {
  readonly mapping: Mapping;
  readonly type: FieldSet;
  /** The mapping that holds it, the field under which it does, and its index or key in that. */
  readonly holder?: { readonly parent: TypedMapping; readonly name: string; readonly index?: number | string };
}

/** What an unknown field was meant to be. */
export type Correction =
  | { readonly kind: 'spelling'; readonly name: string; readonly field: Field }
  /** It belongs in `base`, or else in what that holds under the fields of `path`. */
  | { readonly kind: 'move'; readonly base: TypedMapping; readonly path: readonly string[] };

export interface StrayField {
  readonly owner: TypedMapping;
  readonly pair: Pair;
  readonly correction: Correction;
}

/** The unknown fields that are a near miss of a real one, or belong one level up or down. Any other may just be new. */
export function findStrayFields(table: FieldTable, { apiVersion, kind, root }: Resource): StrayField[] {
  const found: StrayField[] = [];
  const visit = (owner: TypedMapping): void => {
    for (const pair of owner.mapping.pairs) {
      const field = owner.type.fields.get(pair.name);
      const correction = field ? undefined : findCorrection(owner, pair);
      if (correction) found.push({ owner, pair, correction });
      if (!field?.type) continue;
      for (const [position, mapping] of objectsOfField(field, pair.value).entries()) {
        if (mapping.kind !== 'mapping' || mapping.isDeferred) continue;
        const key = field.form === 'map' && pair.value.kind === 'mapping' ? pair.value.pairs[position]?.name : position;
        const index = field.form === 'object' ? undefined : key;
        visit({ mapping, type: field.type, holder: { parent: owner, name: pair.name, index } });
      }
    }
  };
  const type = table.kind(apiVersion, kind);
  if (type) visit({ mapping: root, type });
  return found.filter((stray) => !mayBeNewer(table, stray));
}

/** `spec.template.spec.containers[0]`. */
export function pathOf({ holder }: TypedMapping): string {
  if (!holder) return '';
  const { parent, name, index } = holder;
  const path = [pathOf(parent), name].filter(Boolean).join('.');
  if (index === undefined) return path;
  return typeof index === 'string' ? `${path}.${index}` : `${path}[${index}]`;
}

function findCorrection(owner: TypedMapping, pair: Pair): Correction | undefined {
  // `paths` in an entry of `paths` is a slip for `path`.
  const isLikelier = pair.name === owner.holder?.name ? isNearMiss : isSameWord;
  return findSpelling(owner, pair, isLikelier) ?? findMove(owner, pair) ?? findSpelling(owner, pair, isNearMiss);
}

function findSpelling({ type }: TypedMapping, pair: Pair, isAlike: typeof isNearMiss): Correction | undefined {
  for (const [name, field] of type.fields) {
    if (isAlike(pair.name, name)) return { kind: 'spelling', name, field };
  }
  return undefined;
}

/** The likeliest place first: a neighbour that is written, the holder, a namesake, and last a neighbour that is not. */
function findMove(owner: TypedMapping, { name, value }: Pair): Correction | undefined {
  const takesIt = (type: FieldSet | undefined): boolean => fits(type?.fields.get(name), value);
  const move = (base: TypedMapping, ...path: string[]): Correction => ({ kind: 'move', base, path });
  const below = [...owner.type.fields].filter(([, field]) => field.form !== 'map' && takesIt(field.type));
  const neighbours = owner.mapping.pairs.filter((pair) => below.some(([field]) => field === pair.name));
  const neighbour = neighbours.findLast(({ key }) => key.start < value.start) ?? neighbours[0];
  if (neighbour) return move(owner, neighbour.name);

  const { parent, name: own } = owner.holder ?? {};
  if (parent && takesIt(parent.type)) return move(parent);
  // A pod and its containers each have a `securityContext`, with other fields.
  if (parent && own) {
    const outer = parent.holder?.parent;
    if (outer && takesIt(outer.type.fields.get(own)?.type)) return move(outer, own);
    const inner = [...parent.type.fields].find(
      ([field, { type }]) => pairOf(parent.mapping, field) && takesIt(type?.fields.get(own)?.type),
    );
    if (inner) return move(parent, inner[0], own);
  }
  const [only, another] = below.filter(([, { form }]) => form === 'object');
  return only && !another ? move(owner, only[0]) : undefined;
}

const YOUNG_FOR_VERSIONS = 3;
const TYPES_WITH_COMMON_NAME = 5;

/** The ways in which Kubernetes has added a field that looks like a mistake. */
function mayBeNewer(table: FieldTable, { owner, pair, correction }: StrayField): boolean {
  // A field grows into a list, as `clusterIP` did into `clusterIPs`.
  if (correction.kind === 'spelling') {
    const isList = hasFormOf({ form: 'list' }, pair.value) && pair.name !== owner.holder?.name;
    return isList && correction.field.form !== 'list' && isPlural(pair.name, correction.name);
  }
  const { fields, name } = owner.type;
  // A young type is still being rearranged, as a pod's `resourceClaims` were.
  if ([...fields.values()].every(({ since }) => table.newestMinor - since < YOUNG_FOR_VERSIONS)) return true;
  // A container may come to override a policy of its pod, as with `restartPolicy`.
  if (correction.base !== owner) return name.endsWith('Container') && pair.name.endsWith('Policy');
  // What many types have may also be given to the holder of a list, as `resources` was to a pod.
  const entries = fields.get(correction.path[0] ?? '');
  const isObjectOfEntries = entries?.form === 'list' && entries.type?.fields.get(pair.name)?.form === 'object';
  return isObjectOfEntries && table.countTypesWith(pair.name) >= TYPES_WITH_COMMON_NAME;
}

function fits(field: Field | undefined, value: YamlNode): boolean {
  return field !== undefined && hasFormOf(field, value);
}
