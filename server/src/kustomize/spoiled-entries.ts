import { placeOfField, repeatsBy } from '../kube/lists';
import type { Divergence } from '../kube/overlay';
import { fieldOf, pairsAt, scalarAt, stringAt, type Mapping, type YamlNode } from '../syntax/yaml/tree';
import { layeredField, writtenLayers, type Layered, type WrittenLayer } from './layers';
import { isMergePatch, isPortList, keyOf, keyPlace, variablesIn, type MergedList } from './merged-list';

/** Entries that came out of a build in a form or an order that no input gave them. */
export function* spoiledEntries(list: MergedList): Generator<Divergence> {
  if (isPortList(list)) yield* renumbered(list);
  if (list.path.endsWith('.initContainers')) yield* reordered(list);
  for (const item of list.items.filter((entry) => keyOf(list, entry) !== undefined)) {
    if (list.entryType === 'Volume') yield* mixed(list, item, item);
    if (list.entryType !== 'EnvVar') continue;
    const sources = layeredField(item, 'valueFrom');
    if (sources) yield* mixed(list, item, sources);
    yield* mixed(list, item, item);
    yield* unresolved(list, item);
  }
}

function* renumbered(list: MergedList): Generator<Divergence> {
  // Only a Service is limited to one port without a name.
  const nameOf = ({ node }: Layered): string | undefined =>
    stringAt(node, 'name') || (list.entryType === 'ServicePort' ? '' : undefined);
  for (const items of repeatsBy(list.items, nameOf)) {
    const name = nameOf(items[0]!);
    const [original, ...rest] = items.flatMap((item) => writtenLayers(item)[0] ?? []).sort((a, b) => a.order - b.order);
    for (const added of rest) {
      if (!isMergePatch(added) || added.order === original!.order) continue;
      if (keyOf(list, added) === keyOf(list, original!)) continue;
      const placeOf = (entry: WrittenLayer): YamlNode =>
        name ? list.standIn(entry, placeOfField(entry.node, 'name')) : keyPlace(list, entry);
      const key = name || (keyOf(list, added) ?? '');
      yield {
        kind: 'renumbered',
        list: list.path,
        key,
        isNamed: name !== '',
        at: placeOf(added),
        other: placeOf(original!),
      };
    }
  }
}

/** Apart from `name`, an env entry, its `valueFrom` and a volume may each set only one field. */
function* mixed(list: MergedList, item: Layered, holder: Layered): Generator<Divergence> {
  const fields = pairsAt(holder.node)
    .filter(({ name, value }) => name !== 'name' && (value.kind !== 'scalar' || (scalarAt(value) ?? '') !== ''))
    .flatMap(({ name }) => {
      const layer = writtenLayers(layeredField(holder, name)!).at(-1);
      return layer ? [{ name, layer }] : [];
    })
    .sort((a, b) => a.layer.order - b.layer.order);
  const [inherited, added] = [fields[0], fields.at(-1)];
  if (!inherited || !added || inherited.layer.order === added.layer.order) return;
  const inPatch = (layered: Layered): WrittenLayer | undefined =>
    writtenLayers(layered).find((layer) => layer.order === added.layer.order && isMergePatch(layer));
  const [entry, mapping] = [inPatch(item), inPatch(holder)];
  const placeOf = ({ layer }: typeof added): YamlNode => list.standIn(layer, layer.key ?? layer.node);
  yield {
    kind: 'mixed',
    list: list.path,
    key: keyOf(list, item)!,
    at: entry ? keyPlace(list, entry) : placeOf(added),
    other: placeOf(inherited),
    added: added.name,
    inherited: inherited.name,
    holder:
      mapping && !fieldOf(mapping.node, inherited.name) ? (list.standIn(mapping, mapping.node) as Mapping) : undefined,
  };
}

function* unresolved(list: MergedList, item: Layered): Generator<Divergence> {
  const patch = writtenLayers(item).findLast(isMergePatch);
  const author = writtenLayers(item).findLast(({ node }) => fieldOf(node, 'value'));
  if (!patch || !author || author.order > patch.order) return;
  for (const key of variablesIn(item.node)) {
    const place = list.items.findIndex((other) => keyOf(list, other) === key);
    if (place < list.items.indexOf(item)) continue;
    const [definition] = writtenLayers(list.items[place]!);
    if (!definition || definition.order >= patch.order) continue;
    const isOwnName = list.items[place] === item;
    // A reference that was unresolved before this patch is not the patch's doing.
    const wasAhead = list.written.indexOf(definition) < list.written.indexOf(author);
    if (isOwnName ? variablesIn(definition.node).includes(key) : !wasAhead) continue;
    const at = author === patch ? list.standIn(patch, placeOfField(patch.node, 'value')) : keyPlace(list, patch);
    yield { kind: 'unresolved', list: list.path, key, at, other: keyPlace(list, definition), isOwnName };
  }
}

/** Init containers run in the order of their list. */
function* reordered(list: MergedList): Generator<Divergence> {
  const inBase = (item: Layered): WrittenLayer | undefined =>
    writtenLayers(item).find(({ input }) => input.role === 'resource');
  for (const [place, item] of list.items.entries()) {
    const [entry, patch] = [inBase(item), writtenLayers(item).findLast(isMergePatch)];
    if (!entry || !patch) continue;
    // A patch that names both containers has chosen their order.
    const overtaken = list.items
      .slice(place + 1)
      .filter(
        ({ layers }) =>
          !layers.some((layer) => isMergePatch(layer) && item.layers.some(({ input }) => input === layer.input)),
      )
      .flatMap((other) => inBase(other) ?? [])
      .find((other) => list.written.indexOf(other) < list.written.indexOf(entry));
    if (!overtaken) continue;
    const [at, other] = [keyPlace(list, patch), keyPlace(list, overtaken)];
    yield {
      kind: 'reordered',
      list: list.path,
      key: keyOf(list, item) ?? '',
      at,
      other,
      overtaken: keyOf(list, overtaken) ?? '',
    };
  }
}
