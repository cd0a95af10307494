import { repeatsBy } from '../../kube/lists';
import type { ListKeys } from '../../kube/shape';
import { isSameData } from '../../syntax/yaml/compare';
import type { Mapping, Pair, Sequence } from '../../syntax/yaml/tree';
import { excludeEachOther } from './exclusive-fields';

/** Fields that say which entry this is, in Kubernetes' own lists and in the charts and CRDs that imitate them. */
const IDENTIFYING_FIELDS =
  'name containerPort port mountPath devicePath key path host ip topologyKey secretName kind'.split(' ');

/** How far above its identifying field an entry's start is looked for. */
const MOST_LEADING_FIELDS = 32;

export interface ListItem {
  readonly sequence: Sequence;
  readonly mapping: Mapping;
  /** The name of the field that holds the list. */
  readonly listName: string;
  readonly keys: ListKeys | undefined;
}

/** The first key of the second object, where a forgotten `---` seems to have run two together. */
export function findSecondObject({ written }: Mapping): Pair | undefined {
  const groups = groupRepeats(written);
  const repeatsType = groups.some(([first]) => first?.name === 'kind' || first?.name === 'apiVersion');
  if (!repeatsType || groups.length < 2 || !groups.some(hasDifferentValues)) return undefined;
  const seconds = new Set(groups.map((group) => group[1]));
  return written.find((pair) => seconds.has(pair));
}

/** The first key of each later entry, where a forgotten `-` seems to have run several together. `text` holds the item. */
export function findLaterEntries(text: string, item: ListItem): Pair[] {
  const { written } = item.mapping;
  const marker = findFieldOfEachEntry(item);
  const places = written.flatMap(({ name }, index) => (name === marker ? [index] : []));
  const starts: number[] = [];
  for (let entry = 1; entry < places.length; entry++) {
    const [from, latest, to] = [starts.at(-1) ?? 0, places[entry]!, places[entry + 1]];
    const earliest = Math.max(places[entry - 1]! + 1, latest - MOST_LEADING_FIELDS);
    const candidates = Array.from({ length: latest - earliest + 1 }, (_, back) => latest - back).map((index) => ({
      index,
      score: scoreSplit(text, item, written.slice(from, index), written.slice(index, to)),
    }));
    starts.push(candidates.reduce((best, each) => (each.score > best.score ? each : best)).index);
  }
  return starts.map((index) => written[index]!);
}

/** The repeated field that each of the entries has once. Undefined for one entry that merely has a field twice. */
function findFieldOfEachEntry({ mapping: { written }, keys }: ListItem): string | undefined {
  const groups = groupRepeats(written).sort((a, b) => b.length - a.length);
  const names = groups.map(([first]) => first!.name);
  const has = (field: string): boolean => written.some(({ name }) => name === field);
  // `containerPort: 53` twice, with one `protocol: UDP`, is a TCP and UDP pair.
  const mayBePair = has('protocol') && names.some((name) => /^(containerP|p)ort$/.test(name));
  const hasExclusive = has('value') && has('valueFrom');
  if (!groups.some(hasDifferentValues) && !mayBePair && !hasExclusive) return undefined;
  const identifying = [...IDENTIFYING_FIELDS, keys?.patchKey ?? keys?.mapKeys[0] ?? 'name'];
  const identifier = names.find((name) => identifying.includes(name));
  if (identifier !== undefined || has('name') || keys) return identifier;
  if (names.length > 1) return names[0];
  // An `envFrom` entry holds one reference.
  const standsAlone = names[0] === written[0]?.name || names[0]?.endsWith('Ref');
  return standsAlone && !identifying.some(has) ? names[0] : undefined;
}

/** How likely it is that one entry ends with `above` and the next starts with `below`. Each sign outweighs all later ones. */
function scoreSplit(text: string, item: ListItem, above: readonly Pair[], below: readonly Pair[]): number {
  const { sequence, mapping, listName } = item;
  const [last, first] = [above.at(-1)!, below[0]!];
  const sides = [above, below].map((side) => side.map(({ name }) => name));
  const repeats = sides.reduce((sum, names) => sum + names.length - new Set(names).size, 0);
  const neighbour = sequence.items.find((other) => other !== mapping);
  const gap = text.slice(last.value.end, first.key.start);
  const signs = [
    !sides.some((names) => excludeEachOther(listName, names)),
    // kubectl and `toYaml` print keys in alphabetical order.
    above.length > 2 && last.name > first.name && sides.every(isSorted),
    /\n[ \t\r]*\n/.test(gap),
    first.name === above[0]?.name,
    /\n\s*#/.test(gap),
    neighbour?.kind === 'mapping' && first.name === neighbour.written[0]?.name,
  ];
  return signs.reduce((score, holds) => 2 * score + Number(holds), -repeats);
}

function isSorted(names: readonly string[]): boolean {
  return names.every((name, index) => index === 0 || names[index - 1]! <= name);
}

function groupRepeats(written: readonly Pair[]): Pair[][] {
  return repeatsBy(written, (pair) => (pair.isMerge ? undefined : pair.name));
}

function hasDifferentValues(group: readonly Pair[]): boolean {
  return group.some(({ value }) => !isSameData(value, group[0]?.value));
}
