import { dataAt, isMap, type DataMap } from '../../kube/data';
import type { KindSchema, Shape } from '../../kube/shape';
import { fieldShape, keysOf, visit } from '../entries';
import { fieldPath } from '../path';
import { Refused } from '../refused';

/**
 * Every other write drops the nulls of a custom resource, but server-side apply validates them. That matters here for
 * a list, and the fields around a keyed one.
 */
export function refuseNulls(object: DataMap, { shape: root, isCustom }: KindSchema): void {
  if (!isCustom) return;
  visit(object, root, (data, shape, path) => {
    if (shape.type === 'ObjectMeta') return false;
    for (const [name, value] of isMap(data) ? Object.entries(data) : []) {
      const hasDefault = dataAt(shape.defaults, name) !== undefined;
      const field = fieldShape(shape, name);
      if (value !== null || hasDefault || field?.isNullable || !(field?.isAtomic || holdsKeyedList(field))) continue;
      const message = 'would be null, which server-side apply refuses in a custom resource';
      throw new Refused({ cause: 'invalid', path: fieldPath(path, name) }, message);
    }
    return true;
  });
}

function holdsKeyedList(shape: Shape | undefined): boolean {
  if (!shape || shape.type === 'ObjectMeta') return false;
  const parts = [...(shape.fields?.values() ?? []), shape.values, shape.items];
  return keysOf(shape) !== undefined || parts.some(holdsKeyedList);
}
