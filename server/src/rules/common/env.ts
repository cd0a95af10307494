import { eachRepeat, type Entry, type KeyedList, type Repeat } from '../../kube/lists';
import { usesVariable, variableUses } from '../../kube/variables';
import { stringAt } from '../../syntax/yaml/tree';

export interface EnvRepeat extends Repeat<Entry> {
  readonly list: KeyedList;
  /** The later value is built on the earlier one. */
  readonly isExtension: boolean;
  /** Another variable, listed between the two, reads the earlier one. */
  readonly isReadBetween: boolean;
}

export function valueOf({ node }: Entry): string | undefined {
  return stringAt(node, 'value');
}

export function* envRepeats(lists: readonly KeyedList[]): Generator<EnvRepeat> {
  for (const list of lists) {
    if (list.entryType !== 'EnvVar') continue;
    let read: Set<Entry> | undefined;
    for (const repeat of eachRepeat(list.entries, (entry) => entry.key)) {
      read ??= entriesReadByOthers(list.entries);
      const isExtension = usesVariable(valueOf(repeat.later), repeat.later.key);
      yield { list, isExtension, isReadBetween: read.has(repeat.earlier), ...repeat };
    }
  }
}

/** `$(NAME)` reads the nearest entry of that name above it. */
function entriesReadByOthers(entries: readonly Entry[]): Set<Entry> {
  const read = new Set<Entry>();
  const latest = new Map<string, Entry>();
  for (const entry of entries) {
    for (const { name } of variableUses(valueOf(entry) ?? '')) {
      const source = latest.get(name);
      if (source && name !== entry.key) read.add(source);
    }
    latest.set(entry.key, entry);
  }
  return read;
}
