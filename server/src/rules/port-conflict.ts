import { eachRepeat, placeOfField, type KeyedList, type Repeat } from '../kube/lists';
import { entriesOf, isInit, listsByPod, numberAt, protocolOf, type ListedEntry } from '../kube/pod';
import type { Resource } from '../kube/resource';
import { scalarAt, stringAt } from '../syntax/yaml/tree';
import { firstFew, listed } from '../base/quote';
import { renumberFix, renumberOuterFix } from './common/port-fixes';
import {
  bothOrAll,
  everywhere,
  holderOf,
  describeRefusal,
  refusalOutcomes,
  refusalSeverity,
  times,
} from './common/repeats';
import type { Hazard, Rule } from './rule';

export const portConflict: Rule = {
  code: 'port-conflict',
  explanation: {
    finds: 'A `hostPort` or `nodePort` claimed more than once, or one port declared by two containers of a pod.',
    severity: 'error for a `hostPort` or `nodePort`; warning for a port in two containers',
    harm:
      'The API server refuses a repeated `hostPort` or `nodePort`. The TCP and UDP sides of one Service port may ' +
      'share a `nodePort`. For one port in two containers it only warns, but the containers share one network.',
    remedy: 'Give each its own number, or list the port only in the container that listens on it.',
    example: 'ports:\n  - containerPort: 80\n    hostPort: 8000\n  - containerPort: 81\n    hostPort: 8000',
  },
  *check({ resource, lists }) {
    for (const podLists of listsByPod(lists, 'ContainerPort')) {
      yield* hostPortConflicts(podLists);
      yield* containerConflicts(resource, podLists);
    }
    for (const list of lists) if (list.entryType === 'ServicePort') yield* nodePortConflicts(list);
  },
};

function hostAddress({ entry }: ListedEntry): string | undefined {
  const hostPort = numberAt(entry, 'hostPort');
  return hostPort === undefined
    ? undefined
    : `${protocolOf(entry)}/${stringAt(entry.node, 'hostIP') ?? ''}/${hostPort}`;
}

function* hostPortConflicts(podLists: readonly KeyedList[]): Generator<Hazard> {
  // The server holds each init container's host ports only against each other.
  const scopes = [podLists.filter((list) => !isInit(list)), ...podLists.filter(isInit).map((list) => [list])];
  for (const scope of scopes) {
    for (const repeat of eachRepeat(entriesOf(scope), hostAddress)) {
      const { earlier, later } = repeat;
      const isRepeatedPort = earlier.list === later.list && earlier.entry.identity === later.entry.identity;
      if (!isRepeatedPort) yield outerConflict(podLists, 'hostPort', repeat);
    }
  }
}

function* nodePortConflicts(list: KeyedList): Generator<Hazard> {
  for (const repeat of eachRepeat(entriesOf([list]), ({ entry }) => numberAt(entry, 'nodePort')?.toString())) {
    if (repeat.earlier.entry.key !== repeat.later.entry.key) yield outerConflict([list], 'nodePort', repeat);
  }
}

function outerConflict(
  scope: readonly KeyedList[],
  field: 'hostPort' | 'nodePort',
  repeat: Repeat<ListedEntry>,
): Hazard {
  const { earlier, later, group } = repeat;
  const at = placeOfField(later.entry.node, field);
  const { keys, path } = later.list;
  const number = numberAt(later.entry, field);
  return {
    at,
    earlier: placeOfField(earlier.entry.node, field),
    severity: refusalSeverity(keys),
    list: path,
    key: String(number),
    message: () =>
      `\`${field}\` ${number} is claimed ${times(repeat)}, for ports ${listed(
        firstFew(
          group.map(({ entry }) => entry.key),
          4,
        ),
      )}. ` + describeRefusal(keys, repeat, 'change one'),
    outcomes: refusalOutcomes(keys),
    fixes: (place) => [
      () => {
        const { list, entry } = place === at ? later : earlier;
        const peers = entriesOf(scope).map((peer) => peer.entry);
        const isOnHost = scalarAt(list.pod, 'hostNetwork') === true;
        return isOnHost ? renumberFix(list, entry, peers) : renumberOuterFix(entry, field, peers);
      },
    ],
  };
}

function* containerConflicts(resource: Resource, podLists: readonly KeyedList[]): Generator<Hazard> {
  const ports = entriesOf(podLists);
  for (const repeat of eachRepeat(ports, ({ entry }) => entry.identity)) {
    const { earlier, later } = repeat;
    if (earlier.list === later.list) continue;
    const runTogether = !isInit(earlier.list) && !isInit(later.list);
    const [first, second] = [hostAddress(earlier), hostAddress(later)];
    // The server accepts two different host ports in silence, and two equal ones are reported above.
    if (first && second && (first !== second || runTogether)) continue;
    const isRefused = runTogether && resource.kind === 'Pod' && scalarAt(later.list.pod, 'hostNetwork') === true;
    const { keys, path } = later.list;
    const harm = keys.isEmbedded
      ? 'They share one network'
      : 'They share one network, and the API server warns of this';
    yield {
      at: later.entry.keyNode,
      earlier: earlier.entry.keyNode,
      severity: isRefused ? 'error' : 'warning',
      list: path,
      key: later.entry.key,
      message: () =>
        `Port ${later.entry.key}/${protocolOf(later.entry)} is declared by ${holderOf(earlier.list)} and by ` +
        `${holderOf(later.list)}. ${isRefused ? "The API server refuses this on the host's network" : harm}; ` +
        'keep one, or renumber one.',
      outcomes: isRefused
        ? refusalOutcomes(keys)
        : everywhere(`Stores ${bothOrAll(repeat)}${keys.isEmbedded ? '' : ', with a warning'}`),
      fixes: (place) => [
        () => {
          const { list, entry } = place === later.entry.keyNode ? later : earlier;
          return renumberFix(
            list,
            entry,
            ports.map((port) => port.entry),
          );
        },
      ],
    };
  }
}
