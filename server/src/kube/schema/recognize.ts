import { fieldOf, itemsAt, stringAt, type Pair, type YamlNode } from '../../syntax/yaml/tree';
import type { Shape } from '../shape';
import { builtInShape } from './built-in';
import { embed } from './embedded';
import { hasFormOf, objectsOfField, type FieldSet } from './fields';
import { loadFieldTable } from './tables';

/** A chart's values are checked with the chart, a policy's pattern only matches pods, and no deploy writes `status`. */
const NOT_PASSED_ON = /^(values(Object|Inline)?|(any)?[pP]attern|status)$/;

const UNKNOWN: Shape = {};

interface PodList {
  /** The list's place in a pod. */
  readonly holder: 'PodSpec' | 'Container';
  readonly field: string;
  readonly entryType: string;
  /** How the list's name must end, where other things have the same shape, as headers have that of variables. */
  readonly name?: RegExp;
  /** What each entry has beside its `name`. */
  readonly needs?: string;
}

const POD_LISTS: readonly PodList[] = [
  { holder: 'PodSpec', field: 'containers', entryType: 'Container', name: /(containers|sidecars)$/i },
  { holder: 'PodSpec', field: 'volumes', entryType: 'Volume', name: /volumes$/i },
  { holder: 'Container', field: 'env', entryType: 'EnvVar', name: /(envs?|envvars|environment(variables)?)$/i },
  { holder: 'Container', field: 'volumeMounts', entryType: 'VolumeMount', needs: 'mountPath' },
];

/**
 * The shape of a field of a custom resource: `declared`, with a pod's types and keys where the whole value has the
 * shape of a pod spec, a container or one of their lists. Undefined where there is nothing to look for.
 */
export function recognizeField({ name, value }: Pair, declared: Shape | undefined): Shape | undefined {
  if (value.kind === 'scalar' || declared?.type || declared?.items?.type) return declared;
  if (NOT_PASSED_ON.test(name)) return declared;
  const builtIn = value.kind === 'mapping' ? recognizeMapping(value) : recognizeList(name, value.items);
  if (builtIn) return embed(declared, builtIn, 'shape');
  return value.kind === 'sequence' && !declared?.items ? { ...declared, items: UNKNOWN } : (declared ?? UNKNOWN);
}

function recognizeMapping(node: YamlNode): Shape | undefined {
  if (itemsAt(node, 'containers').length > 0 && isOfType(node, 'PodSpec')) return builtInShape('PodSpec');
  return isContainer(node) ? builtInShape('Container') : undefined;
}

function recognizeList(name: string, items: readonly YamlNode[]): Shape | undefined {
  if (items.length === 0) return undefined;
  const list = POD_LISTS.find(
    ({ name: ending, needs = 'name', entryType }) =>
      ending?.test(name) !== false &&
      items.every((item) => stringAt(item, 'name') && fieldOf(item, needs) && isOfType(item, entryType)),
  );
  if (list) return builtInShape(list.holder).fields?.get(list.field);
  return items.every(isContainer) ? { items: builtInShape('Container') } : undefined;
}

function isContainer(node: YamlNode): boolean {
  return stringAt(node, 'image') !== undefined && isOfType(node, 'Container');
}

function isOfType(node: YamlNode, name: string): boolean {
  const type = loadFieldTable().type(name);
  return type !== undefined && hasOnlyFieldsOf(type, node);
}

/** At every depth, and each as a scalar, a list or a mapping like the real one. */
function hasOnlyFieldsOf(type: FieldSet, node: YamlNode): boolean {
  if (node.kind !== 'mapping') return node.kind === 'scalar' && node.value === null;
  return node.pairs.every(({ name, value }) => {
    const field = type.fields.get(name);
    if (!field || !hasFormOf(field, value)) return false;
    const inner = field.type;
    return !inner || objectsOfField(field, value).every((each) => hasOnlyFieldsOf(inner, each));
  });
}
