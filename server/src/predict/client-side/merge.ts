import { groupBy } from '../../kube/data';
import { isSame } from '../entries';
import { entryPath, fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';
import { requireKey, type PatchList, type PatchEntry, type PatchFields, type PatchTree } from './tree';

/** The client joins the two halves of a patch by the same rules by which the server then applies it. */
type Stage = 'join' | 'apply';

/** Lays `patch` over `base`. Both are used up. */
export function merge(stage: Stage, base: PatchTree | undefined, patch: PatchTree, path?: ObjectPath): PatchTree {
  if (patch.kind === 'fields' && base?.kind === 'fields') return mergeFields(stage, base, patch, path);
  if (patch.kind !== 'entries') return patch;
  return mergeEntries(stage, base?.kind === 'entries' ? base : { ...patch, entries: [] }, patch, path);
}

function mergeFields(stage: Stage, base: PatchFields, patch: PatchFields, path: ObjectPath): PatchFields {
  const { retained } = patch;
  if (retained) {
    const isStray = ([name, tree]: [string, PatchTree]): boolean =>
      !retained.has(name) && !(tree.kind === 'value' && tree.value === null);
    const isAtOdds =
      stage === 'apply'
        ? [...patch.fields].some(isStray)
        : base.retained && !isSame([...base.retained].sort(), [...retained].sort());
    if (isAtOdds) {
      const key = typeof path?.step === 'object' ? path.step.name : undefined;
      throw new Refused(
        { cause: 'patch', path: path?.parent, key },
        `has two entries for ${key}, which a patch mixes up`,
      );
    }
    if (stage === 'join') base.retained = retained;
    else for (const name of base.fields.keys()) if (!retained.has(name)) base.fields.delete(name);
  }
  for (const [name, tree] of patch.fields) {
    base.fields.set(name, merge(stage, base.fields.get(name), tree, fieldPath(path, name)));
  }
  return base;
}

function mergeEntries(stage: Stage, base: PatchList, patch: PatchList, path: ObjectPath): PatchList {
  const { order, dropped } = patch;
  if (order) checkOrder(patch.entries, order, path);
  let formerKeys = keysIn(base.entries);
  if (base.entries.length === 0) {
    // With nothing to merge into, the entries are taken as they come, repeats and all.
    base.entries = patch.entries.filter((entry) => !entry.isDeletion || stage === 'join');
  } else if (patch.entries.length > 0) {
    const deleted = new Set(keysIn(patch.entries.filter((entry) => entry.isDeletion)));
    const survivors = base.entries.filter((entry) => !deleted.has(entry.key));
    const edits = patch.entries.filter((entry) => !entry.isDeletion);
    const merged = mergeByKey(stage, { ...base, entries: survivors }, edits, path);
    // A new entry counts as standing where a deleted one made room for it.
    if (deleted.size > 0) formerKeys = keysIn(merged).slice(0, formerKeys.length);
    base.entries = arrange(merged, keysIn(edits), keysIn(survivors));
  }
  if (order) base.entries = arrange(base.entries, order, formerKeys);
  if (stage === 'join') base.order ??= order;
  else if (dropped) base.entries = base.entries.filter((entry) => !dropped.has(entry.key ?? ''));
  return base;
}

/** Each edit lands on the first entry with its key, even where that entry is a deletion or another edit. */
function mergeByKey(
  stage: Stage,
  { entries, keys }: PatchList,
  edits: readonly PatchEntry[],
  path: ObjectPath,
): PatchEntry[] {
  const groups = groupBy(entries, (entry) => requireKey(entry.key, keys, path));
  const firsts = new Map([...groups].map(([key, group]) => [key, group[0]]));
  // A set loses its own repeats as soon as anything is added to it.
  const merged = keys.patchKey === undefined ? [...firsts.values()] : [...entries];
  for (const edit of edits) {
    const key = requireKey(edit.key, keys, path);
    const target = firsts.get(key);
    if (target) {
      target.tree = merge(stage, target.tree, edit.tree, entryPath(path, 0, key));
    } else {
      firsts.set(key, edit);
      merged.push(edit);
    }
  }
  return merged;
}

/** The edits of one key stand together in a patch. They must still follow the manifest, where they may stand apart. */
function checkOrder(entries: readonly PatchEntry[], order: readonly string[], path: ObjectPath): void {
  const edits = entries.filter((entry) => !entry.isDeletion);
  let matched = 0;
  for (const key of order) if (edits[matched]?.key === key) matched++;
  if (matched >= edits.length) return;
  const key = edits.slice(0, matched + 1).findLast((edit, index) => edits[index - 1]?.key === edit.key)?.key;
  const message = `has entries for ${key} that stand apart, and a patch cannot put them in that order`;
  throw new Refused({ cause: 'patch', path, key }, message);
}

type Keys = readonly (string | undefined)[];

/**
 * Sorts the entries that `order` names by it, and weaves the others in: one of those goes ahead of a named entry only
 * if it did so before. A key has just one rank, so entries that share it end up side by side.
 */
function arrange(entries: readonly PatchEntry[], order: Keys, formerKeys: Keys): PatchEntry[] {
  const ranks = ranksOf(order);
  const formerRanks = ranksOf(formerKeys);
  const named = sortByRank(
    entries.filter((entry) => ranks.has(entry.key)),
    ranks,
  );
  const others = sortByRank(
    entries.filter((entry) => !ranks.has(entry.key)),
    formerRanks,
  );
  const woven: PatchEntry[] = [];
  let next = 0;
  for (const entry of named) {
    const rank = formerRanks.get(entry.key) ?? -1;
    while (next < others.length && (formerRanks.get(others[next]!.key) ?? Infinity) < rank) woven.push(others[next++]!);
    woven.push(entry);
  }
  return woven.concat(others.slice(next));
}

function sortByRank(entries: PatchEntry[], ranks: ReadonlyMap<string | undefined, number>): PatchEntry[] {
  const rankOf = (entry: PatchEntry): number =>
    (entry.isDeletion ? undefined : ranks.get(entry.key)) ?? Number.MAX_SAFE_INTEGER;
  return entries.sort((one, other) => rankOf(one) - rankOf(other));
}

function ranksOf(keys: Keys): Map<string | undefined, number> {
  return new Map(keys.map((key, index) => [key, index] as const).reverse());
}

function keysIn(entries: readonly PatchEntry[]): Keys {
  return entries.map((entry) => entry.key);
}
