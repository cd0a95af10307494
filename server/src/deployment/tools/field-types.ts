import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import type { Resource } from '../../kube/resource';
import { fieldOf, type YamlNode } from '../../syntax/yaml/tree';

const TYPE_NAMES = { scalar: 'a string', sequence: 'a list', mapping: 'a mapping' };

/** A field of the wrong type reads as absent, so without this its deployment would pass for checked. */
export function findMistypedFields(
  { source }: Resource,
  parent: YamlNode | undefined,
  types: Readonly<Record<string, YamlNode['kind']>>,
): Problem[] {
  return Object.entries(types).flatMap(([path, kind]): Problem | [] => {
    const node = fieldOf(parent, ...path.split('.'));
    if (!node || node.kind === kind || (node.kind === 'scalar' && (node.value ?? '') === '')) return [];
    const reason = `${quoted(path)} was not read, since it is not ${TYPE_NAMES[kind]}. Correct it.`;
    return { at: source.originOf(node), kind: 'out-of-reach', reason };
  });
}
