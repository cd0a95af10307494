import type { Shape } from '../shape';
import table from './built-in.json';
import { OBJECT_META, type Outline } from './outline';
import { repeatPolicyOf } from './repeats';
import { shapeOf, type Dialect } from './shapes';

const KINDS = new Map<string, string>(Object.entries(table.kinds));
const TYPES = new Map(Object.entries(table.types as Record<string, Outline>));

/** API versions that are no longer served, and the served ones whose kinds hold the same keyed lists in the same places. */
const SUCCESSORS = new Map([
  ['extensions/v1beta1', 'apps/v1'],
  ['apps/v1beta1', 'apps/v1'],
  ['apps/v1beta2', 'apps/v1'],
  ['batch/v1beta1', 'batch/v1'],
  ['batch/v2alpha1', 'batch/v1'],
  ['admissionregistration.k8s.io/v1alpha1', 'admissionregistration.k8s.io/v1'],
  ['admissionregistration.k8s.io/v1beta1', 'admissionregistration.k8s.io/v1'],
  ['discovery.k8s.io/v1beta1', 'discovery.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'flowcontrol.apiserver.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'storage.k8s.io/v1'],
]);

const shapes = new Map<string, Shape>();
let groups: ReadonlySet<string> | undefined;

/** The shape of a built-in kind; undefined for any other. A retired kind of a built-in group has only `metadata`. */
export function builtInKind(group: string, apiVersion: string, kind: string): Shape | undefined {
  const type = KINDS.get(`${apiVersion} ${kind}`) ?? KINDS.get(`${SUCCESSORS.get(apiVersion)} ${kind}`);
  if (type) return shapeOfType(type);
  return isBuiltInGroup(group) ? { fields: new Map([['metadata', shapeOfType(OBJECT_META)]]) } : undefined;
}

export function isBuiltInGroup(group: string): boolean {
  return (groups ??= new Set([...table.groups, 'extensions'])).has(group);
}

/** The shape of a built-in type by its short name, such as `PodSpec`. */
export function builtInShape(type: string): Shape {
  const fullName = [...TYPES.keys()].find((name) => shortName(name) === type);
  if (!fullName) throw new Error(`The schema table has no type ${type}.`);
  return shapeOfType(fullName);
}

function shapeOfType(fullName: string): Shape {
  let shape = shapes.get(fullName);
  if (!shape) {
    const type = shortName(fullName);
    const dialect: Dialect = { resolve: shapeOfType, repeatPolicy: (field) => repeatPolicyOf(`${type}.${field}`) };
    // It is registered before it is filled, since a type may contain itself.
    shapes.set(fullName, (shape = { type }));
    Object.assign(shape, shapeOf(TYPES.get(fullName) ?? {}, dialect));
  }
  return shape;
}

function shortName(fullName: string): string {
  return fullName.slice(fullName.lastIndexOf('.') + 1);
}
