import { keyedList, type KeyedList } from '../../kube/lists';
import { builtInShape } from '../../kube/schema/table';
import { pairOf, type Mapping, type Pair, type YamlNode } from '../../syntax/yaml/tree';
import { belongsToOtherTool } from './recognize';

const ENV_FIELDS = new Set(['name', 'value', 'valueFrom']);

/** A quick test that spares parsing most files. */
export function mayHoldLooseLists(text: string): boolean {
  return /(envs?|envvars)["']?\s*:|containerPort/i.test(text);
}

export function isOtherToolsFile(file: string, root: YamlNode): boolean {
  return (
    root.kind !== 'mapping' ||
    belongsToOtherTool(
      file,
      root.pairs.map(({ name }) => name),
    )
  );
}

/**
 * The lists of a values file whose entries can only be env vars or container ports. With no chart there is no schema,
 * so this is the one place where a list is known by its name and shape.
 */
export function looseListsOf(root: YamlNode): KeyedList[] {
  const lists: KeyedList[] = [];
  const visit = (node: YamlNode, path: string): void => {
    if (node.kind === 'sequence') node.items.forEach((item, index) => visit(item, `${path}[${index}]`));
    if (node.kind !== 'mapping') return;
    for (const field of node.pairs) {
      if (field.value.kind === 'scalar') continue;
      const fieldPath = path ? `${path}.${field.name}` : field.name;
      const list = looseList(node, field, fieldPath);
      if (list) lists.push(list);
      else visit(field.value, fieldPath);
    }
  };
  visit(root, '');
  return lists;
}

function looseList(owner: Mapping, field: Pair, path: string): KeyedList | undefined {
  const items = field.value.kind === 'sequence' ? field.value.items : [];
  const isEnvVar = (item: YamlNode): boolean =>
    item.kind === 'mapping' && item.pairs.every(({ name }) => ENV_FIELDS.has(name));
  const isEnv = /(envs?|envvars)$/i.test(field.name) && items.every(isEnvVar);
  if (items.length === 0 || !(isEnv || items.every((item) => pairOf(item, 'containerPort')))) return undefined;
  const shape = builtInShape('Container').fields?.get(isEnv ? 'env' : 'ports');
  return shape && keyedList({ path, field, owner, ownerType: undefined, pod: undefined }, shape);
}
