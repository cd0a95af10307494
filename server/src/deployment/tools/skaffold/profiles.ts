import {
  fieldOf,
  itemsAt,
  pairOf,
  pairsAt,
  stringAt,
  type Mapping,
  type Pair,
  type YamlNode,
} from '../../../syntax/yaml/tree';

/** The parts of a config that say what is deployed. */
const SECTIONS = ['manifests', 'deploy'];

export type ProfileResult = { readonly root: Mapping } | { readonly failedPatch: YamlNode };

/**
 * A config under some of its profiles. Each replaces the fields that it has, and then its patches run. The result is
 * made of the config's own nodes, so each value is still traced to where it is written.
 */
export function applyProfiles(config: Mapping, profiles: readonly YamlNode[]): ProfileResult {
  let root = config;
  for (const profile of profiles) {
    for (const section of SECTIONS.flatMap((name) => pairOf(profile, name) ?? [])) {
      const stated = pairsAt(section.value).filter(({ value }) => !isUnset(value));
      const old = fieldOf(root, section.name);
      root = withPair(root, { ...section, value: stated.reduce(withPair, old ?? section.value) });
    }
    for (const patch of itemsAt(profile, 'patches')) {
      const patched = applyPatch(root, patch);
      if (patched?.kind !== 'mapping') return { failedPatch: patch };
      root = patched;
    }
  }
  return { root };
}

function isUnset(node: YamlNode): boolean {
  return node.kind === 'scalar' ? node.value === null : node.kind === 'sequence' && node.items.length === 0;
}

/** A JSON patch, whose `op` is `replace` by default. Undefined where it does not apply. */
function applyPatch(root: YamlNode, patch: YamlNode): YamlNode | undefined {
  const stepsOf = (field: string): string[] =>
    (stringAt(patch, field) ?? '')
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const [op, path, from] = [stringAt(patch, 'op') ?? 'replace', stepsOf('path'), stepsOf('from')];
  if (op === 'test' || !SECTIONS.includes(path[0] ?? '')) return root;
  const at = fieldOf(patch, 'path') ?? patch;
  if (op === 'remove') return edit(root, path, { op, at });
  const isTaken = op === 'move' || op === 'copy';
  const value = isTaken ? from.reduce<YamlNode | undefined>(childOf, root) : fieldOf(patch, 'value');
  const rest = op === 'move' ? edit(root, from, { op: 'remove', at }) : root;
  return value && rest && edit(rest, path, { op: op === 'replace' ? op : 'add', at, value });
}

interface Edit {
  readonly op: 'add' | 'replace' | 'remove';
  /** It stands for a key that is written nowhere else. */
  readonly at: YamlNode;
  readonly value?: YamlNode;
}

function edit(node: YamlNode, [step = '', ...rest]: readonly string[], change: Edit): YamlNode | undefined {
  const child = childOf(node, step);
  if (rest.length > 0) {
    const value = child && edit(child, rest, change);
    return value && edit(node, [step], { ...change, op: 'replace', value });
  }
  const { op, at, value } = change;
  if (node.kind === 'scalar' || (op !== 'add' && !child)) return undefined;
  if (node.kind === 'mapping') {
    const key = pairOf(node, step)?.key ?? {
      kind: 'scalar',
      value: step,
      style: 'plain',
      start: at.start,
      end: at.end,
    };
    return value ? withPair(node, { name: step, key, value, isMerge: false }) : withoutPair(node, step);
  }
  const index = step === '-' ? node.items.length : Number(step);
  if (!Number.isInteger(index) || index < 0 || index > node.items.length) return undefined;
  const items = node.items.toSpliced(index, op === 'add' ? 0 : 1, ...(value ? [value] : []));
  return { ...node, aliasOf: undefined, items };
}

function childOf(node: YamlNode | undefined, step: string): YamlNode | undefined {
  return node?.kind === 'sequence' ? node.items[Number(step)] : fieldOf(node, step);
}

function withPair(node: YamlNode, pair: Pair): Mapping {
  return withPairs(node, [...pairsAt(withoutPair(node, pair.name)), pair]);
}

function withoutPair(node: YamlNode, name: string): Mapping {
  return withPairs(
    node,
    pairsAt(node).filter((pair) => pair.name !== name),
  );
}

function withPairs({ start, end }: YamlNode, pairs: readonly Pair[]): Mapping {
  return { kind: 'mapping', start, end, isFlow: false, written: pairs, pairs };
}
