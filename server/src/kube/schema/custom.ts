import type { Data } from '../data';
import type { Shape } from '../shape';
import { builtInShape } from './built-in';
import { outlinesOfCrd } from './outline';
import { shapeOf } from './shapes';

/** The shape of a custom resource. */
export function customKind(version: string, crd: Data | undefined): Shape {
  const outline = crd === undefined ? undefined : outlinesOfCrd(crd).get(version);
  const shape = shapeOf(outline ?? {}, { resolve: customMetadata, repeatRefusedBy: () => 'all' });
  return { ...shape, fields: new Map(shape.fields).set('metadata', customMetadata()) };
}

/** The usual `metadata`, except that a JSON merge patch replaces its lists whole. */
function customMetadata(): Shape {
  const metadata = builtInShape('ObjectMeta');
  const fields = [...(metadata.fields ?? [])].map(([name, field]): [string, Shape] => [
    name,
    { ...field, keys: field.keys && { ...field.keys, patchKey: undefined, patchMerges: undefined } },
  ]);
  return { ...metadata, fields: new Map(fields) };
}
