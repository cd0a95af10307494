import { repeatsBy } from '../../kube/lists';
import type { Divergence } from '../../kube/overlay';
import { isSameData } from '../../syntax/yaml/compare';
import { fieldOf, scalarAt, stringAt, type Mapping, type YamlNode } from '../../syntax/yaml/tree';
import { directiveOf, groupOfEntry, type Layered, type WrittenLayer } from './layers';
import { isMergePatch, isPortList, keyOf, keyPlace, variablesIn, type MergedList } from './merged-list';

/** Entries that went into a build and did not come out, though nothing asked for that. */
export function* lostEntries(list: MergedList): Generator<Divergence> {
  // What a JSON patch removed or rekeyed is not in the inputs, so an absence proves nothing.
  const isEdited = list.layers.some(
    ({ path, operation }) => (path.length === 1 && operation !== 'add') || path[1] === list.keyField,
  );
  if (isEdited || list.patches.length === 0) return;
  for (const entries of repeatsBy(list.written, (entry) => keyOf(list, entry))) {
    const key = keyOf(list, entries[0]!)!;
    const outputs = list.items.filter((item) => keyOf(list, item) === key);
    if (!entries.some(isDelete)) yield* collapsed(list, key, entries, outputs);
    else if (outputs.length === 0) yield* deletedAndAdded(list, key, entries);
    for (const output of outputs) yield* ignored(list, key, entries, output);
  }
}

const isDelete = ({ node }: WrittenLayer): boolean => directiveOf(node) === 'delete';
const protocolOf = ({ node }: { readonly node: YamlNode }): string | undefined => stringAt(node, 'protocol');
const isSameProtocol = (a: WrittenLayer, b: WrittenLayer): boolean =>
  (protocolOf(a) ?? 'TCP') === (protocolOf(b) ?? 'TCP');

function* collapsed(list: MergedList, key: string, entries: WrittenLayer[], outputs: Layered[]): Generator<Divergence> {
  const isKept = (entry: WrittenLayer): boolean => outputs.some(({ layers }) => layers.includes(entry));
  const reported = new Set<WrittenLayer>();
  for (const lost of entries.filter((entry) => !isKept(entry))) {
    const rivals = entries.filter((entry) => isKept(entry) && groupOfEntry(entry) === groupOfEntry(lost));
    const kept = rivals.find((rival) => isSameProtocol(rival, lost)) ?? rivals[0];
    if (!kept) continue;
    const [earlier, later] = entries.indexOf(lost) < entries.indexOf(kept) ? [lost, kept] : [kept, lost];
    const patch = list.patches.find(({ order }) => order >= later.order);
    const isIdentical = isSameData(lost.node, kept.node);
    // A patch is never checked by itself, so only here can its repeat be found.
    if (!patch || reported.has(later) || (isIdentical && !isMergePatch(later))) continue;
    if (isOverride(list, key, earlier, later)) continue;
    reported.add(later);
    const [at, other] = [keyPlace(list, later), keyPlace(list, earlier)];
    const bare = isSameProtocol(lost, kept) ? undefined : [later, earlier].find((entry) => !protocolOf(entry));
    yield {
      kind: 'collapsed',
      list: list.path,
      key,
      at,
      other,
      kept: kept === later ? at : other,
      patch: isMergePatch(later) ? undefined : patch.input.listedAt,
      withoutProtocol: bare && (list.standIn(bare, bare.node) as Mapping),
      isIdentical,
    };
  }
}

/** A JSON patch that appends a variable again means its value to win, and it does. */
function isOverride(list: MergedList, key: string, earlier: WrittenLayer, later: WrittenLayer): boolean {
  const extendsItself = variablesIn(later.node).includes(key);
  return list.entryType === 'EnvVar' && earlier.input !== later.input && !extendsItself;
}

/** One patch deletes a key and then gives it anew. */
function* deletedAndAdded(list: MergedList, key: string, entries: WrittenLayer[]): Generator<Divergence> {
  const [deleted, added] = entries.slice(-2) as [WrittenLayer, WrittenLayer];
  if (deleted.input !== added.input || !isDelete(deleted) || isDelete(added)) return;
  yield {
    kind: 'ignored',
    cause: 'delete',
    list: list.path,
    key,
    at: keyPlace(list, added),
    other: keyPlace(list, deleted),
  };
}

function* ignored(list: MergedList, key: string, entries: WrittenLayer[], output: Layered): Generator<Divergence> {
  const patch = entries.find((entry) => entry === output.layers.at(-1) && isMergePatch(entry));
  if (!patch) return;
  const earlier = entries.filter(({ order }) => order < patch.order);
  const other = earlier.findLast((entry) => output.layers.includes(entry));
  const cause = other && causeOfIgnoring(list, patch, earlier);
  if (!cause) return;
  const hasNoEffect = isDelete(patch)
    ? isSameProtocol(patch, other) && cause !== 'repeated-in-base'
    : isWithoutEffect(
        patch.node,
        output.node,
        earlier.map(({ node }) => node),
      );
  if (!hasNoEffect) return;
  yield { kind: 'ignored', cause, list: list.path, key, at: keyPlace(list, patch), other: keyPlace(list, other) };
}

type Cause = Extract<Divergence, { kind: 'ignored' }>['cause'];

function causeOfIgnoring(list: MergedList, patch: WrittenLayer, earlier: WrittenLayer[]): Cause | undefined {
  if (directiveOf(patch.node) === 'replace') return 'replace';
  if (isPortList(list) && earlier.every((entry) => !protocolOf(entry) !== !protocolOf(patch)))
    return protocolOf(patch) ? 'protocol-only-in-patch' : 'protocol-only-in-base';
  const inBase = earlier.filter((entry) => !isMergePatch(entry) && isSameProtocol(entry, patch));
  return inBase.length > 1 ? 'repeated-in-base' : undefined;
}

/** True if some value of the patch is absent from the output, or has there the value of an earlier input. */
function isWithoutEffect(patch: YamlNode, output: YamlNode | undefined, earlier: (YamlNode | undefined)[]): boolean {
  if (patch.kind === 'sequence') return output === undefined;
  if (patch.kind === 'scalar') {
    const stored = scalarAt(output);
    return stored !== scalarAt(patch) && (stored === undefined || earlier.some((node) => scalarAt(node) === stored));
  }
  return patch.pairs
    .filter(({ name, value }) => name !== '$patch' && !(name === 'protocol' && scalarAt(value) === 'TCP'))
    .some(({ name, value }) =>
      isWithoutEffect(
        value,
        fieldOf(output, name),
        earlier.map((node) => fieldOf(node, name)),
      ),
    );
}
