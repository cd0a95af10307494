import { holdsUnknown } from '../../base/unknown';
import type { Entry, KeyedList, Repeat } from '../../kube/lists';
import { numberAt, protocolOf } from '../../kube/pod';
import { fieldOf, scalarAt, type YamlNode } from '../../syntax/yaml/tree';
import type { Fix, InventedFix } from '../rule';
import { invent, removeFixes, sidesOf } from './fixes';

const LAST_PORT = 65535;
const LAST_NODE_PORT = 32767;

/** The ways out of one number and protocol listed twice. `peers` are the ports whose numbers must stay free. */
export function repeatedPortFixes(
  list: KeyedList,
  peers: () => readonly Entry[],
  repeat: Repeat<Entry>,
  at: YamlNode,
): (Fix | InventedFix)[] {
  const [own] = sidesOf(repeat, at);
  const removals = removeFixes(list, repeat, at);
  const protocol = protocolOf(own) === 'TCP' ? 'UDP' : 'TCP';
  return [
    ...removals.filter((fix) => fix.isAutomatic),
    () => renumberFix(list, own, peers()),
    { title: `Change the protocol to ${protocol}`, intents: invent(own, 'protocol', protocol) },
    ...removals.filter((fix) => !fix.isAutomatic),
  ];
}

export function renumberFix(list: KeyedList, port: Entry, peers: readonly Entry[]): Fix {
  if (holdsUnknown(port.key)) return { title: 'Renumber', intents: [] };
  const number = freeNumber(
    Number(port.key),
    peers.map(({ key }) => Number(key)),
    LAST_PORT,
  );
  // On the host's network the two numbers must be equal.
  const isOnHost = scalarAt(list.pod, 'hostNetwork') === true && fieldOf(port.node, 'hostPort') !== undefined;
  return {
    title: `Renumber to ${number}`,
    intents: [
      ...invent(port, list.keys.patchKey ?? 'port', number),
      ...(isOnHost ? invent(port, 'hostPort', number) : []),
    ],
  };
}

export function renumberOuterFix(port: Entry, field: 'hostPort' | 'nodePort', peers: readonly Entry[]): Fix {
  const taken = peers.map((peer) => numberAt(peer, field));
  const number = freeNumber(numberAt(port, field) ?? 0, taken, field === 'nodePort' ? LAST_NODE_PORT : LAST_PORT);
  return { title: `Change \`${field}\` to ${number}`, intents: invent(port, field, number) };
}

/** The nearest free number above, or below where the range ends. */
function freeNumber(start: number, taken: readonly (number | undefined)[], last: number): number {
  const numbers = new Set(taken);
  const nearestFree = (step: 1 | -1): number => {
    let number = start;
    while (numbers.has(number)) number += step;
    return number;
  };
  const above = nearestFree(1);
  return above > last ? nearestFree(-1) : above;
}
