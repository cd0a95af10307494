import type { Data } from '../data';
import { groupOf } from '../resource';
import type { Shape } from '../shape';
import { builtInShape } from './built-in';
import table from './custom.json';
import { withEmbeddedPod } from './embedded';
import { outlinesOfCrd, type Outline } from './outline';
import { shapeOf } from './shapes';
import { findInCatalog } from './tables';

const SHIPPED = new Map(Object.entries(table.kinds as Record<string, Outline>));

/** The shape of a custom resource, from its CRD where that declares the version, else from the shipped tables. */
export function customKind(apiVersion: string, kind: string, crd: Data | undefined): Shape {
  const group = groupOf(apiVersion);
  const local = crd === undefined ? undefined : outlinesOfCrd(crd).get(apiVersion.slice(group.length + 1));
  const own = local ?? SHIPPED.get(`${apiVersion} ${kind}`);
  const outline = own ?? findInCatalog(apiVersion, kind) ?? {};
  const knownBy = own ? undefined : 'catalog';
  const shape = withEmbeddedPod(
    shapeOf(outline, { resolve: customMetadata, repeatPolicy: () => ({ repeatRefusedBy: 'all', knownBy }) }),
    group,
    kind,
    local ? 'local' : 'shipped',
  );
  return { ...shape, fields: new Map(shape.fields).set('metadata', customMetadata()) };
}

/** The usual `metadata`, in which a repeat is treated as ever, except that a JSON merge patch replaces its lists whole. */
function customMetadata(): Shape {
  const metadata = builtInShape('ObjectMeta');
  const fields = [...(metadata.fields ?? [])].map(([name, field]): [string, Shape] => [
    name,
    { ...field, keys: field.keys && { ...field.keys, patchKey: undefined, patchMerges: undefined } },
  ]);
  return { ...metadata, fields: new Map(fields) };
}
