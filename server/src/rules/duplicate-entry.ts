import { eachRepeat, type Entry, type KeyedList, type Repeat } from '../kube/lists';
import { containerName, entriesOf, listsByPod } from '../kube/pod';
import type { ListKeys } from '../kube/shape';
import { isSameData } from '../syntax/yaml/compare';
import { fieldOf, itemsAt, scalarAt, type YamlNode } from '../syntax/yaml/tree';
import { quoted } from '../base/quote';
import { freeName, hidesValues, removal, removeFixes, renameFix, sidesOf } from './common/fixes';
import {
  describeConsequence,
  describeRefusal,
  refusalOutcomes,
  refusalSeverity,
  repeatHazard,
  times,
} from './common/repeats';
import type { Fix, Hazard, InventedFix, Rule } from './rule';

/** These have rules of their own. */
const COVERED = new Set<string | undefined>(['EnvVar', 'ContainerPort', 'ServicePort']);

/** Here the key names something that exists elsewhere, so another name would be another thing. */
const REFERENCES = new Set<string | undefined>(['LocalObjectReference', 'ObjectReference', 'ResourceClaim']);

export const duplicateEntry: Rule = {
  code: 'duplicate-entry',
  explanation: {
    finds:
      'A repeat in any other keyed list, such as `volumes`, `volumeMounts`, `hostAliases` or a list that a CRD keys; ' +
      'also a container named like an init container.',
    severity: 'error where every method refuses the repeat; else warning, and error for `server-side`',
    harm:
      'Some of these lists the API server refuses outright, though a client-side update can slip through with one ' +
      'entry lost. The others it accepts, except from server-side apply, and `kubectl apply` and Helm 3 ' +
      'then delete both entries when you remove one.',
    remedy: 'Keep one entry, combine the two, or give one another key.',
    example: 'imagePullSecrets:\n  - name: registry\n  - name: registry',
  },
  *check({ lists, deploy }) {
    for (const list of lists) {
      if (COVERED.has(list.entryType)) continue;
      for (const repeat of eachRepeat(list.entries, (entry) => entry.identity)) {
        const keys = keysFor(list, repeat);
        const container = containerName(list);
        const holder = quoted(list.field.name) + (container === undefined ? '' : ` of container ${quoted(container)}`);
        yield {
          ...repeatHazard({ ...list, keys }, deploy, repeat),
          message: () =>
            `${repeat.later.keyValues.map((value) => quoted(String(value))).join(' with ')} is listed ${times(repeat)} ` +
            `in ${holder}. ${describeConsequence(keys, deploy, repeat)}`,
          fixes: (at) => fixesFor(list, lists, repeat, at),
        };
      }
    }
    yield* containerNameClashes(lists);
  },
};

/** In some lists the server lets a repeat pass only while another field tells the entries apart. */
function keysFor({ keys }: KeyedList, { earlier, later }: Repeat<Entry>): ListKeys {
  const field = keys.toldApartBy;
  if (field === undefined) return keys;
  const [first, second] = [scalarAt(earlier.node, field), scalarAt(later.node, field)];
  return first && second && first !== second ? keys : { ...keys, repeatRefusedBy: 'all' };
}

function* fixesFor(
  list: KeyedList,
  lists: readonly KeyedList[],
  repeat: Repeat<Entry>,
  at: YamlNode,
): Generator<Fix | InventedFix> {
  const [own, other] = sidesOf(repeat, at);
  const removals = removeFixes(list, repeat, at);
  yield* removals.filter((fix) => fix.isAutomatic);
  if (list.entryType === 'HostAlias' && !hidesValues(repeat)) yield* combineHostnames(list, own, other);
  const [keyField = '', ...otherKeys] = list.keys.mapKeys;
  if (/^name$|Path$/.test(keyField) && otherKeys.length === 0 && !REFERENCES.has(list.entryType)) {
    yield () => {
      const peers = entriesOf(lists.filter(({ entryType }) => entryType === list.entryType));
      const taken = peers.map(({ entry }) => entry.key);
      return renameFix(own, keyField, freeName(own.key, taken, '-', keyField === 'name' ? undefined : Infinity));
    };
  }
  yield* removals.filter((fix) => !fix.isAutomatic);
}

function combineHostnames(list: KeyedList, own: Entry, other: Entry): Fix[] {
  const [from, to] = [fieldOf(own.node, 'hostnames'), fieldOf(other.node, 'hostnames')];
  if (from?.kind !== 'sequence' || to?.kind !== 'sequence') return [];
  if (itemsAt(from).every((name) => itemsAt(to).some((kept) => isSameData(name, kept)))) return [];
  return [
    {
      title: 'Combine the two entries',
      intents: [{ do: 'copy-items', from, to, at: own.index > other.index ? 'back' : 'front' }, removal(list, own)],
      isAutomatic: true,
    },
  ];
}

function* containerNameClashes(lists: readonly KeyedList[]): Generator<Hazard> {
  for (const podLists of listsByPod(lists, 'Container')) {
    const containers = entriesOf(podLists).sort((a, b) => a.list.sequence.start - b.list.sequence.start);
    for (const repeat of eachRepeat(containers, ({ entry }) => entry.key)) {
      const { earlier, later } = repeat;
      if (earlier.list === later.list) continue;
      const { keys, path } = later.list;
      const { key, keyNode } = later.entry;
      yield {
        at: keyNode,
        earlier: earlier.entry.keyNode,
        severity: refusalSeverity(keys),
        list: path,
        key,
        message: () =>
          `${quoted(key)} names a container and an init container. ${describeRefusal(keys, repeat, 'rename one')}`,
        outcomes: refusalOutcomes(keys),
        fixes: (place) => [
          () => {
            const taken = containers.map(({ entry }) => entry.key);
            return renameFix((place === keyNode ? later : earlier).entry, 'name', freeName(key, taken));
          },
        ],
      };
    }
  }
}
