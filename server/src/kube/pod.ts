import { scalarAt, stringAt } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import type { Entry, KeyedList } from './lists';

export interface ListedEntry {
  readonly list: KeyedList;
  readonly entry: Entry;
}

/** The lists of one entry type, grouped by pod, with those of init containers first. */
export function listsByPod(lists: readonly KeyedList[], entryType: string): KeyedList[][] {
  const ofType = lists.filter((list) => list.entryType === entryType);
  const byPod = groupBy(ofType, (list) => list.pod ?? list.sequence);
  return [...byPod.values()].map((group) => group.toSorted((a, b) => Number(isInit(b)) - Number(isInit(a))));
}

export function entriesOf(lists: readonly KeyedList[]): ListedEntry[] {
  return lists.flatMap((list) => list.entries.map((entry) => ({ list, entry })));
}

/** True for `initContainers`, and for a list inside one. */
export function isInit(list: KeyedList): boolean {
  return /(^|\.)initContainers(\[|$)/.test(list.path);
}

export function containerName(list: KeyedList): string | undefined {
  return list.ownerType?.endsWith('Container') ? stringAt(list.owner, 'name') : undefined;
}

export function portName({ node }: Entry): string | undefined {
  return stringAt(node, 'name') || undefined;
}

export function protocolOf(port: Entry): string {
  return String(port.keyValues[1]);
}

/** A port number other than 0, which means none. */
export function numberAt({ node }: Entry, field: 'hostPort' | 'nodePort'): number | undefined {
  const value = scalarAt(node, field);
  return typeof value === 'number' && value !== 0 ? value : undefined;
}
