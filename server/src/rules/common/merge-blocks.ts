import { isSameData } from '../../syntax/yaml/compare';
import type { Intent } from '../../syntax/yaml/intent';
import { fieldOf, scalarAt, type Mapping, type Pair, type Sequence, type YamlNode } from '../../syntax/yaml/tree';
import { groupBy } from '../../base/group';
import { excludeEachOther } from './exclusive-fields';

export interface BlockMerge {
  /** Carry over what the surviving block lacks. They do not remove the other block. */
  readonly intents: Intent[];
  /** True where the blocks give different values for one field, so that one of those is lost. */
  hasConflict: boolean;
}

/** The first of these that an entry has tells it from its neighbours. */
const ENTRY_KEYS = ['mountPath', 'devicePath', 'containerPort', 'port', 'name', 'ip'];

/** Compares two values of the field `name` at every depth. `at` is the end of a list at which `from`'s entries belong. */
export function planMerge(name: string, into: YamlNode, from: YamlNode, at: 'front' | 'back' = 'front'): BlockMerge {
  const merge: BlockMerge = { intents: [], hasConflict: false };
  mergeNodes(merge, name, into, from, at);
  return merge;
}

/** True where deleting `other` deletes no entry and no value, since `holder` has them too. */
export function holdsAllOf(name: string, holder: YamlNode, other: YamlNode): boolean {
  const { intents, hasConflict } = planMerge(name, holder, other);
  return intents.length === 0 && !hasConflict;
}

export function isEmptyValue(node: YamlNode): boolean {
  if (node.kind === 'scalar') return node.value === null;
  return (node.kind === 'mapping' ? node.written : node.items).length === 0;
}

function mergeNodes(merge: BlockMerge, name: string, into: YamlNode, from: YamlNode, at: 'front' | 'back'): void {
  if (isEmptyValue(from)) return;
  if (into.kind === 'mapping' && from.kind === 'mapping') mergeMappings(merge, name, into, from, at);
  else if (into.kind === 'sequence' && from.kind === 'sequence') mergeLists(merge, name, into, from, at);
  else merge.hasConflict ||= !isSameData(into, from);
}

function mergeMappings(merge: BlockMerge, name: string, into: Mapping, from: Mapping, at: 'front' | 'back'): void {
  const kept = new Map(into.pairs.map((pair) => [pair.name, pair]));
  // A key that is itself overridden inside `from` is information too.
  const given = [...new Set([...from.written.filter(({ isMerge }) => !isMerge), ...from.pairs])];
  const lacking: Pair[] = [];
  const emptied = new Set<Pair>();
  for (const pair of given) {
    const own = kept.get(pair.name);
    const isFilledIn = own && isEmptyValue(own.value) && pair.value.kind !== 'scalar' && !isEmptyValue(pair.value);
    if (isFilledIn) emptied.add(own);
    if (!own || isFilledIn) lacking.push(pair);
    else mergeNodes(merge, pair.name, own.value, pair.value, at);
  }
  if (lacking.length === 0) return;
  const fields = [...kept.keys(), ...lacking.map((pair) => pair.name)];
  if (name === 'valueFrom' || (kept.has('name') && excludeEachOther(name, fields))) {
    merge.hasConflict = true;
    return;
  }
  for (const pair of emptied) merge.intents.push({ do: 'remove-pair', mapping: into, pair });
  merge.intents.push({ do: 'copy-pairs', from, pairs: lacking, mapping: into });
}

function mergeLists(merge: BlockMerge, name: string, into: Sequence, from: Sequence, at: 'front' | 'back'): void {
  // In a command line, a word means something only beside its neighbours.
  if (/args$|^command$/i.test(name)) {
    const isWithin = into.items.some((_, start) =>
      from.items.every((word, index) => isSameData(word, into.items[start + index])),
    );
    if (!isWithin) merge.intents.push({ do: 'copy-items', from, to: into, at });
    return;
  }
  const kept = groupBy(into.items, identifyEntry);
  const lacking = { front: [] as YamlNode[], back: [] as YamlNode[] };
  let end = at;
  for (const item of from.items) {
    const identity = identifyEntry(item);
    const candidates = kept.get(identity) ?? [];
    // With no key to go by, an entry that differs at all is another entry.
    const own = candidates.findLast((each) => isSameData(each, item)) ?? (identity ? candidates.at(-1) : undefined);
    if (own) mergeNodes(merge, name, own, item, at);
    else lacking[end].push(item);
    // What follows a shared entry stays below it, since `$(NAME)` reads only variables above.
    if (own) end = 'back';
  }
  for (const side of ['front', 'back'] as const) {
    if (lacking[side].length > 0)
      merge.intents.push({ do: 'copy-items', from, items: lacking[side], to: into, at: side });
  }
}

function identifyEntry(item: YamlNode): string | undefined {
  if (item.kind === 'scalar') return JSON.stringify(item.value);
  const key = ENTRY_KEYS.find((field) => fieldOf(item, field)?.kind === 'scalar');
  if (key === undefined) return undefined;
  // Subjects of two kinds, and references into two namespaces, may share a name.
  const qualifiers = [scalarAt(item, 'protocol') ?? 'TCP', scalarAt(item, 'kind'), scalarAt(item, 'namespace')];
  return JSON.stringify([key, scalarAt(item, key), ...qualifiers]);
}
