import type { Divergence } from '../kube/overlay';
import { isSameData } from '../syntax/yaml/compare';
import { fieldOf, scalarAt, stringAt, type Mapping, type YamlNode } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import { directiveOf, groupOfEntry, type Layered, type WrittenLayer } from './layers';
import { isMergePatch, isPortList, keyOf, keyPlace, variablesIn, type MergedList } from './merged-list';

/** Entries that went into a build and did not come out, though nothing asked for that. */
export function* lostEntries(list: MergedList): Generator<Divergence> {
  // What a JSON patch removed or rekeyed is not in the inputs, so an absence proves nothing.
  const isEdited = list.layers.some(
    ({ path, operation }) => (path.length === 1 && operation !== 'add') || path[1] === list.keyField,
  );
  if (isEdited || list.patches.length === 0) return;
  const outputsByKey = groupBy(list.items, (item) => keyOf(list, item));
  for (const [key, entries] of groupBy(list.written, (entry) => keyOf(list, entry))) {
    if (key === undefined) continue;
    const group = { key, entries, outputs: outputsByKey.get(key) ?? [] };
    const collapses = [...collapsed(list, group)];
    yield* collapses;
    if (collapses.some(({ patch }) => patch === undefined)) continue;
    for (const entry of entries.filter(isMergePatch)) {
      const isLastWord = entry === entries.findLast((other) => isSameProtocol(other, entry));
      if (isLastWord) yield* ignored(list, group, entry);
    }
  }
}

type Collapse = Extract<Divergence, { kind: 'collapsed' }>;
type IgnoredEntryCause = Extract<Divergence, { kind: 'ignored' }>['cause'];

/** All that went in and came out under one key. */
interface Group {
  readonly key: string;
  readonly entries: readonly WrittenLayer[];
  readonly outputs: readonly Layered[];
}

type ComparedEntry = { readonly node: YamlNode };

const isDelete = ({ node }: ComparedEntry): boolean => directiveOf(node) === 'delete';
const protocolOf = ({ node }: ComparedEntry): string | undefined => stringAt(node, 'protocol');
/** True also for any two entries that are not ports. */
const isSameProtocol = (a: ComparedEntry, b: ComparedEntry): boolean =>
  (protocolOf(a) ?? 'TCP') === (protocolOf(b) ?? 'TCP');

function* collapsed(list: MergedList, { key, entries, outputs }: Group): Generator<Collapse> {
  const inOutput = new Set(outputs.flatMap(({ layers }) => layers));
  const deletions = entries.filter(isDelete);
  const survivors = entries.filter((entry) => inOutput.has(entry) && !isDelete(entry));
  const isLost = (entry: WrittenLayer): boolean =>
    !inOutput.has(entry) && !deletions.some((deletion) => isSameProtocol(deletion, entry));
  const ranks = new Map(entries.map((entry, rank) => [entry, rank]));
  const reported = new Set<WrittenLayer>();
  for (const lost of entries.filter(isLost)) {
    const rivals = survivors.filter((entry) => groupOfEntry(entry) === groupOfEntry(lost));
    const kept = rivals.find((rival) => isSameProtocol(rival, lost)) ?? rivals[0];
    if (!kept) continue;
    const [earlier, later] = ranks.get(lost)! < ranks.get(kept)! ? [lost, kept] : [kept, lost];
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

function* ignored(list: MergedList, { key, entries, outputs }: Group, patch: WrittenLayer): Generator<Divergence> {
  const earlier = entries.slice(0, entries.indexOf(patch));
  const matches = outputs.filter((output) => isSameProtocol(output, patch));
  const [output] = matches;
  const isChangedLater = (output?.layers ?? entries).some(({ order }) => order > patch.order);
  if (matches.length > 1 || isChangedLater) return;
  const hasNoEffect = isDelete(patch)
    ? output !== undefined
    : isWithoutEffect(
        patch.node,
        output?.node,
        earlier.map(({ node }) => node),
      );
  const [cause, other] = (hasNoEffect && causeOfIgnoring(list, patch, earlier, output)) || [];
  if (cause && other)
    yield { kind: 'ignored', cause, list: list.path, key, at: keyPlace(list, patch), other: keyPlace(list, other) };
}

/** One of the causes that have been seen on kustomize, and the entry that causes it. */
function causeOfIgnoring(
  list: MergedList,
  patch: WrittenLayer,
  earlier: WrittenLayer[],
  output: Layered | undefined,
): [IgnoredEntryCause, WrittenLayer | undefined] | undefined {
  const same = earlier.filter((entry) => isSameProtocol(entry, patch));
  const built = same.findLast((entry) => output?.layers.includes(entry));
  const deletion = same.find((entry) => entry.input === patch.input && isDelete(entry));
  if (deletion && !output) return ['delete', deletion];
  if (directiveOf(patch.node) === 'replace') return ['replace', built];
  if (same.filter((entry) => !isMergePatch(entry)).length > 1) return ['repeated-in-base', built];
  if (!isPortList(list)) return undefined;
  const isUnlike = (entry: WrittenLayer): boolean =>
    entry.order <= patch.order && !protocolOf(entry) !== !protocolOf(patch);
  const unlike = [...same, ...earlier, ...list.written].find(isUnlike);
  if (unlike) return [protocolOf(patch) ? 'protocol-only-here' : 'protocol-only-there', unlike];
  return undefined;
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
