import { groupBy, isMap, mapAt, newMap, textAt, type Data, type DataMap } from '../../kube/data';
import type { Shape } from '../../kube/shape';
import { fieldShape, fingerprint, identityOf, keysOf, keyTextOf } from '../entries';
import { entryPath, fieldPath, type ObjectPath } from '../path';

/** The steps to a field or an entry, spelled as in `managedFields`, each led by a NUL. */
export type FieldId = string;
export type FieldSet = ReadonlySet<FieldId>;

export interface Field {
  /** What is compared to see whether the field changed. Undefined where only the parts inside it are. */
  readonly content: string | undefined;
  /** The innermost keyed list around the field, else the field itself. */
  readonly path: ObjectPath;
  readonly key?: string;
  readonly name?: string;
}

/** Everything in an object that can have an owner. Entries that share their keys can be owned only together, whole. */
export function collectFields(object: DataMap, root: Shape): Map<FieldId, Field> {
  const fields = new Map<FieldId, Field>();
  const add = (
    data: Data,
    shape: Shape | undefined,
    id: FieldId,
    path: ObjectPath,
    around?: Omit<Field, 'content'>,
  ): void => {
    if (isVacant(data, shape)) return;
    const keys = keysOf(shape);
    fields.set(id, { path, ...around, content: isWhole(data, shape) ? fingerprint(data) : undefined });
    if (keys && Array.isArray(data)) {
      for (const [identity, twins] of groupBy(data, (entry) => identityOf(entry, keys))) {
        const [entry = null] = twins;
        const place = { path, key: keyTextOf(entry, keys) };
        if (twins.length > 1) fields.set(stepInto(id, identity), { ...place, content: fingerprint(twins) });
        else add(entry, shape?.items, stepInto(id, identity), entryPath(path, 0, textAt(entry, 'name')), place);
      }
    } else if (isMap(data) && !isWhole(data, shape)) {
      for (const [name, value] of Object.entries(data)) {
        const place = around && { ...around, name: around.name ?? name };
        add(value, fieldShape(shape, name), stepInto(id, `f:${name}`), fieldPath(path, name), place);
      }
    }
  };
  add(object, root, '', undefined);
  return fields;
}

/** The set that a `fieldsV1` tree spells, with the fields that lead to its members. */
export function parseFieldSet(tree: DataMap): FieldSet {
  const set = new Set<FieldId>();
  const add = (node: DataMap, id: FieldId): void => {
    for (const [step, child] of Object.entries(node)) {
      if (step === '.' || !isMap(child)) continue;
      // To own a field of an entry is not to own the entry.
      if (step.startsWith('f:') || '.' in child || Object.keys(child).length === 0)
        set.add(stepInto(id, respellStep(step)));
      add(child, stepInto(id, respellStep(step)));
    }
  };
  add(tree, '');
  return set;
}

/** A copy without the fields and entries that `keeps` turns down. A list that this empties becomes null, and a mapping `emptied`. */
export function filterFields(
  object: DataMap,
  root: Shape,
  keeps: (id: FieldId) => boolean,
  emptied: DataMap | null = null,
): DataMap {
  const filter = (data: Data, shape: Shape | undefined, id: FieldId): Data => {
    const keys = keysOf(shape);
    if (keys && Array.isArray(data)) {
      const entries = data.flatMap((entry) => {
        const entryId = stepInto(id, identityOf(entry, keys));
        return keeps(entryId) ? [filter(entry, shape?.items, entryId) ?? entry] : [];
      });
      return entries.length > 0 || data.length === 0 ? entries : null;
    }
    if (!isMap(data) || isWhole(data, shape) || Object.keys(data).length === 0) return data;
    const kept = newMap();
    for (const [name, value] of Object.entries(data)) {
      const fieldId = stepInto(id, `f:${name}`);
      const inner = fieldShape(shape, name);
      if (keeps(fieldId) || isVacant(value, inner)) kept[name] = filter(value, inner, fieldId);
    }
    return Object.keys(kept).length > 0 ? kept : emptied;
  };
  return mapAt(filter(object, root, ''));
}

/** Nobody owns an empty keyed list, or a mapping that holds nothing else. A null or an empty mapping does get an owner. */
function isVacant(data: Data, shape: Shape | undefined): boolean {
  if (!shape || isWhole(data, shape)) return false;
  if (Array.isArray(data)) return data.length === 0;
  const fields = Object.entries(mapAt(data));
  return fields.length > 0 && fields.every(([name, value]) => isVacant(value, fieldShape(shape, name)));
}

/** Whether server-side apply treats a value as one piece. A null in place of a list or mapping changes nothing. */
function isWhole(data: Data, shape: Shape | undefined): boolean {
  if (Array.isArray(data)) return !keysOf(shape);
  if (data === null) return !keysOf(shape) && (!shape?.fields || shape.isAtomic === true);
  return !isMap(data) || shape?.isAtomic === true;
}

function stepInto(id: FieldId, step: string): FieldId {
  return `${id}\0${step}`;
}

/** The server escapes some characters in keys that JavaScript does not. */
function respellStep(step: string): string {
  if (!step.includes('\\') || step.startsWith('f:')) return step;
  try {
    return step.slice(0, 2) + fingerprint(JSON.parse(step.slice(2)) as Data);
  } catch {
    return step;
  }
}
