import { groupBy, type Data } from '../../kube/data';
import { isSame } from '../entries';
import type { ObjectPath } from '../path';

/** In a list of up to this many entries, kubectl and Helm take twins last to first. In a longer one, in any order. */
export const LONGEST_ORDERED_LIST = 12;
/** All the orders of three twins. Of four or more, only these are tried. */
const MOST_ORDERS = 6;

/** Decides which twin of one version of a list is compared with which twin of another, and steps through the ways. */
export class TwinOrder {
  /** For each long list, the versions of it that were seen. Versions with the same keys in a row are ordered alike. */
  private readonly versions = new Map<string, string[]>();
  /** For the first, second and third version of every list. Lists do not affect each other, so they share these. */
  private readonly choices: { current: number; count: number }[] = [];

  /** The entries of each key in the order in which they are paired off, with the keys in the order of the list. */
  groupByKey(entries: readonly Data[], keyOf: (entry: Data) => string, path: ObjectPath): Map<string, Data[]> {
    const groups = groupBy(entries, keyOf);
    const differing = [...groups.values()].filter((twins) => twins.some((twin) => !isSame(twin, twins[0])));
    const isOpen = differing.length > 0 && entries.length > LONGEST_ORDERED_LIST;
    const count = differing.some((twins) => twins.length > 2) ? MOST_ORDERS : 2;
    const choice = isOpen ? this.choose(JSON.stringify(path), JSON.stringify(entries.map(keyOf)), count) : 0;
    for (const twins of differing) {
      if (choice % 2 === 0) twins.reverse();
      twins.push(...twins.splice(0, Math.floor(choice / 2)));
    }
    return groups;
  }

  /** Moves on to the next way. False once all have been tried. */
  advance(): boolean {
    return this.choices.some((choice) => (choice.current = (choice.current + 1) % choice.count) > 0);
  }

  private choose(list: string, keys: string, count: number): number {
    const versions = this.versions.get(list) ?? [];
    if (!versions.includes(keys)) this.versions.set(list, [...versions, keys]);
    const index = Math.min(this.versions.get(list)!.indexOf(keys), 2);
    const choice = (this.choices[index] ??= { current: 0, count });
    choice.count = Math.max(choice.count, count);
    return choice.current;
  }
}
